// Top-k of short rows for a small k, as in expert routing. A warp holds a row in registers and takes out its least
// rank k times. One launch, no scratch.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/select/problem.hpp"
#include "axiswise/detail/select/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Bits>
struct warp_extract_parameters {
  topk_problem problem;
  key_order<Bits> by;
};

template <class Bits, int Items>
__global__ void __launch_bounds__(warp_extract_threads)
    warp_extract_kernel(row_grid grid, const __grid_constant__ warp_extract_parameters<Bits> p) {
  using rank_type = typename key_order<Bits>::rank_type;
  constexpr rank_type gone = ~rank_type{0};
  const std::int64_t row = grid.row() * (warp_extract_threads / warp_size) + warp_id();
  if (row >= p.problem.rows) return;
  const Bits* const keys = p.problem.keys.template row<const Bits>(row);
  const auto length = static_cast<int>(p.problem.length);

  rank_type ranks[Items];
  unsigned present = 0;  // a real rank may equal `gone`, so this tells them apart
#pragma unroll
  for (int j = 0; j < Items; ++j) {
    const int index = j * warp_size + lane_id();
    const rank_type rank = p.by.rank(keys[lesser(index, length - 1)]);
    ranks[j] = index < length ? rank : gone;
    present |= index < length ? 1U << j : 0;
  }

  unsigned my_result = 0;
#pragma unroll 1
  for (int position = 0; position < p.problem.k; ++position) {
    rank_type least = ranks[0];
#pragma unroll
    for (int j = 1; j < Items; ++j) least = lesser(least, ranks[j]);
    least = warp_min(least);
    unsigned equal = 0;
#pragma unroll
    for (int j = 0; j < Items; ++j) equal |= ranks[j] == least ? 1U << j : 0;
    // With no such item, `lowest_bit` is -1 and the index wraps to one of the greatest.
    const unsigned index = warp_min(static_cast<unsigned>(lowest_bit(equal & present) * warp_size + lane_id()));
    const unsigned taken = static_cast<int>(index % warp_size) == lane_id() ? 1U << (index / warp_size) : 0;
    present &= ~taken;
#pragma unroll
    for (int j = 0; j < Items; ++j) ranks[j] = (taken >> j & 1) != 0 ? gone : ranks[j];
    if (lane_id() == position) my_result = index;
  }
  if (lane_id() < p.problem.k) p.problem.store(row, lane_id(), keys[my_result], my_result);
}

/// For contiguous rows of up to `warp_network_max_length`, and k up to a warp's lanes.
template <class Bits>
void warp_extract(const topk_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  const std::int64_t items = ceil_div(problem.length, warp_size);
  launch(job,
         items <= 8    ? warp_extract_kernel<Bits, 8>
         : items <= 16 ? warp_extract_kernel<Bits, 16>
                       : warp_extract_kernel<Bits, 32>,
         row_grid(ceil_div(problem.rows, warp_extract_threads / warp_size), 1), {warp_extract_threads, 0},
         {problem, by});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
