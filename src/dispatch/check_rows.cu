// The small steps around calls on ragged rows, which every GPU backend shares.
#include <cstdint>

#include "axiswise/core/key_order.hpp"
#include "axiswise/kernels/clear.cuh"
#include "axiswise/kernels/for_each.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {
namespace {

struct check_bounds {
  ragged_rows rows;
  std::uint32_t* faults;
  bad_data_reporter bad_data;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t values[visited_batch::size];
    std::uint64_t before[visited_batch::size];
    load_together(rows.bounds, values, [&](int k) { return rows.place_of(batch.number(k)); });
    load_together(rows.bounds, before,
                  [&](int k) { return rows.place_of(greater<std::int64_t>(batch.number(k) - 1, 0)); });
    batch.for_each([&](int k) {
      const std::int64_t value = sign_extended(values[k], rows.sign_bit);
      const data_fault fault = rows.fault_of(value, sign_extended(before[k], rows.sign_bit));
      // A report crosses to the host, so only the first is made. Looking before adding keeps the count from wrapping.
      if (fault != data_fault::none && load_relaxed(faults) == 0 && atomic_add(faults, 1) == 0)
        bad_data.report(fault, batch.number(k), value);
    });
  }
};

struct find_group {
  item_numbering items;
  erased_rows origins;
  erased_rows groups;
  ragged_rows rows;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto origin = static_cast<std::int64_t>(load_bits(origins.data, origins.item_bytes, number));
    store_bits(groups.data, groups.item_bytes, number, rows.group_of(items.place(number).row, origin));
  }
};

struct mask_key {
  item_numbering items;
  erased_rows keys;
  std::byte* masked;
  ragged_rows rows;
  std::uint64_t last_key;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, position] = items.place(number);
    const bool takes_part = rows.covered(row).holds(position);
    store_bits(masked, keys.item_bytes, number, takes_part ? keys.load(row, position) : last_key);
  }
};

struct slice_or_pad {
  topk_problem problem;
  ragged_rows rows;
  sort_problem sorted;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const auto [row, place] = item_numbering{rows.count, problem.k}.place(number);
    const row_extent items = rows.extent(row);
    if (place >= items.length) return write_selected_item(problem, row, place, problem.fill, no_index);
    if (sorted.rows == 0) return;
    const std::int64_t position = items.begin + place;
    const auto read = [&](const erased_rows& from) {
      return from.present() ? from.load(items.dense_row, position) : 0;
    };
    write_selected_item(problem, row, place, read(sorted.sorted_keys), read(sorted.sorted_payload));
  }
};

}  // namespace

ragged_rows check_rows(const ragged_rows& rows, const bad_data_reporter& bad_data, gpu_job& job) {
  auto* const faults = take_zeroed<std::uint32_t>(job, 1);
  for_each_batch(job, {1, rows.bound_count()}, check_bounds{rows, faults, bad_data});
  ragged_rows checked = rows;
  checked.faults = faults;
  return checked;
}

void find_groups(const sort_problem& regrouping, const ragged_rows& rows, gpu_job& job) {
  const item_numbering items{regrouping.rows, regrouping.length};
  for_each_number(job, items.count(), find_group{items, regrouping.values, regrouping.keys, rows});
}

erased_rows masked_keys(const topk_problem& problem, const ragged_rows& rows, const key_ordering& ordering,
                        gpu_job& job) {
  std::uint64_t last_key = 0;
  with_bits_of_size(problem.keys.item_bytes,
                    [&](auto zero) { last_key = key_order<decltype(zero)>(ordering).last_key(); });
  const item_numbering items{problem.rows, problem.length};
  const erased_rows masked = take_rows(job, problem.rows, problem.length, problem.keys.item_bytes);
  for_each_number(job, items.count(), mask_key{items, problem.keys, masked.data, rows, last_key});
  return masked;
}

void slice_and_pad(const topk_problem& problem, const ragged_rows& rows, const sort_problem& sorted, gpu_job& job) {
  for_each_number(job, rows.count * problem.k, slice_or_pad{problem, rows, sorted});
}

}  // namespace axiswise::detail::native
