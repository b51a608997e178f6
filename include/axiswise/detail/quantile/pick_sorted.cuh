// Reads order statistics off sorted rows.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/quantile/problem.hpp"
#include "axiswise/detail/quantile/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct pick_sorted {
  statistic_problem problem;
  std::int64_t first_row;  ///< of the problem, among those that were sorted
  erased_rows sorted;      ///< the items for a quantile, and the positions for a kth_value
  item_numbering results;
  quantile_batch<statistic_tuning::most_picked> targets;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, target] = results.locate(number);
    if (!problem.is_quantile())
      return problem.write_item(first_row + row, static_cast<std::int64_t>(sorted.load(row, problem.k)));
    const quantile_rule& rule = problem.rule;
    std::uint64_t result = rule.nan();
    if (const std::int64_t count = rule.count(problem.length, nans_in(row)); count != 0) {
      const quantile_place place = rule.place(targets.q[target], count);
      result = rule.between(sorted.load(row, place.lower),
                            sorted.load(row, place.lower + (place.fraction != 0 ? 1 : 0)), place.fraction);
    }
    problem.values.store(first_row + row, targets.first + target, result);
  }

  [[nodiscard]] AXISWISE_DEVICE std::int64_t nans_in(std::int64_t row) const {
    const auto has_at_least = [&](std::int64_t nans) {
      return problem.rule.is_nan(sorted.load(row, problem.length - nans));
    };
    if (problem.length == 0 || !has_at_least(1)) return 0;
    std::int64_t nans = 1;
    for (std::int64_t choices = problem.length; choices > 1; choices -= choices / 2) {
      if (has_at_least(nans + choices / 2)) nans += choices / 2;
    }
    return nans;
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
