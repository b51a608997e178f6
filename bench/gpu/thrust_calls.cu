// Thrust sorts in place, so its time includes copying the input to the output.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <memory>

#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

/// Keeps what Thrust frees, so that only the warm-up allocates. All work is on one stream, so reuse is in order.
class caching_allocator {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    for (block& cached : blocks_) {
      if (!cached.in_use && cached.bytes >= bytes) return take(cached);
    }
    return take(blocks_.emplace_back(block{allocate_on_device(bytes), bytes}));
  }

  void deallocate(const char* data, std::size_t /*bytes*/) {
    for (block& cached : blocks_) {
      if (reinterpret_cast<char*>(cached.memory.get()) == data) cached.in_use = false;
    }
  }

 private:
  struct block {
    device_memory memory;
    std::size_t bytes;
    bool in_use = false;
  };

  static char* take(block& cached) {
    cached.in_use = true;
    return reinterpret_cast<char*>(cached.memory.get());
  }

  std::vector<block> blocks_;
};

/// `call` takes Thrust's execution policy.
template <class Call>
peer thrust_peer(const char* name, Call call) {
  return {library::thrust, name,
          [call, cache = std::make_shared<caching_allocator>()] { call(thrust::cuda::par_nosync(*cache)); }};
}

/// Turns an item's index in the whole tensor into its key and its position in its row.
template <class Sort>
struct fetch_by_index {
  Sort s;

  __device__ void operator()(int i) const {
    const std::uint32_t index = s.sorted_payload[i];
    s.sorted_keys[i] = s.keys[index];
    s.sorted_payload[i] = index % s.length;
  }
};

template <class Policy, class Sort>
void sort_all_items(const Policy& policy, const Sort& s, machine& on) {
  using key = std::remove_pointer_t<decltype(s.sorted_keys)>;
  using order = std::conditional_t<Sort::descending, cuda::std::greater<key>, cuda::std::less<key>>;
  on.copy(s.sorted_keys, s.keys, s.items * sizeof(key));
  if constexpr (Sort::has_payload) {
    thrust::sequence(policy, s.sorted_payload, s.sorted_payload + s.items);
    thrust::stable_sort_by_key(policy, s.sorted_keys, s.sorted_keys + s.items, s.sorted_payload, order());
  } else {
    thrust::stable_sort(policy, s.sorted_keys, s.sorted_keys + s.items, order());
  }
}

/// Thrust has no batched sort. The usual way, and TVM's, is to sort everything by key and then stably by row.
template <class Policy, class Sort>
void regroup_by_row(const Policy& policy, const Sort& s, machine& on) {
  auto* rows = reinterpret_cast<std::uint32_t*>(on.buffer(slot::scratch, s.items * sizeof(std::uint32_t)));
  thrust::transform(policy, s.sorted_payload, s.sorted_payload + s.items, rows,
                    row_of_item{static_cast<unsigned>(s.length)});
  thrust::stable_sort_by_key(policy, rows, rows + s.items, s.sorted_payload);
  thrust::for_each_n(policy, thrust::counting_iterator<int>(0), s.items, fetch_by_index<Sort>{s});
}

/// Where an item comes from when each index names `width` adjacent items.
template <class Index>
struct source_in_rows {
  const Index* indices;
  unsigned width;

  __host__ __device__ std::int64_t operator()(unsigned i) const {
    return std::int64_t{indices[i / width]} * width + i % width;
  }
};

using thrust_sorts = sort_list<typed_sort<std::uint32_t, void>, typed_sort<std::uint64_t, void>,
                               typed_sort<__nv_bfloat16, std::uint32_t>, typed_sort<float, std::uint32_t>,
                               typed_sort<float, std::uint32_t, true>>;

}  // namespace

void add_thrust_sort(const sort_operands& sort, machine& on, std::vector<peer>& peers) {
  if (sort.layout.is_ragged() || (sort.layout.rows > 1 && !sort.payload.present())) return;
  thrust_sorts::with_match(sort, [&](const auto& s) {
    peers.push_back(thrust_peer("thrust_sort", [s, &on](const auto& policy) {
      sort_all_items(policy, s, on);
      if constexpr (std::decay_t<decltype(s)>::has_payload) {
        if (s.rows > 1) regroup_by_row(policy, s, on);
      }
    }));
  });
}

void add_thrust_scan(const scan_operands& scan, std::vector<peer>& peers) {
  if (scan.x.format.type != dtype::f32 || scan.y.format.type != dtype::f32) return;
  if (scan.exclusive || scan.reverse || scan.layout.is_ragged()) return;
  peers.push_back(thrust_peer("thrust_scan", [scan](const auto& policy) {
    const float* x = scan.x.as<float>();
    const row_layout& layout = scan.layout;
    if (layout.rows == 1) {
      thrust::inclusive_scan(policy, x, x + layout.items(), scan.y.as<float>());
    } else {
      const auto rows = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0),
                                                        row_of_item{static_cast<unsigned>(layout.length)});
      thrust::inclusive_scan_by_key(policy, rows, rows + layout.items(), x, scan.y.as<float>());
    }
  }));
}

void add_thrust_gather(const gather_operands& gather, std::vector<peer>& peers) {
  const row_layout& layout = gather.by.indexed;
  const bool whole_rows = gather.by.broadcast && layout.rows == layout.stride;
  if (gather.x.format.width != 32 || layout.items() >= std::numeric_limits<int>::max()) return;
  if (layout.rows > 1 && !whole_rows) return;
  with_index_type(gather.by.indices, [&](auto zero) {
    using index = decltype(zero);
    const source_in_rows<index> source{gather.by.indices.as<index>(), static_cast<unsigned>(layout.rows)};
    peers.push_back(thrust_peer(
        "thrust_gather", [source, items = static_cast<int>(layout.items()), x = gather.x.as<std::uint32_t>(),
                          y = gather.y.as<std::uint32_t>()](const auto& policy) {
          if (source.width == 1) {
            thrust::gather(policy, source.indices, source.indices + items, x, y);
          } else {
            const auto sources = thrust::make_transform_iterator(thrust::counting_iterator<unsigned>(0), source);
            thrust::gather(policy, sources, sources + items, x, y);
          }
        }));
  });
}

void add_thrust_search(const search_operands& search, std::vector<peer>& peers) {
  if (search.sorted.format.type != dtype::f32 || search.layout.rows > 1) return;
  with_index_type(search.positions, [&](auto zero) {
    auto* const positions = search.positions.as<decltype(zero)>();
    peers.push_back(thrust_peer("thrust_search", [search, positions](const auto& policy) {
      const float* sorted = search.sorted.as<float>();
      const float* queries = search.queries.as<float>();
      thrust::lower_bound(policy, sorted, sorted + search.layout.length, queries, queries + search.asked.length,
                          positions);
    }));
  });
}

}  // namespace axiswise::bench
