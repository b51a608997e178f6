#include "axiswise/kernels/segmented_scan.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void ragged_scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic,
                 gpu_job& job) {
  with_accumulator(arithmetic.output, [&](auto zero) {
    using accumulator = decltype(zero);
    with_operator<accumulator>(arithmetic, [&](auto combine) {
      segmented_scan(problem, rows, start_of<accumulator>(arithmetic), combine,
                     scan_converter<accumulator>(arithmetic.input, arithmetic.output), job);
    });
  });
}

}  // namespace axiswise::detail::native
