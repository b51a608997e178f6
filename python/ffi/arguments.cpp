#include "arguments.hpp"

#include <tvm/ffi/big_int.h>
#include <tvm/ffi/extra/c_env_api.h>

#if AXISWISE_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <limits>
#include <string_view>

#include "axiswise/interop/dlpack.hpp"

namespace axiswise::abi {
namespace {

const char* python_kind_of(errc code) {
  if (code == errc::out_of_memory) return "MemoryError";
  return code == errc::cuda ? "RuntimeError" : "ValueError";
}

bool is_item_type(DLDataType type) try {
  detail::dlpack::checked_dtype(type);
  return true;
} catch (const error&) {
  return false;
}

bool is_gpu(DLDevice device) { return device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged; }

}  // namespace

// If this cannot be done, the library refuses the tensor, and says why.
gpu_scope::gpu_scope([[maybe_unused]] int ordinal) {
#if AXISWISE_HAS_CUDA
  int current = ordinal;
  if (cudaGetDevice(&current) == cudaSuccess && current != ordinal && cudaSetDevice(ordinal) == cudaSuccess)
    outer_ = current;
#endif
}

gpu_scope::~gpu_scope() {  // NOLINT(modernize-use-equals-default)
#if AXISWISE_HAS_CUDA
  if (outer_) cudaSetDevice(*outer_);
#endif
}

void* borrowed_scratch::allocate(std::size_t bytes, CUstream_st* /*stream*/) {
  const auto size = static_cast<std::int64_t>(bytes);
  const ffi::Tensor& memory =
      memory_.emplace(lender_ ? (*lender_)(size).cast<ffi::Tensor>()
                              : ffi::Tensor::FromEnvAlloc(TVMFFIEnvTensorAlloc, {&size, 1}, {kDLUInt, 8, 1}, device_));
  return static_cast<std::byte*>(memory.data_ptr()) + memory.byte_offset();
}

void arguments::reject(const char* kind, const std::string& fault) const {
  throw ffi::Error(kind, std::string(call_) + ": " + fault, "");
}

void arguments::convert(const char* name, ffi::AnyView given, output& value) {
  if (given == nullptr) return;
  const DLTensor& items = *cast<DLTensor*>(name, given, "a tensor");
  if (!device_) {
    device_ = items.device;
    if (is_gpu(items.device)) gpu_.emplace(items.device.device_id);
  }
  try {
    value = dlpack_view(items);
  } catch (const error& cause) {
    std::string_view fault = cause.what();
    if (fault.starts_with(detail::dlpack::call)) fault.remove_prefix(fault.find(' ') + 1);
    reject(is_item_type(items.dtype) ? "ValueError" : "TypeError", std::string(name) + ": " + std::string(fault));
  }
}

void arguments::convert(const char* name, ffi::AnyView given, input& value) {
  output items;
  convert(name, given, items);
  value = items;
}

void arguments::convert(const char* name, ffi::AnyView given, scalar& value) const {
  if (given == nullptr) return;
  if (const auto integer = given.try_cast<std::int64_t>()) {
    value = *integer;
  } else if (const auto large = given.try_cast<ffi::BigInt>()) {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    const ffi::BigInt beyond = *large - most - 1;
    if (beyond < 0 || beyond > most) reject("ValueError", std::string(name) + " is an integer of over 64 bits");
    value = static_cast<std::uint64_t>(static_cast<std::int64_t>(beyond)) + most + 1;
  } else {
    value = cast<double>(name, given, "a number");
  }
}

void arguments::convert(const char* name, ffi::AnyView given, bool& value) const {
  value = cast<bool>(name, given, "a bool");
}

void arguments::convert(const char* name, ffi::AnyView given, std::int64_t& value) const {
  value = cast<std::int64_t>(name, given, "an integer of 64 bits");
}

void arguments::convert(const char* name, ffi::AnyView given, double& value) const {
  value = cast<double>(name, given, "a number");
}

void arguments::convert(const char* name, ffi::AnyView given, float& value) const {
  value = static_cast<float>(cast<double>(name, given, "a number"));
}

template <class Enum>
void arguments::choose(const char* name, ffi::AnyView given, std::initializer_list<const char*> names,
                       Enum& value) const {
  const bool is_raw = given.type_index() == kTVMFFIRawStr;  // which needs no copy
  const ffi::String copy = is_raw ? ffi::String() : cast<ffi::String>(name, given, "a string");
  const std::string_view text = is_raw ? given.cast<const char*>() : std::string_view(copy.data(), copy.size());
  const auto* const found = std::ranges::find(names, text);
  if (found == names.end()) {
    std::string fault = std::string(name) + " = \"" + std::string(text) + "\" is none of ";
    for (const char* known : names) fault.append(known == *names.begin() ? "" : ", ").append(known);
    reject("ValueError", fault);
  }
  value = static_cast<Enum>(found - names.begin());
}

void arguments::convert(const char* name, ffi::AnyView given, backend& value) const {
  choose(name, given, {"automatic", "prefer_thrust", "thrust", "native", "mergesort", "host"}, value);
}

void arguments::convert(const char* name, ffi::AnyView given, box_format& value) const {
  choose(name, given, {"corners", "center_size"}, value);
}

void arguments::convert(const char* name, ffi::AnyView given, interpolation& value) const {
  choose(name, given, {"linear", "lower", "higher", "nearest", "midpoint"}, value);
}

void arguments::convert(const char* name, ffi::AnyView given, nan_order& value) const {
  choose(name, given, {"greatest", "least"}, value);
}

void arguments::convert(const char* name, ffi::AnyView given, negative_index& value) const {
  choose(name, given, {"error", "wrap", "skip"}, value);
}

void arguments::convert(const char* name, ffi::AnyView given, op& value) const {
  choose(name, given, {"sum", "product", "min", "max", "logsumexp"}, value);
}

context arguments::finish() {
  context ctx{};
  option("backend", ctx.backend);
  const ffi::AnyView scratch = next();
  const ffi::AnyView stream = next();
  if (!have_ended())
    reject("TypeError",
           "it takes at most " + std::to_string(taken_) + " arguments, not " + std::to_string(values_.size()));
  if (!device_ || !is_gpu(*device_)) return ctx;

  const DLDevice gpu{kDLCUDA, device_->device_id};
  ctx.stream = stream == nullptr ? static_cast<CUstream_st*>(TVMFFIEnvGetStream(gpu.device_type, gpu.device_id))
                                 // NOLINTNEXTLINE(performance-no-int-to-ptr)
                                 : reinterpret_cast<CUstream_st*>(cast<std::intptr_t>("stream", stream, "an integer"));
  if (scratch == nullptr) return ctx;
  if (const auto borrows = scratch.try_cast<bool>()) {
    if (*borrows) ctx.allocator = &scratch_.emplace(gpu, std::nullopt);
  } else if (auto lender = scratch.try_cast<ffi::Function>()) {
    ctx.allocator = &scratch_.emplace(gpu, std::move(lender));
  } else {
    const DLTensor& memory = *cast<DLTensor*>("scratch", scratch, "a bool, a function or a tensor");
    if (!ffi::IsContiguous(memory)) reject("ValueError", "scratch must be contiguous");
    ctx.workspace = {static_cast<std::byte*>(memory.data) + memory.byte_offset, ffi::GetDataSize(memory)};
  }
  return ctx;
}

int run(const char* call, ffi::Any (*body)(arguments&), ffi::PackedArgs values, TVMFFIAny* result) {
  TVM_FFI_SAFE_CALL_BEGIN();
  try {
    arguments given(call, values);
    *reinterpret_cast<ffi::Any*>(result) = body(given);
  } catch (const error& cause) {
    throw ffi::Error(python_kind_of(cause.code()), cause.what(), "");
  }
  TVM_FFI_SAFE_CALL_END();
}

}  // namespace axiswise::abi
