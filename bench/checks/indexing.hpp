// Tasks that check a gather, a scatter and a group_by.
#pragma once

#include <cmath>
#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

/// Indices that are all in range.
struct index_map {
  row_layout x;
  row_layout indexed;  ///< of a gather's output, or of a scatter's updates
  item_array indices;
  bool broadcast;

  /// The item of x that item i of `indexed` names.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t target_of(std::int64_t i) const {
    const std::uint64_t index = indices.load(broadcast ? indexed.position_of(i) : i);
    return x.index_of(indexed.row_of(i), static_cast<std::int64_t>(index));
  }
};

struct gather_operands {
  index_map by;
  item_array x;
  item_array y;
};

struct count_wrong_gathers : gather_operands {
  [[nodiscard]] std::int64_t count() const { return by.indexed.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    return y.load(i) == x.load(by.target_of(i)) ? 0 : 1;
  }
};

/// What the updates of one item come to. It starts as zeros, and takes them from many threads at once.
struct update_tally {
  unsigned long long integer;  ///< their sum, the rank of their greatest, or the index of the last plus one
  double real;
  double magnitude;  ///< the sum of absolute values

  template <class T>
  AXISWISE_HOST_DEVICE static void add(T& total, T value) {
#ifdef __CUDA_ARCH__
    atomicAdd(&total, value);
#else
#pragma omp atomic
    total += value;
#endif
  }

  AXISWISE_HOST_DEVICE static void raise(unsigned long long& greatest, unsigned long long value) {
#ifdef __CUDA_ARCH__
    atomicMax(&greatest, value);
#else
#pragma omp critical
    greatest = detail::greater(greatest, value);
#endif
  }
};

struct scatter_operands {
  index_map by;
  operation op;
  item_array x;
  item_array updates;
  item_array y;
  update_tally* tallies;  ///< one for each item of x

  /// Rises with the item, which is not NaN, and is above 0.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t rank_of(std::uint64_t bits) const {
    const auto real = detail::bit_cast<std::uint64_t>(x.format.to_real(bits) + 0.0);
    return real >> 63 != 0 ? ~real : real | std::uint64_t{1} << 63;
  }
};

struct tally_updates : scatter_operands {
  [[nodiscard]] std::int64_t count() const { return by.indexed.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    update_tally& tally = tallies[by.target_of(i)];
    if (op != operation::scatter_sum) {
      update_tally::raise(tally.integer, op == operation::scatter ? i + 1 : rank_of(updates.load(i)));
    } else if (updates.format.floating) {
      update_tally::add(tally.real, updates.real(i));
      update_tally::add(tally.magnitude, std::fabs(updates.real(i)));
    } else {
      update_tally::add<unsigned long long>(tally.integer, updates.load(i));
    }
    return 0;
  }
};

struct count_wrong_scatters : scatter_operands {
  [[nodiscard]] std::int64_t count() const { return by.x.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const { return is_right(i) ? 0 : 1; }

  /// Updates have random signs, so in any order a sum's errors stay within a few roundings of its magnitude.
  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_right(std::int64_t i) const {
    const update_tally tally = tallies[i];
    if (op == operation::scatter_max)
      return rank_of(y.load(i)) == detail::greater<std::uint64_t>(rank_of(x.load(i)), tally.integer);
    if (op == operation::scatter)
      return y.load(i) == (tally.integer == 0 ? x.load(i) : updates.load(static_cast<std::int64_t>(tally.integer) - 1));
    if (!y.format.floating) return y.load(i) == y.format.truncate(x.load(i) + tally.integer);
    return y.format.is_near(y.load(i), x.real(i) + tally.real, 16 * (std::fabs(x.real(i)) + tally.magnitude));
  }
};

/// For ids that are all in some group: each slot's item is in that slot's group, and after the item before it.
struct count_wrong_slots {
  std::int64_t length;
  item_array ids;
  item_array order;
  item_array offsets;

  [[nodiscard]] std::int64_t count() const { return length; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t slot) const {
    const std::int64_t item = order.integer(slot);
    if (item < 0 || item >= length) return 1;
    const std::int64_t begin = offsets.integer(ids.integer(item));
    const bool rises = slot == begin || (slot > 0 && order.integer(slot - 1) < item);
    return begin <= slot && slot < offsets.integer(ids.integer(item) + 1) && rises ? 0 : 1;
  }
};

}  // namespace axiswise::bench
