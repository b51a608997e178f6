// Sorts ragged rows of a caller's type with a caller's comparator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/sort/custom_keys.cuh"
#include "axiswise/detail/sort/mergesort.cuh"
#include "axiswise/detail/sort/ragged_items.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// An item with its row. One mergesort of the dense rows by (group, key) sorts every ragged row.
template <class T>
struct grouped_item {
  static constexpr bool holds_key = sizeof(T) + 2 * sizeof(std::int64_t) <= max_direct_key_bytes;

  std::int64_t origin;
  std::int64_t group;
  std::conditional_t<holds_key, opaque<T>, const T*> key;
};

template <class T>
struct make_grouped_item {
  item_numbering items;
  erased_rows keys;
  ragged_rows rows;
  grouped_item<T>* grouped;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, position] = items.locate(number);
    const std::byte* const key = keys.item(row, position);
    // A tile may compare items of different dense rows, so an empty row's first item must not be in their group 0.
    const bool is_beyond_length = !rows.by_offsets && !rows.covered(row).holds(position);
    const std::int64_t group = is_beyond_length ? position + 1 : rows.group_of(row, position);
    grouped_item<T>& item = grouped[number];
    item.origin = position;
    item.group = group;
    if constexpr (grouped_item<T>::holds_key) {
      // The sort moves the padding too, which compute-sanitizer would report as uninitialised.
      memset(&item.key, 0, sizeof(item) - offsetof(grouped_item<T>, key));
      item.key = *reinterpret_cast<const opaque<T>*>(key);
    } else {
      item.key = reinterpret_cast<const T*>(key);
    }
  }
};

/// The direction is a run-time value, which halves what a caller compiles for rows it may never have.
template <class T, class Less>
struct grouped_less {
  directed_less<T, Less, false> less;
  bool descending;

  AXISWISE_DEVICE bool operator()(const grouped_item<T>& a, const grouped_item<T>& b) {
    // Tiles are padded with copies of an item, which may be one outside every row.
    if (a.group != b.group || a.origin == b.origin) return a.group < b.group;
    const auto first = a.key;
    const auto second = b.key;
    return descending ? less(second, first) : less(first, second);
  }
};

template <class T, class Less>
void record_mergesort(const sort_problem& problem, const ragged_rows& rows, const Less& less, bool descending,
                      gpu_job& job) {
  using item = grouped_item<T>;
  const item_numbering items{problem.rows, problem.length};
  const erased_rows grouped = take_rows(job, problem.rows, problem.length, sizeof(item));
  for_each_number(job, items.count(), make_grouped_item<T>{items, problem.keys, rows, grouped.as<item>()});
  mergesort<item, false>(
      {problem.rows, problem.length, grouped, grouped, payload_kind::none, {}, {}, /*keys_in_place=*/true},
      grouped_less<T, Less>{{less}, descending}, job);

  constexpr std::int64_t words = sizeof(item) / sizeof(item::origin);
  erased_rows origins{grouped.data, sizeof(item::origin), row_layout::packed(problem.length * words)};
  origins.layout.step = words;
  permute_rows(problem, rows, origins, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
