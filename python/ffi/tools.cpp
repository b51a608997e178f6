// The exported functions that are not calls on tensors.
#include <tvm/ffi/big_int.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/shape.h>
#include <tvm/ffi/extra/json.h>

#include <cstdint>
#include <string>
#include <vector>

#include "arguments.hpp"

namespace axiswise::abi {
namespace {

/// Runs a function, and gives the members of its `plan`.
ffi::Array<ffi::Any> explain_function(const ffi::Function& calls) {
  try {
    const plan planned = explain([&] { calls(); });
    return {name_of(planned.backend), planned.algorithm, planned.reason,
            static_cast<std::int64_t>(planned.workspace_bytes)};
  } catch (const error& cause) {
    throw ffi::Error("ValueError", cause.what(), "");
  }
}

/// A row-major tensor that does not own its memory.
ffi::Tensor tensor_at(void* data, ffi::ShapeView shape, DLDataType type, DLDevice device) {
  struct given_memory {
    void* data;
    void AllocData(DLTensor* tensor) const { tensor->data = data; }  // NOLINT(readability-identifier-naming)
    static void FreeData(DLTensor* /*tensor*/) {}                    // NOLINT(readability-identifier-naming)
  };
  return ffi::Tensor::FromNDAlloc(given_memory{data}, shape, type, device);
}

/// For `explain`.
ffi::Tensor placeholder(const ffi::Shape& shape, DLDataType type, DLDevice device) {
  return tensor_at(nullptr, shape, type, device);
}

/// Replaces each {"tensor": i} by `tensors[i]`, and {"plus_2_to_63": n} by that integer.
ffi::Any filled_in(const ffi::Any& pattern, ffi::PackedArgs tensors) {
  if (const auto slot = pattern.as<ffi::json::Object>()) {
    if (const auto excess = slot->Get("plus_2_to_63")) return excess->cast<ffi::BigInt>() + (ffi::BigInt(1) << 63);
    const auto number = (*slot)["tensor"].cast<int>();
    if (number < 0 || number >= tensors.size()) throw ffi::Error("IndexError", "there is no such tensor", "");
    const auto buffer = tensors[number].cast<ffi::TensorView>();
    if (!buffer.IsContiguous() || buffer.byte_offset() != 0)
      throw ffi::Error("ValueError", "the tensors must be row-major", "");
    return tensor_at(buffer.data_ptr(), buffer.shape(), buffer.dtype(), buffer.device());
  }
  const auto list = pattern.as<ffi::json::Array>();
  return list ? list->Map([&](const ffi::Any& item) { return filled_in(item, tensors); }) : pattern;
}

/// XLA passes a custom call its buffers together, and cannot pass None. So this makes of `call` a function that takes
/// the arguments as a JSON list, and then the tensors that it refers to. The JSON comes as an array of character codes,
/// because jax-tvm-ffi 0.1.3 frees a string attribute before the call.
ffi::Function with_json_arguments(const ffi::Function& call) {
  return ffi::Function::FromPacked([call](ffi::PackedArgs given, ffi::Any* result) {
    std::string text;
    for (const int code : given[0].cast<ffi::Array<int>>()) text.push_back(static_cast<char>(code));
    const auto values = filled_in(ffi::json::Parse(text), given.Slice(1)).cast<ffi::Array<ffi::Any>>();
    const std::vector<ffi::AnyView> views(values.begin(), values.end());
    call.CallPacked(views.data(), static_cast<std::int32_t>(views.size()), result);
  });
}

}  // namespace

TVM_FFI_DLL_EXPORT_TYPED_FUNC(explain, explain_function)
TVM_FFI_DLL_EXPORT_TYPED_FUNC(placeholder, placeholder)
TVM_FFI_DLL_EXPORT_TYPED_FUNC(with_json_arguments, with_json_arguments)

/// Waits for the stream of a call on this tensor.
AXISWISE_EXPORT(synchronize) {
  const output x = given.tensor("x");
  const context ctx = given.finish();
  if (x.location() == location::cuda) synchronize(ctx);
  return {};
}

/// On the GPU of this tensor.
AXISWISE_EXPORT(release_cached_memory) {
  if (given.tensor("x").location() == location::cuda) release_cached_memory();
  return {};
}

}  // namespace axiswise::abi
