#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/device/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct clear_parameters {
  packet* packets;
  std::int64_t count;
};

template <int Threads>
__global__ void __launch_bounds__(Threads) clear_kernel(row_grid grid, const __grid_constant__ clear_parameters p) {
  let_next_kernel_start();
  for (std::int64_t i = grid.tile() * Threads + thread_id(); i < p.count; i += grid.tiles() * Threads)
    p.packets[i] = {};
}

/// Scratch that is zeroed on the stream, so that a graph zeroes it again at each replay. A kernel does it, because the
/// next launch can overlap a kernel but not a memset. Its own launch is a plain one, so the caller's earlier work is
/// complete before any kernel that overlaps it starts.
template <class T>
T* take_zeroed(gpu_job& job, std::int64_t count) {
  const std::int64_t packets = ceil_div(count * static_cast<std::int64_t>(sizeof(T)), sizeof(packet));
  auto* const scratch = job.take<packet>(packets);
  const std::int64_t blocks = lesser<std::int64_t>(ceil_div(packets, clear_threads), job.gpu().multiprocessors);
  launch(job, clear_kernel<clear_threads>, row_grid(1, blocks), {clear_threads, 0}, clear_parameters{scratch, packets});
  return reinterpret_cast<T*>(scratch);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
