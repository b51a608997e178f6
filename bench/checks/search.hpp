// Tasks that check nonzero, unique and searchsorted. Each sums to zero when the output is right.
#pragma once

#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

struct nonzero_operands {
  row_layout layout;
  item_array mask;
  item_array indices;
  item_array counts;
};

/// Indices rise up to the count and are -1 after it, and the hashes of the items listed cancel those of the nonzero.
struct sum_nonzero_faults : nonzero_operands {
  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t row = layout.row_of(i);
    const std::int64_t place = layout.position_of(i);
    const std::int64_t listed = counts.integer(row);
    const std::int64_t index = indices.integer(i);
    const std::uint64_t owed = mask.real(i) != 0 ? mix(i) : 0;
    if (listed < 0 || listed > layout.length) return 1;
    if (place >= listed) return index == -1 ? owed : 1;
    const std::int64_t previous = place == 0 ? -1 : indices.integer(i - layout.stride);
    return previous < index && index < layout.length ? owed - mix(layout.index_of(row, index)) : 1;
  }
};

struct unique_operands {
  row_layout layout;
  item_array x;
  item_array values;
  item_array num_unique;
  item_array inverse;
  item_array counts;
};

/// Values rise, each item equals the one that its inverse names, and the inverses' hashes cancel the counts'.
struct sum_unique_faults : unique_operands {
  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t start = layout.start_of(layout.row_of(i));
    const std::int64_t distinct = num_unique.integer(layout.row_of(i));
    const std::int64_t own = start + inverse.integer(i);
    if (distinct > layout.length || own < start || own >= start + distinct ||
        !x.format.equivalent(x.load(i), values.load(own)))
      return 1;
    if (i >= start + distinct) return mix(own);
    const bool rises = i == start || x.format.less(values.load(i - 1), values.load(i));
    return rises && counts.integer(i) > 0 ? mix(own) - counts.load(i) * mix(i) : 1;
  }
};

struct search_operands {
  row_layout layout;
  row_layout asked;  ///< of the queries and positions
  item_array sorted;
  item_array queries;
  item_array positions;
};

struct count_wrong_positions : search_operands {
  [[nodiscard]] std::int64_t count() const { return asked.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t position = positions.integer(i);
    if (position < 0 || position > layout.length) return 1;
    const auto precedes_query = [&](std::int64_t place) {
      return sorted.format.less(sorted.load(layout.index_of(asked.row_of(i), place)), queries.load(i));
    };
    return (position == 0 || precedes_query(position - 1)) && (position == layout.length || !precedes_query(position))
               ? 0
               : 1;
  }
};

}  // namespace axiswise::bench
