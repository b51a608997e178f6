#include "axiswise/interop/thrust.cuh"
// That comes first, to show that it compiles alone.

#include <type_traits>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/gpu_program.hpp"

namespace axiswise::test {
namespace {

using ints = thrust::device_vector<int>;

template <class Items, class = void>
constexpr bool has_device_view = false;
template <class Items>
constexpr bool has_device_view<Items, std::void_t<decltype(device_view(std::declval<Items>()))>> = true;

static_assert(has_device_view<ints&> && has_device_view<const ints&>);
static_assert(!has_device_view<ints> && !has_device_view<const ints>, "temporaries");
static_assert(std::is_same_v<decltype(device_view(std::declval<const ints&>())), view<const int>>);

std::vector<int> read_by_thrust(const ints& items) {
  std::vector<int> copied(items.size());
  thrust::copy(items.begin(), items.end(), copied.begin());
  return copied;
}

void check_device_vectors() {
  ints items = std::vector<int>{3, 1, 2, 9, 7, 8};
  ints order(items.size());
  argsort(device_view(std::as_const(items)), device_view(order));
  expect(read_by_thrust(order) == std::vector<int>{1, 2, 0, 4, 5, 3}, "argsort of a const vector into another");

  const view<int> rows = device_view(items).reshape({2, 3});
  inclusive_scan(rows, rows);
  expect(read_by_thrust(items) == std::vector<int>{3, 4, 6, 9, 16, 24}, "scan of rows in place");

  const ints none;
  expect(sort(device_view(none)).to_vector().empty(), "sort of an empty vector");
}

}  // namespace
}  // namespace axiswise::test

int main() { return axiswise::test::run_on_gpu(axiswise::test::check_device_vectors); }
