#include <cub/device/device_segmented_sort.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

template <class Sort>
cudaError_t sort_segments(void* scratch, std::size_t& bytes, const Sort& s, const int* offsets) {
  using api = cub::DeviceSegmentedSort;
  if constexpr (!Sort::has_payload) {
    return api::StableSortKeys(scratch, bytes, s.keys, s.sorted_keys, s.items, s.rows, offsets, offsets + 1);
  } else if constexpr (Sort::descending) {
    return api::StableSortPairsDescending(scratch, bytes, s.keys, s.sorted_keys, s.payload, s.sorted_payload, s.items,
                                          s.rows, offsets, offsets + 1);
  } else {
    return api::StableSortPairs(scratch, bytes, s.keys, s.sorted_keys, s.payload, s.sorted_payload, s.items, s.rows,
                                offsets, offsets + 1);
  }
}

}  // namespace

void add_cub_segmented_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  if (!suits_segmented_sorts(sort.layout)) return;
  cub_sorts::with_match(sort, [&](const auto& s) {
    const int* offsets = make_offsets(sort.layout, on);
    peers.push_back(cub_peer("cub_seg_sort", on, [s, offsets](void* scratch, std::size_t& bytes) {
      return sort_segments(scratch, bytes, s, offsets);
    }));
  });
}

}  // namespace axiswise::bench
