#include "axiswise/kernels/draw_from_sorted.cuh"
#include "axiswise/kernels/fused_sample.cuh"
#include "axiswise/kernels/radix_select.cuh"
#include "axiswise/kernels/tree_select.cuh"
#include "axiswise/kernels/warp_extract.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void topk(algorithm which, const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if (which == algorithm::warp_network) return sort_short_rows(problem.as_sort(), ordering, problem.k, job);
  with_bits_of_size(problem.keys.item_bytes, [&](auto zero) {
    using bits = decltype(zero);
    if (which == algorithm::warp_extract) return warp_extract(problem, key_order<bits>(ordering), job);
    tree_select<bits>(problem, ordering, job);
  });
}

void select_unsorted(const topk_problem& problem, const key_ordering& ordering, gpu_job& job) {
  with_bits_of_size(problem.keys.item_bytes,
                    [&](auto zero) { radix_select(problem, key_order<decltype(zero)>(ordering), job); });
}

void sample(const sample_problem& problem, const bad_data_reporter& bad_data, gpu_job& job) {
  with_logit_bits(problem.type, [&](auto zero) { fused_sample<decltype(zero)>(problem, bad_data, job); });
}

void sample_sorted(const sample_problem& problem, const sort_problem& sorted, const bad_data_reporter& bad_data,
                   gpu_job& job) {
  with_logit_bits(problem.type, [&](auto zero) {
    draw_from_sorted<decltype(zero)>({problem, sorted.sorted_keys, sorted.sorted_payload, bad_data}, job);
  });
}

}  // namespace axiswise::detail::native
