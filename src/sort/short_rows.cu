#include "axiswise/detail/sort/warp_network.cuh"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {

void sort_short_rows(const sort_call& call, const kept_items& kept, gpu_job& job) {
  with_key_order(call.ordering, [&](const auto& by) { warp_network_sort(call, by, kept, job); });
}

}  // namespace axiswise::detail::gpu
