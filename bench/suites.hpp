#pragma once

#include <array>
#include <vector>

#include "measure.hpp"
#include "workload.hpp"

namespace axiswise::bench {

enum class suite {
  scorecard,  ///< the shapes whose figures the docs publish
  sweep,      ///< lengths, widths, alignments and distributions, to find cliffs and set the dispatch table's limits
  lengths,    ///< sort, top-k and scan over row lengths, for the plots
  host,       ///< sizes that suit a CPU
};
inline constexpr std::array suite_names{"scorecard", "sweep", "lengths", "host"};

std::vector<workload> cases_of(suite which);

method default_method(suite which);

}  // namespace axiswise::bench
