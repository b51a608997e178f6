#include "sample/sample_trial.hpp"

#include <cstring>
#include <limits>
#include <sstream>

#include "select/topk_trial.hpp"

namespace axiswise::test {
namespace {

constexpr float below_one = 1 - 0x1p-24F;

float any_fraction(random_source& random) { return static_cast<float>(random.below(1 << 24)) * 0x1p-24F; }

float any_uniform(random_source& random) {
  return random.one_in(6) ? random.pick({0.0F, below_one}) : any_fraction(random);
}

float any_temperature(random_source& random) {
  using limits = std::numeric_limits<float>;
  return random.one_in(4) ? random.pick({0.0F, limits::denorm_min(), 1e-30F, 1e-3F, 100.0F, limits::max()})
                          : random.pick({0.2F, 0.7F, 1.0F, 1.0F, 1.5F});
}

std::int64_t any_top_k(std::int64_t vocabulary, random_source& random) {
  if (vocabulary == 0 || random.one_in(3)) return 0;
  return random.one_in(6) ? random.pick({vocabulary, vocabulary + 1, std::numeric_limits<std::int64_t>::max()})
                          : any_k(vocabulary, random);
}

float any_top_p(random_source& random) {
  return random.pick({1.0F, 1.0F, 0.9F, 0.9F, 0.5F, 1 - any_fraction(random), random.pick({1e-30F, below_one})});
}

/// Each row's value: the case's own, or one that is drawn and stored in `tensor`.
template <class T, class Draw>
std::vector<T> fill_rows(placed_tensor* tensor, const std::optional<T>& fixed, std::int64_t rows, const Draw& draw) {
  std::vector<T> values(static_cast<std::size_t>(rows), fixed.value_or(T{}));
  if (fixed) return values;
  item_rows items(sizeof(T), 1, rows);
  for (std::int64_t row = 0; row < rows; ++row) copy_item(items.at(0, row), &(values[row] = draw()), sizeof(T));
  items = tensor->store(items);
  for (std::int64_t row = 0; row < rows; ++row) copy_item(&values[row], items.at(0, row), sizeof(T));
  return values;
}

item_rows generate_logits(const sample_case& sampled, random_source& random) {
  item_rows logits(size_of(sampled.type), sampled.rows, sampled.vocabulary);
  for (std::int64_t row = 0; row < sampled.rows; ++row) {
    const distribution data = sampled.data.value_or(random.pick(logit_distributions));
    std::memcpy(logits.at(row, 0), generate(sampled.type, data, 1, sampled.vocabulary, random).at(0, 0),
                static_cast<std::size_t>(sampled.vocabulary) * logits.item_bytes());
  }
  return logits;
}

template <class T>
per_row<T> setting_of(const std::optional<T>& number, const raw_tensor& tensor) {
  return number ? per_row<T>(*number) : per_row<T>(tensor.as<T>());
}

}  // namespace

std::string to_string(const sample_case& sampled) {
  std::ostringstream text;
  const auto print = [&](const char* name, const auto& setting) {
    text << ", " << name << ' ';
    setting ? text << *setting : text << "by row";
  };
  text << "sample " << to_string(dims{sampled.rows, sampled.vocabulary}) << ' '
       << (sampled.data ? name_of(*sampled.data) : "mixed") << ", " << name_of(sampled.type) << ' '
       << to_string(sampled.logits);
  print("temperature", sampled.temperature);
  print("top_k", sampled.top_k);
  print("top_p", sampled.top_p);
  text << ", uniforms " << to_string(sampled.row_inputs) << ", tokens " << name_of(sampled.token_type) << ' '
       << to_string(sampled.tokens);
  return text.str();
}

sample_case any_sample(std::int64_t rows, std::int64_t vocabulary, random_source& random) {
  const auto sometimes_by_row = [&](auto value) { return random.one_in(3) ? by_row : std::optional(value); };
  return {.rows = rows,
          .vocabulary = vocabulary,
          .type = random.pick(logit_types),
          .data = sometimes_by_row(random.pick({distribution::normal, distribution::peaked})),
          .temperature = sometimes_by_row(any_temperature(random)),
          .top_k = sometimes_by_row(any_top_k(vocabulary, random)),
          .top_p = sometimes_by_row(any_top_p(random)),
          .token_type = random.pick({dtype::i32, dtype::i64})};
}

void call_sample(const sample_case& sampled, const sample_tensors& tensors, const context& ctx) {
  sample(tensors.logits.as(sampled.type), tensors.uniforms.as<float>(), tensors.tokens.as(sampled.token_type),
         {.temperature = setting_of(sampled.temperature, tensors.temperature),
          .top_k = setting_of(sampled.top_k, tensors.top_k),
          .top_p = setting_of(sampled.top_p, tensors.top_p)},
         ctx);
}

sample_trial::sample_trial(const sample_case& sampled, const site& place) : trial(place), case_(sampled) {
  const extents item_a_row{{sampled.rows}};
  const auto add_row_input = [&](const char* name, std::size_t bytes) {
    return &add({name, bytes, item_a_row, sampled.row_inputs, /*guarded=*/false});
  };
  const extents size{{sampled.rows, sampled.vocabulary}};
  logits_ = &add({"logits", size_of(sampled.type), size, sampled.logits, /*guarded=*/false});
  uniforms_ = add_row_input("uniforms", sizeof(float));
  if (!sampled.temperature) temperature_ = add_row_input("temperature", sizeof(float));
  if (!sampled.top_k) top_k_ = add_row_input("top_k", sizeof(std::int64_t));
  if (!sampled.top_p) top_p_ = add_row_input("top_p", sizeof(float));
  tokens_ = &add({"tokens", size_of(sampled.token_type), item_a_row, sampled.tokens});
}

void sample_trial::generate(random_source& random) {
  const std::int64_t rows = case_.rows;
  const item_rows logits = logits_->store(generate_logits(case_, random));
  const auto uniforms = fill_rows<float>(uniforms_, by_row, rows, [&] { return any_uniform(random); });
  const auto temperatures = fill_rows(temperature_, case_.temperature, rows, [&] { return any_temperature(random); });
  const auto top_ks = fill_rows(top_k_, case_.top_k, rows, [&] { return any_top_k(case_.vocabulary, random); });
  const auto top_ps = fill_rows(top_p_, case_.top_p, rows, [&] { return any_top_p(random); });

  expected_.clear();
  std::vector<double> values(static_cast<std::size_t>(case_.vocabulary));
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t i = 0; i < case_.vocabulary; ++i) values[i] = decode_float(case_.type, logits.bits(row, i));
    const sampling settings{temperatures[row], top_ks[row], top_ps[row]};
    expected_.push_back({settings, uniforms[row], sample_reference(values, settings)});
  }
}

void sample_trial::call(const context& ctx) const {
  call_sample(
      case_,
      {raw_of(logits_), raw_of(uniforms_), raw_of(tokens_), raw_of(temperature_), raw_of(top_k_), raw_of(top_p_)}, ctx);
}

void sample_trial::check_outputs() {
  if (place().where == location::cuda) synchronize({.stream = place().stream});  // throws if good data was reported
  const item_rows tokens = tokens_->take_result();
  for (std::int64_t row = 0; row < case_.rows; ++row) {
    const auto& [settings, uniform, reference] = expected_[row];
    const std::int64_t token = decode_signed(case_.token_type, tokens.bits(0, row));
    if (reference.allows(token, uniform)) continue;
    std::ostringstream text;
    text.precision(9);
    text << "row " << row << " cannot draw token " << token << " with uniform " << uniform << ", temperature "
         << settings.temperature << ", top_k " << settings.top_k << " and top_p " << settings.top_p;
    throw wrong_result(text.str());
  }
}

}  // namespace axiswise::test
