// The installed custom.cuh must compile with no special nvcc flag.
#include <axiswise/axiswise.hpp>
#include <axiswise/custom.cuh>
#include <cstdio>
#include <exception>
#include <vector>

namespace ax = axiswise;

namespace {

struct by_last_digit {
  __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

}  // namespace

int main() try {
  auto x = ax::tensor<int>::from({19, 32, 41, 12}, {4});
  ax::sort(x.view(), x.view(), by_last_digit{});
  const bool right = x.to_vector() == std::vector<int>{41, 32, 12, 19};
  std::puts(right ? "comparator: right" : "comparator: WRONG");
  return right ? 0 : 1;
} catch (const std::exception& problem) {
  std::puts(problem.what());
  return 1;
}
