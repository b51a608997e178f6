#pragma once

#include <cstdint>
#include <string>

#include "axiswise/topk.hpp"
#include "harness/distributions.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

enum class topk_outputs { both, values, indices };

class topk_trial;

struct topk_case {
  using trial_type = topk_trial;

  extents size;
  std::int64_t k = 1;
  dtype type = dtype::f32;
  distribution data = distribution::normal;
  bool largest = true;
  nan_order nans = nan_order::greatest;
  topk_outputs outputs = topk_outputs::both;
  dtype index_type = dtype::i32;
  layout x = {};
  layout values = {};  ///< unused in place
  layout indices = {};
  bool in_place = false;
  std::optional<raggedness> ragged = {};

  [[nodiscard]] bool has_values() const { return outputs != topk_outputs::indices; }
  [[nodiscard]] bool has_indices() const { return outputs != topk_outputs::values; }
  [[nodiscard]] std::int64_t items() const { return size.rows() * size.length(); }
  [[nodiscard]] extents result_size() const;
};

std::string to_string(const topk_case& selected);

/// Mostly small, as in use, but anything from 1 to the length.
std::int64_t any_k(std::int64_t length, random_source& random);

/// A packed case whose outputs, data and order are left to chance.
topk_case any_topk(const extents& size, std::int64_t k, dtype type, random_source& random);
topk_case any_topk(const extents& size, random_source& random);

/// An output that the case does not have is ignored.
void call_topk(const topk_case& selected, const raw_tensor& x, const raw_tensor& values, const raw_tensor& indices,
               const context& ctx, const ragged_inputs& ragged = {});

class topk_trial : public trial {
 public:
  topk_trial(const topk_case& selected, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  topk_case case_;
  placed_tensor* x_ = nullptr;
  placed_tensor* values_ = nullptr;
  placed_tensor* indices_ = nullptr;
  ragged_bounds bounds_;
  item_rows expected_values_;
  item_rows expected_indices_;
};

}  // namespace axiswise::test
