// What a rank tells the others about its call, so that they can all tell whether it is one and the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "axiswise/distributed.hpp"

namespace axiswise::detail::sharded {

/// What must be equal on all ranks.
enum class setting {
  call,
  type,
  second_type,  ///< of a sort's values, or a scan's y
  axis,
  k,
  descending,
  nans,
  sorted,
  op,
  reverse,
  has_init,
  init,
  dimensions,
  first_extent,  ///< the others follow, with 0 for the axis
};

/// All zeros is a rank that failed, and can say no more.
struct call_header {
  static constexpr int setting_count = static_cast<int>(setting::first_extent) + max_rank;
  /// As `payload_bytes`: a rank that failed will learn the others' size, and join in any collective that they need.
  static constexpr std::int64_t follows_others = -1;

  std::int64_t is_ready = 0;
  std::int64_t length = 0;  ///< of its share, along the axis
  std::int64_t payload_bytes = 0;
  std::int64_t settings[setting_count] = {};
  std::int64_t error_code = 0;
  char error_text[184] = {};

  /// For a call whose shares have this shape but for their length. Other settings are 0.
  static call_header of(call_kind call, dtype type, const dims& shape, std::size_t axis);
  static call_header of_failure(const error& cause);

  template <class Value>
  void set(setting which, Value value) {
    settings[static_cast<int>(which)] = static_cast<std::int64_t>(value);
  }
};

/// Throws unless all ranks are ready for the same call. Each of them finds the same error.
void check_agreement(const std::vector<call_header>& headers);

/// "distributed::sort", ...
const char* name_of(call_kind call);

}  // namespace axiswise::detail::sharded
