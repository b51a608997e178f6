// Binary searches whose steps depend on the row's length alone. A batch of them advances together, so that their cache
// misses overlap.
#include <algorithm>
#include <array>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "host/index_line.hpp"
#include "host/panels.hpp"
#include "search/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t queries_per_thread = 1 << 12;
constexpr std::int64_t batch_size = 16;

template <class Bits>
void search_strip(const search_problem& problem, key_order<Bits> order, strip items) {
  const strip_rows sorted(items, problem.sorted);
  const line queries = items.in(problem.queries);
  const index_line positions(problem.positions, items);
  const bool right = problem.right;
  for (std::int64_t first = 0; first < items.count; first += batch_size) {
    const std::int64_t count = std::min(batch_size, items.count - first);
    std::array<typename key_order<Bits>::rank_type, batch_size> ranks;
    for (std::int64_t i = 0; i < count; ++i) ranks[i] = order.rank(queries.load<Bits>(first + i));
    // Query i belongs somewhere from passed[i] to passed[i] + open.
    std::array<std::int64_t, batch_size> passed{};
    for (std::int64_t open = problem.sorted_length; open > 0; open /= 2) {
      const std::int64_t half = open - open / 2;
      for (std::int64_t i = 0; i < count; ++i) {
        const auto rank = order.rank(sorted.row(first + i).load<Bits>(passed[i] + half - 1));
        passed[i] += half * (right ? rank <= ranks[i] : rank < ranks[i]);
      }
    }
    for (std::int64_t i = 0; i < count; ++i) positions.store(first + i, passed[i]);
  }
}

}  // namespace

void searchsorted(const search_call& call) {
  with_bits_of_size(call.queries.item_bytes, [&](auto zero) {
    const key_order<decltype(zero)> order(call.ordering);
    share_strips(threads_for(call.rows * call.length, queries_per_thread), call.rows, call.length, {&call.positions},
                 {&call.queries, &call.sorted},
                 [&](int /*thread*/, strip items) noexcept { search_strip(call, order, items); });
  });
}

}  // namespace axiswise::detail::host
