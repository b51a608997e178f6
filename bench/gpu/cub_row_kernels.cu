// What an expert writes for short rows: a small kernel around one of CUB's warp or block primitives. Each size has the
// shape that was fastest on an H200.
#include <cmath>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

using indexed_sort = typed_sort<float, std::uint32_t>;

constexpr int warp_sort_threads = 128;

template <int Lanes, int Items>
__global__ void __launch_bounds__(warp_sort_threads) warp_merge_sort_kernel(indexed_sort s, bool is_aligned) {
  using load = cub::WarpLoad<float, Items, cub::WARP_LOAD_TRANSPOSE, Lanes>;
  using sort = cub::WarpMergeSort<float, Items, Lanes, std::uint32_t>;
  using store_keys = cub::WarpStore<float, Items, cub::WARP_STORE_TRANSPOSE, Lanes>;
  using store_indices = cub::WarpStore<std::uint32_t, Items, cub::WARP_STORE_TRANSPOSE, Lanes>;
  constexpr int groups = warp_sort_threads / Lanes;
  __shared__ union {
    typename load::TempStorage loading;
    typename sort::TempStorage sorting;
    typename store_keys::TempStorage keys;
    typename store_indices::TempStorage indices;
  } shared[groups];

  const unsigned row = blockIdx.x * groups + threadIdx.x / Lanes;
  const int length = row < static_cast<unsigned>(s.rows) ? s.length : 0;
  const unsigned start = row * length;
  auto& mine = shared[threadIdx.x / Lanes];
  const int lane = threadIdx.x % Lanes;
  const unsigned group_mask = cub::WarpMask<Lanes>(threadIdx.x % 32 / Lanes);
  float keys[Items];
  std::uint32_t indices[Items];
  const bool is_vectorized = is_aligned && length == Lanes * Items;
  if (is_vectorized) {
    cub::LoadDirectBlockedVectorized(lane, const_cast<float*>(s.keys) + start, keys);
  } else {
    load(mine.loading).Load(s.keys + start, keys, length, INFINITY);
  }
  for (int i = 0; i < Items; ++i) indices[i] = lane * Items + i;
  __syncwarp(group_mask);
  sort(mine.sorting).StableSort(keys, indices, opaque_less{});
  if (is_vectorized) {
    cub::StoreDirectBlockedVectorized(lane, s.sorted_keys + start, keys);
    cub::StoreDirectBlockedVectorized(lane, s.sorted_payload + start, indices);
    return;
  }
  __syncwarp(group_mask);
  store_keys(mine.keys).Store(s.sorted_keys + start, keys, length);
  __syncwarp(group_mask);
  store_indices(mine.indices).Store(s.sorted_payload + start, indices, length);
}

template <int Lanes, int Items>
bool add_warp_sort(const indexed_sort& s, std::vector<peer>& peers) {
  if (s.length > Lanes * Items) return false;
  const auto blocks = static_cast<unsigned>(detail::ceil_div(s.rows, warp_sort_threads / Lanes));
  // A case's arrays are all aligned, or none is.
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(s.keys) % sizeof(float4) == 0;
  peers.push_back({library::cub, "cub_warp_merge", [s, blocks, is_aligned] {
                     warp_merge_sort_kernel<Lanes, Items><<<blocks, warp_sort_threads>>>(s, is_aligned);
                     check_cuda(cudaGetLastError(), "launch the warp sort");
                   }});
  return true;
}

template <int Threads, int Items, int DigitBits>
struct block_sort {
  using load = cub::BlockLoad<float, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using sort = cub::BlockRadixSort<float, Threads, Items, std::uint16_t, DigitBits>;
  union storage {
    typename load::TempStorage loading;
    typename sort::TempStorage sorting;
  };
};

template <int Threads, int Items, int DigitBits>
__global__ void __launch_bounds__(Threads) block_radix_sort_kernel(indexed_sort s) {
  using block = block_sort<Threads, Items, DigitBits>;
  extern __shared__ uint4 memory[];
  auto& shared = *reinterpret_cast<typename block::storage*>(memory);

  const unsigned start = blockIdx.x * s.length;
  const float last_in_order = __int_as_float(0x7fffffff);  // a NaN
  float keys[Items];
  std::uint16_t indices[Items];
  typename block::load(shared.loading).Load(s.keys + start, keys, s.length, last_in_order);
  for (int i = 0; i < Items; ++i) indices[i] = threadIdx.x * Items + i;
  __syncthreads();
  typename block::sort(shared.sorting).SortBlockedToStriped(keys, indices);
  cub::StoreDirectStriped<Threads>(threadIdx.x, s.sorted_keys + start, keys, s.length);
  cub::StoreDirectStriped<Threads>(threadIdx.x, s.sorted_payload + start, indices, s.length);
}

