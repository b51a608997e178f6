// The host's side of a sort with a caller's comparator.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "axiswise/detail/core/custom_call.hpp"
#include "axiswise/detail/sort/problem.hpp"

namespace axiswise::detail {

/// The tensors of any of the four sorts. Those a call does not have are absent.
struct sort_arguments {
  const char* call = "";
  input keys;
  output sorted_keys;
  payload_kind payload = payload_kind::none;
  input values;
  output sorted_payload;
};

AXISWISE_API void run_custom_sort(const sort_arguments& arguments,
                                  const custom_implementation<sort_problem>& implementation,
                                  const sort_options& options, const context& ctx);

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

}  // namespace axiswise::detail
