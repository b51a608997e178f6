#include "axiswise/kernels/draw_from_sorted.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void sample_sorted(const sample_problem& problem, const sort_problem& sorted, const bad_data_reporter& bad_data,
                   gpu_job& job) {
  with_logit_bits(problem.type, [&](auto zero) {
    draw_from_sorted<decltype(zero)>({problem, sorted.sorted_keys, sorted.sorted_payload, bad_data}, job);
  });
}

}  // namespace axiswise::detail::native
