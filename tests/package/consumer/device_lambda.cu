// A __device__ lambda runs on a GPU, and is refused for host views.
#include <axiswise/custom.cuh>
#include <cstdio>
#include <vector>

int main() {
#ifdef __CUDACC_EXTENDED_LAMBDA__
  namespace ax = axiswise;
  const auto add = [] __device__(int a, int b) { return a + b; };
  const auto scans_right = [&](ax::location where) {
    auto x = ax::tensor<int>::from({1, 2, 3}, {3}, where);
    ax::inclusive_scan(x.view(), x.view(), add, 0);
    return x.to_vector() == std::vector<int>{1, 3, 6};
  };
  if (ax::default_location() == ax::location::cuda && !scans_right(ax::location::cuda)) return 1;
  try {
    scans_right(ax::location::host);
  } catch (const ax::error& refusal) {
    std::puts(refusal.what());
    return refusal.code() == ax::errc::unsupported ? 0 : 1;
  }
#endif
  return 1;
}
