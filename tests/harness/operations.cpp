#include "stress/operations.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "custom/trials.hpp"
#include "support/gather_trial.hpp"
#include "support/nms_trial.hpp"
#include "support/nonzero_trial.hpp"
#include "support/sample_trial.hpp"
#include "support/scan_trial.hpp"
#include "support/scatter_trial.hpp"
#include "support/search_trial.hpp"
#include "support/topk_trial.hpp"
#include "support/unique_trial.hpp"

namespace axiswise::test {
namespace {

/// Each row is cut into a half, a quarter, and so on.
raggedness halving_rows(std::int64_t rows, std::int64_t length) {
  std::vector<std::int64_t> lengths;
  for (std::int64_t part = length / 2; part > 0; part /= 2) lengths.insert(lengths.end(), rows, part);
  return by_offsets(lengths, 1, 2);
}

}  // namespace

const char* name_of(operation which) {
  constexpr const char* names[] = {"sort",        "topk",         "sample", "scan",        "ragged_sort",
                                   "ragged_topk", "ragged_scan",  "gather", "scatter",     "nonzero",
                                   "unique",      "searchsorted", "nms",    "custom_sort", "custom_scan"};
  return names[static_cast<int>(which)];
}

backend request_for(operation which, backend wanted) {
  using enum operation;
  const bool refuses = which == gather || which == searchsorted || which == custom_sort || which == custom_scan;
  return wanted == backend::thrust && (refuses || !platform::has_thrust()) ? backend::prefer_thrust : wanted;
}

any_case plain_case(operation which, std::int64_t rows, std::int64_t length) {
  const extents size = rows_of(rows, length);
  const raggedness ragged = halving_rows(rows, length);
  const std::int64_t k = std::min<std::int64_t>(50, length);
  switch (which) {
    case operation::sort:
      return sort_case{.size = size, .keys_in_place = true};
    case operation::topk:
      return topk_case{size, k};
    case operation::sample:
      return sample_case{rows, length, dtype::f32, by_row, by_row, by_row, by_row};
    case operation::scan:
      return scan_case{.size = size, .data = distribution::small_integers, .totals = layout{}, .in_place = true};
    case operation::ragged_sort:
      return sort_case{.size = ragged.flat_size(), .keys_in_place = true, .ragged = ragged};
    case operation::ragged_topk:
      return topk_case{.size = ragged.flat_size(), .k = k, .ragged = ragged};
    case operation::ragged_scan:
      return scan_case{.size = ragged.flat_size(), .scan = {dtype::i32}, .in_place = true, .ragged = ragged};
    case operation::gather:
      return gather_case{{size, length}};
    case operation::scatter:
      return scatter_case{.indices = {size, length / 4}, .type = dtype::i32, .reduce = op::sum, .in_place = true};
    case operation::nonzero:
      return nonzero_case{size};
    case operation::unique:
      return unique_case{.length = size.items(), .data = distribution::short_mantissas, .in_place = true};
    case operation::searchsorted:
      return search_case{size, length};
    case operation::nms:
      return nms_case{.shape = size.shape, .limit = k};
    case operation::custom_sort:
      return custom_sort_case{.sort = custom_sort_calls().front(), .size = size, .in_place = true};
    case operation::custom_scan:
      return custom_scan_case{.scan = custom_scan_calls().front(), .size = size, .in_place = true};
  }
  throw std::logic_error("no such operation");
}

}  // namespace axiswise::test
