#include "axiswise/detail/sort/warp_network.cuh"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {

void sort_short_rows(const sort_call& call, std::int64_t kept, gpu_job& job) {
  with_key_order(call.ordering, [&](const auto& by) { warp_network_sort(call, by, static_cast<int>(kept), job); });
}

}  // namespace axiswise::detail::gpu
