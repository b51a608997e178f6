#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/reduce/column_reduce.cuh"
#include "axiswise/detail/reduce/streamed_reduce.cuh"
#include "axiswise/detail/reduce/tile_reduce.cuh"
#include "reduce/backends.hpp"
#include "scan/backends.hpp"

namespace axiswise::detail::gpu {
namespace {

template <class Op>
reduction<Op> reduction_of(const scan_call& call, const Op& combine) {
  using item = typename Op::item;
  const scan_arithmetic& arithmetic = call.arithmetic;
  return {call.totals,
          start_of<item>(arithmetic),
          identity_of<item>(arithmetic),
          combine,
          {arithmetic.input, arithmetic.output}};
}

/// At least the pieces that this call, or a smaller one, has by any algorithm.
template <class Item>
std::int64_t most_pieces(const scan_call& call, const gpu_job& job) {
  const bool may_walk = call.ragged.present() || call.x.layout.is_interleaved();
  return greater(may_walk ? most_column_pieces(call, job.gpu()) : 0, most_tile_pieces<Item>(call));
}

/// Calls `run(the reduction, its most pieces)`.
template <class Run>
void with_reduction(const scan_call& call, const gpu_job& job, const Run& run) {
  with_accumulator(call.arithmetic.output, [&](auto zero) {
    using item = decltype(zero);
    with_operator<item>(call.arithmetic,
                        [&](auto combine) { run(reduction_of(call, combine), most_pieces<item>(call, job)); });
  });
}

void stream_sum(const scan_call& call, gpu_job& job) {
  with_plain_sum(call.arithmetic, [&](auto items, const auto& /*start*/) {
    using sum = typename decltype(items)::sum;
    streamed_reduce<decltype(items)>(call, reduction_of(call, sum_op<sum>{}), most_pieces<sum>(call, job), job);
  });
}

bool suits_walk(const scan_call& call, const gpu_description& /*gpu*/) {
  const bool cuts_short_rows = call.ragged.present() && call.rows > 1 && call.length < least_segmented_length;
  if (call.ragged.present() && !cuts_short_rows && call.rows < walk_tuning::least_ragged_rows) return false;
  return call.x.layout.is_interleaved() || cuts_short_rows;
}

constexpr algorithm<scan_call> table[] = {
    {"fill", family::native, [](const scan_call& call, const gpu_description&) { return call.length == 0; },
     [](const scan_call& call, gpu_job& job) { write_empty_totals(call, job); }, "every row is empty"},
    {"column_reduce", family::native, suits_walk,
     [](const scan_call& call, gpu_job& job) {
       with_reduction(call, job, [&](const auto& math, std::int64_t most) { column_reduce(call, math, most, job); });
     },
     "the rows lie side by side, or are short and cut by offsets, so a thread walks a chunk of each"},
    {"streamed_reduce", family::native,
     [](const scan_call& call, const gpu_description&) {
       return is_plain_sum(call.arithmetic) && !call.ragged.present() && suits_streamed_reduce(call);
     },
     stream_sum, "a sum within one type needs no tile, and its float results repeat"},
    {"tile_reduce", family::native, always,
     [](const scan_call& call, gpu_job& job) {
       write_empty_totals(call, job);
       with_reduction(call, job, [&](const auto& math, std::int64_t most) { tile_reduce(call, math, most, job); });
     },
     "a tile holds rows of any length, and its float results repeat"},
    {"cub_scan", family::thrust, always, thrust_backend::scan,
     "Thrust is built in and keeps the contract, except that float results may not repeat"},
};

}  // namespace

void reduce(const scan_call& call, gpu_job& job) { dispatch(table, call, job); }

}  // namespace axiswise::detail::gpu
