#include "harness/random_problems.hpp"

#include <algorithm>
#include "harness/index_tensors.hpp"

#include <bit>
#include <utility>
#include <vector>

namespace axiswise::test {
namespace {

/// A power of two or its neighbour, a multiple of a packet, or any length at all.
std::int64_t maybe_rounded(std::int64_t length, random_source& random) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length)));
  const std::int64_t packets = length < 16 ? length : length / 16 * 16;
  return random.pick({length, length, packets, power + random.pick({-1, 0, 0, 1})});
}

extents common_size(random_source& random) {
  constexpr range small{8, 1 << 15};
  constexpr range medium{1 << 15, 1 << 19};
  extents size = any_extents((random.one_in(10) ? medium : small).draw(random), random);
  size = size.with_length(maybe_rounded(size.length(), random));
  if (random.one_in(100)) size.shape[random.below(std::ssize(size.shape))] = 0;
  return size;
}

}  // namespace

raggedness case_drawer::ragged_rows(bool has_offsets) {
  const std::int64_t longest = size.length();
  std::vector<std::int64_t> lengths = uniform_lengths(size.rows(), longest, random);
  const bool is_skewed = random.one_in(2);
  for (std::int64_t& length : lengths) {
    if (is_skewed && length != 0) length = random.one_in(8) ? longest : any_length(length, random) - 1;
  }
  const auto margin = [&] { return random.one_in(2) ? 0 : any_length(longest + 1, random); };
  raggedness rows = by_lengths(std::move(lengths));
  rows.type = random.pick(index_types);
  rows.placement = written();
  if (!has_offsets) return rows;
  rows.by_offsets = true;
  rows.before = margin();
  rows.after = margin();
  size = rows.flat_size();
  return rows;
}

raggedness case_drawer::ragged_axis() {
  const raggedness rows = ragged_rows(/*has_offsets=*/true);
  const std::int64_t room = std::max<std::int64_t>(40000 / items(), 2);
  if (random.one_in(2)) {
    const std::int64_t inner = random.one_in(3) ? 1 : any_length(room, random);
    size = rows.size_between(any_length(room / inner, random), inner);
  }
  return rows;
}

random_problem draw_problem(random_source& random) {
  const auto problem_of = [&](const operation& which, const extents& size, const rare_size* rare) {
    case_drawer drawer(size, rare, random);
    return random_problem{which, size.items(), which.draw(drawer)};
  };
  std::int64_t lot = random.below(100000);
  std::vector<const operation*> by_weight;
  for (const operation& which : all_operations()) {
    by_weight.insert(by_weight.end(), which.weight, &which);
    for (const rare_size& rare : which.rare_sizes) {
      lot -= rare.per_100000;
      if (lot >= 0) continue;
      const std::int64_t rows = rare.rows.draw(random);
      const std::int64_t length = rare.length.draw(random);
      return problem_of(which, random.one_in(3) ? columns_of(rows, length) : rows_of(rows, length), &rare);
    }
  }
  const operation& which = *random.pick(by_weight);
  return problem_of(which, common_size(random), nullptr);
}

}  // namespace axiswise::test
