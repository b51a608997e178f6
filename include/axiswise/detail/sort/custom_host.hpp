// The calls of custom.cuh on host views.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "axiswise/core/opaque.hpp"
#include "axiswise/core/problem.hpp"
#include "axiswise/core/words.hpp"

namespace axiswise::detail {

/// Calls a caller's function from host code. nvcc would otherwise refuse a `__device__` function here even in a
/// program that only ever passes device views.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Result, class F, class T>
AXISWISE_HOST_DEVICE Result call_on_host(F& f, const T& a, const T& b) {
  return static_cast<Result>(f(a, b));
}

template <class T, class Less>
void custom_sort_on_host(const sort_problem& problem, Less less, bool descending) {
  std::vector<std::int64_t> order(problem.length);
  std::vector<std::byte> buffer(order.size() * greater(sizeof(T), problem.values.item_bytes));
  for (std::int64_t row = 0; row < problem.rows; ++row) {
    const T* const keys = problem.keys.row<const T>(row);
    const std::int64_t step = problem.keys.layout.step;
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return call_on_host<bool>(less, keys[(descending ? b : a) * step], keys[(descending ? a : b) * step]);
    });

    const auto permute = [&](const erased_rows& from, const erased_rows& to) {
      const std::size_t bytes = to.item_bytes;
      for (std::int64_t i = 0; i < problem.length; ++i)
        std::memcpy(&buffer[i * bytes], from.item(row, order[i]), bytes);
      for (std::int64_t i = 0; i < problem.length; ++i) std::memcpy(to.item(row, i), &buffer[i * bytes], bytes);
    };
    const erased_rows& payload = problem.sorted_payload;
    if (problem.sorted_keys.present()) permute(problem.keys, problem.sorted_keys);
    if (problem.payload == payload_kind::values) permute(problem.values, payload);
    if (problem.payload == payload_kind::indices) {
      for (std::int64_t i = 0; i < problem.length; ++i)
        store_bits(payload.item(row, i), payload.item_bytes, 0, order[i]);
    }
  }
}

template <class T, class Combine>
void custom_scan_on_host(const scan_problem& problem, Combine combine, const T& identity) {
  for (std::int64_t row = 0; row < problem.rows; ++row) {
    auto running = bit_cast<opaque<T>>(identity);
    for (std::int64_t i = 0; i < problem.length; ++i) {
      const revealed<T> before(running);
      const T next = call_on_host<T>(combine, before.value, *reinterpret_cast<const T*>(problem.x.item(row, i)));
      std::memcpy(problem.y.item(row, i), problem.exclusive ? &before.value : &next, sizeof(T));
      running = bit_cast<opaque<T>>(next);
    }
    if (problem.totals.present()) std::memcpy(problem.totals.item(row, 0), &running, sizeof(T));
  }
}

}  // namespace axiswise::detail
