// Ragged rows of a caller's type, with a caller's comparator or operator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/kernels/custom_scan.cuh"
#include "axiswise/kernels/custom_sort.cuh"
#include "axiswise/kernels/ragged_items.cuh"
#include "axiswise/kernels/segmented_scan.cuh"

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
    const auto [row, position] = items.place(number);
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
void custom_ragged_sort(const sort_problem& problem, const ragged_rows& rows, const Less& less, bool descending,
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

/// For items too large to tile: a number for each row, and then one for each item, which it copies if no row has it.
template <class T, class Combine>
struct scan_ragged_row_serially {
  serial_scan_parameters<T, Combine> scan;
  ragged_rows rows;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    if (number < rows.count) return scan_serially(scan, number, rows.extent(number));
    const std::int64_t position = number - rows.count;
    if (rows.covered(0).holds(position)) return;
    copy_item_bytes(scan.problem.x.item(0, position), scan.problem.y.item(0, position), sizeof(T));
  }
};

template <class T, class Combine>
void custom_ragged_scan(const scan_problem& problem, const ragged_rows& rows, const Combine& combine, const T& identity,
                        gpu_job& job) {
  using item = opaque<T>;
  using combine_items = opaque_combine<T, Combine>;
  const auto start = bit_cast<item>(identity);
  if constexpr (sizeof(T) <= max_tiled_scan_bytes) {
    segmented_scan(problem, rows, {start, start}, combine_items{{}, combine}, no_conversion{}, job);
  } else {
    for_each_number(job, rows.count + problem.length,
                    scan_ragged_row_serially<item, combine_items>{{problem, start, {{}, combine}}, rows});
  }
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