template <int Threads, int Items, int DigitBits>
bool add_block_sort(const indexed_sort& s, std::vector<peer>& peers) {
  if (s.length > Threads * Items) return false;
  constexpr int bytes = sizeof(typename block_sort<Threads, Items, DigitBits>::storage);
  constexpr auto kernel = block_radix_sort_kernel<Threads, Items, DigitBits>;
  int device = 0;
  int most_bytes = 0;
  check_cuda(cudaGetDevice(&device), "find the GPU");
  check_cuda(cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), "describe the GPU");
  if (bytes > most_bytes) return false;
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), "size the block sort");
  peers.push_back({library::cub, "cub_block_radix", [s] {
                     block_radix_sort_kernel<Threads, Items, DigitBits><<<s.rows, Threads, bytes>>>(s);
                     check_cuda(cudaGetLastError(), "launch the block sort");
                   }});
  return true;
}

template <int Threads, int Items>
__global__ void __launch_bounds__(Threads) block_scan_kernel(const float* x, float* y, int length) {
  using load = cub::BlockLoad<float, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using scan = cub::BlockScan<float, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using store = cub::BlockStore<float, Threads, Items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ typename scan::TempStorage scanning;
  __shared__ union {
    typename load::TempStorage loading;
    typename store::TempStorage storing;
  } shared;

  const unsigned start = blockIdx.x * length;
  float total = 0;
  auto carry = [&total](float of_tile) {
    const float before = total;
    total += of_tile;
    return before;
  };
  for (int done = 0; done < length; done += Threads * Items) {
    float items[Items];
    load(shared.loading).Load(x + start + done, items, length - done, 0.0F);
    __syncthreads();
    scan(scanning).InclusiveSum(items, items, carry);
    store(shared.storing).Store(y + start + done, items, length - done);
    __syncthreads();
  }
}

template <int Threads, int Items>
void add_block_scan(const scan_operands& scan, std::vector<peer>& peers) {
  peers.push_back({library::cub, "cub_block_scan", [scan] {
                     block_scan_kernel<Threads, Items><<<static_cast<unsigned>(scan.layout.rows), Threads>>>(
                         scan.x.as<float>(), scan.y.as<float>(), static_cast<int>(scan.layout.length));
                     check_cuda(cudaGetLastError(), "launch the block scan");
                   }});
}

}  // namespace

void add_cub_row_sorts(const sort_operands& sort, std::vector<peer>& peers) {
  if (!makes_narrow_indices(sort) || sort.keys.format.type != dtype::f32) return;
  const indexed_sort s(sort);
  // The first that holds a row.
  static_cast<void>(add_warp_sort<2, 4>(s, peers) || add_warp_sort<2, 8>(s, peers) || add_warp_sort<4, 8>(s, peers) ||
                    add_warp_sort<8, 8>(s, peers) || add_warp_sort<8, 16>(s, peers) ||
                    add_warp_sort<16, 16>(s, peers) || add_block_sort<32, 16, 5>(s, peers) ||
                    add_block_sort<32, 32, 6>(s, peers) || add_block_sort<64, 32, 5>(s, peers) ||
                    add_block_sort<128, 32, 6>(s, peers) || add_block_sort<256, 32, 6>(s, peers) ||
                    add_block_sort<512, 32, 6>(s, peers));
}

void add_cub_row_scan(const scan_operands& scan, std::vector<peer>& peers) {
  constexpr std::int64_t least_rows = 32;
  constexpr std::int64_t least_length = 64;
  const row_layout& layout = scan.layout;
  const bool is_plain = scan.x.format.type == dtype::f32 && scan.y.format.type == dtype::f32 && !scan.exclusive &&
                        !scan.reverse && !layout.is_ragged();
  if (!is_plain || layout.rows < least_rows || layout.length < least_length) return;
  if (layout.length <= 1024) return add_block_scan<64, 8>(scan, peers);
  layout.length <= 4096 ? add_block_scan<128, 8>(scan, peers) : add_block_scan<256, 16>(scan, peers);
}

}  // namespace axiswise::bench
