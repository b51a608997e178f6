#include "axiswise/detail/scan/column_scan.cuh"
#include "scan/backends.hpp"

namespace axiswise::detail::gpu {

void scan_columns(const scan_call& call, gpu_job& job) {
  with_arithmetic(call.arithmetic, [&](const auto& start, const auto& combine, const auto& converter) {
    column_scan(call, start, combine, converter, job);
  });
}

}  // namespace axiswise::detail::gpu
