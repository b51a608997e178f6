// The table of sorts with a caller's comparator.
#pragma once

#include "axiswise/detail/core/algorithm.hpp"
#include "axiswise/detail/sort/custom_keys.cuh"
#include "axiswise/detail/sort/mergesort.cuh"
#include "axiswise/detail/sort/odd_even.cuh"
#include "axiswise/detail/sort/record_mergesort.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// `Tracked` may be false only when there is no payload.
template <class T, bool Tracked, class Less>
struct custom_sort_call : sort_problem {
  const ragged_rows& ragged;
  const Less& less;
  bool descending;

  void run(gpu_job& job) const {
    using self = custom_sort_call;
    static constexpr algorithm<self> table[] = {
        {"record_mergesort", family::mergesort,
         [](const self& call, const gpu_description&) { return call.ragged.present(); },
         [](const self& call, gpu_job& on) { record_mergesort<T>(call, call.ragged, call.less, call.descending, on); },
         "a comparison sort by row and key shows the comparator only items of one row"},
        {"odd_even", family::mergesort,
         [](const self& call, const gpu_description&) { return call.length <= odd_even_max_length; }, by_odd_even,
         "a comparison sort of short rows"},
        {"mergesort", family::mergesort, always, by_merging,
         "a comparison sort of rows too long for odd-even transposition alone"},
    };
    dispatch(table, *this, job);
  }

  static void by_odd_even(const custom_sort_call& call, gpu_job& job) {
    with_register_keys<T>(call, call.less, call.descending, job, [&](auto key, const auto& keys, const auto& by) {
      odd_even_sort<decltype(key), Tracked>(keys, by, job);
    });
  }

  static void by_merging(const custom_sort_call& call, gpu_job& job) {
    with_register_keys<T>(call, call.less, call.descending, job, [&](auto key, const auto& keys, const auto& by) {
      mergesort<decltype(key), Tracked>(keys, by, job);
    });
  }
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
