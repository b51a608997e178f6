// axiswise._shortcut: makes an ordinary call from Python in about half the time that Python's checks and TVM FFI's
// conversions take. It declines anything unusual, which then goes their way, and so has no errors of its own.
#include <Python.h>
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/error.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/function.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace axiswise::abi {
namespace {

namespace ffi = tvm::ffi;

/// _call.py has the same numbers.
enum class outcome { done, wants_new_arrays, declined };

/// A parameter's letter in `Call.roles`.
enum class role : char { input = 'i', output = 'o', option = '-' };

constexpr std::size_t most_arguments = 24;
constexpr std::size_t most_arrays = 16;

using python_object = std::unique_ptr<PyObject, decltype([](PyObject* object) { Py_DecRef(object); })>;

/// PyTorch's tensors, through DLPack's table of C functions.
class torch_exporter {
 public:
  explicit torch_exporter(PyObject* table)
      : api_(static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(table, "dlpack_exchange_api"))) {}

  /// Null for a tensor that PyTorch must see the use of, or cannot export.
  DLTensor* view(PyObject* array, std::size_t number) {
    static PyObject* const requires_grad = PyUnicode_InternFromString("requires_grad");
    static PyObject* const is_neg = PyUnicode_InternFromString("is_neg");
    static PyObject* const is_zero = PyUnicode_InternFromString("_is_zerotensor");  // a gradient with no memory
    const auto is_false = [](PyObject* answer) { return python_object(answer).get() == Py_False; };
    const bool is_plain = api_ != nullptr && api_->dltensor_from_py_object_no_sync != nullptr &&
                          is_false(PyObject_GetAttr(array, requires_grad)) &&
                          is_false(PyObject_CallMethodObjArgs(array, is_neg, nullptr)) &&
                          is_false(PyObject_CallMethodObjArgs(array, is_zero, nullptr));
    return is_plain && api_->dltensor_from_py_object_no_sync(array, &views_[number]) == 0 ? &views_[number] : nullptr;
  }

  [[nodiscard]] const DLPackExchangeAPI& api() const { return *api_; }
  [[nodiscard]] DLDevice device() const { return views_[0].device; }

 private:
  const DLPackExchangeAPI* api_;
  std::array<DLTensor, most_arrays> views_;
};

/// Arrays whose `__dlpack__` gives the old form of capsule, which a read-only array refuses.
class capsule_exporter {
 public:
  explicit capsule_exporter(PyObject* keywords) : keywords_(keywords) {}

  DLTensor* view(PyObject* array, std::size_t number) {
    static PyObject* const name = PyUnicode_InternFromString("__dlpack__");
    static PyObject* const no_arguments = PyTuple_New(0);
    const python_object method(PyObject_GetAttr(array, name));
    if (method) capsules_[number].reset(PyObject_Call(method.get(), no_arguments, keywords_));
    if (!capsules_[number]) return nullptr;
    auto* const managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsules_[number].get(), "dltensor"));
    return managed != nullptr ? &managed->dl_tensor : nullptr;
  }

 private:
  PyObject* keywords_;
  std::array<python_object, most_arrays> capsules_;
};

/// Its first four Python arguments are the function's address, its roles, a list of its arguments, and their arrays'
/// type.
template <class Exporter>
class packed_call {
 public:
  packed_call(PyObject* const* given, Exporter& exporter) : given_(given), exporter_(exporter) {}

  outcome pack() {
    const std::string_view roles = PyBytes_AsString(given_[1]);
    outcome result = outcome::done;
    for (const char letter : roles) {
      PyObject* const argument = PyList_GetItem(given_[2], static_cast<Py_ssize_t>(count_));
      if (argument == nullptr || count_ + 2 >= most_arguments) return outcome::declined;
      if (role{letter} == role::output && PyUnicode_CheckExact(argument)) {
        result = outcome::wants_new_arrays;
      } else if (!convert(argument, role{letter}, values_[count_])) {
        return outcome::declined;
      }
      ++count_;
    }
    return result;
  }

  /// A tuple of those that are not None.
  [[nodiscard]] python_object outputs() const {
    python_object all(PyTuple_New(static_cast<Py_ssize_t>(output_count_)));
    for (std::size_t i = 0; all && i < output_count_; ++i)
      PyTuple_SetItem(all.get(), static_cast<Py_ssize_t>(i), Py_NewRef(outputs_[i]));
    return all;
  }

  /// Returns `done`, or null with Python's error set.
  PyObject* run(ffi::AnyView scratch, std::intptr_t stream) {
    const auto function = reinterpret_cast<TVMFFISafeCallType>(PyLong_AsVoidPtr(given_[0]));
    values_[count_++] = scratch;
    values_[count_++] = stream;
    TVMFFIAny result{};
    PyThreadState* const thread = PyEval_SaveThread();
    const int status = function(nullptr, reinterpret_cast<const TVMFFIAny*>(values_.data()),
                                static_cast<std::int32_t>(count_), &result);
    PyEval_RestoreThread(thread);
    if (status == 0) return PyLong_FromLong(static_cast<long>(outcome::done));
    TVMFFIObjectHandle raised = nullptr;
    TVMFFIErrorMoveFromRaised(&raised);
    const TVMFFIErrorCell& error = *TVMFFIErrorGetCellPtr(raised);
    PyObject* const type =
        PyDict_GetItemString(PyEval_GetBuiltins(), std::string(error.kind.data, error.kind.size).c_str());
    PyErr_SetString(type != nullptr ? type : PyExc_RuntimeError,
                    std::string(error.message.data, error.message.size).c_str());
    TVMFFIObjectDecRef(raised);
    return nullptr;
  }

