// All rows in one radix sort, over just the bits in use. An item becomes one word: its row, its key's rank, and below
// the sorted bits its position.
#include <cub/device/device_radix_sort.cuh>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

constexpr int threads = 256;

/// For floats, given as their bits.
template <class Bits>
struct packed_rows {
  static constexpr int key_bits = 8 * sizeof(Bits);
  static constexpr Bits sign = Bits{1} << (key_bits - 1);

  typed_sort<Bits, std::uint32_t> sort;
  int position_bits;

  [[nodiscard]] __device__ std::uint64_t pack(unsigned i) const {
    const Bits key = sort.keys[i] == sign ? 0 : sort.keys[i];
    const Bits rank = (key & sign) != 0 ? ~key : key | sign;
    const unsigned row = i / sort.length;
    return (std::uint64_t{row} << key_bits | rank) << position_bits | (i - row * sort.length);
  }

  __device__ void unpack(unsigned i, std::uint64_t word) const {
    const auto position = static_cast<unsigned>(word & ((std::uint64_t{1} << position_bits) - 1));
    const auto rank = static_cast<Bits>(word >> position_bits);
    const Bits key = (rank & sign) != 0 ? rank ^ sign : ~rank;
    // A zero's rank has lost its sign.
    sort.sorted_keys[i] = key != 0 ? key : sort.keys[i - i % sort.length + position];
    sort.sorted_payload[i] = position;
  }
};

template <class Bits>
__global__ void pack_kernel(packed_rows<Bits> rows, std::uint64_t* words) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i < static_cast<unsigned>(rows.sort.items)) words[i] = rows.pack(i);
}

template <class Bits>
__global__ void unpack_kernel(packed_rows<Bits> rows, const std::uint64_t* words) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i < static_cast<unsigned>(rows.sort.items)) rows.unpack(i, words[i]);
}

template <class Bits>
void add_for(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  const packed_rows<Bits> rows{typed_sort<Bits, std::uint32_t>(sort), detail::ceil_log2(sort.layout.length)};
  const int end_bit = rows.position_bits + packed_rows<Bits>::key_bits + detail::ceil_log2(sort.layout.rows);
  if (end_bit > 64) return;
  peers.push_back(cub_peer("cub_one_sort", on, [rows, end_bit, &on](void* scratch, std::size_t& bytes) {
    const int items = rows.sort.items;
    const auto blocks = static_cast<unsigned>(detail::ceil_div(items, threads));
    cub::DoubleBuffer<std::uint64_t> words;
    if (scratch != nullptr) {
      auto* const both =
          reinterpret_cast<std::uint64_t*>(on.buffer(slot::peer_keys, 2 * sizeof(std::uint64_t) * items));
      words = {both, both + items};
      pack_kernel<<<blocks, threads>>>(rows, words.Current());
    }
    const cudaError_t status =
        cub::DeviceRadixSort::SortKeys(scratch, bytes, words, items, rows.position_bits, end_bit);
    if (scratch == nullptr || status != cudaSuccess) return status;
    unpack_kernel<<<blocks, threads>>>(rows, words.Current());
    return cudaGetLastError();
  }));
}

}  // namespace

void add_cub_flat_rows_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  if (!makes_narrow_indices(sort) || sort.layout.rows == 1 || !sort.keys.format.floating) return;
  if (sort.keys.format.width == 16) add_for<std::uint16_t>(sort, on, peers);
  if (sort.keys.format.width == 32) add_for<std::uint32_t>(sort, on, peers);
}

}  // namespace axiswise::bench
