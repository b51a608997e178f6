// The library's one order, as a map from a key's bits to an unsigned rank.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/core/portable.hpp"
#include "axiswise/core/problem.hpp"

namespace axiswise::detail {

/// Ranks keys of one width. Type, direction and NaN order are run-time values, so one kernel serves them all.
///
/// A float's rank is the middle of the range plus or minus its magnitude. That gives both zeros one rank, and keeps
/// trailing zero bits zero for either sign, so that a radix sort can skip them. Every case is `bits * scale + bias`,
/// with one pair for each value of the top bit, and the inverse has the same form.
template <class Bits>
class key_order {
 public:
  /// Ranks use as many bits as keys do, but are held in a full register.
  using rank_type = std::conditional_t<sizeof(Bits) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int bits = 8 * sizeof(Bits);
  static constexpr rank_type max_rank = static_cast<Bits>(~Bits{0});

  explicit key_order(const key_ordering& ordering) {
    const rank_type direction = ordering.descending ? ~rank_type{0} : 1;
    if (is_float(ordering.type)) {
      to_rank_ = {{direction, top_bit}, {0 - direction, 0}};
      const line positive{direction, top_bit};
      const line negative{0 - direction, 0};
      to_bits_ = ordering.descending ? line_pair{positive, negative} : line_pair{negative, positive};
      magnitude_mask_ = top_bit - 1;
      infinity_ = infinity_bits(ordering.type);
      nan_rank_ = (ordering.nans == nan_order::greatest) != ordering.descending ? max_rank : 0;
    } else {
      const rank_type bias = (is_signed_integer(ordering.type) ? top_bit : 0) - (ordering.descending ? 1 : 0);
      const line both{direction, bias};  // its own inverse
      to_rank_ = to_bits_ = {both, both};
    }
  }

  /// Equal keys have equal ranks, and a lower rank comes first in the output.
  [[nodiscard]] AXISWISE_HOST_DEVICE rank_type rank(Bits key) const {
    return (key & magnitude_mask_) > infinity_ ? nan_rank_ : to_rank_(key);
  }

  /// True for the ranks that several bit patterns share: those of a float's zeros and NaNs.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_shared(rank_type rank) const {
    return magnitude_mask_ != 0 && (rank == top_bit || rank == nan_rank_);
  }

  /// The key of a rank that is not shared.
  [[nodiscard]] AXISWISE_HOST_DEVICE Bits key(rank_type rank) const { return static_cast<Bits>(to_bits_(rank)); }

  /// As a comparator.
  AXISWISE_HOST_DEVICE bool operator()(Bits a, Bits b) const { return rank(a) < rank(b); }

 private:
  static constexpr rank_type top_bit = rank_type{1} << (bits - 1);

  struct line {
    rank_type scale;
    rank_type bias;
  };

  struct line_pair {
    line top_clear;
    line top_set;

    AXISWISE_HOST_DEVICE rank_type operator()(rank_type x) const {
      const rank_type low = x * top_clear.scale + top_clear.bias;
      const rank_type high = x * top_set.scale + top_set.bias;
      return (x < top_bit ? low : high) & max_rank;
    }
  };

  static rank_type infinity_bits(dtype type) {
    const int mantissa_bits = type == dtype::f16 ? 10 : type == dtype::bf16 ? 7 : type == dtype::f32 ? 23 : 52;
    return static_cast<rank_type>(std::uint64_t{top_bit - 1} >> mantissa_bits << mantissa_bits);
  }

  line_pair to_rank_{};
  line_pair to_bits_{};
  rank_type magnitude_mask_ = 0;  // 0 for integers, which then never look like NaN
  rank_type infinity_ = 0;
  rank_type nan_rank_ = 0;
};

}  // namespace axiswise::detail
