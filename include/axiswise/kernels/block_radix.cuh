// Sorts each row in one block's shared memory, a digit at a time: one launch, and no scratch for contiguous rows.
#pragma once

#include <cstdint>

#include "axiswise/block/radix_rank.cuh"
#include "axiswise/block/sorted_tile.cuh"
#include "axiswise/block/span.cuh"
#include "axiswise/core/grid.cuh"
#include "axiswise/kernels/staging.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

inline constexpr int block_radix_max_threads = 1024;

template <class Bits>
struct block_radix_parameters {
  tile_sort sort;
  key_order<Bits> by;
  int slots;  ///< the length, in whole batches
};

/// Finds the stable order of a row that lies in shared memory.
template <class Bits>
class row_sorter {
 public:
  AXISWISE_DEVICE row_sorter(const Bits* keys, int length, const key_order<Bits>& by, std::uint16_t* order,
                             std::byte* counters)
      : keys_(keys), length_(length), by_(by), order_(order), share_(length, block_threads()), sorter_(counters, block_threads()) {}

  /// Ends with a barrier.
  AXISWISE_DEVICE void sort(std::uint32_t* varying_places) {
    find_varying_places(varying_places);
#pragma unroll 1
    for (bool exact = false;; exact = true) {
      share_.for_each_batch([&](int batch) {
#pragma unroll
        for (int j = 0; j < radix_batch_per_lane; ++j) {
          order_[share_.slot(batch, j)] = static_cast<std::uint16_t>(share_.slot(batch, j));
        }
      });
      sync_block();
#pragma unroll 1
      for (unsigned places = *varying_places; places != 0; places &= places - 1) sort_by(lowest_bit(places), exact);
      if (exact || !sync_block_any(has_inversion())) return;
    }
  }

 private:
  using rank_type = typename key_order<Bits>::rank_type;

  /// For the slots that pad the row to whole batches. Being last already, they stay last.
  static constexpr unsigned padding_digit = radix_digits - 1;

  /// A digit that all keys share needs no pass.
  AXISWISE_DEVICE void find_varying_places(std::uint32_t* places) const {
    const rank_type first = by_.rank(keys_[0]);
    rank_type varying = 0;
#pragma unroll 4
    for (int i = thread_id(); i < length_; i += block_threads()) varying |= by_.rank(keys_[i]) ^ first;
    unsigned mine = 0;
#pragma unroll
    for (int place = 0; place < static_cast<int>(sizeof(Bits)); ++place) {
      if (warp_any(digit_of(varying, place) != 0)) mine |= 1U << place;
    }
    if (lane_id() == 0) atomic_or(places, mine);
  }

  AXISWISE_DEVICE void sort_by(int place, bool exact) {
    std::uint32_t origins[radix_max_batches][radix_batch_per_lane / 2] = {};  // two to a register
    sorter_.count(share_, [&](int batch, int j) {
      const std::uint32_t origin = order_[share_.slot(batch, j)];
      std::uint32_t& pair = origins[batch][j / 2];
      pair = j % 2 == 0 ? origin : pair + (origin << 16);
      if (j % 2 == 1) hide_from_optimizer(pair);
      const unsigned digit = digit_of(by_.rank(keys_[origin]), place);
      return static_cast<int>(origin) < length_ ? digit : padding_digit;
    });
    sorter_.sum_counts([](int, std::uint32_t) {});
    sorter_.scatter(share_, exact, order_, [&](int batch, int j) { return origins[batch][j / 2] >> (j % 2 * 16); });
    sync_block();
  }

  /// The order is a permutation whatever the atomics did, so it is right if (rank, origin) rises throughout.
  [[nodiscard]] AXISWISE_DEVICE bool has_inversion() const {
    struct entry {
      rank_type rank;
      int origin;
    };
    const auto entry_at = [&](int slot) {
      const int origin = order_[slot];
      const rank_type rank = by_.rank(keys_[origin]);
      return entry{origin < length_ ? rank : ~rank_type{0}, origin};
    };
    const entry before_first = entry_at(greater(share_.first_slot() - 1, 0));
    predecessors<rank_type> rank_before(before_first.rank);
    predecessors<int> origin_before(before_first.origin);
    bool inverted = false;
    share_.for_each_batch([&](int batch) {
#pragma unroll
      for (int j = 0; j < radix_batch_per_lane; ++j) {
        const entry mine = entry_at(share_.slot(batch, j));
        const entry before{rank_before(mine.rank), origin_before(mine.origin)};
        inverted |= (before.rank > mine.rank) | ((before.rank == mine.rank) & (before.origin > mine.origin));
      }
    });
    return inverted;
  }

  const Bits* keys_;
  int length_;
  const key_order<Bits>& by_;
  std::uint16_t* order_;
  warp_share<radix_max_batches> share_;
  digit_sorter sorter_;
};

template <class Bits>
__global__ void __launch_bounds__(block_radix_max_threads)
    block_radix_kernel(row_grid grid, const __grid_constant__ block_radix_parameters<Bits> p) {
  if (!grid.has_row()) return;
  const sort_problem& problem = p.sort.problem;
  const int length = p.sort.tiles.span;
  const row_tile tile{grid.row(), 0, 1, length, length, block_threads()};
  auto* const counters = shared_memory<std::byte>();
  auto* const order = reinterpret_cast<std::uint16_t*>(counters + radix_counter_bytes(block_threads() / warp_size));
  auto* const buffer = reinterpret_cast<packet*>(order + p.slots);
  std::uint32_t* const varying_places = digit_sorter::spare_word(counters);

  if (thread_id() == 0) *varying_places = 0;
  auto* const keys = reinterpret_cast<Bits*>(
      start_loading_span(buffer, problem.keys.item(grid.row(), 0), length * static_cast<int>(sizeof(Bits))));
  finish_copies();
  sync_block();
  row_sorter<Bits>(keys, length, p.by, order, counters).sort(varying_places);

  store_keys_in_order<0, contiguous_row>(tile, slot_array<Bits, no_padding>{keys}, {order}, problem.sorted_keys);
  store_payload_in_order<0, contiguous_row, no_padding>(tile, {order}, buffer->words, p.sort);
}

/// For rows of up to `block_radix_max_length`.
template <class Bits>
void block_radix_sort(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  const auto batches = static_cast<int>(ceil_div(problem.length, radix_batch_items));
  const int slots = batches * radix_batch_items;
  const auto shared_bytes = [&](int warps) { return radix_tile_bytes(warps, slots, tile_slot_bytes(problem)); };

  // Each warp adds a row of counters to sum, so many rows want the fewest warps. Few rows want more, for latency.
  auto warps = static_cast<int>(ceil_div(batches, radix_max_batches));
  const int batches_per_warp = problem.rows <= job.gpu().multiprocessors ? 4 : radix_max_batches;
  const auto wanted = lesser<std::int64_t>(ceil_div(batches, batches_per_warp), block_radix_max_threads / warp_size);
  while (warps < wanted && shared_bytes(warps + 1) <= job.gpu().shared_bytes_per_block) ++warps;

  with_pitched_rows(problem, job, [&](const sort_problem& pitched) {
    launch(job, block_radix_kernel<Bits>, row_grid(problem.rows, 1), {warps * warp_size, shared_bytes(warps)},
           block_radix_parameters<Bits>{tile_sort(pitched, 1, static_cast<int>(problem.length)), by, slots});
  });
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
