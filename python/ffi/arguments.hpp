// Reads the arguments of a TVM FFI call in order, into the types that the library takes.
#pragma once

#include <tvm/ffi/any.h>
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"

namespace axiswise::abi {

namespace ffi = tvm::ffi;

/// Makes a GPU the thread's current one while it lives.
class gpu_scope {
 public:
  explicit gpu_scope(int ordinal);
  gpu_scope(const gpu_scope&) = delete;
  gpu_scope& operator=(const gpu_scope&) = delete;
  ~gpu_scope();

 private:
  [[maybe_unused]] std::optional<int> outer_;  ///< absent if the GPU was current already
};

/// One call's scratch, as a tensor of the caller's framework. Its allocator must free in the order of the stream.
class borrowed_scratch final : public allocator {
 public:
  /// `lender` takes a number of bytes. Without one, the tensor comes from TVM FFI's environment.
  borrowed_scratch(DLDevice device, std::optional<ffi::Function> lender)
      : device_(device), lender_(std::move(lender)) {}

  void* allocate(std::size_t bytes, CUstream_st* stream) override;
  void deallocate(void* /*data*/, std::size_t /*bytes*/, CUstream_st* /*stream*/) noexcept override { memory_.reset(); }

 private:
  DLDevice device_;
  std::optional<ffi::Function> lender_;
  std::optional<ffi::Tensor> memory_;
};

class arguments {
 public:
  arguments(const char* call, ffi::PackedArgs values) : call_(call), values_(values) {}

  /// None is absent. The call runs on the device of its first tensor.
  output tensor(const char* name) { return required<output>(name); }

  template <class T>
  T required(const char* name) {
    T value{};
    convert(name, next(), value);
    return value;
  }

  /// If the arguments have ended, `value` keeps its default.
  template <class T>
  void option(const char* name, T& value) {
    if (!have_ended()) convert(name, next(), value);
  }

  /// Two arguments: a number, and a tensor that replaces it unless it is None. One of rank 0 serves all rows.
  template <class T>
  void option(const char* name, per_row<T>& value, std::int64_t rows) {
    scalar number;
    output items;
    option(name, number);
    option(name, items);
    if (items) {
      value = items.rank() == 0 ? output(items.data(), items.type(), {rows}, {0}, items.location()) : items;
    } else if (number.has_value()) {
      std::visit(
          [&](auto held) {
            if constexpr (std::is_arithmetic_v<decltype(held)>) value = held;
          },
          number.value());
    }
  }

  /// The last three arguments of every call: backend, scratch and stream. The result lasts as long as this does.
  context finish();

  [[noreturn]] void reject(const char* kind, const std::string& fault) const;

 private:
  [[nodiscard]] bool have_ended() const { return taken_ >= values_.size(); }
  ffi::AnyView next() { return have_ended() ? ffi::AnyView() : values_[taken_++]; }

  template <class T>
  T cast(const char* name, ffi::AnyView given, const char* wanted) const {
    std::optional<T> value = given.try_cast<T>();
    if (!value) reject("TypeError", std::string(name) + " must be " + wanted + ", not " + given.GetTypeKey());
    return *std::move(value);
  }

  void convert(const char* name, ffi::AnyView given, output& value);
  void convert(const char* name, ffi::AnyView given, input& value);
  void convert(const char* name, ffi::AnyView given, scalar& value) const;
  void convert(const char* name, ffi::AnyView given, bool& value) const;
  void convert(const char* name, ffi::AnyView given, std::int64_t& value) const;
  void convert(const char* name, ffi::AnyView given, double& value) const;
  void convert(const char* name, ffi::AnyView given, float& value) const;

  // Each is given as its name in C++.
  void convert(const char* name, ffi::AnyView given, backend& value) const;
  void convert(const char* name, ffi::AnyView given, box_format& value) const;
  void convert(const char* name, ffi::AnyView given, interpolation& value) const;
  void convert(const char* name, ffi::AnyView given, nan_order& value) const;
  void convert(const char* name, ffi::AnyView given, negative_index& value) const;
  void convert(const char* name, ffi::AnyView given, op& value) const;

  template <class T>
  void convert(const char* name, ffi::AnyView given, std::optional<T>& value) {
    if (given != nullptr) convert(name, given, value.emplace());
  }

  template <class T>
  void convert(const char* name, ffi::AnyView given, std::vector<T>& values) {
    for (const ffi::Any& item : cast<ffi::Array<ffi::Any>>(name, given, "a list")) {
      T value{};
      convert(name, item, value);
      values.push_back(value);
    }
  }

  /// `names` are in the order of the enumerators.
  template <class Enum>
  void choose(const char* name, ffi::AnyView given, std::initializer_list<const char*> names, Enum& value) const;

  const char* call_;
  ffi::PackedArgs values_;
  int taken_ = 0;
  std::optional<DLDevice> device_;
  std::optional<gpu_scope> gpu_;
  std::optional<borrowed_scratch> scratch_;
};

/// Runs `body`, and turns what it throws into TVM FFI's error and return code.
int run(const char* call, ffi::Any (*body)(arguments&), ffi::PackedArgs values, TVMFFIAny* result);

}  // namespace axiswise::abi

/// Exports a function under TVM FFI's C ABI. The block that follows has `arguments& given`, and returns an `ffi::Any`.
#define AXISWISE_EXPORT(name)                                                                            \
  static ffi::Any name##_body(arguments& given);                                                         \
  extern "C" TVM_FFI_DLL_EXPORT int __tvm_ffi_##name(void*, const TVMFFIAny* values, std::int32_t count, \
                                                     TVMFFIAny* result) {                                \
    return run(#name, name##_body, {reinterpret_cast<const ffi::AnyView*>(values), count}, result);      \
  }                                                                                                      \
  static ffi::Any name##_body([[maybe_unused]] arguments& given)
