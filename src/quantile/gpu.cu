#include <cstdint>

#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/quantile/histogram_select.cuh"
#include "axiswise/detail/quantile/pick_sorted.cuh"
#include "axiswise/detail/sort/tuning.hpp"
#include "quantile/backends.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

using tuning = statistic_tuning;

constexpr auto search_bytes = static_cast<std::int64_t>(sizeof(shared_search<std::uint64_t>));
/// What a sort may take whatever its size.
constexpr std::int64_t sort_fixed_bytes = 2 << 20;

std::int64_t row_bytes(const statistic_call& call) {
  return call.length * static_cast<std::int64_t>(call.x.item_bytes);
}
bool has_short_rows(const statistic_call& call) { return call.length <= warp_network_max_length; }
bool is_limited(const gpu_job& job) {
  return job.request().backend == backend::automatic || job.request().backend == backend::native;
}

/// The contract's limit on scratch, with a margin.
std::int64_t allowed_bytes(const statistic_call& call) {
  return call.rows * row_bytes(call) / 20 +
         2 * call.rows * call.results * static_cast<std::int64_t>(call.values.item_bytes) + (7 << 19);
}

/// How many rows can be sorted at once within that. Long rows leave room for the sort's own scratch.
std::int64_t rows_in_slab(const statistic_call& call) {
  if (has_short_rows(call)) return allowed_bytes(call) / greater<std::int64_t>(row_bytes(call), 1);
  return (allowed_bytes(call) - sort_fixed_bytes) / (4 * row_bytes(call));
}

/// Calls `visit(first row, rows, their layout)` for slabs of at most `most` rows that each have a layout of their own.
template <class Visit>
void for_each_slab(const row_layout& layout, std::int64_t first, std::int64_t rows, std::int64_t most,
                   const Visit& visit) {
  std::int64_t inner_rows = 1;
  for (int level = 0; level + 1 < layout.levels; ++level) inner_rows *= layout.extent[level];
  row_layout inner = layout;
  --inner.levels;
  const std::int64_t slab = greater<std::int64_t>(most / inner_rows, 1) * inner_rows;
  for (std::int64_t done = 0; done < rows; done += slab) {
    slab > most ? for_each_slab(inner, first + done, slab, most, visit)
                : visit(first + done, lesser(slab, rows - done), layout);
  }
}

void sort_and_pick(const statistic_call& call, gpu_job& job) {
  const std::int64_t most = is_limited(job) ? lesser(rows_in_slab(call), call.rows) : call.rows;
  const erased_rows sorted =
      take_rows(job, most, call.length, call.is_quantile() ? call.x.item_bytes : index_bytes_for(call.length));
  for_each_slab(
      call.x.layout, 0, call.rows, most, [&](std::int64_t first_row, std::int64_t rows, const row_layout& layout) {
        const erased_rows keys{job.sizing() ? nullptr : call.x.item(first_row, 0), call.x.item_bytes, layout};
        const sort_problem sorting = call.is_quantile()
                                         ? sort_problem{rows, call.length, keys, sorted, payload_kind::none, {}, {}}
                                         : sort_problem{rows, call.length, keys, {}, payload_kind::indices, {}, sorted};
        job.lend_scratch([&] { sort({sorting, call.ordering}, job); });
        for (std::int64_t first = 0; first < call.results; first += tuning::most_picked) {
          const quantile_batch<tuning::most_picked> targets(call, first);
          const item_numbering results{rows, targets.count};
          for_each_number(job, results.count(), pick_sorted{call, first_row, sorted, results, targets});
        }
      });
}

/// The most rows that can have several blocks each.
std::int64_t most_shared_rows(const statistic_call& call, const gpu_description& gpu) {
  if (call.length > longest_search_piece) return call.rows;
  return row_bytes(call) < tuning::least_shared_row_bytes
             ? 0
             : lesser<std::int64_t>(gpu.multiprocessors, allowed_bytes(call) / search_bytes);
}

void select_by_histograms(const statistic_call& call, gpu_job& job) {
  const std::int64_t filling =
      call.rows <= most_shared_rows(call, job.gpu()) ? tuning::blocks * job.gpu().multiprocessors / call.rows : 1;
  with_key_order(call.ordering, [&](const auto& by) {
    histogram_select(call, by, greater(filling, ceil_div(call.length, longest_search_piece)), job);
  });
}

constexpr algorithm<statistic_call> table[] = {
    {"warp_network", family::native,
     [](const statistic_call& call, const gpu_description&) { return !call.is_quantile() && has_short_rows(call); },
     [](const statistic_call& call, gpu_job& job) {
       const payload_kind payload = call.indices.present() ? payload_kind::indices : payload_kind::none;
       sort_short_rows({{call.rows, call.length, call.x, call.values, payload, {}, call.indices}, call.ordering},
                       {call.k, 1}, job);
     },
     "a row fits one warp's registers"},
    {"histogram_select", family::native,
     [](const statistic_call& call, const gpu_description&) {
       return !has_short_rows(call) && (call.results <= tuning::most_selected(call.length) || rows_in_slab(call) == 0);
     },
     select_by_histograms, "a few reads of a row find up to eight of its order statistics"},
    {"sort_and_pick", family::composed, always, sort_and_pick,
     "a sort of a few rows at a time serves any number of quantiles"},
};

/// At least what this call, or any smaller one, takes on the hand-written kernels.
std::int64_t most_scratch(const statistic_call& call, const gpu_description& gpu) {
  const std::int64_t searches = lesser(call.rows, most_shared_rows(call, gpu)) * search_bytes;
  if (!call.is_quantile()) return searches;
  const bool may_sort_long_rows =
      !has_short_rows(call) && call.results > tuning::most_selected(warp_network_max_length);
  const std::int64_t sorted = may_sort_long_rows ? 4 * call.rows * row_bytes(call) + sort_fixed_bytes
                                                 : call.rows * lesser(call.length, warp_network_max_length) *
                                                       static_cast<std::int64_t>(call.x.item_bytes);
  constexpr std::int64_t thrust_row_bytes = 64 << 10;  // off Hopper, a slab of one short row may go there
  return greater(searches, lesser(sorted, allowed_bytes(call)) + (gpu.needs_clear_lead ? thrust_row_bytes : 0));
}

}  // namespace

void order_statistics(const statistic_call& call, gpu_job& job) {
  if (!job.covers_smaller() || !is_limited(job) || !call.has_work()) return dispatch(table, call, job);
  job.take<std::byte>(most_scratch(call, job.gpu()));
}

}  // namespace axiswise::detail::gpu
