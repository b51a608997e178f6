#include <cub/device/device_merge_sort.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {

void add_cub_merge_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  if (sort.layout.rows > 1) return;
  const typed_sort<float, void> s(sort);
  peers.push_back(cub_peer("cub_merge", on, [s](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeysCopy(scratch, bytes, s.keys, s.sorted_keys, s.items, opaque_less{});
  }));
}

}  // namespace axiswise::bench
