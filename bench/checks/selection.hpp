// Tasks that check a top-k and a sample.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "checks/sort.hpp"
#include "items.hpp"

namespace axiswise::bench {

/// The largest k of `sort.keys`, at the start of the sort's outputs.
struct topk_operands {
  sort_operands sort;  ///< descending
  row_layout result;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t index(std::int64_t row, std::int64_t place) const {
    return sort.sorted_payload.load(result.index_of(row, place));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t value(std::int64_t row, std::int64_t place) const {
    return sort.sorted_keys.load(result.index_of(row, place));
  }
};

/// Zero when each result is an item of its row, and they are in the stable order, which also makes them distinct.
struct count_wrong_selections : topk_operands {
  [[nodiscard]] std::int64_t count() const { return result.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t row = result.row_of(i);
    const std::int64_t place = result.position_of(i);
    const std::uint64_t own = index(row, place);
    const bool right =
        own < static_cast<std::uint64_t>(sort.layout.length) &&
        value(row, place) == sort.keys.load(sort.layout.index_of(row, static_cast<std::int64_t>(own))) &&
        (place == 0 || sort.in_order(value(row, place - 1), value(row, place), index(row, place - 1) < own));
    return right ? 0 : 1;
  }
};

/// The items that come no later than their row's last result. If the results are in order, each row has at least k,
/// so a total of k a row shows that none was missed.
struct count_leading_items : topk_operands {
  [[nodiscard]] std::int64_t count() const { return sort.layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t row = sort.layout.row_of(i);
    const std::int64_t last = result.length - 1;
    const auto position = static_cast<std::uint64_t>(sort.layout.position_of(i));
    return sort.in_order(sort.keys.load(i), value(row, last), position <= index(row, last)) ? 1 : 0;
  }
};

/// Checks each row's token in float64, from a descending sort of the logits that has been checked itself. The uniform
/// and top_p may fall on either side of a boundary that is within the rounding of f32 masses.
struct count_wrong_tokens {
  sort_operands sorted;
  sampling settings;
  const float* uniforms;
  item_array tokens;

  [[nodiscard]] std::int64_t count() const { return sorted.layout.rows; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t row) const { return is_right(row) ? 0 : 1; }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_right(std::int64_t row) const {
    const auto logit = [&](std::int64_t i) { return sorted.keys.format.to_real(sorted.sorted_keys.load(i)); };
    const auto token = tokens.integer(row);
    std::int64_t begin = row * sorted.layout.length;
    std::int64_t end = begin + sorted.layout.length;
    while (begin < end && std::isnan(logit(begin))) ++begin;
    if (begin == end || logit(begin) < -DBL_MAX) return token == -1;
    const std::int64_t limit = settings.temperature == 0 ? 1 : settings.top_k;
    if (limit != 0 && limit < end - begin) end = begin + limit;

    const double greatest = logit(begin);
    const auto weight = [&](std::int64_t i) {
      return logit(i) == greatest ? 1 : std::exp((logit(i) - greatest) / settings.temperature);
    };
    double total = 0;
    for (std::int64_t i = begin; i < end; ++i) total += weight(i);
    const double slack = total * 0x1p-18 + static_cast<double>(end - begin) * 0x1p-39;
    const double target = total * settings.top_p;

    double kept = 0;
    double before = 0;
    double own = 0;
    for (std::int64_t i = begin; i < end && kept < target + slack; ++i) {
      const auto other = static_cast<std::int64_t>(sorted.sorted_payload.load(i));
      const double mass = weight(i);
      kept += mass;
      if (other <= token) (other == token ? own : before) += mass;
      const double point = uniforms[row] * kept;
      if (kept >= target - slack && own > 0 && before - slack <= point && point < before + own + slack) return true;
    }
    return false;
  }
};

}  // namespace axiswise::bench
