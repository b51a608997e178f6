// Views of a DLTensor. Needs DLPack's own header, version 0.6 or later.
#pragma once

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "axiswise/error.hpp"
#include "axiswise/view.hpp"

namespace axiswise {
namespace detail::dlpack {

inline constexpr const char* call = "dlpack_view";

/// kDLBool, which headers before 0.8 do not name.
inline constexpr int bool_code = 6;

[[noreturn]] inline void reject(const std::string& fault) {
  throw error(errc::invalid_argument, std::string(call) + ": " + fault);
}

constexpr int code_of(dtype type) {
  if (type == dtype::boolean) return bool_code;
  if (type == dtype::bf16) return kDLBfloat;
  if (is_float(type)) return kDLFloat;
  return is_signed_integer(type) ? kDLInt : kDLUInt;
}

inline dtype checked_dtype(DLDataType given) {
  if (given.lanes != 1) {
    reject("the type has " + std::to_string(given.lanes) + " lanes, but must have 1; make the lanes a last axis");
  }
  for (int i = 0; i <= static_cast<int>(dtype::f64); ++i) {
    const auto type = static_cast<dtype>(i);
    if (given.code == code_of(type) && given.bits == 8 * size_of(type)) return type;
  }
  reject("type code " + std::to_string(given.code) + " with " + std::to_string(given.bits) +
         " bits is none of bool (code 6, 8 bits), 8- to 64-bit integers, f16, bf16, f32 and f64");
}

inline location checked_location(DLDevice device, std::optional<location> wanted) {
  switch (device.device_type) {
    case kDLCPU:
      if (wanted == location::cuda) reject("a kDLCPU tensor cannot be used on the GPU");
      return location::host;
    case kDLCUDA:
      if (wanted == location::host) reject("a kDLCUDA tensor cannot be used on the host");
      check_current_gpu(call, device.device_id);
      return location::cuda;
    case kDLCUDAHost:
      return wanted.value_or(location::host);
    case kDLCUDAManaged:
      return wanted.value_or(location::cuda);
    default:
      reject("device type " + std::to_string(device.device_type) +
             " is none of kDLCPU, kDLCUDA, kDLCUDAHost and kDLCUDAManaged");
  }
}

inline geometry checked_geometry(const DLTensor& x) {
  if (x.ndim < 0 || x.ndim > max_rank) {
    reject("rank " + std::to_string(x.ndim) + " is outside 0 to " + std::to_string(max_rank));
  }
  if (x.ndim > 0 && x.shape == nullptr) reject("the tensor has rank " + std::to_string(x.ndim) + " but a null shape");
  const auto read = [&](const std::int64_t* values) {
    dims result;
    for (int axis = 0; axis < x.ndim; ++axis) result.push_back(values[axis]);
    return result;
  };
  return x.strides == nullptr ? geometry(read(x.shape)) : geometry(read(x.shape), read(x.strides));
}

}  // namespace detail::dlpack

/// The tensor's memory, as an input or an output. The DLTensor itself may go; its memory stays the producer's.
///
/// Pinned memory is used on the host and managed memory on the GPU, unless `where` says otherwise. A kDLCUDA tensor
/// must be on the thread's current GPU.
inline output dlpack_view(const DLTensor& x, std::optional<location> where = {}) {
  const dtype type = detail::dlpack::checked_dtype(x.dtype);
  const detail::geometry layout = detail::dlpack::checked_geometry(x);
  void* first = x.data == nullptr ? nullptr : static_cast<std::byte*>(x.data) + x.byte_offset;
  return {first, type, layout.shape(), layout.strides(), detail::dlpack::checked_location(x.device, where)};
}

/// The same as a typed view, which the returning forms and custom.cuh need. Throws unless the items are Ts.
template <class T>
view<T> dlpack_view(const DLTensor& x, std::optional<location> where = {}) {
  constexpr std::optional<dtype> wanted = dtype_of<T>();
  static_assert(wanted.has_value(), "a DLTensor holds one of axiswise's 13 item types");
  const output items = axiswise::dlpack_view(x, where);
  if (items.type() != *wanted) {
    detail::dlpack::reject(std::string("the tensor is ") + name_of(items.type()) + ", not " + name_of(*wanted));
  }
  return {static_cast<T*>(items.data()), detail::geometry(items.shape(), items.strides()), items.location()};
}

}  // namespace axiswise
