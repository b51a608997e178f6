// What one benchmark case does, apart from where it runs.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "axiswise/context.hpp"
#include "axiswise/dims.hpp"
#include "axiswise/dtype.hpp"

namespace axiswise::bench {

/// `sort` writes values and indices; `sort_keys` and `comparator_sort` write values only. Scans are sums.
/// `topk` writes the largest values and their indices.
enum class operation { sort, sort_keys, argsort, sort_by_key, comparator_sort, scan, exclusive_scan, topk, sample };
inline constexpr std::array operation_names{"sort", "sort_keys",      "argsort", "sort_by_key", "comparator_sort",
                                            "scan", "exclusive_scan", "topk",    "sample"};

enum class distribution { normal, uniform, sorted, reversed, constant, distinct16, half_nan, narrow, masked };
inline constexpr std::array distribution_names{"normal",     "uniform",  "sorted", "reversed", "constant",
                                               "distinct16", "half_nan", "narrow", "masked"};

/// Ragged rows of a rank-1 tensor: uniform from 0 to 32 or to 1,000 items, or a power law from 1 to 2^20 that puts as
/// many items in each doubling of the length.
enum class row_lengths { dense, to_32, to_1000, power_law };
inline constexpr std::array row_lengths_names{"dense", "to_32", "to_1000", "power_law"};

struct sampling {
  float temperature = 1;
  std::int64_t top_k = 0;
  float top_p = 1;
};

struct workload {
  operation op = operation::sort;
  dtype type = dtype::f32;
  dims shape = {};
  std::int64_t axis = -1;
  distribution data = distribution::normal;
  std::optional<dtype> output_type = {};  ///< of indices, tokens or a payload, else i32; of a scan's sums, else `type`
  bool descending = false;
  bool unaligned = false;  ///< every pointer is one item past an aligned address
  axiswise::backend backend = axiswise::backend::automatic;
  std::string file = {};   ///< raw items, in place of `data`
  std::int64_t k = 0;      ///< of a top-k
  sampling settings = {};  ///< of a sample
  row_lengths rows = row_lengths::dense;

  [[nodiscard]] bool is_scan() const { return op == operation::scan || op == operation::exclusive_scan; }
  [[nodiscard]] bool is_selection() const { return op == operation::topk || op == operation::sample; }
  [[nodiscard]] bool may_hold_nan() const { return !file.empty() || data == distribution::half_nan; }
  [[nodiscard]] std::size_t axis_from_front() const;
  [[nodiscard]] std::int64_t length() const { return shape[axis_from_front()]; }
  [[nodiscard]] std::int64_t items() const;

  /// Such as "scan/f32/4096x65536/axis0". Settings at their default are left out.
  [[nodiscard]] std::string name() const;
};

}  // namespace axiswise::bench
