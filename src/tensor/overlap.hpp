// Whether strided views share memory. The question is NP-hard in general, so the search is exact but bounded.
#pragma once

#include <cstdint>

#include "axiswise/view.hpp"

namespace axiswise::detail {

/// More than any machine can address, and little enough that sums of a few byte counts cannot overflow.
inline constexpr std::int64_t max_span_bytes = std::int64_t{1} << 57;

/// Whether a view that is not empty spans at most `max_span_bytes`, without wrapping around the address space.
/// Everything below takes only views that are empty or pass this.
bool fits_in_memory(const input& x);

/// From the lowest byte of a view that is not empty to its highest.
struct byte_span {
  std::int64_t before_data;  ///< not 0 where strides are negative
  std::int64_t bytes;
};

byte_span span_of(const input& x);

bool same_type(const item_type& a, const item_type& b);

/// Whether each position is the same item in both: same data, type, shape and strides, but for axes of extent 1.
bool same_items(const input& a, const input& b);

enum class overlap { none, some, undecided };

/// Whether some byte belongs to both views.
overlap overlap_between(const input& a, const input& b);

/// Whether two positions of a view are the same item.
overlap overlap_within(const input& x);

}  // namespace axiswise::detail
