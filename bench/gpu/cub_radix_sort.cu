#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

template <class Sort>
cudaError_t sort_row(void* scratch, std::size_t& bytes, const Sort& s, int start) {
  using api = cub::DeviceRadixSort;
  if constexpr (!Sort::has_payload) {
    static_assert(!Sort::descending);
    return api::SortKeys(scratch, bytes, s.keys + start, s.sorted_keys + start, s.length, 0, s.key_bits);
  } else if constexpr (Sort::descending) {
    return api::SortPairsDescending(scratch, bytes, s.keys + start, s.sorted_keys + start, s.payload + start,
                                    s.sorted_payload + start, s.length, 0, s.key_bits);
  } else {
    return api::SortPairs(scratch, bytes, s.keys + start, s.sorted_keys + start, s.payload + start,
                          s.sorted_payload + start, s.length, 0, s.key_bits);
  }
}

template <class Sort>
cudaError_t radix_sort_segments(void* scratch, std::size_t& bytes, const Sort& s, const int* offsets) {
  using api = cub::DeviceSegmentedRadixSort;
  if constexpr (!Sort::has_payload) {
    return api::SortKeys(scratch, bytes, s.keys, s.sorted_keys, s.items, s.rows, offsets, offsets + 1);
  } else if constexpr (Sort::descending) {
    return api::SortPairsDescending(scratch, bytes, s.keys, s.sorted_keys, s.payload, s.sorted_payload, s.items, s.rows,
                                    offsets, offsets + 1);
  } else {
    return api::SortPairs(scratch, bytes, s.keys, s.sorted_keys, s.payload, s.sorted_payload, s.items, s.rows, offsets,
                          offsets + 1);
  }
}

}  // namespace

void add_cub_radix_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  if (sort.layout.is_ragged() || sort.layout.rows > most_rows_for_a_loop) return;
  const auto add = [&](const auto& s) {
    peers.push_back(cub_peer(s.rows == 1 ? "cub_radix" : "cub_radix_loop", on, [s](void* scratch, std::size_t& bytes) {
      cudaError_t status = cudaSuccess;
      for (int start = 0; start < s.items && status == cudaSuccess; start += s.length) {
        status = sort_row(scratch, bytes, s, start);
      }
      return status;
    }));
  };
  cub_sorts::with_match(sort, add);
  more_flat_sorts::with_match(sort, add);
}

void add_cub_segmented_radix_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  constexpr std::int64_t shortest_row_worth_a_block = 256;
  if (!suits_segmented_sorts(sort.layout) || sort.layout.length < shortest_row_worth_a_block) return;
  cub_sorts::with_match(sort, [&](const auto& s) {
    const int* offsets = make_offsets(sort.layout, on);
    peers.push_back(cub_peer("cub_seg_radix", on, [s, offsets](void* scratch, std::size_t& bytes) {
      return radix_sort_segments(scratch, bytes, s, offsets);
    }));
  });
}

}  // namespace axiswise::bench
