#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {

void add_cub_reduce(const reduce_operands& reduce, machine& on, std::vector<peer>& peers) {
  const row_layout& layout = reduce.layout;
  if (!reduce.is_f32_sum() || (layout.is_ragged() && layout.rows != 1)) return;
  const float* const x = reduce.x.as<float>();
  float* const y = reduce.totals.as<float>();
  if (layout.rows == 1 && !layout.is_ragged()) {
    return peers.push_back(
        cub_peer("cub_reduce", on, [=, items = static_cast<int>(layout.length)](void* scratch, std::size_t& bytes) {
          return cub::DeviceReduce::Sum(scratch, bytes, x, y, items);
        }));
  }
  const int* const offsets = make_offsets(layout, on);
  const int rows = layout.is_ragged() ? layout.ragged_rows : static_cast<int>(layout.rows);
  peers.push_back(cub_peer("cub_seg_reduce", on, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x, y, rows, offsets, offsets + 1);
  }));
}

}  // namespace axiswise::bench
