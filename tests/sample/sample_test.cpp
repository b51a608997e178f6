// Sampling on every backend, against a float64 reference. Each test sweeps one thing and leaves the rest to chance.
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"
#include "sample/sample_trial.hpp"

namespace axiswise::test {
namespace {

using floats = std::vector<float>;
using token_list = std::vector<std::int64_t>;

constexpr float below_one = 1 - 0x1p-24F;

class samples : public selection_test {
 protected:
  template <class T>
  static tensor<T> make(const std::vector<T>& items) {
    return tensor<T>::from(items, {items.size()}, where());
  }

  static token_list draw(const input& logits, const input& uniforms, const sample_options& options) {
    tensor<std::int64_t> tokens(uniforms.shape(), where());
    sample(logits, uniforms, tokens, options, ctx());
    return tokens.to_vector();
  }

  /// One row of logits, with each of the uniforms.
  static token_list draw_each(const floats& logits, const floats& uniforms, const sample_options& options = {}) {
    const tensor<float> row = make(logits);
    return draw(row.broadcast({uniforms.size(), logits.size()}), make(uniforms), options);
  }

  floats any_floats(std::int64_t count, const std::function<double()>& one) {
    floats items(static_cast<std::size_t>(count));
    for (float& item : items) item = static_cast<float>(one());
    return items;
  }

  floats any_uniforms(std::int64_t count) {
    return any_floats(count, [&] { return static_cast<double>(random.below(1 << 24)) * 0x1p-24; });
  }

  /// Runs both sides of each limit that the dispatch table has as `*swept` goes from 1 to `most`.
  template <class Member>
  void sweep_limits(planner& plan_of, sample_case tested, Member sample_case::* swept, std::int64_t most) {
    const auto with = [&](std::int64_t n) {
      tested.*swept = n;
      return tested;
    };
    for (const std::int64_t limit : find_limits([&](std::int64_t n) { return plan_of(with(n)); }, most)) {
      expect_right(with(limit));
      expect_right(with(limit + 1));
    }
  }

