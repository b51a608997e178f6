#include "axiswise/kernels/ragged_sort.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void ragged_sort(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering, gpu_job& job) {
  with_bits_of_size(problem.keys.item_bytes,
                    [&](auto zero) { sort_by_size_class(problem, rows, key_order<decltype(zero)>(ordering), job); });
}

// Here because the sort has compiled the kernels of its copies already.
void permute(const sort_problem& problem, const ragged_rows& rows, const erased_rows& origins, gpu_job& job) {
  permute_rows(problem, rows, origins, job);
}

}  // namespace axiswise::detail::native
