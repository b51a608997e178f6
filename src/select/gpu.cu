#include <vector>

#include "axiswise/detail/select/ragged_select.cuh"
#include "axiswise/detail/sort/tuning.hpp"
#include "dispatch/execute.hpp"
#include "dispatch/smaller_calls.hpp"
#include "select/backends.hpp"
#include "sort/backends.hpp"
#include "tensor/bad_data.hpp"
#include "tensor/layout.hpp"

namespace axiswise::detail::gpu {
namespace {

bool is_plain(const topk_call& call) { return call.is_front_of_sort() && !call.ids.present(); }

bool suits_tournament(const topk_call& call, const gpu_description& gpu) {
  using tuning = tournament_tuning;
  if (call.ragged.by_offsets || call.length > longest_in_tournament(call, gpu)) return false;
  const bool rows_are_few = call.rows < tuning::few_rows_per_multiprocessor * gpu.multiprocessors;
  const std::int64_t picks = lesser(call.k, call.length);
  if (picks > (rows_are_few ? tuning::max_k_of_few_rows : tuning::max_k)) return false;
  return !is_plain(call) || (call.length >= tuning::least_length && picks * tuning::least_keys_per_pick <= call.length);
}

bool suits_network(const topk_call& call, const gpu_description& /*gpu*/) {
  return is_plain(call) && call.length <= warp_network_max_length;
}

/// Past half the row, selecting first saves a plain sort less than it costs.
bool suits_tree(const topk_call& call, const gpu_description& gpu) {
  return fits_descent(call, gpu) && (call.k <= call.length / 2 || !is_plain(call));
}

std::int64_t least_rows_in_size_classes(const gpu_description& gpu) {
  return ragged_tuning::least_rows_per_multiprocessor * gpu.multiprocessors;
}

std::int64_t longest_with_few_offsets(const topk_call& call) {
  return ragged_tuning::most_offset_bytes_in_tree / static_cast<std::int64_t>(call.keys.item_bytes);
}

bool suits_size_classes(const topk_call& call, const gpu_description& gpu) {
  const bool has_many_lengths =
      call.ragged.present() && call.rows >= least_rows_in_size_classes(gpu) && !is_read_across_rows(call);
  const bool has_many_offsets =
      call.ragged.by_offsets &&
      (call.ragged.count > ragged_tuning::most_offset_rows_in_tree || call.length > longest_with_few_offsets(call));
  return (has_many_offsets || has_many_lengths) && suits_tree(call, gpu);
}

bool has_lengths(const topk_call& call) { return call.ragged.present() && !call.ragged.by_offsets; }

/// A bad length or start makes its row empty in any kernel, so the check has only to report it.
void check_lengths(const topk_call& call, gpu_job& job) {
  if (!has_lengths(call)) return;
  call.starts.present() ? check_windows(call, job) : void(check_on_gpu(call.ragged, call.has_work(), job));
}

template <void Run(const topk_call&, gpu_job&)>
void after_check(const topk_call& call, gpu_job& job) {
  check_lengths(call, job);
  Run(call, job);
}

// These three read keys again while they write results.

void by_tournament(const topk_call& call, gpu_job& job) {
  if (call.overwrites_input()) return run_and_copy(by_tournament, call, job);
  const tournament_block block(call, call.length, job.gpu());
  with_key_order(call.ordering, [&](const auto& by) { tournament_select(call, by, block, {}, job); });
}

void by_size_classes(const topk_call& call, gpu_job& job) {
  if (call.overwrites_input()) return run_and_copy(by_size_classes, call, job);
  with_key_order(call.ordering, [&](const auto& by) { size_class_select(call, by, job); });
}

void by_tree(const topk_call& call, gpu_job& job) {
  if (call.overwrites_input()) return run_and_copy(by_tree, call, job);
  // Few rows spare the check its launch. A smaller call may take another algorithm, whose check has scratch.
  const bool checks_itself =
      has_lengths(call) && call.rows < least_rows_in_size_classes(job.gpu()) && !job.covers_smaller();
  if (!checks_itself) check_lengths(call, job);
  const length_check check{checks_itself, checks_itself ? reporter_for(job) : bad_data_reporter()};
  with_key_order(call.ordering, [&](const auto& by) { tree_select(call, by, check, job); });
}

/// Rows up to this long, on average if offsets give them, are sorted whole. They are too short to repay a row of bins,
/// or are under twice k and can be sorted within the limit on scratch.
std::int64_t longest_sorted_row(const topk_call& call, const gpu_description& gpu) {
  if (!call.sorted || call.starts.present()) {
    if (call.k <= warp_network_max_length) return warp_network_max_length;
    return call.ragged.by_offsets ? 0 : 1;  // rows of one item have no strides to group them by
  }
  if (call.ragged.by_offsets) return greater(warp_network_max_length, call.k / 2);
  const std::int64_t block_length = block_sort_max_length(call.as_sort(), gpu);
  return greater(warp_network_max_length, lesser(2 * lesser(call.k, block_length) - 1, block_length));
}

bool suits_radix_select(const topk_call& call, const gpu_description& gpu) {
  if (call.length <= longest_sorted_row(call, gpu) * (call.ragged.by_offsets ? call.ragged.count : 1)) return false;
  if (!call.is_front_of_sort()) return true;
  const bool is_small =
      call.rows <= radix_select_small_lead_max_rows && call.length <= radix_select_small_lead_max_length;
  return call.k < call.length && !(gpu.needs_clear_lead && is_small);
}

constexpr algorithm<topk_call> table[] = {
    {"tournament", family::native, suits_tournament, after_check<by_tournament>,
     "the rows are short, and k is too small to repay sorting them"},
    {"warp_network", family::native, suits_network,
     [](const topk_call& call, gpu_job& job) { sort_short_rows({call.as_sort(), call.ordering}, {0, call.k}, job); },
     "a row fits one warp's registers"},
    {"size_classes", family::native, suits_size_classes, after_check<by_size_classes>,
     "each ragged row goes to the kernel for its length, chosen on the GPU"},
    {"tree_select", family::native, suits_tree, by_tree, "a row's top k fit one block's shared memory"},
    {"radix_select", family::native, suits_radix_select, after_check<select_and_sort>,
     "several blocks a row select with any k and options, and only the chosen items are sorted"},
    {"sort_and_slice", family::composed, always, after_check<sort_and_slice>, "a sort of whole rows serves any k"},
};

/// For dense rows or lengths. Only with lengths can a row be shorter than k.
std::vector<topk_call> cut_rows_to_limits(const topk_call& call, const std::vector<std::int64_t>& rows,
                                          const std::vector<std::int64_t>& lengths) {
  std::vector<topk_call> smaller = cut_to_limits(call, rows, lengths);
  for (topk_call& cut : smaller) {
    if (!call.ragged.present()) {
      cut.length = greater(cut.length, call.k);
    } else {
      cut.ragged.count = cut.rows;
      cut.ragged.dense_length = cut.length;
    }
    if (cut.length == cut.k && cut.length != call.length) {  // with null data, it would be planned as in place
      cut.in_place = may_be_in_place(cut.keys, cut.values);
      cut.ids_in_place = may_be_in_place(cut.ids, cut.indices);
    }
  }
  return smaller;
}

std::vector<topk_call> smaller_calls(const topk_call& call, const gpu_description& gpu) {
  const std::int64_t longest_sorted = longest_sorted_row(call, gpu);
  if (call.ragged.by_offsets) {
    const auto cut_to = [&](std::int64_t most_rows, std::int64_t most_items) {
      topk_call cut = call;
      cut.ragged.count = lesser(call.ragged.count, most_rows);
      cut.length = cut.ragged.dense_length = lesser(call.length, most_items);
      return cut;
    };
    const std::int64_t rows = call.ragged.count;
    return {call, cut_to(rows, longest_sorted * rows),
            cut_to(longest_sorted != 0 ? (call.length - 1) / longest_sorted : rows, call.length),
            cut_to(rows, longest_in_descent(call, gpu)),
            cut_to(ragged_tuning::most_offset_rows_in_tree, longest_with_few_offsets(call))};
  }
  std::vector<std::int64_t> lengths{longest_sorted, call.k, 2 * call.k - 1, longest_in_descent(call, gpu)};
  std::vector<std::int64_t> rows{least_rows_in_size_classes(gpu) - 1};
  if (gpu.needs_clear_lead) {
    rows.push_back(radix_select_small_lead_max_rows);
    lengths.push_back(greater(radix_select_small_lead_max_length, call.k));
  }
  return cut_rows_to_limits(call, rows, lengths);
}

}  // namespace

void topk(const topk_call& call, gpu_job& job) {
  if (!call.has_work()) check_lengths(call, job);
  dispatch(table, call, job, smaller_calls);
}

}  // namespace axiswise::detail::gpu