  void sweep_all_limits(std::int64_t most_items) {
    planner plan_of(where(), requested(), most_items);
    for (const dtype type : {dtype::f32, dtype::bf16}) {
      for (const float top_p : {0.9F, 1.0F}) {
        sample_case tested{.rows = 2, .vocabulary = 20000, .type = type, .top_p = top_p};
        sweep_limits(plan_of, tested, &sample_case::top_k, tested.vocabulary + 1);
        for (const auto top_k : std::initializer_list<std::optional<std::int64_t>>{0, 40, by_row}) {
          tested.top_k = top_k;
          sweep_limits(plan_of, tested, &sample_case::vocabulary, most_items / tested.rows);
          sweep_limits(plan_of, tested, &sample_case::rows, most_items / tested.vocabulary);
        }
      }
    }
  }
};

TEST_P(samples, vocabularies) {
  for (const std::int64_t vocabulary : lengths_around_tiles(std::int64_t{1} << 18)) {
    if (vocabulary <= (1 << 18) + 1) expect_right(any_sample(vocabulary < 5000 ? 6 : 1, vocabulary, random));
  }
  for (const dtype type : logit_types) {
    expect_right(sample_case{2, 50257, type, distribution::peaked, 0.8F, by_row, 0.9F});
  }
}

TEST_P(samples, top_k_from_one_to_beyond_the_vocabulary) {
  for (const std::int64_t vocabulary : {100, 5000}) {
    std::set<std::int64_t> ks{vocabulary - 1, vocabulary, vocabulary + 1, std::int64_t{1} << 40};
    for (std::int64_t power = 2; power < vocabulary; power *= 2) ks.insert({power - 1, power, power + 1});
    for (const std::int64_t top_k : ks) {
      for (const float top_p : {1.0F, 0.8F}) {
        const distribution data = random.pick({distribution::normal, distribution::small_integers});
        expect_right(sample_case{3, vocabulary, random.pick(logit_types), data, 1.0F, top_k, top_p});
      }
    }
  }
}

TEST_P(samples, every_distribution) {
  for (const distribution data : logit_distributions) {
    for (const dtype type : logit_types) {
      expect_right(sample_case{12, 200, type, data, by_row, by_row, by_row});
      expect_right(sample_case{2, 3001, type, data, 1.0F, random.pick({0, 50}), by_row});
    }
    expect_right(sample_case{1, 40000, random.pick(logit_types), data, 1.0F, 0, 0.9F});
  }
}

TEST_P(samples, temperatures_from_zero_to_the_greatest) {
  using limits = std::numeric_limits<float>;
  for (const float temperature : {0.0F, limits::denorm_min(), limits::min(), 1e-20F, 1e-4F, 1e20F, limits::max()}) {
    for (const std::int64_t vocabulary : {70, 3001}) {
      expect_right(sample_case{vocabulary < 100 ? 24 : 4, vocabulary, dtype::f32, by_row, temperature, by_row, by_row});
    }
  }
}

TEST_P(samples, each_row_with_its_own_logits_and_settings) {
  for (const extents& size : {rows_of(700, 3), rows_of(130, 300), rows_of(24, 5000), rows_of(7, 36000)}) {
    expect_right(sample_case{size.rows(), size.length(), random.pick(logit_types), by_row, by_row, by_row, by_row});
  }
}

TEST_P(samples, any_strides) {
  for (const arrangement from : input_arrangements) {
    for (const extents& size : {rows_of(9, 130), rows_of(3, 8192)}) {
      sample_case tested = any_sample(size.rows(), size.length(), random);
      tested.logits = {from, random.pick({0, 1, 3})};
      tested.row_inputs = {random.pick(input_arrangements)};
      tested.tokens = {random.pick(output_arrangements)};
      expect_right(tested);
    }
  }
}

TEST_P(samples, no_rows_or_no_vocabulary) {
  for (const extents& size : {rows_of(0, 0), rows_of(0, 50257), rows_of(5, 0)}) {
    expect_right(any_sample(size.rows(), size.length(), random));
    expect_right(sample_case{size.rows(), size.length()});
  }
}

TEST_P(samples, both_sides_of_each_dispatch_limit) { sweep_all_limits(max_small_items / 2); }

TEST_P(samples, on_a_card_with_64_kib) {
  if (where() == location::host) GTEST_SKIP() << "the host has no card";
  const detail::scoped_gpu_description turing({40, 64 << 10});
  sweep_all_limits(80000);
  expect_right(sample_case{3, 40000, dtype::f32, distribution::normal, 1.0F, by_row, 0.9F});
}

// With equal logits nothing rounds, so the boundaries themselves can be tested.
TEST_P(samples, boundaries_are_exact_among_equal_logits) {
  const floats equal(4, -7.5F);
  const floats uniforms{0, 0.25F - 0x1p-26F, 0.25F, 0.5F, 0.75F, below_one};
  EXPECT_EQ(draw_each(equal, uniforms), (token_list{0, 0, 1, 2, 3, 3}));
  EXPECT_EQ(draw_each(equal, uniforms, {.top_k = 2}), (token_list{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(draw_each(equal, uniforms, {.top_p = 0.5}), (token_list{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(draw_each(equal, uniforms, {.top_p = 0.5001}), (token_list{0, 0, 0, 1, 2, 2}));
  EXPECT_EQ(draw_each(equal, uniforms, {.top_k = 2, .top_p = 0.5}), token_list(6, 0));
  EXPECT_EQ(draw_each({0.0F, -0.0F, 0.0F}, {0, below_one}, {.top_k = 2}), (token_list{0, 1}));
}

TEST_P(samples, special_logits) {
  const floats uniforms{0, 0.49F, 0.5F, below_one};
  EXPECT_EQ(draw_each({3, infinity, nan, infinity, 1e38F}, uniforms), (token_list{1, 1, 3, 3}));
  EXPECT_EQ(draw_each({nan, -nan, 2, 2, 2}, uniforms, {.top_k = 2}), (token_list{2, 2, 3, 3}));
  EXPECT_EQ(draw_each({nan, 1, 5, 5, nan}, uniforms, {.temperature = 0}), token_list(4, 2));
  EXPECT_EQ(draw_each({nan, -infinity}, uniforms), token_list(4, -1));
  EXPECT_EQ(draw_each({-infinity, -infinity}, uniforms, {.temperature = 0}), token_list(4, -1));
  // The gap overflows an f32, yet the first token has a share of 1 / (1 + e^2) = 0.119.
  EXPECT_EQ(draw_each({-3e38F, 3e38F}, {0.118F, 0.12F}, {.temperature = 3e38}), (token_list{0, 1}));
}

TEST_P(samples, the_ends_of_each_range_are_taken) {
  for (const std::size_t vocabulary : {6, 300, 30000}) {
    if (is_left_to_the_sorts(static_cast<std::int64_t>(vocabulary))) continue;
    floats logits{1, 3, 2, 3, 0};
    logits.resize(vocabulary, -infinity);
    EXPECT_EQ(draw_each(logits, {1, 1}), (token_list{4, 4}));
    EXPECT_EQ(draw_each(logits, {1}, {.top_k = 3}), token_list{3});
    EXPECT_EQ(draw_each(logits, {1}, {.top_p = 0.2F}), token_list{1});
    EXPECT_EQ(draw_each(logits, {0, 1}, {.top_k = -1}), (token_list{0, 4}));
    EXPECT_EQ(draw_each(logits, {0, 1}, {.top_k = make<std::int64_t>({-1, -1})}), (token_list{0, 4}));
    EXPECT_EQ(draw_each(logits, {0, 1}, {.top_p = 0}), (token_list{1, 1}));
    EXPECT_EQ(draw_each(logits, {0, 1}, {.top_k = 4, .top_p = make<float>({0, 0})}), (token_list{1, 1}));
  }
}

TEST_P(samples, frequencies_pass_a_chi_squared_test) {
  constexpr std::int64_t draws = 1500;
  const floats logits = any_floats(24, [&] { return random.normal(); });
  for (const sampling settings : {sampling{2, 0, 1}, sampling{1, 12, 0.9F}}) {
    const std::vector<double> shares = sample_reference({logits.begin(), logits.end()}, settings).probabilities();
    std::vector<double> counts(logits.size());
    for (const std::int64_t token :
         draw_each(logits, any_uniforms(draws), {settings.temperature, settings.top_k, settings.top_p})) {
      ++counts.at(static_cast<std::size_t>(token));
    }
    double statistic = 0;
    double freedom = -1;
    for (std::size_t token = 0; token < counts.size(); ++token) {
      const double expected = shares[token] * draws;
      if (expected == 0) {
        EXPECT_EQ(counts[token], 0) << "token " << token << " is not kept";
        continue;
      }
      statistic += std::pow(counts[token] - expected, 2) / expected;
      ++freedom;
    }
    // Wilson and Hilferty's approximation, at 4.75 deviations: one seed in a million fails.
    const double variance = 2 / (9 * freedom);
    EXPECT_LT(statistic, freedom * std::pow(1 - variance + 4.75 * std::sqrt(variance), 3));
  }
}

TEST_P(samples, tokens_repeat_and_do_not_depend_on_the_batch) {
  constexpr std::int64_t rows = 5;
  for (const std::int64_t vocabulary : {301, 20001}) {
    if (is_left_to_the_sorts(rows * vocabulary)) continue;
    const floats items = any_floats(rows * vocabulary, [&] { return 2 * random.normal(); });
    const auto logits = tensor<float>::from(items, {rows, vocabulary}, where());
    const auto uniforms = make(any_uniforms(rows));
    const token_list top_ks{0, 40, 0, 3000, 7};
    const floats top_ps{0.9F, 1, 1, 0.95F, 0.6F};
    const auto draw_batch = [&] { return draw(logits, uniforms, {.top_k = make(top_ks), .top_p = make(top_ps)}); };

    const token_list together = draw_batch();
    const int reruns = where() == location::cuda && !platform::is_emulated() ? 20 : 1;
    for (int rerun = 0; rerun < reruns; ++rerun) {
      platform::use_schedule(1, random.bits());
      EXPECT_EQ(draw_batch(), together);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      const sample_options own{.top_k = top_ks[row], .top_p = top_ps[row]};
      EXPECT_EQ(draw(logits.slice(0, row, row + 1), uniforms.slice(0, row, row + 1), own), token_list{together[row]});
    }
  }
}

class bad_sampling_data : public samples {
 protected:
  /// Row 1 of three is bad. On a GPU the call returns, and `wait` throws.
  static void expect_reported(const std::string& words, const floats& uniforms, const sample_options& options,
                              const std::function<void(const tensor<std::int64_t>&)>& wait) {
    for (const std::int64_t vocabulary : {3, 1100}) {
      floats row(static_cast<std::size_t>(vocabulary), -infinity);
      row[2] = 0;
      const tensor<float> logits = make(row);
      tensor<std::int64_t> tokens({3}, where());
      const auto call = [&] { sample(logits.broadcast({3, vocabulary}), make(uniforms), tokens, options, ctx()); };
      if (where() == location::cuda) call();
      EXPECT_TRUE(
          refuses(errc::invalid_data, "sample: " + words, [&] { where() == location::cuda ? wait(tokens) : call(); }));
      EXPECT_NO_THROW(synchronize());
      EXPECT_EQ(tokens.to_vector(), (token_list{2, -1, 2}));
    }
  }

  static void expect_reported(const std::string& words, const floats& uniforms, const sample_options& options) {
    expect_reported(words, uniforms, options, [](const auto&) { synchronize(); });
  }

  const floats good_uniforms{0, 0.5F, below_one};
};

TEST_P(bad_sampling_data, is_reported_once_and_spoils_only_its_row) {
  for (const float bad : {-1.0F, nan, infinity}) {
    expect_reported("temperature[1]", good_uniforms, {.temperature = make<float>({0, bad, 1})});
  }
  expect_reported("top_k[1]", good_uniforms, {.top_k = make<std::int64_t>({0, -2, 5})});
  for (const float bad : {-1e-30F, -0.5F, 1.0001F, nan}) {
    expect_reported("top_p[1]", good_uniforms, {.top_p = make<float>({1, bad, 0.5F})});
  }
  for (const float bad : {1.0001F, -1e-30F, nan}) {
    expect_reported("uniforms[1]", {0, bad, 0.5F}, {});
    expect_reported("uniforms[1]", {0, bad, 0.5F}, {.temperature = 0});
  }
}

TEST_P(bad_sampling_data, is_thrown_by_to_vector_too) {
  const floats bad{0, 2, 0};
  expect_reported("uniforms[1]", bad, {}, [](const auto& tokens) { (void)tokens.to_vector(); });
  expect_reported("uniforms[1]", bad, {}, [](const auto& tokens) { (void)tokens.slice(0, 0, 0).to_vector(); });
}

TEST_P(bad_sampling_data, outlasts_host_calls) {
  expect_reported("uniforms[1]", {0, 2, 0}, {}, [&](const auto&) {
    EXPECT_EQ(sort(tensor<float>::from({1}, {1}, location::host)).to_vector(), floats{1});
    synchronize();
  });
}

TEST_P(bad_sampling_data, in_many_rows_is_one_error) {
  const floats uniforms(100, 2);
  EXPECT_TRUE(refuses(errc::invalid_data, "sample: uniforms[", [&] { draw_each({1, 2}, uniforms); }));
  EXPECT_NO_THROW(synchronize());
}

AXISWISE_RUN_ON(samples, all_targets());
AXISWISE_RUN_ON(bad_sampling_data, all_targets());

}  // namespace
}  // namespace axiswise::test
