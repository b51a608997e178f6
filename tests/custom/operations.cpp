#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "custom/trials.hpp"
#include "harness/random_problems.hpp"

namespace axiswise::test {
namespace {

/// One of the calls whose items of `bytes_of(call)` keep the case to a few megabytes.
template <class Call, class BytesOf>
Call custom_call(case_drawer& drawer, std::vector<Call> calls, const BytesOf& bytes_of) {
  const auto limit = std::max<std::size_t>(16, (std::size_t{1} << 20) / (drawer.size.items() + 1));
  std::erase_if(calls, [&](const Call& call) { return bytes_of(call) > limit; });
  return drawer.random.pick(calls);
}

template <class Case>
Case placed_anyhow(case_drawer& drawer, Case tested, bool may_have_lengths) {
  if (drawer.random.one_in(3)) tested.ragged = drawer.ragged_rows(!may_have_lengths || drawer.random.one_in(2));
  tested.size = drawer.size;
  tested.in_place = drawer.random.one_in(3);
  // Items outside the rows are made garbage, which a broadcast would bring into them.
  tested.from = tested.ragged ? drawer.written() : drawer.read(tested.in_place);
  tested.to = drawer.written();
  return tested;
}

std::vector<any_case> sort_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) {
    cases.emplace_back(any_custom_sort(custom_sort_calls().front(), size, random));
  }
  return cases;
}

std::vector<any_case> scan_examples(random_source& random) {
  std::vector<any_case> cases;
  for (const extents& size : example_sizes()) {
    cases.emplace_back(any_custom_scan(custom_scan_calls().front(), size, random));
  }
  return cases;
}

const registered custom_sort_operation({
    .name = "custom_sort",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return custom_sort_case{.sort = custom_sort_calls().front(), .size = rows_of(rows, length), .in_place = true};
    },
    .examples = sort_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const auto bytes_of = [](const custom_sort_call& call) { return call.keys.bytes() + call.payload_bytes; };
      return placed_anyhow(
          drawer, any_custom_sort(custom_call(drawer, custom_sort_calls(), bytes_of), drawer.size, drawer.random),
          /*may_have_lengths=*/true);
    },
    .takes_thrust = false,
});

const registered custom_scan_operation({
    .name = "custom_scan",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return custom_scan_case{.scan = custom_scan_calls().front(), .size = rows_of(rows, length), .in_place = true};
    },
    .examples = scan_examples,
    .draw = [](case_drawer& drawer) -> any_case {
      const auto bytes_of = [](const custom_scan_call& call) { return call.items.bytes(); };
      return placed_anyhow(
          drawer, any_custom_scan(custom_call(drawer, custom_scan_calls(), bytes_of), drawer.size, drawer.random),
          /*may_have_lengths=*/false);
    },
    .takes_thrust = false,
});

}  // namespace

}  // namespace axiswise::test
