// Direct calls of other libraries, on contiguous rows of under 2^31 items in all. Each function adds its peer where the
// call suits the shape and is compiled for the types.
#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "gpu/device_memory.cuh"
#include "machine.hpp"

namespace axiswise::bench {

void add_cub_radix_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_cub_segmented_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_cub_segmented_radix_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_cub_merge_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_cub_flat_rows_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_cub_row_sorts(const sort_operands& sort, std::vector<peer>& peers);
void add_cub_row_scan(const scan_operands& scan, std::vector<peer>& peers);
void add_atomic_scatter(const scatter_operands& scatter, machine& on, std::vector<peer>& peers);
void add_cub_scan(const scan_operands& scan, machine& on, std::vector<peer>& peers);
void add_cub_reduce(const reduce_operands& reduce, machine& on, std::vector<peer>& peers);
void add_cub_recurrence(const recurrence_operands& recurrence, machine& on, std::vector<peer>& peers);
void add_cub_select(const nonzero_operands& nonzero, machine& on, std::vector<peer>& peers);
void add_cub_unique(const unique_operands& unique, machine& on, std::vector<peer>& peers);
void add_thrust_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers);
void add_thrust_scan(const scan_operands& scan, std::vector<peer>& peers);
void add_thrust_gather(const gather_operands& gather, std::vector<peer>& peers);
void add_thrust_search(const search_operands& search, std::vector<peer>& peers);

// Defined in optional/, for f32 with i32 results.
void add_cub_topk(const topk_operands& topk, machine& on, std::vector<peer>& peers);
void add_cub_row_reduce(const reduce_operands& reduce, machine& on, std::vector<peer>& peers);
void add_flashinfer_topk(const topk_operands& topk, machine& on, std::vector<peer>& peers);
void add_flashinfer_sampling(const sample_operands& sample, machine& on, std::vector<peer>& peers);

inline bool suits_peers(const row_layout& layout) {
  return layout.stride == 1 && layout.items() < std::numeric_limits<int>::max();
}

inline bool suits_flat_peers(const row_layout& layout) { return layout.rows == 1 && suits_peers(layout); }

/// Whether the sort is an ascending one of dense rows, which writes 32-bit indices.
inline bool makes_narrow_indices(const sort_operands& sort) {
  return !sort.layout.is_ragged() && !sort.descending && !sort.reads_payload && sort.payload.bytes_for(1) == 4;
}

/// Calls f with a zero of the indices' type, if that is i32 or i64.
template <class F>
void with_index_type(const item_array& indices, F f) {
  if (indices.format.type == dtype::i32) f(std::int32_t{});
  if (indices.format.type == dtype::i64) f(std::int64_t{});
}

/// Up to this many rows, a whole-GPU call for each can beat a segmented sort, which gives a row to one block.
inline constexpr std::int64_t most_rows_for_a_loop = 128;

inline bool suits_segmented_sorts(const row_layout& layout) {
  constexpr std::int64_t hopeless_for_one_block = std::int64_t{1} << 21;
  return layout.is_ragged() || layout.rows > most_rows_for_a_loop || layout.length < hopeless_for_one_block;
}

/// The comparator of the comparator sorts: opaque, so that nobody can take a radix sort's short cut.
struct opaque_less {
  __host__ __device__ bool operator()(float a, float b) const { return a < b; }
};

/// The key of a scan by key.
struct row_of_item {
  unsigned length;
  __host__ __device__ unsigned operator()(unsigned i) const { return i / length; }
};

/// `call(scratch, bytes)` follows CUB's two phases. The scratch is sized and allocated in the warm-up.
template <class Call>
peer cub_peer(const char* name, machine& on, Call call) {
  return {library::cub, name, [&on, call, bytes = std::optional<std::size_t>()]() mutable {
            if (!bytes) check_cuda(call(nullptr, bytes.emplace()), "size CUB's scratch");
            std::size_t available = *bytes;
            check_cuda(call(on.buffer(slot::scratch, available), available), "run CUB");
          }};
}

inline const int* make_offsets(const row_layout& layout, machine& on) {
  if (layout.is_ragged()) return layout.offsets;
  auto* offsets = reinterpret_cast<int*>(on.buffer(slot::offsets, (layout.rows + 1) * sizeof(int)));
  on.run(generate_offsets{offsets, layout});
  return offsets;
}

/// A sort's operands with their types. Payload is void for keys only, and otherwise stands for any type of its size.
template <class Key, class Payload, bool Descending = false>
struct typed_sort {
  static constexpr bool has_payload = !std::is_void_v<Payload>;
  static constexpr bool descending = Descending;

  static bool matches(const sort_operands& sort) {
    if (sort.keys.format.type != dtype_of<Key>() || sort.descending != Descending) return false;
    if constexpr (has_payload) {
      return sort.payload.bytes_for(1) == sizeof(Payload);
    } else {
      return !sort.payload.present();
    }
  }

  explicit typed_sort(const sort_operands& sort)
      : keys(sort.keys.as<Key>()),
        sorted_keys(sort.sorted_keys.as<Key>()),
        payload(sort.payload.as<Payload>()),
        sorted_payload(sort.sorted_payload.as<Payload>()),
        rows(sort.layout.is_ragged() ? sort.layout.ragged_rows : static_cast<int>(sort.layout.rows)),
        length(static_cast<int>(sort.layout.length)),
        items(static_cast<int>(sort.layout.items())),
        key_bits(sort.key_bits != 0 ? sort.key_bits : 8 * static_cast<int>(sizeof(Key))) {}

  const Key* keys;
  Key* sorted_keys;
  const Payload* payload;
  Payload* sorted_payload;
  int rows;
  int length;
  int items;
  int key_bits;
};

template <class... Sorts>
struct sort_list {
  /// Calls f with the entry that matches `sort`, if there is one.
  template <class F>
  static void with_match(const sort_operands& sort, F f) {
    ((Sorts::matches(sort) ? f(Sorts(sort)) : void()), ...);
  }
};

/// What CUB's sorts are compiled for: the suites' cases, and a descending argsort of logits. Add yours here.
using cub_sorts =
    sort_list<typed_sort<std::uint8_t, void>, typed_sort<std::uint8_t, std::uint32_t>, typed_sort<__nv_bfloat16, void>,
              typed_sort<__nv_bfloat16, std::uint32_t>, typed_sort<std::uint32_t, void>,
              typed_sort<std::uint64_t, void>, typed_sort<std::uint64_t, std::uint32_t>, typed_sort<float, void>,
              typed_sort<float, std::uint8_t>, typed_sort<float, std::uint16_t>, typed_sort<float, std::uint32_t>,
              typed_sort<float, std::uint64_t>, typed_sort<float, std::uint32_t, true>,
              typed_sort<float, std::uint64_t, true>>;

/// These are compiled for whole-GPU radix sorts only.
using more_flat_sorts = sort_list<typed_sort<double, std::uint32_t>, typed_sort<std::int64_t, std::uint32_t>>;

}  // namespace axiswise::bench
