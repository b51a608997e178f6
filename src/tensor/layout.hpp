// From tensors and an axis to rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/rows.hpp"
#include "axiswise/view.hpp"

namespace axiswise::detail {

/// A shape, or strides, less one axis.
dims without_axis(const dims& values, std::size_t dropped);

/// Which row of a call's tensors each row number means: the other axes, in the order in which they are flattened.
/// Tensors must have passed `check_addresses`.
class row_numbering {
 public:
  /// Row-major. A shape of rank 0 is one row of one item, whatever the axis.
  row_numbering(const dims& shape, std::size_t axis);

  /// Rows that are near each other in x get consecutive numbers. Along axes that x repeats, `result` decides.
  static row_numbering by_memory_order(const input& x, const input& result, std::size_t axis);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t length() const { return length_; }

  /// The rows of a tensor that has the call's shape, but for any length along the axis, or of none if it is absent.
  [[nodiscard]] erased_rows rows_of(const input& x) const;

  /// The same for a tensor that lacks the axis, as rows of one item.
  [[nodiscard]] erased_rows item_per_row(const input& x) const;

 private:
  struct row_axis {
    std::size_t position;
    std::int64_t extent;
  };

  template <class StrideAlong>
  erased_rows collapse(const input& x, std::int64_t length, const StrideAlong& stride_along) const;

  std::array<row_axis, row_layout::max_levels> row_axes_{};  ///< innermost first, and none of extent 1
  std::size_t row_axis_count_ = 0;
  std::size_t axis_;
  std::int64_t rows_ = 1;
  std::int64_t length_;
};

/// The items of two tensors, in the same order.
struct paired_rows {
  std::int64_t rows = 0;
  std::int64_t length = 0;
  erased_rows from;
  erased_rows to;
};

/// For work that has no axis: two tensors of one shape and of built-in types, as rows that are as long as their strides
/// allow. Rows run the way `to` lies in memory, unless that makes them short. Empty tensors have no rows.
paired_rows as_long_rows(const input& from, const input& to);

inline bool either_is_null(const erased_rows& a, const erased_rows& b) {
  return a.data == nullptr || b.data == nullptr;
}

/// Exact once overlap is ruled out: then only the same items share their first. Null data may be anything.
inline bool may_be_in_place(const erased_rows& from, const erased_rows& to) {
  return from.present() && to.present() && (from.data == to.data || either_is_null(from, to));
}

}  // namespace axiswise::detail
