// Tasks that check a kth_value and a quantile.
#pragma once

#include <cmath>
#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

/// The value is the item at its index, and the hashes of the k items before it cancel k of their own.
struct sum_kth_faults {
  row_layout layout;
  std::int64_t k;
  item_array x;
  item_array values;
  item_array indices;

  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t row = layout.row_of(i);
    const std::int64_t position = layout.position_of(i);
    const std::int64_t index = indices.integer(row);
    if (index < 0 || index >= layout.length) return 1;
    if (position == index) return values.load(row) == x.load(i) ? 0 - k * mix(row) : 1;
    const bool is_before =
        position < index ? !x.format.less(values.load(row), x.load(i)) : x.format.less(x.load(i), values.load(row));
    return is_before ? mix(row) : 0;
  }
};

AXISWISE_HOST_DEVICE double even_quantile(std::int64_t number, std::int64_t count) {
  return static_cast<double>(number + 1) / static_cast<double>(count + 1);
}

struct count_wrong_quantiles {
  row_layout layout;
  row_layout results;
  item_array sorted;
  item_array y;

  [[nodiscard]] std::int64_t count() const { return results.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const auto item = [&](double position) {
      return sorted.real(layout.index_of(results.row_of(i), static_cast<std::int64_t>(position)));
    };
    const auto last = static_cast<double>(layout.length - 1);
    const double place = even_quantile(results.position_of(i), results.length) * last;
    const double lower = item(std::floor(place));
    const double upper = item(std::ceil(place));
    const double between = std::isinf(lower) ? lower : lower + (upper - lower) * (place - std::floor(place));
    return y.format.is_near(y.load(i), std::isnan(item(last)) ? item(last) : between,
                            4 * (std::fabs(lower) + std::fabs(upper)))
               ? 0
               : 1;
  }
};

}  // namespace axiswise::bench
