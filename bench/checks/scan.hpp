// Tasks that check a sum scan against float64, or exactly for integers. Rows are cut into chunks of about the square
// root of their length, so that three passes of plain loops have enough parallel work for a GPU.
#pragma once

#include <cmath>
#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

struct scan_operands {
  row_layout layout;
  bool exclusive = false;
  item_array x = {};
  item_array y = {};
  bool reverse = false;  ///< for dense rows, as are totals
  item_array totals = {};
};

struct reference_sum {
  std::uint64_t integer = 0;
  double real = 0;
  double peak = 0;          ///< no prefix so far is larger in magnitude
  bool starts_row = false;  ///< so nothing earlier counts

  AXISWISE_HOST_DEVICE void restart() { *this = {0, 0, 0, true}; }

  AXISWISE_HOST_DEVICE void add(const item_format& format, std::uint64_t bits) {
    integer += format.extend(bits);
    real += format.to_real(bits);
    peak = std::fmax(peak, std::fabs(real));
  }

  AXISWISE_HOST_DEVICE void add(const reference_sum& chunk) {
    if (chunk.starts_row) restart();
    peak = std::fmax(peak, std::fabs(real) + chunk.peak);
    integer += chunk.integer;
    real += chunk.real;
  }
};

struct chunked_scan {
  explicit chunked_scan(const scan_operands& operands)
      : scan(operands),
        chunk_length(detail::greater<std::int64_t>(64, std::llround(std::sqrt(operands.layout.length)))),
        chunks_per_row(detail::ceil_div(operands.layout.length, chunk_length)) {}

  [[nodiscard]] std::int64_t chunks() const { return scan.layout.rows * chunks_per_row; }

  /// Calls f(index, position) for a chunk's items. Neighbouring chunks lie in neighbouring rows.
  template <class F>
  AXISWISE_HOST_DEVICE void walk(std::int64_t chunk, F f) const {
    const row_layout& layout = scan.layout;
    const std::int64_t start = layout.start_of(chunk % layout.rows);
    const std::int64_t begin = chunk / layout.rows * chunk_length;
    const std::int64_t end = detail::lesser(begin + chunk_length, layout.length);
    for (std::int64_t position = begin; position < end; ++position) {
      const std::int64_t place = scan.reverse ? layout.length - 1 - position : position;
      f(start + place * layout.stride, layout.is_ragged() ? layout.position_of(position) : position);
    }
  }

  scan_operands scan;
  std::int64_t chunk_length;
  std::int64_t chunks_per_row;
  reference_sum* sums = nullptr;  ///< one a chunk
};

struct sum_chunks : chunked_scan {
  [[nodiscard]] std::int64_t count() const { return chunks(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t chunk) const {
    reference_sum sum;
    walk(chunk, [&](std::int64_t i, std::int64_t position) {
      if (position == 0) sum.restart();
      sum.add(scan.x.format, scan.x.load(i));
    });
    sums[chunk] = sum;
    return 0;
  }
};

/// Replaces each chunk's sum by that of the chunks before it.
struct carry_chunks : chunked_scan {
  [[nodiscard]] std::int64_t count() const { return scan.layout.rows; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t row) const {
    reference_sum carry;
    for (std::int64_t step = 0; step < chunks_per_row; ++step) {
      reference_sum& slot = sums[step * scan.layout.rows + row];
      const reference_sum chunk = slot;
      slot = carry;
      carry.add(chunk);
    }
    return 0;
  }
};

struct count_wrong_sums : chunked_scan {
  [[nodiscard]] std::int64_t count() const { return chunks(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t chunk) const {
    reference_sum sum = sums[chunk];
    std::uint64_t wrong = 0;
    walk(chunk, [&](std::int64_t i, std::int64_t position) {
      if (position == 0) sum.restart();
      const reference_sum before = sum;
      sum.add(scan.x.format, scan.x.load(i));
      if (!agrees(scan.y.load(i), scan.exclusive ? before : sum, position)) ++wrong;
      const bool has_total = scan.totals.present() && position == scan.layout.length - 1;
      if (has_total && !agrees(scan.totals.load(chunk % scan.layout.rows), sum, position)) ++wrong;
    });
    return wrong;
  }

  /// Allows the rounding errors of `position` additions to add up as a random walk, with a wide margin. The worst
  /// case bound would be so loose on a long row that a lost tile would pass.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool agrees(std::uint64_t bits, const reference_sum& expected,
                                                 std::int64_t position) const {
    const item_format& format = scan.y.format;
    if (!format.floating) return bits == format.truncate(expected.integer);
    return format.is_near(bits, expected.real, expected.peak * (32 + 4 * std::sqrt(static_cast<double>(position))));
  }
};

}  // namespace axiswise::bench
