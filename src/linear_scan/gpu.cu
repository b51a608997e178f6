#include <vector>

#include "axiswise/detail/linear_scan/span_recurrence.cuh"
#include "axiswise/detail/linear_scan/strip_recurrence.cuh"
#include "axiswise/detail/linear_scan/tiled_recurrence.cuh"
#include "dispatch/smaller_calls.hpp"
#include "linear_scan/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

/// Rows in small groups side by side would leave most tiles straddling two.
bool suits_strips(const recurrence_call& call, const gpu_description& /*gpu*/) {
  return interleaved_one_of(call.b.rows, call.h.rows).is_interleaved() && call.rows >= strip_tuning::least_rows;
}

void scan_tiles(const recurrence_call& call, gpu_job& job) {
  call.h.type == dtype::f64 ? tiled_recurrence<double>(call, job) : tiled_recurrence<float>(call, job);
}

void scan_whole_rows(const recurrence_call& call, gpu_job& job) {
  if (job.covers_smaller()) return scan_tiles(call, job);  // as some shorter rows do
  if (call.h.type == dtype::f16) return span_recurrence<half_items<dtype::f16>>(call, job);
  if (call.h.type == dtype::bf16) return span_recurrence<half_items<dtype::bf16>>(call, job);
  call.h.type == dtype::f64 ? span_recurrence<plain_items<double>>(call, job)
                            : span_recurrence<plain_items<float>>(call, job);
}

constexpr algorithm<recurrence_call> table[] = {
    {"strip_recurrence", family::native, suits_strips,
     [](const recurrence_call& call, gpu_job& job) {
       call.h.type == dtype::f64 ? strip_recurrence<double>(call, job) : strip_recurrence<float>(call, job);
     },
     "the rows lie side by side, so a block steps along a few with no transposition"},
    {"span_recurrence", family::native, span_tiling::applies, scan_whole_rows,
     "whole rows of any length move as packets"},
    {"tiled_recurrence", family::native, always, scan_tiles,
     "the hand-written scan takes every layout, and its results repeat"},
};

std::vector<recurrence_call> smaller_calls(const recurrence_call& call, const gpu_description& /*gpu*/) {
  std::vector<recurrence_call> smaller = cut_to_limits(call, {1, 2, 3, 4, strip_tuning::least_rows - 1}, {});
  // With one row left of each group, none lie side by side.
  recurrence_call& apart = smaller.emplace_back(call);
  apart.rows /=
      item_numbering::following(interleaved_one_of(call.b.rows, call.h.rows), call.rows, call.length).interleave;
  apart.a.rows.layout = apart.b.rows.layout = apart.h.rows.layout = row_layout::packed(call.length);
  return smaller;
}

}  // namespace

void linear_scan(const recurrence_call& call, gpu_job& job) { dispatch(table, call, job, smaller_calls); }

}  // namespace axiswise::detail::gpu
