// nonzero and unique of one row, from CUB's parts.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_for.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <utility>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

struct pad_past_count {
  int* indices;
  const int* count;

  __device__ void operator()(int i) const {
    if (i >= *count) indices[i] = -1;
  }
};

template <class Key>
struct starts_new_run {
  const Key* sorted;

  __host__ __device__ int operator()(int i) const { return i > 0 && sorted[i] != sorted[i - 1] ? 1 : 0; }
};

/// One peer of several calls, which run in turn and share the scratch.
peer in_turn(const char* name, std::vector<peer> steps) {
  return {library::cub, name, [steps = std::move(steps)] {
            for (const peer& step : steps) step.call();
          }};
}

/// A sort with positions, which are made beforehand; a run-length encoding; and a scan that numbers the runs.
template <class Key>
peer unique_peer(const unique_operands& unique, machine& on) {
  const auto items = static_cast<int>(unique.layout.length);
  auto* const positions = reinterpret_cast<std::uint32_t*>(on.buffer(slot::payload, items * sizeof(std::uint32_t)));
  auto* const order = reinterpret_cast<std::uint32_t*>(on.buffer(slot::output_payload, items * sizeof(std::uint32_t)));
  auto* const sorted = reinterpret_cast<Key*>(on.buffer(slot::peer_keys, items * sizeof(Key)));
  on.run(generate_positions({positions, item_format(dtype::u32)}, unique.layout));

  const auto sort = [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, unique.x.as<Key>(), sorted, positions, order, items);
  };
  const auto encode = [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, sorted, unique.values.as<Key>(), unique.counts.as<int>(),
                                              unique.num_unique.as<int>(), items);
  };
  const auto number = [=](void* scratch, std::size_t& bytes) {
    const auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), starts_new_run<Key>{sorted});
    return cub::DeviceScan::InclusiveSum(scratch, bytes, starts,
                                         thrust::make_permutation_iterator(unique.inverse.as<int>(), order), items);
  };
  return in_turn("cub_sort_encode",
                 {cub_peer("sort", on, sort), cub_peer("encode", on, encode), cub_peer("number", on, number)});
}

}  // namespace

void add_cub_select(const nonzero_operands& nonzero, machine& on, std::vector<peer>& peers) {
  if (!suits_flat_peers(nonzero.layout) || nonzero.mask.format.type != dtype::boolean) return;
  if (nonzero.indices.format.type != dtype::i32) return;
  const auto items = static_cast<int>(nonzero.layout.length);
  int* const indices = nonzero.indices.as<int>();
  int* const count = nonzero.counts.as<int>();
  peers.push_back(cub_peer("cub_select", on, [=](void* scratch, std::size_t& bytes) {
    const cudaError_t status = cub::DeviceSelect::Flagged(scratch, bytes, thrust::counting_iterator<int>(0),
                                                          nonzero.mask.as<bool>(), indices, count, items);
    if (status != cudaSuccess || scratch == nullptr) return status;
    return cub::DeviceFor::Bulk(items, pad_past_count{indices, count});
  }));
}

void add_cub_unique(const unique_operands& unique, machine& on, std::vector<peer>& peers) {
  if (!suits_flat_peers(unique.layout) || unique.inverse.format.type != dtype::i32) return;
  if (unique.x.format.type == dtype::i32) peers.push_back(unique_peer<std::int32_t>(unique, on));
  if (unique.x.format.type == dtype::f32) peers.push_back(unique_peer<float>(unique, on));
}

}  // namespace axiswise::bench
