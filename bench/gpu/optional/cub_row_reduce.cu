// CUB's reduction of rows of one length, which the toolkit's CUB lacks.
#include <cub/device/device_segmented_reduce.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {

void add_cub_row_reduce(const reduce_operands& reduce, machine& on, std::vector<peer>& peers) {
  if (!reduce.is_f32_sum() || reduce.layout.is_ragged()) return;
  peers.push_back(cub_peer("cub_row_reduce", on, [=](void* scratch, std::size_t& bytes) {
    return axiswise_optional_cccl::cub::DeviceSegmentedReduce::Sum(scratch, bytes, reduce.x.as<const float>(),
                                                                   reduce.totals.as<float>(), reduce.layout.rows,
                                                                   static_cast<int>(reduce.layout.length));
  }));
}

}  // namespace axiswise::bench
