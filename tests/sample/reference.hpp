#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace axiswise::test {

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
