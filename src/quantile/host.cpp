// A thread partitions a copy of each of its rows.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "host/row_selector.hpp"
#include "quantile/backends.hpp"

namespace axiswise::detail::host {
namespace {

template <class Bits>
class statistic_worker {
 public:
  /// `rising` has the numbers of the quantiles, from the least.
  statistic_worker(const statistic_call& call, const std::vector<std::int64_t>& rising)
      : call_(call), rising_(rising), by_(call.ordering), ranks_(uninitialised_array<rank_type>(call.length)) {}

  void run(std::int64_t row) noexcept {
    const line x = line::along(call_.x, row);
    for (std::int64_t i = 0; i < call_.length; ++i) ranks_[i] = by_.rank(x.load<Bits>(i));
    call_.is_quantile() ? find_quantiles(row) : find_kth(row, x);
  }

 private:
  using rank_type = typename key_order<Bits>::rank_type;

  void find_kth(std::int64_t row, line x) noexcept {
    rank_type* const kth = ranks_.get() + call_.k;
    std::nth_element(ranks_.get(), kth, ranks_.get() + call_.length);
    std::int64_t position = 0;
    for (auto earlier_ties = std::count(ranks_.get(), kth, *kth);; ++position) {
      if (by_.rank(x.load<Bits>(position)) == *kth && earlier_ties-- == 0) break;
    }
    call_.write_item(row, position);
  }

  void find_quantiles(std::int64_t row) noexcept {
    rank_type* const end = ranks_.get() + call_.length;
    const std::int64_t count =
        call_.rule.count(call_.length, by_.is_integer() ? 0 : std::count(ranks_.get(), end, by_.max_rank));
    if (count != 0) return find_between(row, count, 0, call_.results, ranks_.get(), end);
    for (const std::int64_t target : rising_) call_.values.store(row, target, call_.rule.nan());
  }

  /// For quantiles [first, beyond) in rising order. The items that they need are in [begin, end), or in their places
  /// already.
  void find_between(std::int64_t row, std::int64_t count, std::int64_t first, std::int64_t beyond, rank_type* begin,
                    rank_type* end) noexcept {
    if (first == beyond) return;
    const std::int64_t middle = (first + beyond) / 2;
    const quantile_place place = call_.rule.place(call_.q[rising_[middle]], count);
    rank_type* const lower = ranks_.get() + place.lower;
    rank_type* const upper = lower + (place.fraction != 0 ? 1 : 0);
    if (lower >= begin && lower < end) std::nth_element(begin, lower, end);
    // The item after it takes its place too, so that neither side needs to look across.
    if (lower + 1 >= begin && lower + 1 < end) std::iter_swap(lower + 1, std::min_element(lower + 1, end));
    call_.values.store(row, rising_[middle], call_.rule.between(by_.key(*lower), by_.key(*upper), place.fraction));
    find_between(row, count, first, middle, begin, std::clamp(lower, begin, end));
    find_between(row, count, middle + 1, beyond, begin + std::clamp<std::ptrdiff_t>(lower - begin + 2, 0, end - begin),
                 end);
  }

  const statistic_call& call_;
  const std::vector<std::int64_t>& rising_;
  key_order<Bits> by_;
  std::unique_ptr<rank_type[]> ranks_;
};

}  // namespace

void order_statistics(const statistic_call& call) {
  std::vector<std::int64_t> rising(call.is_quantile() ? call.results : 0);
  std::iota(rising.begin(), rising.end(), 0);
  std::sort(rising.begin(), rising.end(), [&](std::int64_t a, std::int64_t b) { return call.q[a] < call.q[b]; });
  with_bits_of_size(call.x.item_bytes, [&](auto zero) {
    share_rows<statistic_worker<decltype(zero)>>(call.rows, call.length, call, rising);
  });
}

}  // namespace axiswise::detail::host
