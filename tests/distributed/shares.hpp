// A whole tensor, which every rank of a test knows, and its shares.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "harness/placed_tensor.hpp"

namespace axiswise::test {

struct shares {
  std::vector<std::int64_t> bounds;  ///< where each rank's begins, and then the length

  static shares even(std::int64_t length);
  /// Even or not, and often with empty ones.
  static shares any(std::int64_t length, random_source& random);

  [[nodiscard]] std::int64_t own_length() const;
  [[nodiscard]] item_rows own_part(const item_rows& whole) const;
  /// A collective.
  [[nodiscard]] item_rows join(const item_rows& own) const;
};

std::string to_string(const shares& cut);

/// One row, or a batch along any axis.
extents any_batch(std::int64_t length, random_source& random);

/// One rank's tensors for a call.
class rank_tensors {
 public:
  explicit rank_tensors(location where) : place_{where} {}

  placed_tensor& add_input(const std::string& name, const extents& size, const item_rows& items,
                           const layout& placement);
  placed_tensor& add_output(const std::string& name, const extents& size, dtype type, const layout& placement);

  void upload();
  void download();
  /// For after the results have been taken.
  void check_untouched() const;

 private:
  site place_;
  std::deque<test_memory> memories_;
  std::deque<placed_tensor> tensors_;
};

}  // namespace axiswise::test
