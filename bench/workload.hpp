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
/// `topk` writes the largest values and their indices. In `scatter` the last update wins. `unique` writes sorted
/// values, the inverse and counts. `argsort_by` has a first column of i32 below 1,000, ascending, and then the case's.
/// `kth_value` finds the lower median and its index. `quantile` finds k quantiles that cut a row into equal parts.
enum class operation {
  sort,
  sort_keys,
  argsort,
  sort_by_key,
  argsort_by,
  comparator_sort,
  scan,
  exclusive_scan,
  reduce,
  linear_scan,
  topk,
  kth_value,
  quantile,
  sample,
  gather,
  scatter,
  scatter_sum,
  scatter_max,
  group_by,
  nonzero,
  unique,
  searchsorted,
  nms
};
inline constexpr std::array operation_names{
    "sort",     "sort_keys",      "argsort", "sort_by_key",  "argsort_by",  "comparator_sort",
    "scan",     "exclusive_scan", "reduce",  "linear_scan",  "topk",        "kth_value",
    "quantile", "sample",         "gather",  "scatter",      "scatter_sum", "scatter_max",
    "group_by", "nonzero",        "unique",  "searchsorted", "nms"};

enum class distribution {
  normal,
  uniform,
  sorted,
  reversed,
  constant,
  distinct16,
  half_nan,
  narrow,
  masked,
  zipf,
  clustered,
  tiles
};
inline constexpr std::array distribution_names{"normal",   "uniform", "sorted", "reversed", "constant",  "distinct16",
                                               "half_nan", "narrow",  "masked", "zipf",     "clustered", "tiles"};

/// The keys of a Gaussian-splatting renderer: one of a full-HD screen's tiles, and below it the bits of a depth.
inline constexpr std::int64_t screen_tiles = 8160;

/// Ragged rows along the axis: uniform from 0 to 32 or to 1,000 items, or a power law from 1 to 2^20 that puts as
/// many items in each doubling of the length.
enum class row_lengths { dense, to_32, to_1000, power_law };
inline constexpr std::array row_lengths_names{"dense", "to_32", "to_1000", "power_law"};

struct sampling {
  float temperature = 1;
  std::int64_t top_k = 0;
  float top_p = 1;
  float min_p = 0;
  bool seeds = false;  ///< one for each row, in place of uniforms
  bool logprobs = false;
};

struct topk_variant {
  bool sorted = true;
  bool offsets = false;          ///< the rows are given as those of a flat tensor
  bool uneven = false;           ///< `lengths` are uniform from 0 to the workload's `leading`
  bool starts = false;           ///< each row's window lies anywhere in it
  std::int64_t sliced_rows = 0;  ///< unless 0, a slice of a tensor of rank 3 takes this much of axis 1

  [[nodiscard]] bool is_plain() const { return sorted && !offsets && !uneven && !starts && sliced_rows == 0; }
};

enum class reduction { sum, max, logsumexp };
inline constexpr std::array reduction_names{"sum", "max", "logsumexp"};

struct scan_variant {
  bool reverse = false;
  bool totals = false;
  bool transposed = false;  ///< y of a matrix is column-major

  [[nodiscard]] bool is_plain() const { return !reverse && !totals && !transposed; }
};

struct suppression {
  float iou_threshold = 0.5F;
  std::optional<float> score_threshold = {};
  std::int64_t field = 600;  ///< the side of the square that holds each box's first corner
  std::int64_t objects = 0;  ///< unless 0, the boxes crowd around this many
};

std::int64_t items_in(const dims& shape);

struct workload {
  operation op = operation::sort;
  dtype type = dtype::f32;
  dims shape = {};  ///< of the first input; for an NMS, of the scores
  std::int64_t axis = -1;
  distribution data = distribution::normal;  ///< for a gather or a scatter, of the indices
  std::optional<dtype> output_type = {};  ///< of indices, tokens or a payload, else i32; of a scan's sums, else `type`
  bool descending = false;
  bool unaligned = false;  ///< every pointer is one item past an aligned address
  axiswise::backend backend = axiswise::backend::automatic;
  std::string file = {};   ///< raw items, in place of `data`
  std::int64_t k = 0;      ///< of a top-k or a quantile; for an NMS, the most boxes wanted, or 0 for all
  sampling settings = {};  ///< of a sample
  row_lengths rows = row_lengths::dense;
  std::int64_t below = 0;    ///< unless 0, the items are integers from 0 to below - 1
  std::int64_t lookups = 0;  ///< in each row: the indices of a gather or a scatter, or the queries of a search
  bool broadcast = false;    ///< all rows share one row of indices
  bool in_place = false;     ///< of a scan, a scatter, or a sort's keys
  std::int64_t leading = 0;  ///< unless 0, the call takes only this many items of each row, by `lengths`
  bool sliced = false;       ///< it takes them by a slice instead
  scan_variant scan = {};
  suppression nms = {};
  topk_variant topk = {};
  reduction fold = reduction::sum;  ///< of a reduce

  [[nodiscard]] bool is_scan() const { return op == operation::scan || op == operation::exclusive_scan; }
  [[nodiscard]] bool is_scan_or_relative() const { return op >= operation::scan && op <= operation::linear_scan; }
  [[nodiscard]] bool is_sort() const { return op <= operation::comparator_sort; }
  [[nodiscard]] bool is_indexing() const { return op >= operation::gather && op <= operation::scatter_max; }
  [[nodiscard]] bool has_indices() const {
    return is_sort() ? op == operation::sort || op == operation::argsort || op == operation::argsort_by
                     : !is_scan_or_relative() && op != operation::quantile;
  }
  [[nodiscard]] bool has_offsets() const { return rows != row_lengths::dense || topk.offsets; }
  [[nodiscard]] bool may_hold_nan() const { return !file.empty() || data == distribution::half_nan; }
  [[nodiscard]] bool suits_type(distribution kind) const {
    return kind == distribution::tiles ? type == dtype::u64 : kind != distribution::half_nan || is_float(type);
  }
  [[nodiscard]] std::size_t axis_from_front() const;
  [[nodiscard]] std::int64_t length() const { return shape[axis_from_front()]; }
  [[nodiscard]] std::int64_t items() const { return items_in(shape); }
  [[nodiscard]] dtype index_type() const { return output_type.value_or(dtype::i32); }
  [[nodiscard]] dims shape_without_axis() const;
  [[nodiscard]] workload with_length(std::int64_t new_length) const;

  /// Such as "scan/f32/4096x65536/axis0". Settings at their default are left out.
  [[nodiscard]] std::string name() const;
};

}  // namespace axiswise::bench
