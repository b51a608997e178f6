#include "axiswise/kernels/block_radix.cuh"
#include "axiswise/kernels/mergesort.cuh"
#include "axiswise/kernels/radix_and_merge.cuh"
#include "axiswise/kernels/radix_sort.cuh"
#include "axiswise/kernels/rank_count.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void sort(algorithm which, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  with_bits_of_size(problem.keys.item_bytes, [&](auto zero) {
    using bits = decltype(zero);
    const key_order<bits> by(ordering);
    switch (which) {
      case algorithm::rank_count:
        return rank_count_sort(problem, by, job);
      case algorithm::warp_network:
        return sort_short_rows(problem, ordering, problem.length, job);
      case algorithm::block_radix:
        return block_radix_sort(problem, by, job);
      case algorithm::radix_and_merge:
        return radix_and_merge(problem, by, job);
      case algorithm::radix:
        return radix_sort(problem, by, job);
      case algorithm::odd_even:
        return odd_even_sort<bits, true>(problem, by, job);
      default:
        return mergesort<bits, true>(problem, by, job);
    }
  });
}

// Here because the sorts have compiled its kernels already.
void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job) {
  copy_rows(from, to, rows, length, job);
}

}  // namespace axiswise::detail::native
