// The host's side of a scan with a caller's operator.
#pragma once

#include <cstdint>
#include <cstring>

#include "axiswise/detail/core/custom_call.hpp"
#include "axiswise/detail/core/opaque.hpp"
#include "axiswise/detail/scan/problem.hpp"

namespace axiswise::detail {

struct scan_arguments {
  const char* call = "";
  input x;
  output y;
  bool exclusive = false;
};

AXISWISE_API void run_custom_scan(const scan_arguments& arguments,
                                  const custom_implementation<scan_problem>& implementation,
                                  const scan_options& options, const context& ctx);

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
