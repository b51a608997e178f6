// Scatter of the least or greatest floats. An atomic maximum finds each position's best update, which then meets y.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/indexing/combine_updates.cuh"
#include "axiswise/detail/indexing/update_math.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// A better update has a greater word, and none has 0. Among zeros, and among NaNs, the earliest must win and keep its
/// bits. So their words hold their places instead, in ranges that the numbers leave free.
class merit_of_update {
 public:
  static constexpr bool reads_values = true;

  explicit merit_of_update(const scatter_problem& problem)
      : spare_bits_(64 - 8 * static_cast<int>(size_of(problem.type))),
        infinity_(key_order<std::uint64_t>({problem.type}).last_number()),
        better_sign_(problem.reduce == op::min ? sign : 0) {}

  AXISWISE_DEVICE std::uint64_t operator()(std::uint64_t bits, std::int64_t place, std::int64_t /*offset*/) const {
    const std::uint64_t magnitude = bits << spare_bits_ & ~sign;
    if (magnitude > infinity_) return first_nan - place;
    if (magnitude == 0) return first_zero - place;
    return (bits << spare_bits_ & sign) == better_sign_ ? first_zero + magnitude : sign - magnitude;
  }

  /// `update_at(place)` gives an update's bits.
  template <class UpdateAt>
  [[nodiscard]] AXISWISE_DEVICE std::uint64_t bits_of(std::uint64_t word, UpdateAt update_at) const {
    if (word < sign) return ((sign - word) | (better_sign_ ^ sign)) >> spare_bits_;
    if (word <= first_zero) return update_at(first_zero - word);
    return word - first_zero <= infinity_ ? ((word - first_zero) | better_sign_) >> spare_bits_
                                          : update_at(first_nan - word);
  }

 private:
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  static constexpr std::uint64_t first_zero = sign + (std::uint64_t{1} << 50);
  static constexpr std::uint64_t first_nan = ~std::uint64_t{0};

  int spare_bits_;
  std::uint64_t infinity_;
  std::uint64_t better_sign_;
};

template <class Acc>
struct apply_best_update {
  scatter_problem problem;
  item_numbering positions;
  const std::uint64_t* words;
  merit_of_update merit;
  update_math<Acc> math;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    if (words[number] == 0) return;
    const item_coordinates at = positions.locate(number);
    const std::uint64_t best = merit.bits_of(words[number], [&](std::uint64_t place) {
      return problem.updates.load(at.row, static_cast<std::int64_t>(place));
    });
    problem.y.store(at.row, at.position,
                    math.write(math(math.read(problem.y.load(at.row, at.position)), math.read(best))));
  }
};

inline void atomic_extrema(const scatter_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  const item_numbering positions = positions_of(problem);
  auto* const words = take_zeroed<std::uint64_t>(job, greater(positions.count(), std::int64_t{1}));
  const merit_of_update merit(problem);
  combine_updates(update_list::of(problem, bad_data), rows_of_words(words, positions), keep_best_word<std::uint64_t>{},
                  merit, job);
  const auto apply_as = [&](auto zero) {
    using Acc = decltype(zero);
    for_each_number(job, positions.count(),
                    apply_best_update<Acc>{problem, positions, words, merit, update_math<Acc>(problem)});
  };
  problem.type == dtype::f64 ? apply_as(double{}) : apply_as(float{});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
