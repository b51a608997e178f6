// The right answers, from std::stable_sort and plain loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "axiswise/scan.hpp"
#include "axiswise/sort.hpp"
#include "support/items.hpp"

namespace axiswise::test {

/// The library's one order, on the bits of two items.
struct item_order {
  dtype type = dtype::f32;
  bool descending = false;
  nan_order nans = nan_order::greatest;

  [[nodiscard]] bool before(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] bool same(std::uint64_t a, std::uint64_t b) const { return !before(a, b) && !before(b, a); }
};

/// Each row's stable argsort, as items of `index_bytes`.
item_rows stable_order(const item_rows& keys, dtype type, bool descending, nan_order nans, std::size_t index_bytes);

item_rows permuted(const item_rows& items, const item_rows& order);

struct scan_definition {
  dtype input = dtype::f32;
  dtype output = input;
  axiswise::op op = op::sum;
  bool exclusive = false;
  bool reverse = false;
  std::optional<int> init = {};
};

/// Throws `wrong_result` unless `y`, and `totals` if given, are that scan of `x`. Integers, min, max, and sums and
/// products that cannot round must be exact; other floats must be within the documented bound, and unless they
/// are `by_thrust`, no sum may step against its item.
void check_scan(const scan_definition& scan, const item_rows& x, const item_rows& y, const item_rows* totals,
                bool by_thrust);

struct sampling {
  float temperature = 1;
  std::int64_t top_k = 0;
  float top_p = 1;
};

/// One row's sampling, in float64.
class sample_reference {
 public:
  sample_reference(const std::vector<double>& logits, const sampling& settings);

  /// Whether the token is right, if the uniform or top_p may fall on either side of a boundary that is within the
  /// rounding of f32 masses. A token without mass never is, and equal logits leave no room.
  [[nodiscard]] bool allows(std::int64_t token, float uniform) const;

  /// Of each token, for a row with mass.
  [[nodiscard]] std::vector<double> probabilities() const;

 private:
  std::vector<double> weights_;      ///< by token; the likeliest has 1
  std::vector<std::int64_t> order_;  ///< the longest prefix that may be kept
  std::size_t shortest_prefix_ = 0;
  double slack_ = 0;
};

}  // namespace axiswise::test
