#include "gpu/comparator_sort.hpp"

#include "axiswise/custom.cuh"
#include "gpu/peers.cuh"

namespace axiswise::bench {

std::function<void()> comparator_sort_call(const sort_operands& operands, const workload& work) {
  return [keys = device_view(operands.keys.as<float>(), work.shape),
          sorted = device_view(operands.sorted_keys.as<float>(), work.shape), options = sort_options{work.axis},
          ctx = context{nullptr, work.backend}] { axiswise::sort(keys, sorted, opaque_less{}, options, ctx); };
}

}  // namespace axiswise::bench
