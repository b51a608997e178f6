#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "axiswise/sample.hpp"
#include "harness/distributions.hpp"
#include "harness/items.hpp"
#include "harness/trial.hpp"
#include "sample/reference.hpp"

namespace axiswise::test {

inline constexpr dtype logit_types[] = {dtype::f32, dtype::f16, dtype::bf16};

inline constexpr distribution logit_distributions[] = {
    distribution::normal,        distribution::peaked,      distribution::near_one,       distribution::constant,
    distribution::two_values,    distribution::sorted,      distribution::small_integers, distribution::reversed,
    distribution::masked,        distribution::half_nan,    distribution::signed_zeros,   distribution::extremes,
    distribution::rare_specials, distribution::random_bits, distribution::periodic_peaks, distribution::one_stretch};

/// In place of a case's distribution or setting: each row draws its own. A setting is then a tensor.
inline constexpr std::nullopt_t by_row = std::nullopt;

class sample_trial;

struct sample_case {
  using trial_type = sample_trial;

  std::int64_t rows = 1;
  std::int64_t vocabulary = 1;
  dtype type = dtype::f32;
  std::optional<distribution> data = distribution::normal;
  std::optional<float> temperature = 1;
  std::optional<std::int64_t> top_k = 0;
  std::optional<float> top_p = 1;
  dtype token_type = dtype::i32;
  layout logits = {};
  layout row_inputs = {};  ///< of the uniforms, and of the settings that are tensors
  layout tokens = {};

  [[nodiscard]] std::int64_t items() const { return rows * vocabulary; }
};

std::string to_string(const sample_case& sampled);

/// A packed case whose types, data and settings are left to chance.
sample_case any_sample(std::int64_t rows, std::int64_t vocabulary, random_source& random);

/// A setting that the case has as a number is ignored.
struct sample_tensors {
  raw_tensor logits;
  raw_tensor uniforms;
  raw_tensor tokens;
  raw_tensor temperature;
  raw_tensor top_k;
  raw_tensor top_p;
};

void call_sample(const sample_case& sampled, const sample_tensors& tensors, const context& ctx);

class sample_trial : public trial {
 public:
  sample_trial(const sample_case& sampled, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  struct expected_row {
    sampling settings;
    float uniform;
    sample_reference reference;
  };

  sample_case case_;
  placed_tensor* logits_ = nullptr;
  placed_tensor* uniforms_ = nullptr;
  placed_tensor* tokens_ = nullptr;
  placed_tensor* temperature_ = nullptr;
  placed_tensor* top_k_ = nullptr;
  placed_tensor* top_p_ = nullptr;
  std::vector<expected_row> expected_;
};

}  // namespace axiswise::test
