#include <utility>
#include <vector>

#include "axiswise/detail/sort/block_sort.cuh"
#include "axiswise/detail/sort/key_ranges.cuh"
#include "axiswise/detail/sort/mergesort.cuh"
#include "axiswise/detail/sort/onesweep.cuh"
#include "axiswise/detail/sort/rank_count.cuh"
#include "axiswise/detail/sort/regular_sampling.cuh"
#include "dispatch/smaller_calls.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

bool is_ragged(const sort_call& call, const gpu_description& /*gpu*/) { return call.ragged.present(); }

bool suits_counting(const sort_call& call, const gpu_description& gpu) {
  return call.rows <= gpu.multiprocessors && call.length <= rank_count_max_length;
}

bool suits_network(const sort_call& call, const gpu_description& gpu) {
  // One or two radix passes by a whole block take less time than a long network in one warp.
  const bool few_digits = call.keys.item_bytes <= 2 && call.keys.layout.step == 1;
  if (few_digits && call.rows <= gpu.multiprocessors) return call.length <= rank_count_max_length;
  const bool may_be_double = call.keys.item_bytes == 4 && !is_nearly_contiguous_throughout(call) &&
                             gpu.shared_bytes_per_block >= double_network_shared_bytes &&
                             call.rows >= double_network_rows_per_multiprocessor * gpu.multiprocessors;
  return call.length <= (may_be_double ? 2 : 1) * warp_network_max_length;
}

bool fits_block(const sort_call& call, const gpu_description& gpu) {
  return call.length <= block_sort_max_length(call, gpu);
}

bool suits_key_ranges(const sort_call& call, const gpu_description& gpu) {
  return fits_block(call, gpu) && call.keys.item_bytes == 4 && call.length >= key_range_tuning::least_length &&
         call.rows * key_range_tuning::least_ranges <= gpu.multiprocessors && !call.keys_in_place &&
         !call.values_in_place && is_nearly_contiguous_throughout(call);
}

/// Keys of one or two digits take Onesweep no more trips through memory.
bool suits_runs(const sort_call& call, const gpu_description& gpu) {
  return call.keys.item_bytes >= 4 && call.length <= longest_in_runs(call, gpu);
}

bool suits_onesweep(const sort_call& call, const gpu_description& /*gpu*/) {
  return call.length >= radix_least_length || call.rows <= radix_few_rows;
}

/// A row's `run`, from a launcher that is a template on the keys' width.
#define AXISWISE_BY_KEY_WIDTH(launcher)                                              \
  [](const sort_call& call, gpu_job& job) {                                          \
    with_key_order(call.ordering, [&](const auto& by) { launcher(call, by, job); }); \
  }

template <class Bits>
void by_odd_even(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  odd_even_sort<Bits, true>(problem, by, job);
}

template <class Bits>
void by_merging(const sort_problem& problem, const key_order<Bits>& by, gpu_job& job) {
  mergesort<Bits, true>(problem, by, job);
}

constexpr algorithm<sort_call> table[] = {
    {"size_classes", family::native, is_ragged, sort_by_size_class,
     "each ragged row goes to the kernel for its length, chosen on the GPU"},
    {"sort_and_regroup", family::composed, is_ragged, sort_and_regroup,
     "two dense sorts, by key and then by row, sort ragged rows"},
    {"cub_radix", family::thrust,
     [](const sort_call& call, const gpu_description& gpu) {
       return gpu.needs_clear_lead && lead_over_thrust_is_small(call);
     },
     thrust_backend::sort,
     "CUB is tuned for this architecture, and on Hopper the hand-written sort leads it only narrowly"},
    {"rank_count", family::native, suits_counting, AXISWISE_BY_KEY_WIDTH(rank_count_sort),
     "the rows are short and too few to fill the card, so only latency counts"},
    {"warp_network", family::native, suits_network,
     [](const sort_call& call, gpu_job& job) { sort_short_rows(call, {0, call.length}, job); },
     "a row fits one warp's registers"},
    {"key_ranges", family::native, suits_key_ranges, key_range_sort,
     "a row fits one block's shared memory, but the rows are too few to fill the card"},
    {"block_bins", family::native,
     [](const sort_call& call, const gpu_description& gpu) {
       return call.keys.item_bytes >= 4 && fits_block(call, gpu);
     },
     AXISWISE_BY_KEY_WIDTH(block_sort), "a row of wide keys fits one block's shared memory"},
    {"block_radix", family::native, fits_block, AXISWISE_BY_KEY_WIDTH(block_sort),
     "a row fits one block's shared memory"},
    {"regular_sampling", family::native, suits_runs, AXISWISE_BY_KEY_WIDTH(regular_sampling_sort),
     "a row fits the shared memory of a few blocks, and so does each slice of the merged runs"},
    {"split", family::native,
     [](const sort_call& call, const gpu_description& gpu) { return plan_split(call, gpu).passes != 0; },
     AXISWISE_BY_KEY_WIDTH(onesweep_sort),
     "the rows are long, and one or two passes can cut them into slices that fit a block"},
    {"radix", family::native, suits_onesweep, AXISWISE_BY_KEY_WIDTH(onesweep_sort), "a row needs several blocks"},
    {"cub_radix", family::thrust, always, thrust_backend::sort,
     "Thrust is built in and keeps the contract for built-in keys"},
    {"odd_even", family::mergesort,
     [](const sort_call& call, const gpu_description&) { return call.length <= odd_even_max_length; },
     AXISWISE_BY_KEY_WIDTH(by_odd_even), "a comparison sort of short rows"},
    {"mergesort", family::mergesort, always, AXISWISE_BY_KEY_WIDTH(by_merging),
     "a comparison sort of rows too long for odd-even transposition alone"},
};

std::vector<sort_call> smaller_calls(const sort_call& call, const gpu_description& gpu) {
  if (call.ragged.present()) return {call};
  std::vector<std::int64_t> lengths{radix_least_length - 1, block_sort_max_length(call, gpu),
                                    longest_in_usual_runs(call, gpu), longest_split_row(call, gpu)};
  std::vector<sort_call> smaller = cut_to_limits(
      call, {radix_few_rows, gpu.multiprocessors, double_network_rows_per_multiprocessor * gpu.multiprocessors - 1},
      lengths);
  // The fewer the rows, the longer those that are sorted in runs.
  sort_call few = call;
  few.length = 0;
  for (few.rows = lesser(call.rows, few_rows_in_runs(call, gpu)); few.rows > 0; --few.rows) {
    const std::int64_t length = lesser(call.length, longest_in_runs(few, gpu));
    if (std::exchange(few.length, length) < length) smaller.push_back(few);
  }
  if (!gpu.needs_clear_lead) return smaller;
  for (const length_range range :
       {small_lead_in_one_tile, small_lead_in_one_tile_of_pairs, small_lead_in_one_block, small_lead_in_long_pairs}) {
    lengths.push_back(range.after);
    lengths.push_back(range.last);
  }
  for (const sort_call& cut : cut_to_limits(call, {1, small_lead_max_rows}, lengths)) smaller.push_back(cut);
  return smaller;
}

}  // namespace

void sort(const sort_call& call, gpu_job& job) { dispatch(table, call, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
