#include "tensor/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace axiswise::detail {
namespace {

/// The axes that have several items, innermost in memory first.
dims axes_by_stride(const input& x) {
  dims axes;
  for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
    if (x.shape()[axis] == 1) continue;
    axes.push_back(static_cast<std::int64_t>(axis));
    for (std::size_t i = axes.size() - 1; i > 0; --i) {
      swap_if(std::abs(x.strides()[axes[i]]) < std::abs(x.strides()[axes[i - 1]]), axes[i], axes[i - 1]);
    }
  }
  return axes;
}

}  // namespace

dims without_axis(const dims& values, std::size_t dropped) {
  dims rest;
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    if (axis != dropped) rest.push_back(values[axis]);
  }
  return rest;
}

row_numbering::row_numbering(const dims& shape, std::size_t axis)
    : axis_(axis), length_(shape.empty() ? 1 : shape[axis]) {
  for (std::size_t position = shape.size(); position-- > 0;) {
    if (position == axis || shape[position] == 1) continue;
    row_axes_[row_axis_count_++] = {position, shape[position]};
    rows_ *= shape[position];
  }
}

row_numbering row_numbering::by_memory_order(const input& x, const input& result, std::size_t axis) {
  row_numbering numbering(x.shape(), axis);
  if (x.size() == 0) return numbering;
  const auto distance = [&](const row_axis& along) {
    const std::int64_t in_x = std::abs(x.strides()[along.position]);
    const std::int64_t in_result = std::abs(result.strides()[along.position]);
    return std::pair(in_x != 0 ? in_x : in_result, in_result);
  };
  const auto nearer = [&](const row_axis& a, const row_axis& b) { return distance(a) < distance(b); };
  // An insertion sort, because std::stable_sort allocates.
  const auto first = numbering.row_axes_.begin();
  for (auto next = first; next != first + numbering.row_axis_count_; ++next) {
    std::rotate(std::upper_bound(first, next, *next, nearer), next, next + 1);
  }
  return numbering;
}

template <class StrideAlong>
erased_rows row_numbering::collapse(const input& x, std::int64_t length, const StrideAlong& stride_along) const {
  if (!x) return {};
  // Backends write only through the rows of outputs.
  erased_rows rows{static_cast<std::byte*>(const_cast<void*>(view_access::address(x))), x.item().bytes,
                   row_layout::packed(length)};
  if (x.size() == 0) return rows;

  row_layout& layout = rows.layout;
  if (length > 1) layout.step = stride_along(axis_);
  int level = -1;
  for (std::size_t i = 0; i < row_axis_count_; ++i) {
    const std::int64_t stride = stride_along(row_axes_[i].position);
    if (level >= 0 && stride == layout.stride[level] * layout.extent[level]) {
      layout.extent[level] *= row_axes_[i].extent;
    } else {
      ++level;
      layout.extent[level] = row_axes_[i].extent;
      layout.stride[level] = stride;
    }
  }
  layout.levels = std::max(level + 1, 1);
  return rows;
}

erased_rows row_numbering::rows_of(const input& x) const {
  const std::int64_t length = axis_ < x.shape().size() ? x.shape()[axis_] : 1;
  return collapse(x, length, [&](std::size_t position) { return x.strides()[position]; });
}

erased_rows row_numbering::item_per_row(const input& x) const {
  return collapse(x, 1, [&](std::size_t position) { return x.strides()[position > axis_ ? position - 1 : position]; });
}

paired_rows as_long_rows(const input& from, const input& to) {
  if (to.size() == 0) return {};
  dims shape;
  dims from_strides;
  dims to_strides;
  for (const std::int64_t axis : axes_by_stride(to)) {
    const std::size_t last = shape.size() - 1;
    if (!shape.empty() && from.strides()[axis] == from_strides[last] * shape[last] &&
        to.strides()[axis] == to_strides[last] * shape[last]) {
      shape[last] *= to.shape()[axis];
    } else {
      shape.push_back(to.shape()[axis]);
      from_strides.push_back(from.strides()[axis]);
      to_strides.push_back(to.strides()[axis]);
    }
  }
  constexpr std::int64_t least_useful_length = 32;  // a warp's worth
  const bool is_short = !shape.empty() && shape[0] < least_useful_length;
  const std::size_t axis = is_short ? std::max_element(shape.begin(), shape.end()) - shape.begin() : 0;
  const input merged_from(view_access::address(from), from.type(), shape, from_strides, from.location());
  const input merged_to(view_access::address(to), to.type(), shape, to_strides, to.location());
  const auto numbering = row_numbering::by_memory_order(merged_to, merged_from, axis);
  return {numbering.rows(), numbering.length(), numbering.rows_of(merged_from), numbering.rows_of(merged_to)};
}

}  // namespace axiswise::detail
