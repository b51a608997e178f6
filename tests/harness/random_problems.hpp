#pragma once

#include <cstdint>

#include "stress/operations.hpp"

namespace axiswise::test {

struct random_problem {
  operation which;
  std::int64_t items;  ///< roughly
  any_case tested;
};

/// Any operation, with every type, option, size and layout left to chance. Most problems are small. A few have the
/// sizes at which an H100 changes algorithm.
random_problem draw_problem(random_source& random);

}  // namespace axiswise::test
