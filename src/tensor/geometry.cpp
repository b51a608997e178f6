// Shapes and strides, and the views that can be cut from them without a copy.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "axiswise/tensor.hpp"
#include "runtime/errors.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"

namespace axiswise::detail {
namespace {

constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();

std::optional<std::int64_t> product(std::int64_t a, std::int64_t b) {
  const auto magnitude = [](std::int64_t x) {
    return x < 0 ? 0 - static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(x);
  };
  // Most sizes are small enough to spare the division.
  const bool is_small = (magnitude(a) | magnitude(b)) >> 31 == 0;
  if (!is_small && b != 0 && magnitude(a) > greatest / magnitude(b)) return std::nullopt;
  return a * b;
}

/// The extents of an empty shape must multiply too: they still give its strides, and its rows along the empty axis.
std::int64_t count_items(const dims& shape) {
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) reject("shape ", shape, " has a negative extent");
    const auto more = product(count, std::max<std::int64_t>(extent, 1));
    if (!more) reject("shape ", shape, " has more items than 64 bits can count");
    count = *more;
    empty = empty || extent == 0;
  }
  return empty ? 0 : count;
}

dims row_major_strides(const dims& shape) {
  dims strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

void check_strides(const dims& shape, const dims& strides) {
  if (strides.size() != shape.size()) reject("strides ", strides, " do not match the rank of shape ", shape);
  std::int64_t span = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t steps = std::max<std::int64_t>(shape[axis] - 1, 0);
    const auto reach = product(strides[axis], strides[axis] < 0 ? -steps : steps);
    if (!reach || *reach > greatest - span) {
      reject("shape ", shape, " with strides ", strides, " has offsets beyond 64 bits");
    }
    span += *reach;
  }
}

/// An empty part stays where it is: its first position may lie outside the memory.
geometry::shifted shift(const geometry& part, std::int64_t position, std::int64_t stride) {
  return {part, part.size() == 0 ? 0 : position * stride};
}

/// `wanted`, with its extent of -1, if any, made to give `count` items.
dims with_inferred_extent(const dims& wanted, std::int64_t count) {
  const auto* unknown = std::find(wanted.begin(), wanted.end(), -1);
  if (unknown == wanted.end()) return wanted;
  if (std::count(unknown, wanted.end(), -1) > 1) reject("shape ", wanted, " has more than one extent of -1");
  const auto axis = static_cast<std::size_t>(unknown - wanted.begin());
  const std::int64_t known = count_items(without_axis(wanted, axis));
  if (known == 0 || count % known != 0)
    reject("no single extent for the -1 gives shape ", wanted, " ", count, " items");
  dims shape = wanted;
  shape[axis] = count / known;
  return shape;
}

/// Strides that walk the items of `from` in the same order as `shape`, which has as many, and at least one.
/// New axes are split off a run of evenly spaced items, from the innermost out; the run takes in old axes as needed.
std::optional<dims> strides_without_copy(const geometry& from, const dims& shape) {
  dims strides = shape;
  std::size_t old_axis = from.shape().size();
  std::int64_t run_items = 1;
  std::int64_t run_stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    while (run_items % shape[axis] != 0) {
      const std::int64_t extent = from.shape()[--old_axis];
      const std::int64_t stride = from.strides()[old_axis];
      if (extent == 1) continue;
      if (run_items == 1) run_stride = stride;
      if (product(run_stride, run_items) != stride) return std::nullopt;
      run_items *= extent;
    }
    strides[axis] = run_stride;
    run_items /= shape[axis];
    run_stride = product(run_stride, shape[axis]).value_or(0);  // overflows only once the run is used up
  }
  return strides;
}

}  // namespace

geometry::geometry() : shape_{0}, strides_{1} {}

geometry::geometry(const dims& shape)
    : shape_(shape), size_(naming_errors("view", [&] { return count_items(shape); })) {
  strides_ = row_major_strides(shape);
}

geometry::geometry(const dims& shape, const dims& strides) : shape_(shape), strides_(strides) {
  naming_errors("view", [&] {
    size_ = count_items(shape);
    check_strides(shape, strides);
  });
}

geometry::shifted geometry::select(std::int64_t axis, std::int64_t i) const {
  return naming_errors("select", [&] {
    const std::size_t along = checked_axis(axis, shape_);
    const std::int64_t extent = shape_[along];
    if (i < -extent || i >= extent) reject("position ", i, " is out of range for axis ", axis, " of shape ", shape_);
    return shift({without_axis(shape_, along), without_axis(strides_, along)}, i < 0 ? i + extent : i, strides_[along]);
  });
}

geometry::shifted geometry::slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
  return naming_errors("slice", [&] {
    const std::size_t along = checked_axis(axis, shape_);
    const std::int64_t extent = shape_[along];
    const std::int64_t from = begin < 0 ? begin + extent : begin;
    const std::int64_t to = end < 0 ? end + extent : end;
    if (from < 0 || to < from || to > extent) {
      reject("[", begin, ", ", end, ") is not a range of axis ", axis, " of shape ", shape_);
    }
    dims shape = shape_;
    shape[along] = to - from;
    return shift({shape, strides_}, from, strides_[along]);
  });
}

geometry geometry::transpose(std::int64_t a, std::int64_t b) const {
  return naming_errors("transpose", [&] {
    const std::size_t first = checked_axis(a, shape_);
    const std::size_t second = checked_axis(b, shape_);
    geometry result = *this;
    std::swap(result.shape_[first], result.shape_[second]);
    std::swap(result.strides_[first], result.strides_[second]);
    return result;
  });
}

geometry geometry::reshape(const dims& shape) const {
  return naming_errors("reshape", [&] {
    const dims full = with_inferred_extent(shape, size_);
    const std::int64_t count = count_items(full);
    if (count != size_) reject("shape ", shape, " has ", count, " items, but shape ", shape_, " has ", size_);
    if (size_ == 0) return geometry(full);
    const std::optional<dims> strides = strides_without_copy(*this, full);
    if (!strides) reject("shape ", shape_, " with strides ", strides_, " cannot become ", shape, " without a copy");
    return geometry(full, *strides);
  });
}

geometry geometry::broadcast(const dims& shape) const {
  return naming_errors("broadcast", [&] {
    count_items(shape);
    if (shape.size() < shape_.size()) reject("shape ", shape_, " has more axes than ", shape);
    const std::size_t added = shape.size() - shape_.size();
    dims strides;
    while (strides.size() < added) strides.push_back(0);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const bool kept = shape_[axis] == shape[added + axis];
      if (!kept && shape_[axis] != 1) reject("shape ", shape_, " does not repeat to ", shape);
      strides.push_back(kept ? strides_[axis] : 0);
    }
    return geometry(shape, strides);
  });
}

void check_item_count(std::size_t count, const dims& shape) {
  naming_errors("tensor::from", [&] {
    const std::int64_t wanted = count_items(shape);
    if (count != static_cast<std::size_t>(wanted)) reject("got ", count, " items, but shape ", shape, " has ", wanted);
  });
}

}  // namespace axiswise::detail