 private:
  bool convert(PyObject* argument, role kind, ffi::AnyView& value) {
    if (argument == Py_None) return true;
    if (PyList_CheckExact(argument)) return kind != role::output && convert_list(argument, kind, value);
    if (kind != role::option) {
      const bool can_export = reinterpret_cast<PyObject*>(Py_TYPE(argument)) == given_[3] && arrays_ < most_arrays;
      DLTensor* const view = can_export ? exporter_.view(argument, arrays_++) : nullptr;
      if (view == nullptr) return false;
      if (kind == role::output) outputs_[output_count_++] = argument;
      value = view;
      return true;
    }
    if (PyBool_Check(argument)) {
      value = argument == Py_True;
    } else if (PyLong_CheckExact(argument)) {
      value = static_cast<std::int64_t>(PyLong_AsLongLong(argument));
    } else if (PyFloat_CheckExact(argument)) {
      value = PyFloat_AsDouble(argument);
    } else if (PyUnicode_CheckExact(argument)) {
      Py_ssize_t size = 0;
      const char* const text = PyUnicode_AsUTF8AndSize(argument, &size);
      if (text == nullptr || std::cmp_not_equal(std::string_view(text).size(), size)) return false;
      value = text;
    } else {
      return false;
    }
    return PyErr_Occurred() == nullptr;
  }

  bool convert_list(PyObject* list, role kind, ffi::AnyView& value) {
    ffi::Array<ffi::Any> items;
    for (Py_ssize_t i = 0; i < PyList_Size(list); ++i) {
      ffi::AnyView item;
      if (!convert(PyList_GetItem(list, i), kind, item)) return false;
      items.push_back(item);
    }
    value = lists_.emplace_front(std::move(items));
    return true;
  }

  PyObject* const* given_;
  Exporter& exporter_;
  std::array<ffi::AnyView, most_arguments> values_;
  std::forward_list<ffi::Array<ffi::Any>> lists_;
  std::array<PyObject*, most_arrays> outputs_{};
  std::size_t output_count_ = 0;
  std::size_t count_ = 0;
  std::size_t arrays_ = 0;
};

PyObject* not_run(outcome why) {
  PyErr_Clear();
  return PyLong_FromLong(static_cast<long>(why));
}

/// The last arguments are the type's `__dlpack_c_exchange_api__`, which also gives the stream and the allocator, and a
/// function that is told of the outputs.
PyObject* call_on_torch(PyObject* /*module*/, PyObject* const* given, Py_ssize_t /*count*/) {
  torch_exporter exporter(given[4]);
  packed_call call(given, exporter);
  if (const outcome packed = call.pack(); packed != outcome::done) return not_run(packed);
  if (!python_object(PyObject_CallFunctionObjArgs(given[5], call.outputs().get(), nullptr))) return nullptr;
  const DLDevice device = exporter.device();
  if (device.device_type != kDLCUDA) return call.run(nullptr, 0);
  void* stream = nullptr;
  if (exporter.api().current_work_stream(device.device_type, device.device_id, &stream) != 0) return nullptr;
  DLPackManagedTensorAllocator outer = nullptr;
  TVMFFIEnvSetDLPackManagedTensorAllocator(exporter.api().managed_tensor_allocator, 0, &outer);
  PyObject* const result = call.run(true, reinterpret_cast<std::intptr_t>(stream));
  TVMFFIEnvSetDLPackManagedTensorAllocator(outer, 0, nullptr);
  return result;
}

/// The last arguments are `__dlpack__`'s keywords, the handle of a function that lends scratch or 0, and the stream.
PyObject* call_on_capsules(PyObject* /*module*/, PyObject* const* given, Py_ssize_t /*count*/) {
  capsule_exporter exporter(given[4]);
  packed_call call(given, exporter);
  if (const outcome packed = call.pack(); packed != outcome::done) return not_run(packed);
  TVMFFIAny lender{};
  lender.v_ptr = PyLong_AsVoidPtr(given[5]);
  lender.type_index = lender.v_ptr != nullptr ? kTVMFFIFunction : kTVMFFINone;
  return call.run(ffi::AnyView::CopyFromTVMFFIAny(lender), reinterpret_cast<std::intptr_t>(PyLong_AsVoidPtr(given[6])));
}

template <auto Function>
PyMethodDef method(const char* name) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(Function)), METH_FASTCALL, nullptr};
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
PyMODINIT_FUNC PyInit__shortcut() {
  static PyMethodDef methods[] = {
      method<call_on_torch>("call_on_torch"), method<call_on_capsules>("call_on_capsules"), {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "_shortcut", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};
  return PyModule_Create(&definition);
}

}  // namespace axiswise::abi
