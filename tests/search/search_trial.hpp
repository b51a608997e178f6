#pragma once

#include <cstdint>
#include <string>

#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"
#include "search/reference.hpp"

namespace axiswise::test {

class search_trial;

struct search_case {
  using trial_type = search_trial;

  extents size;  ///< of the queries, along the last axis
  std::int64_t sorted_length = 1;
  bool one_sorted_row = true;  ///< a rank-1 `sorted`; otherwise it has the queries' outer shape
  item_order order = {};
  bool right = false;
  distribution data = distribution::normal;
  bool left_unsorted = false;  ///< then any position within the row is right
  layout sorted = {};
  layout queries = {};
  index_output positions = {};

  [[nodiscard]] extents sorted_size() const {
    return one_sorted_row ? extents{{sorted_length}} : size.with_length(sorted_length);
  }
};

std::string to_string(const search_case& searching);

/// A packed case whose data, order and side are left to chance, and also whether the rows share one sorted row.
search_case any_search(const extents& size, std::int64_t sorted_length, dtype type, random_source& random);
search_case any_search(const extents& size, std::int64_t sorted_length, random_source& random);

search_case with_any_layouts(search_case searching, random_source& random);

/// Everything is left to chance, sizes and layouts too.
search_case random_search(std::int64_t most_items, random_source& random);

class search_trial : public trial {
 public:
  search_trial(const search_case& searching, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  search_case case_;
  placed_tensor& sorted_;
  placed_tensor& queries_;
  placed_tensor& positions_;
  position_lists expected_;
};

}  // namespace axiswise::test
