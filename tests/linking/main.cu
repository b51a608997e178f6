// One program with two objects that use custom.cuh, the library's CUB and a CUB of its own, built for different
// architectures. Each must run its own kernels, and be right.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "axiswise/detail/device/cuda_check.cuh"
#include "harness/gpu_program.hpp"
#include "linking/object.hpp"

namespace axiswise::test {
namespace {

template <class T>
std::vector<T> random_items(int count) {
  std::mt19937 random(static_cast<unsigned>(count));
  std::vector<T> items(static_cast<std::size_t>(count));
  for (T& item : items) item = static_cast<T>(random() % 1000);
  return items;
}

void check_object(const std::string& name, const linked_object& object, int count) {
  auto own = tensor<int>::from({-1}, {1});
  object.report(own.data());
  const int own_architecture = own.to_vector()[0];

  std::vector<int> expected = random_items<int>(count);
  auto items = tensor<int>::from(expected, {count});
  const auto check_call = [&](const std::string& call, auto run) {
    const std::string what = name + ", " + call + " of " + std::to_string(count);
    auto architecture = tensor<int>::from({0}, {1});
    run(items.view(), architecture.data());
    expect(items.to_vector() == expected, what);
    expect(architecture.to_vector()[0] == own_architecture,
           what + " runs its own code, for " + std::to_string(own_architecture));
  };
  std::stable_sort(expected.begin(), expected.end(), [](int a, int b) { return a % 10 < b % 10; });
  check_call("sort", object.sort_by_last_digit);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  check_call("scan", object.running_sum);
}

void check_both_cubs(int count) {
  std::vector<std::uint32_t> expected = random_items<std::uint32_t>(count);
  const auto keys = tensor<std::uint32_t>::from(expected, {count});
  std::sort(expected.begin(), expected.end());

  tensor<std::uint32_t> sorted({count});
  std::size_t bytes = 0;
  const auto own_sort = [&](void* scratch) {
    detail::check_cuda(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data(), sorted.data(), count), "run CUB");
  };
  own_sort(nullptr);
  tensor<std::uint8_t> scratch({bytes});
  own_sort(scratch.data());
  expect(sorted.to_vector() == expected, "the program's CUB sort of " + std::to_string(count));

  context thrust_first;
  thrust_first.backend = backend::prefer_thrust;
  expect(sort(keys, {}, thrust_first).to_vector() == expected, "the library's sort of " + std::to_string(count));
}

void check_all() {
  for (const int count : {20, 100'003}) {
    check_object("the object for the oldest GPU", built_for_the_oldest_gpu(), count);
    check_object("the object built like the library", built_like_the_library(), count);
    check_both_cubs(count);
  }
}

}  // namespace
}  // namespace axiswise::test

int main() { return axiswise::test::run_on_gpu(axiswise::test::check_all); }
