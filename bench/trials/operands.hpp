// What every trial needs: its arrays in the machine's buffers, and the library's views of them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "axiswise/view.hpp"
#include "trial.hpp"

namespace axiswise::bench {

/// Room for `count` items, or else for as many as the case's shape has.
item_array place(const workload& work, machine& on, slot which, dtype type, std::int64_t count);
item_array place(const workload& work, machine& on, slot which, dtype type);

/// Of the case's type, shape and distribution.
item_array make_items(const workload& work, machine& on, slot which, random_stream stream);

/// The first input: generated, or the case's file.
item_array make_input(const workload& work, machine& on);

std::vector<int> draw_offsets(const workload& work);

/// Null if there are none.
const int* upload(const std::vector<int>& numbers, slot which, machine& on);

row_layout make_layout(const workload& work, machine& on);

input offsets_of(const row_layout& layout, const machine& on);
output view_of(const item_array& items, const dims& shape, const machine& on);

written_memory memory_of(const item_array& items, std::int64_t count);

/// For indices padded with -1, which the usual poison would pass for.
written_memory padded_memory_of(const item_array& indices, std::int64_t count);

/// For a call in place: gives `overwritten` the original items again.
std::function<void()> restore(const item_array& overwritten, const item_array& original, std::int64_t count,
                              machine& on);

std::function<bool()> sums_to_zero(const task& check, machine& on);

}  // namespace axiswise::bench
