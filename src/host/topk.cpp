#include <cstdint>

#include "axiswise/core/words.hpp"
#include "host/host.hpp"
#include "host/row_selector.hpp"

namespace axiswise::detail::host {
namespace {

template <class Bits>
class topk_worker {
 public:
  topk_worker(const topk_problem& problem, const key_ordering& ordering)
      : problem_(problem), selector_(ordering, problem.length, problem.k) {}

  void run(std::int64_t row) noexcept {
    const line keys = line::along(problem_.keys, row);
    selector_.select(keys, problem_.k);
    const auto* const sorted = selector_.sort(problem_.k);
    if (problem_.values.present()) {
      const line values = line::along(problem_.values, row);
      for (std::int64_t i = 0; i < problem_.k; ++i) {
        values.store(i, keys.load<Bits>(static_cast<std::int64_t>(sorted[i].position)));
      }
    }
    if (problem_.indices.present()) {
      const line indices = line::along(problem_.indices, row);
      for (std::int64_t i = 0; i < problem_.k; ++i) {
        store_bits(indices.item(i), problem_.indices.item_bytes, 0, sorted[i].position);
      }
    }
  }

 private:
  const topk_problem& problem_;
  row_selector<Bits> selector_;
};

}  // namespace

void topk(const topk_problem& problem, const key_ordering& ordering) {
  if (problem.k == problem.length) return sort(problem.as_sort(), ordering);
  with_bits_of_size(problem.keys.item_bytes, [&](auto zero) {
    share_rows<topk_worker<decltype(zero)>>(problem.rows, problem.length, problem, ordering);
  });
}

}  // namespace axiswise::detail::host
