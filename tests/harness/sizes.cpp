#include "harness/sizes.hpp"

#include <cmath>
#include <set>

namespace axiswise::test {

std::vector<extents> size_classes() {
  return {rows_of(70, 7), rows_of(11, 100), rows_of(3, 777), rows_of(2, 3001), rows_of(1, 41003)};
}

std::vector<extents> rank_3_size_classes() {
  return {{{5, 9, 13}, 2},   {{6, 5, 37}, 0},   {{3, 150, 7}, 1},  {{2, 3, 700}, 2},
          {{300, 2, 18}, 0}, {{2, 2500, 2}, 1}, {{2, 1, 35001}, 2}};
}

std::vector<std::int64_t> lengths_around_tiles(std::int64_t most) {
  std::set<std::int64_t> lengths;
  for (const std::int64_t first : {1, 3}) {
    for (std::int64_t tile = first; tile <= most; tile *= 2) lengths.insert({tile - 1, tile, tile + 1});
  }
  lengths.erase(0);
  return {lengths.begin(), lengths.end()};
}

std::int64_t any_row_count(std::int64_t length, random_source& random) {
  if (length > 16384 || random.one_in(4)) return random.one_in(4) ? 2 : 1;
  return 2 + random.below(random.one_in(2) ? 3 : 2 + 30000 / (length + 8));
}

std::vector<extents> every_axis(random_source& random) {
  std::vector<extents> sizes;
  for (int rank = 1; rank <= max_rank; ++rank) {
    for (int axis = 0; axis < rank; ++axis) {
      extents size{{}, axis};
      for (int d = 0; d < rank; ++d) size.shape.push_back(1 + random.below(rank <= 4 ? 6 : 3));
      sizes.push_back(size);
      size.shape[axis] = 2 + random.below(30000 / size.rows());
      size.axis = axis - rank;
      sizes.push_back(size);
    }
  }
  return sizes;
}

std::int64_t any_length(std::int64_t most, random_source& random) {
  return std::llround(std::pow(static_cast<double>(most), random.uniform()));
}

extents any_extents(std::int64_t most_items, random_source& random) {
  const std::int64_t rank = 1 + random.below(random.one_in(4) ? max_rank : 3);
  extents size{std::vector<int>(rank, 1), random.below(2 * rank) - rank};
  size = size.with_length(any_length(most_items, random));
  for (std::size_t d = 0; d < size.shape.size(); ++d) {
    if (d != size.axis_index()) size.shape[d] = any_length(most_items / size.items(), random);
  }
  return size;
}

std::vector<extents> empty_sizes() {
  return {{{0}}, {{0, 5}}, {{5, 0}}, {{0, 0}, 0}, {{0, 300}, 0}, {{3, 0, 4}, 1}, {{3, 0, 4}, 2}, {{0, 100000}}};
}

}  // namespace axiswise::test
