// Checks of single arguments, shared by all operations. Each throws errc::invalid_argument, without the call's name.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/scan.hpp"
#include "axiswise/view.hpp"
#include "runtime/errors.hpp"

namespace axiswise::detail {

/// A tensor of a call, under its parameter's name.
struct operand {
  const char* name;
  const input& tensor;
};

/// For enums that count from 0 to `last`.
template <class Enum>
void check_enum(const char* name, Enum value, Enum last) {
  if (static_cast<unsigned>(value) > static_cast<unsigned>(last)) {
    reject(name, " = ", static_cast<int>(value), " is not a valid value");
  }
}

/// The axis, counted from the front.
std::size_t checked_axis(std::int64_t axis, const dims& shape);

/// The dtype of a tensor given to a call that takes no custom types.
dtype checked_dtype(const operand& x);

/// The same, where only floats are taken.
dtype checked_float(const operand& x);

/// The same, where only f32, f16 and bf16 are taken.
dtype checked_f32_or_half(const operand& x);

/// An integer or bool tensor has exactly this value, if one is given. A float takes any, rounded.
void check_holds(dtype type, const char* name, const scalar& number, const char* whose = "y's");

/// A bool output y takes only min and max.
void check_takes_operator(dtype y, op operation);

void check_same_shape(const operand& x, const operand& model);
void check_same_type(const operand& x, const operand& model);

/// The shapes differ at most on their last axis, which `model` has.
void check_same_outer_shape(const operand& x, const operand& model);

/// `x` has an item for each row of `shape` along the axis. For a single row, [1] does as well as [].
void check_item_per_row(const operand& x, const dims& shape, std::size_t axis);

/// The type of offsets, lengths or indices that a call reads.
dtype checked_integers(const operand& x);

/// `indices`, which a call writes, has 32 or 64 bits, and can hold every position of an axis of this length beside -1.
void check_index_type(const operand& indices, std::int64_t length);

/// The same for values that can reach the length itself.
void check_count_type(const operand& counts, std::int64_t length);

/// All that can be told of a tensor's memory without asking CUDA. The functions of overlap.hpp rely on it.
void check_addresses(const operand& x, bool may_be_null);

/// The current GPU can reach a device view, and a host view is not of GPU memory.
void check_reachable(const operand& x, CUstream_st* stream);

}  // namespace axiswise::detail
