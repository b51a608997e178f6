#include "axiswise/sample.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <variant>

#include "dispatch/execute.hpp"
#include "sample/backends.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise {
namespace detail {
namespace {

constexpr const char* call_name = "sample";

long double as_real(const scalar& number) {
  return std::visit(
      [](auto value) -> long double {
        if constexpr (std::is_arithmetic_v<decltype(value)>) return value;
        return NAN;
      },
      number.value());
}

// Numbers are checked before they are narrowed, which could bring one into range.

float checked_temperature(const scalar& number) {
  const long double value = as_real(number);
  if (!(value >= 0 && value <= std::numeric_limits<float>::max())) {
    reject("temperature = ", number, " is negative or not a finite f32");
  }
  return static_cast<float>(value);
}

std::int64_t checked_top_k(const scalar& number) {
  const long double value = as_real(number);
  if (value < -1) reject("top_k = ", number, " is below -1");
  if (!std::isfinite(value) || value != std::floor(value)) reject("top_k = ", number, " is not a whole number");
  return static_cast<std::int64_t>(std::min(value, 0x1p62L));
}

float checked_top_p(const scalar& number) {
  const long double value = as_real(number);
  if (!(value >= 0 && value <= 1)) reject("top_p = ", number, " is outside [0, 1]");
  return static_cast<float>(value);
}

void check_item_per_row(const operand& x, const input& logits) {
  const dims shape{logits.shape()[0]};
  if (x.tensor.shape() == shape) return;
  reject(x.name, " has shape ", x.tensor.shape(), ", but logits of shape ", logits.shape(), " need ", shape);
}

template <class T>
row_values<T> checked_items(const operand& x, const input& logits, operand_list& operands) {
  operands.reads(x);
  if (x.tensor.item().builtin != dtype_of<T>()) {
    reject(x.name, " is ", x.tensor.item(), ", but must be ", item_type::of<T>());
  }
  check_item_per_row(x, logits);
  return {/*is_tensor=*/true, T{}, static_cast<const T*>(view_access::address(x.tensor)), x.tensor.strides()[0]};
}

template <class T>
row_values<T> checked_setting(const char* name, const per_row<T>& setting, T (*checked_number)(const scalar&),
                              const input& logits, operand_list& operands) {
  if (setting.number().has_value()) return {/*is_tensor=*/false, checked_number(setting.number())};
  return checked_items<T>({name, setting.items()}, logits, operands);
}

void check_and_sample(const input& logits, const input& uniforms, const output& tokens, const sample_options& options,
                      const context& ctx) {
  operand_list operands;
  operands.reads({"logits", logits});
  if (logits.rank() != 2) reject("logits has shape ", logits.shape(), ", but must be [rows, vocabulary]");

  sample_problem problem;
  problem.rows = logits.shape()[0];
  problem.length = logits.shape()[1];
  problem.type = checked_f32_or_half({"logits", logits});
  problem.uniforms = checked_items<float>({"uniforms", uniforms}, logits, operands);
  problem.temperature = checked_setting("temperature", options.temperature, checked_temperature, logits, operands);
  problem.top_k = checked_setting("top_k", options.top_k, checked_top_k, logits, operands);
  problem.top_p = checked_setting("top_p", options.top_p, checked_top_p, logits, operands);

  const operand result{"tokens", tokens};
  operands.writes(result);
  check_item_per_row(result, logits);
  check_index_type(result, problem.length);
  operands.check_memory(ctx);

  const row_numbering numbering(logits.shape(), 1);
  problem.logits = numbering.rows_of(logits);
  problem.tokens = numbering.item_per_row(tokens);
  execute(
      {call_name, "host_sample"}, operands, ctx,
      [&] {
        if (problem.has_work()) host::sample(problem);
      },
      [&](auto& job) { gpu::sample(problem, job); });
}

}  // namespace
}  // namespace detail

void sample(input logits, input uniforms, output tokens, const sample_options& options, const context& ctx) {
  detail::as_call(detail::call_name, [&] { detail::check_and_sample(logits, uniforms, tokens, options, ctx); });
}

}  // namespace axiswise
