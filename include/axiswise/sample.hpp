// Draws tokens from each row of logits: temperature, softmax, top-k, top-p, min-p and the draw in one call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

/// A setting: one number for every row, or a [rows] tensor of T beside the logits. Where T is i64, i32 does too.
template <class T>
class per_row {
 public:
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  per_row(Number number) : number_(number) {}

  per_row(const view<T>& items) : items_(items) {}
  per_row(const view<const T>& items) : items_(items) {}
  per_row(const tensor<T>& items) : items_(items) {}
  template <class X, class Item = detail::item_of<X>,
            std::enable_if_t<std::is_same_v<T, std::int64_t> && std::is_same_v<Item, std::int32_t>, int> = 0>
  per_row(const X& items) : items_(items) {}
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
  per_row<float> min_p = 0;       ///< in [0, 1]; after top-p, drops tokens under min_p times as likely as the likeliest
  bool temperature_last = false;  ///< filter at temperature 1, and apply the temperature to the draw only

  // Further results, all f32. The first two are of the logits as given: no temperature, no filter, and NaN as -inf.
  output logprobs = {};       ///< shaped like the tokens: each one's logit less its row's logsumexp; NaN for -1 or +inf
  output logsumexp = {};      ///< [rows]
  output probabilities = {};  ///< shaped like the logits, and may be them: what was drawn from, or zeros if nothing
};

/// Uniforms made by Philox4x32-10, the same on the host and a GPU. With a tensor of seeds, a row's uniforms depend on
/// its seed and counter alone, not on its place in the batch. With one seed, rows differ.
struct philox {
  per_row<std::int64_t> seed;
  per_row<std::int64_t> counter = 0;  ///< yours to move on between calls; a tensor lets a replayed graph do so
};

/// `logits` is [rows, vocabulary] of f32, f16 or bf16. `tokens` is [rows], or [rows, draws] for independent draws, of
/// i32, u32, i64 or u64. `uniforms` has the same shape, of f32 in [0, 1].
///
/// Keeps the top k, renormalises, keeps the shortest prefix of the stable descending order whose mass reaches top_p,
/// applies min_p, then picks the first kept token, in index order, at which the running share of the kept mass exceeds
/// the uniform. A uniform of 1 picks the last. NaN and -inf have no mass, nor has a token under about 2^-40 as likely
/// as the likeliest; tokens at +inf share all of it. A row with no mass gives -1.
///
/// A number out of range is errc::invalid_argument. A uniform out of range gives -1 for its draw, and a tensor's
/// setting for its row. Both are errc::invalid_data: from this call on the host, and from a later one on its stream on
/// a GPU.
AXISWISE_API void sample(input logits, input uniforms, output tokens, const sample_options& options = {},
                         const context& ctx = {});
AXISWISE_API void sample(input logits, const philox& random, output tokens, const sample_options& options = {},
                         const context& ctx = {});

// These take a view or a tensor, and allocate the tokens beside it: one for each uniform, or with seeds one a row.

template <class X, class = detail::item_of<X>>
[[nodiscard]] tensor<std::int64_t> sample(const X& logits, input uniforms, const sample_options& options = {},
                                          const context& ctx = {}) {
  detail::check_not_explaining("sample");
  tensor<std::int64_t> tokens(uniforms.shape(), logits.location(), ctx);
  axiswise::sample(input(logits), uniforms, output(tokens), options, ctx);
  return tokens;
}

template <class X, class = detail::item_of<X>>
[[nodiscard]] tensor<std::int64_t> sample(const X& logits, const philox& random, const sample_options& options = {},
                                          const context& ctx = {}) {
  detail::check_not_explaining("sample");
  tensor<std::int64_t> tokens({logits.rank() > 0 ? logits.shape()[0] : 0}, logits.location(), ctx);
  axiswise::sample(input(logits), random, output(tokens), options, ctx);
  return tokens;
}

}  // namespace axiswise
