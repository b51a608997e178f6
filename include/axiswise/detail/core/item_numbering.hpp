#pragma once

#include <cstdint>

#include "axiswise/detail/core/job.hpp"
#include "axiswise/detail/core/rows.hpp"

namespace axiswise::detail {

struct item_coordinates {
  std::int64_t row;
  std::int64_t position;
};

/// Numbers the items of all rows from 0. Within a row, numbers rise with the position.
struct item_numbering {
  std::int64_t rows;
  std::int64_t length;
  std::int64_t interleave = 1;  ///< how many rows lie side by side in memory; it divides `rows`

  /// Consecutive numbers are neighbours in this layout.
  static item_numbering following(const row_layout& layout, std::int64_t rows, std::int64_t length) {
    if (!layout.is_interleaved()) return {rows, length};
    return {rows, length, layout.levels > 1 ? layout.extent[0] : rows};
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t count() const { return rows * length; }

  [[nodiscard]] AXISWISE_HOST_DEVICE item_coordinates locate(std::int64_t number) const {
    if (rows == 1) return {0, number};
    const std::int64_t turn = interleave == 1 ? number : quotient(number, interleave);
    const std::int64_t group = interleave == rows ? 0 : quotient(turn, length);
    return {number + (group - turn) * interleave, turn - group * length};
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t number(const item_coordinates& at) const {
    if (interleave == 1) return at.row * length + at.position;
    return at.row + (quotient(at.row, interleave) * (length - 1) + at.position) * interleave;
  }

  /// The layout in which each item lies at its number.
  [[nodiscard]] row_layout layout() const {
    if (interleave == 1) return row_layout::packed(length);
    return {length > 1 ? interleave : 1, interleave == rows ? 1 : 2, {interleave}, {1, length * interleave}};
  }

  [[nodiscard]] erased_rows take_rows(gpu_job& job, std::size_t item_bytes) const {
    return {detail::take_rows(job, rows, length, item_bytes).data, item_bytes, layout()};
  }

 private:
  /// A GPU divides unsigned numbers faster.
  AXISWISE_HOST_DEVICE static std::int64_t quotient(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) / static_cast<std::uint64_t>(b));
  }
};

}  // namespace axiswise::detail
