// The ways in which the tests lay a tensor out in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "axiswise/dims.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

/// A shape and the axis to work along.
struct extents {
  dims shape;
  std::int64_t axis = -1;

  [[nodiscard]] std::size_t axis_index() const {
    return static_cast<std::size_t>(axis < 0 ? axis + static_cast<std::int64_t>(shape.size()) : axis);
  }
  [[nodiscard]] std::int64_t length() const { return shape[axis_index()]; }
  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t items() const { return rows() * length(); }
  [[nodiscard]] dims without_axis() const;
  [[nodiscard]] extents with_length(std::int64_t length) const;
};

/// Rank 1 for one row, else rank 2.
extents rows_of(std::int64_t rows, std::int64_t length);

/// Along axis 0.
extents columns_of(std::int64_t columns, std::int64_t length);

enum class arrangement {
  packed,
  transposed,  ///< column-major
  sliced,      ///< cut from a tensor that is larger on every axis
  stepped,     ///< every third item
  flipped,     ///< every stride negative
  mirrored,    ///< a negative stride along the axis only
  same_rows,   ///< zero strides but along the axis
  same_items,  ///< a zero stride along the axis
  same_inner,  ///< zero strides after the axis, as indices of whole rows have
};

inline constexpr arrangement output_arrangements[] = {arrangement::packed,  arrangement::transposed,
                                                      arrangement::sliced,  arrangement::stepped,
                                                      arrangement::flipped, arrangement::mirrored};
inline constexpr arrangement input_arrangements[] = {
    arrangement::packed,  arrangement::transposed, arrangement::sliced,    arrangement::stepped,
    arrangement::flipped, arrangement::mirrored,   arrangement::same_rows, arrangement::same_items};

struct layout {
  arrangement order = arrangement::packed;
  int misalignment = 0;  ///< items between an aligned address and the tensor's lowest
};

/// Packed half of the time, and misaligned a third.
layout any_input_layout(random_source& random);
layout any_output_layout(random_source& random);

dims strides_for(const extents& size, arrangement order);

std::string to_string(const extents& size);
std::string to_string(const layout& placed);

}  // namespace axiswise::test
