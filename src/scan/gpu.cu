#include <vector>

#include "axiswise/detail/scan/short_row_sum.cuh"
#include "axiswise/detail/scan/single_pass_scan.cuh"
#include "axiswise/detail/scan/streamed_sum.cuh"
#include "dispatch/smaller_calls.hpp"
#include "scan/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

/// CUB groups a scan differently from run to run, which shows unless the operator is exact.
bool is_exact(const scan_arithmetic& arithmetic) {
  return !is_float(arithmetic.output) || arithmetic.op == op::min || arithmetic.op == op::max;
}

bool is_left_to_thrust(const scan_call& call, const gpu_description& gpu) {
  return gpu.needs_clear_lead && is_exact(call.arithmetic) && lead_over_thrust_is_small(call);
}

void stream_sum(const scan_call& call, gpu_job& job) {
  with_plain_sum(call.arithmetic,
                 [&](auto items, const auto& start) { streamed_sum<decltype(items)>(call, start, job); });
}

void sum_short_rows(const scan_call& call, gpu_job& job) {
  with_plain_sum(call.arithmetic,
                 [&](auto items, const auto& start) { short_row_sum<decltype(items)>(call, start, job); });
}

bool suits_ragged_walk(const scan_call& call, const gpu_description& /*gpu*/) {
  return call.ragged.present() && call.rows > 1 &&
         (call.length < least_segmented_length ||
          item_numbering::following(interleaved_one_of(call.x, call.y), call.rows, call.length).interleave >=
              walk_tuning::least_ragged_rows);
}

void scan_in_one_pass(const scan_call& call, gpu_job& job) {
  with_arithmetic(call.arithmetic, [&](const auto& start, const auto& combine, const auto& converter) {
    single_pass_scan(call, start, combine, converter, job);
  });
}

constexpr algorithm<scan_call> table[] = {
    {"column_scan", family::native, suits_ragged_walk, scan_columns,
     "offsets cut several rows that are short or lie side by side, so a thread walks a chunk of each"},
    {"segmented_scan", family::native,
     [](const scan_call& call, const gpu_description&) { return call.ragged.present(); }, scan_ragged_rows,
     "the hand-written scan divides items evenly whatever the rows' lengths, and its float results repeat"},
    {"cub_scan", family::thrust, is_left_to_thrust, thrust_backend::scan,
     "CUB is tuned for this architecture, and on Hopper the hand-written scan leads it only narrowly"},
    {"short_row_sum", family::native,
     [](const scan_call& call, const gpu_description&) {
       return is_plain_sum(call.arithmetic) && short_row_tiling::applies(call);
     },
     sum_short_rows, "whole rows of any length move as packets, and their float sums repeat"},
    {"streamed_sum", family::native,
     [](const scan_call& call, const gpu_description&) {
       return is_plain_sum(call.arithmetic) && sum_tiling::applies(call);
     },
     stream_sum,
     "a sum of long rows within one type needs no conversion or transposition, and its float results repeat"},
    {"single_pass_scan", family::native, always, scan_in_one_pass,
     "the hand-written scan takes every layout and operator, and its float results repeat"},
    {"cub_scan", family::thrust, always, thrust_backend::scan,
     "Thrust is built in and keeps the contract for built-in operators, except that float results may not repeat"},
};

std::vector<scan_call> smaller_ragged_calls(const scan_call& call) {
  std::vector<scan_call> smaller = cut_to_limits(call, {1}, {least_segmented_length - 1});
  const std::int64_t interleave =
      item_numbering::following(interleaved_one_of(call.x, call.y), call.rows, call.length).interleave;
  if (constexpr std::int64_t count = walk_tuning::least_ragged_rows - 1; interleave > count) {
    scan_call& slice = smaller.emplace_back(call);
    slice.rows = call.rows / interleave * count;
    narrow_groups(slice.x.layout, count);
    narrow_groups(slice.y.layout, count);
  }
  return smaller;
}

std::vector<scan_call> smaller_calls(const scan_call& call, const gpu_description& gpu) {
  if (call.ragged.present()) return smaller_ragged_calls(call);
  const std::int64_t small_row = sum_tiling::small_row_bytes / static_cast<std::int64_t>(call.x.item_bytes);
  std::vector<scan_call> smaller = cut_to_limits(call, {}, {small_row});
  const std::int64_t interleave = item_numbering::following(call.x.layout, call.rows, call.length).interleave;
  const auto add_side_by_side = [&](std::int64_t count, std::int64_t length) {
    scan_call& narrower = smaller.emplace_back(call);
    narrower.rows = call.rows / interleave * count;
    narrower.length = length;
    narrower.x.layout = narrower.y.layout = item_numbering{narrower.rows, length, count}.layout();
  };
  // A slice of a few rows has gaps between its lines, and is not streamed.
  for (std::int64_t count = 2; count < lesser<std::int64_t>(interleave, sum_tiling::max_columns); ++count) {
    scan_call& slice = smaller.emplace_back(call);
    slice.rows = call.rows / interleave * count;
    slice.x.layout.extent[0] = slice.y.layout.extent[0] = count;
  }
  // Two rows side by side get shorter tiles than three do, and so may rows that are too short to be streamed.
  if (interleave >= 2) {
    add_side_by_side(2, call.length);
    add_side_by_side(2, lesser(call.length, small_row));
  }
  if (call.length < sum_tiling::least_interleaved_items) {
    for (std::int64_t count = 2; count <= lesser<std::int64_t>(interleave, sum_tiling::max_columns); ++count) {
      add_side_by_side(count, lesser(call.length, (sum_tiling::least_interleaved_items - 1) / count));
    }
  }
  if (!gpu.needs_clear_lead) return smaller;
  // The largest calls that may go to Thrust: one row, and several, whose scratch depends on their items alone.
  const auto add_packed = [&](std::int64_t rows, std::int64_t length) {
    scan_call& packed = smaller.emplace_back(call);
    packed.rows = rows;
    packed.length = length;
    packed.x.layout = packed.y.layout = row_layout::packed(length);
  };
  add_packed(1, call.length);
  add_packed(2, ceil_div(lesser(call.rows * call.length, small_lead_max_items), 2));
  return smaller;
}

}  // namespace

void scan(const scan_call& call, gpu_job& job) { dispatch(table, call, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
