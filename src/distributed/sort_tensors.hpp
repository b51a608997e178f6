#pragma once

#include <cstdint>

#include "axiswise/sort.hpp"

namespace axiswise::detail::sharded {

/// How many items a tensor of a sort has for each key.
inline std::int64_t fields_of(const input& x) { return x.rank() == 2 ? x.shape()[1] : 1; }

/// The tensors of any of the public sorts. Those that it lacks are absent.
struct sort_tensors {
  input keys;
  input values;
  output sorted_keys;
  output sorted_payload;  ///< the sorted values, or without those the indices

  [[nodiscard]] bool has_indices() const { return sorted_payload && !values; }

  void sort(const sort_options& options, const context& ctx) const {
    if (values) return sort_by_key(keys, values, sorted_keys, sorted_payload, options, ctx);
    if (!sorted_payload) return axiswise::sort(keys, sorted_keys, options, ctx);
    if (!sorted_keys) return argsort(keys, sorted_payload, options, ctx);
    sort_with_indices(keys, sorted_keys, sorted_payload, options, ctx);
  }
};

}  // namespace axiswise::detail::sharded
