#include "harness/layout.hpp"

#include <algorithm>

namespace axiswise::test {

std::int64_t extents::rows() const {
  std::int64_t count = 1;
  for (const std::int64_t extent : without_axis()) count *= extent;
  return count;
}

dims extents::without_axis() const {
  dims rest;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (d != axis_index()) rest.push_back(shape[d]);
  }
  return rest;
}

extents extents::with_length(std::int64_t length) const {
  extents resized = *this;
  resized.shape[axis_index()] = length;
  return resized;
}

extents rows_of(std::int64_t rows, std::int64_t length) { return {rows == 1 ? dims{length} : dims{rows, length}}; }

extents columns_of(std::int64_t columns, std::int64_t length) { return {{length, columns}, 0}; }

layout any_output_layout(random_source& random) {
  return {random.one_in(2) ? arrangement::packed : random.pick(output_arrangements),
          random.one_in(3) ? random.pick({1, 2, 3}) : 0};
}

layout any_input_layout(random_source& random) {
  layout placed = any_output_layout(random);
  if (random.one_in(5)) {
    placed.order = random.pick({arrangement::same_rows, arrangement::same_items, arrangement::same_inner});
  }
  return placed;
}

dims strides_for(const extents& size, arrangement order) {
  const std::size_t rank = size.shape.size();
  dims strides = size.shape;
  std::int64_t next = order == arrangement::stepped ? 3 : 1;
  for (std::size_t inner = 0; inner < rank; ++inner) {
    const std::size_t d = order == arrangement::transposed ? inner : rank - 1 - inner;
    const bool is_axis = d == size.axis_index();
    if (order == (is_axis ? arrangement::same_items : arrangement::same_rows) ||
        (order == arrangement::same_inner && d > size.axis_index())) {
      strides[d] = 0;
      continue;
    }
    strides[d] = order == arrangement::flipped || (order == arrangement::mirrored && is_axis) ? -next : next;

    next *= std::max<std::int64_t>(size.shape[d], 1) + (order == arrangement::sliced ? 1 : 0);
  }
  return strides;
}

std::string to_string(const extents& size) { return to_string(size.shape) + " axis " + std::to_string(size.axis); }

std::string to_string(const layout& placed) {
  constexpr const char* names[] = {"packed",   "transposed", "sliced",     "stepped",   "flipped",
                                   "mirrored", "same_rows",  "same_items", "same_inner"};
  const std::string name = names[static_cast<int>(placed.order)];
  return placed.misalignment == 0 ? name : name + "+" + std::to_string(placed.misalignment);
}

}  // namespace axiswise::test
