#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_scan.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

template <class T>
peer scan_peer(const scan_operands& scan, machine& on) {
  using api = cub::DeviceScan;
  const T* x = scan.x.as<T>();
  T* y = scan.y.as<T>();
  const auto items = static_cast<int>(scan.layout.items());
  const bool exclusive = scan.exclusive;
  if (scan.layout.rows == 1) {
    return cub_peer("cub_scan", on, [=](void* scratch, std::size_t& bytes) {
      return exclusive ? api::ExclusiveSum(scratch, bytes, x, y, items)
                       : api::InclusiveSum(scratch, bytes, x, y, items);
    });
  }
  const auto rows = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                    row_of_item{static_cast<unsigned>(scan.layout.length)});
  return cub_peer("cub_scan_by_key", on, [=](void* scratch, std::size_t& bytes) {
    return exclusive ? api::ExclusiveSumByKey(scratch, bytes, rows, x, y, items)
                     : api::InclusiveSumByKey(scratch, bytes, rows, x, y, items);
  });
}

/// Its keys are built beforehand, and not timed.
peer ragged_scan_peer(const scan_operands& scan, machine& on) {
  const auto items = static_cast<int>(scan.layout.items());
  auto* const rows = reinterpret_cast<int*>(on.buffer(slot::payload, items * sizeof(int)));
  on.run(generate_row_numbers{rows, scan.layout});
  return cub_peer("cub_scan_by_key", on, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, rows, scan.x.as<float>(), scan.y.as<float>(), items);
  });
}

peer reverse_scan_peer(const scan_operands& scan, machine& on) {
  const auto items = static_cast<int>(scan.layout.items());
  const auto x = thrust::make_reverse_iterator(scan.x.as<float>() + items);
  const auto y = thrust::make_reverse_iterator(scan.y.as<float>() + items);
  return cub_peer("cub_scan", on, [=](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, items);
  });
}

// A recurrence as one scan of the maps h -> x * h + y, with a factor of 0 at each row's start.

struct map_of_item {
  const float* a;
  const float* b;
  unsigned length;

  __host__ __device__ float2 operator()(unsigned i) const { return {i % length == 0 ? 0 : a[i], b[i]}; }
};

struct compose_maps {
  __host__ __device__ float2 operator()(float2 earlier, float2 later) const {
    return {earlier.x * later.x, earlier.y * later.x + later.y};
  }
};

struct term_of_map {
  __host__ __device__ float operator()(float2 map) const { return map.y; }
};

}  // namespace

void add_cub_recurrence(const recurrence_operands& recurrence, machine& on, std::vector<peer>& peers) {
  if (recurrence.h.format.type != dtype::f32 || recurrence.layout.is_ragged()) return;
  const auto maps = thrust::make_transform_iterator(
      thrust::counting_iterator<unsigned>(0),
      map_of_item{recurrence.a.as<float>(), recurrence.b.as<float>(), static_cast<unsigned>(recurrence.layout.length)});
  const auto states = thrust::make_transform_output_iterator(recurrence.h.as<float>(), term_of_map{});
  peers.push_back(cub_peer("cub_scan", on,
                           [=, items = static_cast<int>(recurrence.layout.items())](void* scratch, std::size_t& bytes) {
                             return cub::DeviceScan::InclusiveScan(scratch, bytes, maps, states, compose_maps{}, items);
                           }));
}

void add_cub_scan(const scan_operands& scan, machine& on, std::vector<peer>& peers) {
  const dtype type = scan.x.format.type;
  if (type != scan.y.format.type) return;
  if (scan.layout.is_ragged()) {
    if (type == dtype::f32 && !scan.exclusive && scan.layout.rows == 1) peers.push_back(ragged_scan_peer(scan, on));
    return;
  }
  if (scan.reverse) {
    if (type == dtype::f32 && !scan.exclusive && scan.layout.rows == 1) peers.push_back(reverse_scan_peer(scan, on));
    return;
  }
  if (type == dtype::f32) peers.push_back(scan_peer<float>(scan, on));
  if (type == dtype::i32 || type == dtype::u32) peers.push_back(scan_peer<std::uint32_t>(scan, on));
  if (type == dtype::i64 || type == dtype::u64) peers.push_back(scan_peer<std::uint64_t>(scan, on));
}

}  // namespace axiswise::bench
