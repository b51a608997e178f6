#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>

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

}  // namespace

void add_cub_scan(const scan_operands& scan, machine& on, std::vector<peer>& peers) {
  const dtype type = scan.x.format.type;
  if (type != scan.y.format.type) return;
  if (scan.layout.is_ragged()) {
    if (type == dtype::f32 && !scan.exclusive) peers.push_back(ragged_scan_peer(scan, on));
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
