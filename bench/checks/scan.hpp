// Tasks that check a sum scan or a reduction against float64, or exactly for integers. Rows are cut into chunks of
// about the square root of their length, so that three passes of plain loops have enough parallel work for a GPU.
#pragma once

#include <cmath>
#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

struct scan_operands {
  row_layout layout;
  bool exclusive = false;
  item_array x = {};
  item_array y = {};     ///< absent for a reduction
  bool reverse = false;  ///< for dense rows
  item_array totals = {};
  reduction fold = reduction::sum;
  bool transposed = false;  ///< y is a column-major matrix

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t index_in_y(std::int64_t i) const {
    const std::int64_t columns = layout.stride == 1 ? layout.length : layout.rows;
    return transposed ? i % columns * (layout.items() / columns) + i / columns : i;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t index_in_totals(std::int64_t row, std::int64_t ragged_row) const {
    row_layout of_totals = layout;
    of_totals.length = layout.is_ragged() ? layout.ragged_rows : 1;
    return of_totals.index_of(row, ragged_row);
  }
};

struct reduce_operands : scan_operands {
  [[nodiscard]] bool is_f32_sum() const {
    return fold == reduction::sum && x.format.type == dtype::f32 && totals.format.type == dtype::f32;
  }
};

struct reference_sum {
  std::uint64_t integer = 0;
  double real = 0;
  double peak = 0;          ///< no prefix so far is larger in magnitude
  bool starts_row = false;  ///< so nothing earlier counts

  double greatest = -HUGE_VAL;

  AXISWISE_HOST_DEVICE void restart() { *this = {0, 0, 0, true}; }

  /// The benchmark's items are small enough for a plain sum of exponentials.
  AXISWISE_HOST_DEVICE void add(const item_format& format, std::uint64_t bits, reduction fold) {
    integer += format.extend(bits);
    real += fold == reduction::logsumexp ? std::exp(format.to_real(bits)) : format.to_real(bits);
    greatest = std::fmax(greatest, format.to_real(bits));
    peak = std::fmax(peak, std::fabs(real));
  }

  AXISWISE_HOST_DEVICE void add(const reference_sum& chunk) {
    if (chunk.starts_row) restart();
    peak = std::fmax(peak, std::fabs(real) + chunk.peak);
    integer += chunk.integer;
    greatest = std::fmax(greatest, chunk.greatest);
    real += chunk.real;
  }
};

struct chunked_scan {
  explicit chunked_scan(const scan_operands& operands)
      : scan(operands),
        chunk_length(detail::greater<std::int64_t>(64, std::llround(std::sqrt(operands.layout.length)))),
        chunks_per_row(detail::ceil_div(operands.layout.length, chunk_length)) {}

  [[nodiscard]] std::int64_t chunks() const { return scan.layout.rows * chunks_per_row; }

  /// Calls f(index, position in its ragged row, position in its dense row) for a chunk's items. Neighbouring chunks lie
  /// in neighbouring rows.
  template <class F>
  AXISWISE_HOST_DEVICE void walk(std::int64_t chunk, F f) const {
    const row_layout& layout = scan.layout;
    const std::int64_t start = layout.start_of(chunk % layout.rows);
    const std::int64_t begin = chunk / layout.rows * chunk_length;
    const std::int64_t end = detail::lesser(begin + chunk_length, layout.length);
    for (std::int64_t position = begin; position < end; ++position) {
      const std::int64_t place = scan.reverse ? layout.length - 1 - position : position;
      f(start + place * layout.stride, layout.is_ragged() ? layout.position_of(position) : position, position);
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
    walk(chunk, [&](std::int64_t i, std::int64_t position, std::int64_t /*dense_position*/) {
      if (position == 0) sum.restart();
      sum.add(scan.x.format, scan.x.load(i), scan.fold);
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
    const row_layout& layout = scan.layout;
    const std::int64_t row = chunk % layout.rows;
    walk(chunk, [&](std::int64_t i, std::int64_t position, std::int64_t dense_position) {
      if (position == 0) sum.restart();
      const reference_sum before = sum;
      sum.add(scan.x.format, scan.x.load(i), scan.fold);
      if (scan.y.present() && !agrees(scan.y, scan.index_in_y(i), scan.exclusive ? before : sum, position)) ++wrong;
      if (!scan.totals.present() || position + 1 != layout.length_at(dense_position)) return;
      const std::int64_t ragged_row = layout.is_ragged() ? layout.ragged_row_of(dense_position) : 0;
      if (!agrees(scan.totals, scan.index_in_totals(row, ragged_row), sum, position)) ++wrong;
    });
    // The chunks of a dense row also share out its empty ragged rows.
    for (std::int64_t ragged_row = chunk / layout.rows; scan.totals.present() && ragged_row < layout.ragged_rows;
         ragged_row += chunks_per_row) {
      const bool is_empty = layout.offsets[ragged_row] == layout.offsets[ragged_row + 1];
      if (is_empty && !agrees(scan.totals, scan.index_in_totals(row, ragged_row), {}, 0)) ++wrong;
    }
    return wrong;
  }

  /// Allows the rounding errors of `position` additions to add up as a random walk, with a wide margin. The worst
  /// case bound would be so loose on a long row that a lost tile would pass.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool agrees(const item_array& results, std::int64_t i,
                                                 const reference_sum& expected, std::int64_t position) const {
    const item_format& format = results.format;
    const std::uint64_t bits = results.load(i);
    if (!format.floating) return bits == format.truncate(expected.integer);
    if (scan.fold == reduction::max)
      return format.is_near(bits, std::isnan(expected.real) ? expected.real : expected.greatest, 0);
    if (scan.fold == reduction::logsumexp) return format.is_near(bits, std::log(expected.real), 128);
    return format.is_near(bits, expected.real, expected.peak * (32 + 4 * std::sqrt(static_cast<double>(position))));
  }
};

struct recurrence_operands {
  row_layout layout;
  item_array a;
  item_array b;
  item_array h;
};

/// Each item follows from the one before. Every factor is in [0.5, 1), so the errors do not add up.
struct count_wrong_states : recurrence_operands {
  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const std::int64_t position = i / layout.stride % layout.length;
    const bool starts_row = (layout.is_ragged() ? layout.position_of(position) : position) == 0;
    const double before = starts_row ? 0 : h.real(i - layout.stride);
    const double of_narrow_state = h.format.width == 16 ? 0x1p16 * std::fabs(before) : 0;
    return h.format.is_near(h.load(i), a.real(i) * before + b.real(i), 64 * (1 + std::fabs(before)) + of_narrow_state)
               ? 0
               : 1;
  }
};

}  // namespace axiswise::bench
