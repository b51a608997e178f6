// Sorts, argsorts and scans a batch of language-model logits, checks the results against the standard library, and
// times them. Plain C++: it runs on the GPU if there is one, and on the CPU otherwise.
#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr std::int64_t rows = 64;
constexpr std::int64_t length = 50257;

std::vector<float> random_logits() {
  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::vector<float> logits(rows * length);
  for (float& logit : logits) logit = normal(generator);
  return logits;
}

// The baselines: one thread of the standard library, a row at a time.

std::vector<float> standard_sort(std::vector<float> x) {
  for (auto row = x.begin(); row != x.end(); row += length) std::stable_sort(row, row + length);
  return x;
}

std::vector<std::int64_t> standard_descending_argsort(const std::vector<float>& x) {
  std::vector<std::int64_t> order(x.size());
  for (std::int64_t start = 0; start < rows * length; start += length) {
    const float* row = x.data() + start;
    const auto indices = order.begin() + start;
    std::iota(indices, indices + length, 0);
    std::stable_sort(indices, indices + length, [row](std::int64_t a, std::int64_t b) { return row[a] > row[b]; });
  }
  return order;
}

std::vector<float> standard_scan(const std::vector<float>& x) {
  std::vector<float> sums(x.size());
  for (std::int64_t start = 0; start < rows * length; start += length) {
    std::inclusive_scan(x.begin() + start, x.begin() + start + length, sums.begin() + start, std::plus<>(), 0.0);
  }
  return sums;
}

/// The standard scan above adds in double. These sums reach several hundred, where an f32's last place is 6e-5.
bool nearly_equal(float a, float b) { return std::abs(a - b) <= 0.02F; }

double milliseconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// GPU calls return at once, so the time includes waiting for the stream.
double median_milliseconds(const std::function<void(const ax::context&)>& call, const ax::context& ctx) {
  std::vector<double> times(5);
  for (double& time : times) {
    time = milliseconds_for([&] {
      call(ctx);
      ax::synchronize(ctx);
    });
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Prints one line of the table, and returns whether `call` wrote to `output` what `baseline` returns.
template <class T, class Baseline, class Equal = std::equal_to<>>
bool compare(const char* name, const std::function<void(const ax::context&)>& call, const ax::tensor<T>& output,
             Baseline baseline, Equal equal = {}) {
  std::vector<T> expected;
  const double standard_time = milliseconds_for([&] { expected = baseline(); });

  const double time = median_milliseconds(call, {});
  const bool right = std::ranges::equal(output.to_vector(), expected, equal);
  std::printf("%-20s %10.3f", name, time);

  const ax::context thrust_first{.backend = ax::backend::prefer_thrust};
  if (output.location() == ax::location::cuda &&
      ax::explain([&] { call(thrust_first); }).backend == ax::backend::thrust) {
    std::printf(" %10.3f", median_milliseconds(call, thrust_first));
  } else {
    std::printf(" %10s", "-");
  }
  std::printf(" %10.3f  %-7s %s\n", standard_time, right ? "right" : "WRONG",
              ax::explain([&] { call({}); }).algorithm.c_str());
  return right;
}

bool demonstrate() {
  std::puts(ax::default_location() == ax::location::cuda
                ? "Running on the GPU."
                : "Running on the CPU: there is no usable GPU, or this build has no GPU backend.");
  std::printf("Along each row of %ld x %ld f32, in milliseconds:\n\n", rows, length);
  std::printf("%-20s %10s %10s %10s  %-7s %s\n", "", "axiswise", "Thrust", "std::", "check", "algorithm");

  const std::vector<float> logits = random_logits();
  const auto x = ax::tensor<float>::from(logits, {rows, length});
  ax::tensor<float> sorted(x.shape());
  ax::tensor<std::int64_t> order(x.shape());
  ax::tensor<float> sums(x.shape());

  const auto sort = [&](const ax::context& ctx) { ax::sort(x, sorted, {}, ctx); };
  const auto argsort = [&](const ax::context& ctx) { ax::argsort(x, order, {.descending = true}, ctx); };
  const auto scan = [&](const ax::context& ctx) { ax::inclusive_scan(x, sums, {}, ctx); };

  bool right = compare("sort", sort, sorted, [&] { return standard_sort(logits); });
  right &= compare("argsort, descending", argsort, order, [&] { return standard_descending_argsort(logits); });
  right &= compare("inclusive_scan", scan, sums, [&] { return standard_scan(logits); }, nearly_equal);
  return right;
}

}  // namespace

int main() {
  try {
    return demonstrate() ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
