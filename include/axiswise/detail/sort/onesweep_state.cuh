// What the kernels of Onesweep tell each other, and which pass does what. The host launches a pass for
// every digit; each row's histogram decides on the GPU which of them have work.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/radix_rank.cuh"
#include "axiswise/detail/sort/bucket_map.cuh"
#include "axiswise/detail/sort/staging.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// 64-bit keys first try a short cut: passes over their leading digits only, then a finish on chip. The full passes
/// run for all other keys, and for rows where the short cut was not taken or did not suffice.
enum class radix_stage { leading, full };

inline constexpr int max_digits = 8;

/// Whether a row is split (split_state.cuh), and where its keys' buckets then come from.
enum class split_kind : std::uint32_t { none, by_map, by_leading_digits };

/// Of the blocks of one pass.
struct pass_counters {
  std::uint32_t tickets;
  std::uint32_t tiles_done;  ///< kept only if the next pass is in the same launch
};

/// Sets of digits are bit masks; digit 0 is the least significant byte. All of this starts as zero.
struct radix_row {
  split_kind proposed;  ///< by the sample
  split_kind split;     ///< once the count agrees. If there is one, the digits are not counted
  std::uint32_t samplers_done;
  std::uint32_t counted_parts;
  std::uint32_t varying_digits;
  std::uint32_t leading_digits;         ///< none if the short cut is not taken
  std::uint32_t unfinished;             ///< the finish met keys it could not order
  pass_counters passes[2][max_digits];  ///< for each stage
};

/// Counts are 32 bits wide, or 64 for rows too long for that. A status word gives its top two bits to its state.
struct count_array {
  void* counts;
  bool wide;

  static bool needs_width(std::int64_t length) { return length >= (std::int64_t{1} << 30); }

  /// Calls f with a pointer to count `first`.
  template <class F>
  AXISWISE_DEVICE auto with_counts(std::int64_t first, F f) const {
    return wide ? f(static_cast<std::uint64_t*>(counts) + first) : f(static_cast<std::uint32_t*>(counts) + first);
  }
};

template <class Bits>
struct radix_parameters {
  /// One-byte keys have a second, constant digit, for sorting in place.
  static constexpr int key_digits = greater<int>(sizeof(Bits), 2);

  pass_buffers buffers;
  key_order<Bits> by;
  std::int64_t length;
  payload_kind payload;
  bool in_place;
  radix_row* rows;
  count_array histograms;  ///< [row][digit index][digit]
  split_plan split = {};   ///< of dense rows
  bucket_map<typename key_order<Bits>::rank_type>* maps = nullptr;

  [[nodiscard]] AXISWISE_DEVICE std::int64_t histogram_of(std::int64_t row, int digit_index) const {
    return (row * key_digits + digit_index) * radix_digits;
  }

  [[nodiscard]] AXISWISE_DEVICE static int digit_of_split_pass(int pass, int passes) {
    return key_digits - passes + pass;
  }

  /// In place, the first pass cannot write to `work`, and the finish then works in place too.
  [[nodiscard]] AXISWISE_HOST_DEVICE const sort_buffer& after_split_pass(int pass, int passes) const {
    if (in_place) return pass == 0 ? buffers.spare : buffers.finished;
    return pass + 1 == passes ? buffers.spare : buffers.work;
  }
};

/// What one pass does for one row.
struct pass_role {
  bool has_work = false;
  int digit_index = 0;
  unsigned parity = 0;  ///< alternates over the passes that have work, starting from 1
  const sort_buffer* from = nullptr;
  const sort_buffer* to = nullptr;
  bool by_map = false;  ///< the digit is part of a bucket's number, not of the key
};

template <class Bits>
AXISWISE_DEVICE pass_role role_in_split(const radix_parameters<Bits>& p, const radix_row& row, int pass, int passes) {
  if (pass >= passes) return {};
  return {true,
          p.digit_of_split_pass(pass, passes),
          (pass + 1U) % 2,
          pass == 0 ? &p.buffers.source : &p.after_split_pass(0, passes),
          &p.after_split_pass(pass, passes),
          row.split == split_kind::by_map};
}

/// Of a row that is not split.
template <class Bits>
AXISWISE_DEVICE pass_role role_in_digit_passes(const radix_parameters<Bits>& p, const radix_row& row, radix_stage stage,
                                               int pass) {
  const bool is_leading = stage == radix_stage::leading;
  const bool follows_finish = !is_leading && row.leading_digits != 0;
  unsigned digits = is_leading ? row.leading_digits : greater(row.varying_digits, 1U);
  if (follows_finish && row.unfinished == 0) digits = 0;
  // The first pass must not write what it reads. One more pass, over a constant digit, sends it to the spare buffer.
  if (!is_leading && (p.in_place || follows_finish) && count_bits(digits) % 2 == 1) digits |= digits + 1;
  if (pass >= count_bits(digits)) return {};

  const int moves_left = count_bits(digits) - 1 - pass + (is_leading ? 1 : 0);
  for (int earlier = 0; earlier < pass; ++earlier) digits &= digits - 1;
  const sort_buffer* const first_source = follows_finish ? &p.buffers.finished : &p.buffers.source;
  return {true, lowest_bit(digits), (pass + 1U + (follows_finish ? count_bits(row.leading_digits) : 0)) % 2,
          pass == 0 ? first_source : &p.buffers.with_moves_left(moves_left + 1),
          &p.buffers.with_moves_left(moves_left)};
}

/// Of a dense row. A split takes the first launches.
template <class Bits>
AXISWISE_DEVICE pass_role role_of_pass(const radix_parameters<Bits>& p, const radix_row& row, radix_stage stage,
                                       int pass) {
  if (sizeof(Bits) < 4 || row.split == split_kind::none) return role_in_digit_passes(p, row, stage, pass);
  const radix_stage first_stage = sizeof(Bits) == 8 ? radix_stage::leading : radix_stage::full;
  return stage == first_stage ? role_in_split(p, row, pass, p.split.passes) : pass_role{};
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
