#pragma once

#include <vector>

#include "measure.hpp"

namespace axiswise::bench {

/// One line a case: its time, the best peer's, their ratio, the share of copy speed, and the algorithm.
void print_table(const std::vector<result>& results, const method& how, location where);

/// Lists the cases that are far slower than CUB, than a row one item shorter, or than normally distributed data.
void print_cliffs(const std::vector<result>& results);

/// Returns whether there were any.
bool print_failures(const std::vector<result>& results);

}  // namespace axiswise::bench
