#include "axiswise/kernels/streamed_sum.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void sum(const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job) {
  const auto sum_as = [&](auto items) {
    using kind = decltype(items);
    streamed_sum<kind>(problem, start_of<typename kind::sum>(arithmetic), job);
  };
  if (arithmetic.output == dtype::f16) return sum_as(half_items<dtype::f16>{});
  if (arithmetic.output == dtype::bf16) return sum_as(half_items<dtype::bf16>{});
  with_accumulator(arithmetic.output, [&](auto zero) { sum_as(plain_items<decltype(zero)>{}); });
}

}  // namespace axiswise::detail::native
