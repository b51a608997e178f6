#include <axiswise/axiswise.hpp>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <vector>

namespace ax = axiswise;

static_assert(AXISWISE_VERSION >= 200);
#ifdef FOUND_MINOR_VERSION
static_assert(AXISWISE_VERSION_MINOR == FOUND_MINOR_VERSION);
#endif

namespace {

bool refuses_a_missing_axis(const ax::tensor<float>& x) {
  try {
    (void)ax::sort(x, ax::sort_options{2});
  } catch (const ax::error& problem) {
    return problem.code() == ax::errc::invalid_argument;
  }
  return false;
}

}  // namespace

int main() try {
  const auto x = ax::tensor<float>::from({3, 1, 2, 9, 7, 8}, {2, 3});
  const bool right = ax::sort(x).to_vector() == std::vector<float>{1, 2, 3, 7, 8, 9} &&
                     ax::argsort(x).to_vector() == std::vector<std::int64_t>{1, 2, 0, 1, 2, 0} &&
                     ax::inclusive_scan(x).to_vector() == std::vector<float>{3, 4, 6, 9, 16, 24} &&
                     refuses_a_missing_axis(x);
  std::puts(right ? "consumer: right" : "consumer: WRONG");
  return right ? 0 : 1;
} catch (const std::exception& problem) {
  std::puts(problem.what());
  return 1;
}
