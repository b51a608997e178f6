#include "axiswise/kernels/warp_network.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void sort_short_rows(const sort_problem& problem, const key_ordering& ordering, std::int64_t kept, gpu_job& job) {
  with_bits_of_size(problem.keys.item_bytes, [&](auto zero) {
    warp_network_sort(problem, key_order<decltype(zero)>(ordering), static_cast<int>(kept), job);
  });
}

}  // namespace axiswise::detail::native
