// Sorts with your comparator and scans with your operator, for any trivially copyable type. Compile with nvcc.
//
// The function is always compiled for the GPU, so it is `__device__` or `__host__ __device__`; `std::less` and its
// like need nvcc's --expt-relaxed-constexpr. Host views need `__host__ __device__`. With them a `__device__` lambda
// is refused, but nvcc gives no way to detect a `__device__` operator(), and ends a process that calls one on the host.
// With ragged rows it never sees an item outside every row, nor two items of different rows together.
#pragma once

#include <type_traits>

#include "axiswise/axiswise.hpp"
#include "axiswise/detail/scan/custom.cuh"
#include "axiswise/detail/scan/custom_host.hpp"
#include "axiswise/detail/sort/custom.cuh"
#include "axiswise/detail/sort/custom_host.hpp"

namespace axiswise {
namespace detail {
inline namespace AXISWISE_ARCH {

template <class F>
inline constexpr bool is_device_lambda =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(F);
#else
    false;
#endif

/// `From` is `To` or `const To`, and `F` is no options value.
template <class From, class To, class F>
using if_custom = std::enable_if_t<std::is_same_v<std::remove_const_t<From>, To> && !std::is_same_v<F, sort_options> &&
                                   !std::is_same_v<F, scan_options>>;

template <class T, bool HasPayload, class Less>
void sort_with(const sort_arguments& arguments, const Less& less, const sort_options& options, const context& ctx) {
  custom_implementation<sort_problem> implementation;
  implementation.on_gpu = [&](const sort_problem& problem, const ragged_rows& rows, gpu_job& job) {
    custom_sort_call<T, HasPayload, Less>{problem, rows, less, options.descending}.run(job);
  };
  if constexpr (!is_device_lambda<Less>) {
    implementation.on_host = [&](const sort_problem& problem) {
      custom_sort_on_host<T>(problem, less, options.descending);
    };
  }
  run_custom_sort(arguments, implementation, options, ctx);
}

template <class T, class Combine>
void scan_with(const scan_arguments& arguments, const Combine& combine, const T& identity, const scan_options& options,
               const context& ctx) {
  custom_implementation<scan_problem> implementation;
  implementation.on_gpu = [&](const scan_problem& problem, const ragged_rows& rows, gpu_job& job) {
    custom_scan_call<T, Combine>{problem, rows, {{}, combine}, bit_cast<opaque<T>>(identity)}.run(job);
  };
  if constexpr (!is_device_lambda<Combine>) {
    implementation.on_host = [&](const scan_problem& problem) { custom_scan_on_host(problem, combine, identity); };
  }
  run_custom_scan(arguments, implementation, options, ctx);
}

}  // namespace AXISWISE_ARCH
}  // namespace detail

inline namespace AXISWISE_ARCH {

// `less` is a strict weak order. The sorts are stable, descending too; `options.nans` does not apply.

template <class X, class T, class Less, class = detail::if_custom<X, T, Less>>
void sort(const view<X>& x, const view<T>& values, Less less, const sort_options& options = {},
          const context& ctx = {}) {
  detail::sort_with<T, false>({"sort", x, values, detail::payload_kind::none, {}, {}}, less, options, ctx);
}

template <class X, class Index, class Less, class T = std::remove_const_t<X>, class = detail::if_custom<X, T, Less>>
void argsort(const view<X>& x, const view<Index>& indices, Less less, const sort_options& options = {},
             const context& ctx = {}) {
  detail::sort_with<T, true>({"argsort", x, {}, detail::payload_kind::indices, {}, indices}, less, options, ctx);
}

template <class K, class V, class Key, class Value, class Less, class = detail::if_custom<K, Key, Less>,
          class = detail::if_custom<V, Value, Less>>
void sort_by_key(const view<K>& keys, const view<V>& values, const view<Key>& sorted_keys,
                 const view<Value>& sorted_values, Less less, const sort_options& options = {},
                 const context& ctx = {}) {
  detail::sort_with<Key, true>({"sort_by_key", keys, sorted_keys, detail::payload_kind::values, values, sorted_values},
                               less, options, ctx);
}

// `combine` is associative and need not commute: its first operand is the earlier in the scan's direction.
// `identity` stands in for `options.init`, and is combined once, before each row's first item.

template <class X, class T, class Combine, class = detail::if_custom<X, T, Combine>>
void inclusive_scan(const view<X>& x, const view<T>& y, Combine combine, const typename view<T>::value_type& identity,
                    const scan_options& options = {}, const context& ctx = {}) {
  detail::scan_with({"inclusive_scan", x, y, false}, combine, identity, options, ctx);
}

template <class X, class T, class Combine, class = detail::if_custom<X, T, Combine>>
void exclusive_scan(const view<X>& x, const view<T>& y, Combine combine, const typename view<T>::value_type& identity,
                    const scan_options& options = {}, const context& ctx = {}) {
  detail::scan_with({"exclusive_scan", x, y, true}, combine, identity, options, ctx);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise
