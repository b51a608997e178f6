#include "axiswise/detail/scan/segmented_scan.cuh"
#include "scan/backends.hpp"

namespace axiswise::detail::gpu {

void scan_ragged_rows(const scan_call& call, gpu_job& job) {
  with_arithmetic(call.arithmetic, [&](const auto& start, const auto& combine, const auto& converter) {
    segmented_scan(call, call.ragged, start, combine, converter, job);
  });
}

}  // namespace axiswise::detail::gpu
