#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"
#include "nms/reference.hpp"
#include "nms/scenes.hpp"

namespace axiswise::test {

inline constexpr dtype nms_types[] = {dtype::f32, dtype::f16, dtype::bf16};

/// Few values each, among them ones that are equal with different bits, and ones that differ in a single bit.
inline constexpr distribution class_distributions[] = {distribution::two_values, distribution::sixteen_values,
                                                       distribution::small_integers, distribution::signed_zeros,
                                                       distribution::extremes};

struct class_input {
  dtype type = dtype::i32;
  distribution data = distribution::two_values;
  layout placement = {};
};

class nms_trial;

struct nms_case {
  using trial_type = nms_trial;

  dims shape;  ///< of the scores: [N], [B, N] or [B, C, N]
  std::int64_t limit = 100;
  scene box_data = scene::objects;
  distribution score_data = distribution::normal;
  suppression rule = {};
  std::optional<class_input> classes = {};
  dtype box_type = dtype::f32;
  dtype score_type = dtype::f32;
  /// Classes, scores and boxes are cut from one tensor [..., N, 6], which has the boxes' type and layout. Not with C.
  bool packed = false;
  layout boxes = {};
  layout scores = {};
  index_output selected = {};
  index_output counts = {};

  [[nodiscard]] extents size() const { return {shape}; }
  [[nodiscard]] std::int64_t items() const { return size().items(); }
};

std::string to_string(const nms_case& suppressing);

/// A case of separate, packed tensors, whose data, types, rule and classes are left to chance.
nms_case any_nms(const dims& shape, std::int64_t limit, random_source& random);

nms_case with_any_layouts(nms_case suppressing, random_source& random);

/// Everything is left to chance, sizes and layouts too.
nms_case random_nms(std::int64_t most_items, random_source& random);

class nms_trial : public trial {
 public:
  nms_trial(const nms_case& suppressing, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  /// A row for each box, and a row for each list of scores or classes.
  struct inputs {
    item_rows boxes;
    item_rows scores;
    item_rows classes;
  };

  [[nodiscard]] inputs draw_inputs(random_source& random) const;
  inputs store(inputs drawn);
  inputs store_packed(inputs drawn);
  void check_outputs() override;

  nms_case case_;
  placed_tensor* boxes_ = nullptr;
  placed_tensor* scores_ = nullptr;  ///< null if packed, as are the classes
  placed_tensor* classes_ = nullptr;
  placed_tensor* selected_ = nullptr;
  placed_tensor* counts_ = nullptr;
  position_lists expected_;
};

}  // namespace axiswise::test
