// Draws a token from each row of logits: temperature, softmax, top-k, top-p and the draw in one call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

/// A setting: one number for every row, or a [rows] tensor of T beside the logits.
template <class T>
class per_row {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  per_row(Number number) : number_(number) {}

  per_row(const view<T>& items) : items_(items) {}
  per_row(const view<const T>& items) : items_(items) {}
  per_row(const tensor<T>& items) : items_(items) {}
  /// The call checks its type.
  per_row(const input& items) : items_(items) {}

  // One of these two is absent.
  [[nodiscard]] const scalar& number() const noexcept { return number_; }
  [[nodiscard]] const input& items() const noexcept { return items_; }

 private:
  scalar number_;
  input items_;
};

struct sample_options {
  per_row<float> temperature = 1;   ///< finite and not negative; 0 takes the first greatest logit
  per_row<std::int64_t> top_k = 0;  ///< 0, -1, or the vocabulary and above: no limit
  per_row<float> top_p = 1;         ///< in [0, 1]; 0 takes the likeliest token
};

/// `logits` is [rows, vocabulary] of f32, f16 or bf16, `uniforms` [rows] of f32 in [0, 1], and `tokens` [rows] of i32
/// or i64.
///
/// Keeps the top k, renormalises, keeps the shortest prefix of the stable descending order whose mass reaches top_p,
/// then picks the first kept token, in index order, at which the running share of the kept mass exceeds the uniform.
/// A uniform of 1 picks the last. NaN and -inf have no mass, nor has a token under about 2^-40 as likely as the
/// likeliest; tokens at +inf share all of it. A row with no mass gives -1.
///
/// A number out of range is errc::invalid_argument. A uniform or a tensor's setting out of range gives -1 for its row
/// and errc::invalid_data: from this call on the host, and from a later one on its stream on a GPU.
AXISWISE_API void sample(input logits, input uniforms, output tokens, const sample_options& options = {},
                         const context& ctx = {});

}  // namespace axiswise
