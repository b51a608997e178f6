#pragma once

#include "axiswise/core/key_order.hpp"
#include "axiswise/core/marks.hpp"
#include "axiswise/core/search_problem.hpp"

namespace axiswise::detail {

/// What the steps of unique share on a GPU. A run is a stretch of equal sorted items, and its head the first.
struct unique_runs {
  unique_problem problem;
  any_key_order by;
  erased_rows sorted;
  erased_rows origins;  ///< where in x each sorted item was; absent if only values and counts in order are wanted
  marks heads;
  erased_rows starts;  ///< of each run
  erased_rows places;  ///< of each run among the outputs, for the inverse
};

}  // namespace axiswise::detail
