#include "axiswise/kernels/scan.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void scan(const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job) {
  with_accumulator(arithmetic.output, [&](auto zero) {
    using accumulator = decltype(zero);
    with_operator<accumulator>(arithmetic, [&](auto combine) {
      single_pass_scan(problem, start_of<accumulator>(arithmetic), combine,
                       scan_converter<accumulator>(arithmetic.input, arithmetic.output), job);
    });
  });
}

}  // namespace axiswise::detail::native
