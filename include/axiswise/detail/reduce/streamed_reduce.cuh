// Sums of contiguous rows whose input and output have one type: the common reduction, made as lean as it can be. A sum
// does not care about its operands' order, so threads add up packets straight from the tensor. Packets are cut by
// index, and teams by the length, so a row's bits depend on nothing else.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/row_reader.cuh"
#include "axiswise/detail/reduce/row_pieces.cuh"
#include "axiswise/detail/scan/sum_segments.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Sum>
struct streamed_reduce_parameters {
  scan_problem problem;
  int team_log2;       ///< the threads of a row
  std::int64_t piece;  ///< of a row, for each block
  Sum start;
  piece_array<Sum> pieces;
};

template <class Items>
AXISWISE_DEVICE typename Items::sum sum_packets(const typename Items::stored* items, std::int64_t count,
                                                int team_log2) {
  using sum = typename Items::sum;
  using bits = bits_of_size<sizeof(typename Items::stored)>;
  constexpr int batch = streamed_reduce_tuning::batch;
  constexpr auto nothing = static_cast<sum>(-0.0);
  const row_reader<bits, /*MayBeStrided=*/false> row(reinterpret_cast<const bits*>(items), 1, count);
  sum totals[batch];
#pragma unroll
  for (sum& total : totals) total = nothing;
#pragma unroll 1
  for (std::uint32_t first = thread_id() & ((1 << team_log2) - 1); first < row.packets(); first += batch << team_log2) {
    key_packet<bits> loaded[batch];
    row.read_spaced(loaded, first, 1 << team_log2, bit_cast<bits>(Items::narrow(nothing)));
#pragma unroll
    for (int k = 0; k < batch; ++k) {
#pragma unroll
      for (int j = 0; j < row.size; ++j) totals[k] += Items::widen(bit_cast<typename Items::stored>(loaded[k][j]));
    }
  }
#pragma unroll
  for (int k = 1; k < batch; ++k) totals[0] += totals[k];
  return warp_reduce(totals[0], sum_op<sum>{});
}

template <class Items>
__global__ void __launch_bounds__(streamed_reduce_tuning::threads)
    streamed_reduce_kernel(row_grid grid, const __grid_constant__ streamed_reduce_parameters<typename Items::sum> p) {
  using stored = typename Items::stored;
  using sum = typename Items::sum;
  const scan_problem& problem = p.problem;
  const std::int64_t row = (grid.row() * streamed_reduce_tuning::threads + thread_id()) >> p.team_log2;
  const std::int64_t begin = grid.tile() * p.piece;
  const stored* const items = problem.x.template row<const stored>(lesser(row, problem.rows - 1)) + begin;
  wait_for_previous_kernel();
  auto total = static_cast<sum>(-0.0);
  if (p.team_log2 == 0) {
#pragma unroll
    for (int i = 0; i < streamed_reduce_tuning::most_thread_items; ++i) {
      if (i < problem.length) total += Items::widen(items[i]);
    }
  } else {
    total = sum_packets<Items>(items, lesser(p.piece, problem.length - begin), p.team_log2);
  }
  const bool is_first = (thread_id() & ((1 << p.team_log2) - 1)) == 0;
  if (const int warps = (1 << p.team_log2) / warp_size; warps > 1) {
    sum* const of_warp = shared_memory<sum>() + warp_id();
    if (lane_id() == 0) *of_warp = total;
    sync_block();
    for (int later = 1; is_first && later < warps; ++later) total += of_warp[later];
  }
  if (!is_first || row >= problem.rows) return;
  if (p.pieces.per_row == 1) {
    *problem.totals.template row<stored>(row) = Items::narrow(p.start + total);
  } else {
    p.pieces.write_dense(row, grid.tile(), total, static_cast<sum>(-0.0));
  }
}

inline bool suits_streamed_reduce(const scan_problem& problem) {
  using tuning = streamed_reduce_tuning;
  return problem.x.layout.step == 1 &&
         (problem.length <= tuning::most_thread_items || problem.length >= tuning::least_team_items);
}

/// It has fewer pieces than `tile_reduce` would.
template <class Items>
void streamed_reduce(const scan_call& call, const reduction<sum_op<typename Items::sum>>& math,
                     std::int64_t most_pieces, gpu_job& job) {
  using tuning = streamed_reduce_tuning;
  const auto item_bytes = static_cast<std::int64_t>(call.x.item_bytes);
  const std::int64_t batch_items = tuning::batch * static_cast<std::int64_t>(sizeof(packet)) / item_bytes;
  const int batches = call.length * item_bytes <= tuning::small_row_bytes ? tuning::few_batches : tuning::many_batches;
  const std::int64_t team =
      lesser<std::int64_t>(greater<std::int64_t>(call.length / (batch_items * batches), warp_size), tuning::threads);
  const int team_log2 = call.length <= tuning::most_thread_items ? 0 : ceil_log2(team);
  // Nearly equal pieces, so that a row just over a multiple of them does not get an idle block.
  const std::int64_t round = batch_items * tuning::threads;
  const std::int64_t piece =
      ceil_div(call.length, greater<std::int64_t>(call.length / (round * batches), 1) * round) * round;
  const auto pieces = take_pieces<typename Items::sum>(call.rows, ceil_div(call.length, piece), most_pieces, job);
  launch_overlapped(job, streamed_reduce_kernel<Items>,
                    row_grid(ceil_div(call.rows << team_log2, tuning::threads), pieces.per_row),
                    {tuning::threads, sizeof(typename Items::sum) * tuning::threads / warp_size},
                    {call, team_log2, piece, math.start.value, pieces});
  join_pieces(math, call.rows, pieces, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
