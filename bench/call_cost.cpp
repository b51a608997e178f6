// Microseconds of the calling thread's time for a tiny call. call_cost.py makes the same calls from Python.
#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr int batches = 301;
constexpr int calls = 100;  // few enough to fit the GPU's queue

template <class Call>
double cost(const Call& call) {
  std::vector<double> times(batches);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
    ax::synchronize();
  }
  std::sort(times.begin(), times.end());
  return times[batches / 2];
}

/// A framework's arrays are plain pointers to the library, which orders nothing for them.
template <class T>
ax::view<T> unowned(ax::tensor<T>& x) {
  return x.location() == ax::location::host ? ax::host_view(x.data(), x.shape()) : ax::device_view(x.data(), x.shape());
}

bool report(const char* name, ax::location where) {
  std::vector<float> items(32);
  std::iota(items.rbegin(), items.rend(), 0.0F);
  auto floats = ax::tensor<float>::from(items, {32}, where);
  ax::tensor<float> results({36}, where);
  ax::tensor<std::int64_t> positions({4}, where);
  const ax::view<float> x = unowned(floats);
  const ax::view<float> y = unowned(results).slice(0, 0, 32);
  const ax::view<float> best = unowned(results).slice(0, 32, 36);
  const ax::view<std::int64_t> indices = unowned(positions);
  const double scan = cost([&] { ax::inclusive_scan(x, y); });
  const double topk = cost([&] { ax::topk(x, 4, best, indices); });
  const ax::view<float> logits = x.reshape({1, 32});
  const ax::view<std::int64_t> token = indices.slice(0, 0, 1);
  const double sample = cost([&] { ax::sample(logits, ax::philox{1}, token, {/*temperature=*/0}); });
  const double sort = cost([&] { ax::sort(x, y); });
  std::printf("%-14s sort %5.2f  scan %5.2f  topk %5.2f  sample %5.2f\n", name, sort, scan, topk, sample);
  return y.to_vector() == std::vector<float>(items.rbegin(), items.rend()) && indices.to_vector()[3] == 3;
}

}  // namespace

int main() try {
  const bool has_gpu = ax::default_location() == ax::location::cuda;
  return report("C++, host", ax::location::host) && (!has_gpu || report("C++, GPU", ax::location::cuda)) ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
