// Scatter of sums of f32 or 16-bit floats, as sums of integers, which no order of atomics can change. A first pass
// finds each position's greatest exponent. A second adds its updates in units that lie 38 bits below that.
#pragma once

#include <cmath>
#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/combine_updates.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The sum of this many fits 63 bits, and loses under 512 ε of the greatest.
inline constexpr std::int64_t fixed_point_max_length = 1 << 24;

/// A position's scale is the greatest among its updates', or 0 if it has none.
struct scale_of_update {
  static constexpr bool reads_values = true;
  static constexpr std::uint32_t negative_zero = 1;  ///< those of other numbers are their biased exponents plus 1
  static constexpr std::uint32_t infinity = 256;
  static constexpr std::uint32_t nan = 257;

  dtype type;

  [[nodiscard]] AXISWISE_DEVICE std::uint32_t as_f32(std::uint64_t bits) const {
    return bit_cast<std::uint32_t>(widen_float(static_cast<std::uint32_t>(bits), type));
  }

  AXISWISE_DEVICE static std::uint32_t of(std::uint32_t f32) {
    const std::uint32_t magnitude = f32 & 0x7fffffff;
    return f32 == 0x80000000 ? negative_zero : magnitude > 0x7f800000 ? nan : greater(magnitude >> 23, 1U) + 1;
  }

  AXISWISE_DEVICE std::uint32_t operator()(std::uint64_t bits, std::int64_t /*place*/, std::int64_t /*offset*/) const {
    return of(as_f32(bits));
  }
};

/// At an infinite scale, the two halves of the word count the infinities of each sign instead.
struct units_of_update {
  static constexpr bool reads_values = true;
  static constexpr int extra_bits = 14;  ///< below the greatest update's last

  scale_of_update scale_of;
  const std::uint32_t* scales;

  AXISWISE_DEVICE std::uint64_t operator()(std::uint64_t bits, std::int64_t /*place*/, std::int64_t offset) const {
    const std::uint32_t f32 = scale_of.as_f32(bits);
    const std::uint32_t scale = scales[offset];
    const std::uint32_t below = scale - scale_of_update::of(f32);
    if (scale >= scale_of_update::infinity) return below == 0 ? std::uint64_t{1} << (f32 >> 31 << 5) : 0;
    const std::uint64_t mantissa = (f32 & 0x7fffff) | ((f32 & 0x7f800000) != 0 ? 0x800000 : 0);
    const std::uint64_t units = ((mantissa << (extra_bits + 1) >> lesser(below, 63U)) + 1) >> 1;
    return f32 >> 31 != 0 ? 0 - units : units;
  }

  AXISWISE_DEVICE static double sum_of(std::uint64_t units, std::uint32_t scale) {
    if (scale == scale_of_update::negative_zero) return -0.0;
    if (scale < scale_of_update::infinity) {
      const std::uint64_t biased_exponent = 1023 + (scale - 1) - 150 - extra_bits;
      return static_cast<double>(static_cast<std::int64_t>(units)) * bit_cast<double>(biased_exponent << 52);
    }
    const bool has_negative = units >> 32 != 0;
    if (scale == scale_of_update::nan || (has_negative && static_cast<std::uint32_t>(units) != 0)) return NAN;
    return has_negative ? -HUGE_VAL : HUGE_VAL;
  }
};

struct apply_units {
  erased_rows y;
  item_numbering positions;
  std::uint64_t* units;
  std::uint32_t* scales;
  scan_converter<float> converter;
  bool clears;  ///< the scratch, for another slice

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    if (scales[number] == 0) return;
    const item_coordinates at = positions.locate(number);
    const double sum =
        converter.read(y.load(at.row, at.position)) + units_of_update::sum_of(units[number], scales[number]);
    y.store(at.row, at.position, converter.write(static_cast<float>(sum)));
    if (clears) units[number] = scales[number] = 0;
  }
};

/// Longer rows are taken in slices, each of which rounds y. So they are for f32 only.
inline void fixed_point_sum(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  const item_numbering positions = positions_of(problem);
  auto* const units = take_zeroed<std::uint64_t>(job, positions.count() + positions.count() / 2 + 1);
  if (job.sizing()) return;
  auto* const scales = reinterpret_cast<std::uint32_t*>(units + positions.count());
  const scale_of_update scale_of{problem.type};
  for (std::int64_t begin = 0; begin < problem.length; begin += fixed_point_max_length) {
    scatter_problem slice = problem;
    slice.length = lesser(problem.length - begin, fixed_point_max_length);
    slice.indices.data = problem.indices.item(0, begin);
    slice.updates.data = problem.updates.item(0, begin);
    update_list updates = update_list::of(slice, bad_data);
    updates.first_place = begin;
    combine_updates(updates, rows_of_words(scales, positions), keep_best_word<std::uint32_t>{}, scale_of, job);
    updates.reports = false;
    combine_updates(updates, rows_of_words(units, positions), add_words<std::uint64_t>{},
                    units_of_update{scale_of, scales}, job);
    for_each_number(
        job, positions.count(),
        apply_units{
            problem.y, positions, units, scales, {problem.type, problem.type}, begin + slice.length < problem.length});
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
