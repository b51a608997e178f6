#include "tensor/checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>

#include "axiswise/tensor.hpp"
#include "runtime/runtime.hpp"
#include "tensor/layout.hpp"
#include "tensor/overlap.hpp"

namespace axiswise::detail {
namespace {

/// Whether an integer or bool type has exactly this value.
bool holds(dtype type, const scalar& number) {
  const bool is_signed = is_signed_integer(type);
  const int value_bits = type == dtype::boolean ? 1 : 8 * static_cast<int>(size_of(type)) - (is_signed ? 1 : 0);
  const std::uint64_t highest = ~std::uint64_t{0} >> (64 - value_bits);
  if (const auto* value = std::get_if<std::uint64_t>(&number.value())) return *value <= highest;
  if (const auto* value = std::get_if<std::int64_t>(&number.value())) {
    return (*value >= 0 || is_signed) && static_cast<std::uint64_t>(*value < 0 ? ~*value : *value) <= highest;
  }
  const long double value = std::get<long double>(number.value());
  const long double limit = std::ldexp(1.0L, value_bits);
  return value == std::trunc(value) && value < limit && value >= (is_signed ? -limit : 0);
}

}  // namespace

std::size_t checked_axis(std::int64_t axis, const dims& shape) {
  const auto rank = static_cast<std::int64_t>(shape.size());
  if (rank == 0) reject("axis ", axis, " is out of range for shape []: a tensor of rank 0 has no axis");
  if (axis < -rank || axis >= rank) reject("axis ", axis, " is out of range for shape ", shape);
  return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

dims shape_of_rows(const char* call, const dims& shape, std::int64_t axis) {
  return naming_errors(call, [&] { return without_axis(shape, checked_axis(axis, shape)); });
}

dtype checked_dtype(const operand& x) {
  const item_type& item = x.tensor.item();
  if (!item.builtin) reject(x.name, " has ", item, ", which only the calls of <axiswise/custom.cuh> take");
  return *item.builtin;
}

dtype checked_float(const operand& x) {
  const item_type& item = x.tensor.item();
  if (!item.builtin || !is_float(*item.builtin)) reject(x.name, " is ", item, ", but must be f16, bf16, f32 or f64");
  return *item.builtin;
}

dtype checked_f32_or_half(const operand& x) {
  const item_type& item = x.tensor.item();
  if (item.builtin != dtype::f32 && item.builtin != dtype::f16 && item.builtin != dtype::bf16) {
    reject(x.name, " is ", item, ", but must be f32, f16 or bf16");
  }
  return *item.builtin;
}

void check_holds(dtype type, const char* name, const scalar& number, const char* whose) {
  if (number.has_value() && !is_float(type) && !holds(type, number)) {
    reject(name, " = ", number, " is not a value of ", whose, " type, ", name_of(type));
  }
}

void check_takes_operator(dtype y, op operation) {
  if (y == dtype::boolean && operation != op::min && operation != op::max) {
    reject("y is bool, which takes only min and max, not ", name_of(operation));
  }
}

void check_same_shape(const operand& x, const operand& model) {
  if (x.tensor.shape() != model.tensor.shape()) {
    reject(x.name, " has shape ", x.tensor.shape(), ", but ", model.name, " has shape ", model.tensor.shape());
  }
}

void check_same_type(const operand& x, const operand& model) {
  if (!same_type(x.tensor.item(), model.tensor.item())) {
    reject(x.name, " is ", x.tensor.item(), ", but ", model.name, " is ", model.tensor.item());
  }
}

void check_same_outer_shape(const operand& x, const operand& model) {
  const dims& given = x.tensor.shape();
  const dims& wanted = model.tensor.shape();
  if (given.size() != wanted.size() || !std::equal(wanted.begin(), wanted.end() - 1, given.begin())) {
    reject(x.name, " has shape ", given, ", but ", model.name, " has shape ", wanted,
           "; only the last axis may differ");
  }
}

void check_item_per_row(const operand& x, const dims& shape, std::size_t axis) {
  const dims wanted = without_axis(shape, axis);
  const dims& given = x.tensor.shape();
  if (given != wanted && !(wanted.empty() && given == dims{1})) {
    reject(x.name, " has shape ", given, ", but shape ", shape, " without axis ", axis, " is ", wanted);
  }
}

dtype checked_integers(const operand& x) {
  const item_type& item = x.tensor.item();
  if (!item.builtin || is_float(*item.builtin) || item.builtin == dtype::boolean) {
    reject(x.name, " is ", item, ", but must be of an integer type");
  }
  return *item.builtin;
}

void check_index_type(const operand& indices, std::int64_t length) {
  const item_type& item = indices.tensor.item();
  if (!item.builtin || is_float(*item.builtin) || item.bytes < 4) {
    reject(indices.name, " is ", item, ", but must be i32, u32, i64 or u64");
  }
  if (item.bytes == 4 && length - 1 > std::numeric_limits<std::int32_t>::max()) {
    reject(indices.name, " is ", item, ", too narrow for an axis of ", length, " items; use i64");
  }
}

void check_count_type(const operand& counts, std::int64_t length) {
  check_index_type(counts, /*length=*/0);
  if (counts.tensor.item().bytes == 4 && length > std::numeric_limits<std::int32_t>::max()) {
    reject(counts.name, " is ", counts.tensor.item(), ", too narrow to count ", length, " items; use i64");
  }
}

void check_addresses(const operand& x, bool may_be_null) {
  const input& tensor = x.tensor;
  if (tensor.size() == 0) return;
  if (view_access::address(tensor) == nullptr && !may_be_null)
    reject(x.name, " has shape ", tensor.shape(), " but null data");
  if (reinterpret_cast<std::uintptr_t>(view_access::address(tensor)) % tensor.item().alignment != 0) {
    reject(x.name, " at ", view_access::address(tensor), " is not aligned to ", tensor.item().alignment, " bytes");
  }
  if (!fits_in_memory(tensor)) {
    reject(x.name, " with shape ", tensor.shape(), " and strides ", tensor.strides(), " lies beyond any address space");
  }
}

void check_reachable(const operand& x, CUstream_st* stream) {
  if (x.tensor.location() == location::host) {
    const void* const address = view_access::address(x.tensor);
    if (!view_access::owner(x.tensor) && runtime::is_gpu_memory(address)) {
      reject(x.name, " is a host view, but ", address, " is GPU memory; use device_view");
    }
    return;
  }
  const byte_span span = span_of(x.tensor);
  const auto* first = static_cast<const std::byte*>(view_access::address(x.tensor)) - span.before_data;
  check_reachable(x.name, first, static_cast<std::size_t>(span.bytes), stream);
}

}  // namespace axiswise::detail
