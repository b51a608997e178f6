// Each argument error, with its message.
#include <cmath>
#include <limits>
#include <new>
#include <stdexcept>

#include "axiswise/detail/scan/custom_host.hpp"
#include "axiswise/detail/sort/custom_host.hpp"
#include "runtime/errors.hpp"
#include "support.hpp"

namespace axiswise::unit {
namespace {

class arguments : public testing::Test {
 protected:
  /// A 2 by 3 view of its own stretch of `memory`.
  template <class T>
  view<T> matrix(std::size_t slot) {
    return host_view(reinterpret_cast<T*>(&memory[slot * 16]), {2, 3});
  }

  /// No test here makes a call that gets to write.
  void TearDown() override { EXPECT_EQ(memory, counting<std::int64_t>(memory.size())); }

  std::vector<std::int64_t> memory = counting<std::int64_t>(80);
  view<float> x = matrix<float>(0);
  view<float> y = matrix<float>(1);
  view<int> integers = matrix<int>(2);
  view<int> indices = matrix<int>(3);
  view<custom_item> points = matrix<custom_item>(4);
};

TEST_F(arguments, absent_tensors) {
  EXPECT_REJECTED("sort: x is absent", sort(input(), y));
  EXPECT_REJECTED("sort: values is absent", sort(x, output()));
  EXPECT_REJECTED("argsort: indices is absent", argsort(x, output()));
  EXPECT_REJECTED("sort_with_indices: values is absent", sort_with_indices(x, output(), indices));
  EXPECT_REJECTED("sort_by_key: values is absent", sort_by_key(x, input(), y, indices));
  EXPECT_REJECTED("sort_by_key: sorted_keys is absent", sort_by_key(x, integers, output(), indices));
  EXPECT_REJECTED("sort_by_key: sorted_values is absent", sort_by_key(x, integers, y, output()));
  EXPECT_REJECTED("inclusive_scan: x is absent", inclusive_scan(input(), y));
  EXPECT_REJECTED("exclusive_scan: y is absent", exclusive_scan(x, output()));
}

TEST_F(arguments, axes) {
  const auto item = host_view(x.data(), {});
  EXPECT_REJECTED("sort: axis 2 is out of range for shape [2, 3]", sort(x, y, {.axis = 2}));
  EXPECT_REJECTED("inclusive_scan: axis -3 is out of range for shape [2, 3]", inclusive_scan(x, y, {.axis = -3}));
  EXPECT_REJECTED("sort: axis -1 is out of range for shape []: a tensor of rank 0 has no axis", sort(item, item));
  EXPECT_REJECTED("argsort: axis 2 is out of range for shape [2, 3]", argsort(x, {.axis = 2}));
}

TEST_F(arguments, shapes) {
  EXPECT_REJECTED("sort: values has shape [3, 2], but x has shape [2, 3]", sort(x, y.transpose(0, 1)));
  EXPECT_REJECTED("argsort: indices has shape [6], but x has shape [2, 3]", argsort(x, indices.reshape({6})));
  EXPECT_REJECTED("sort_by_key: values has shape [3, 2, 1], but keys has shape [2, 3]",
                  sort_by_key(x, integers.reshape({3, 2, 1}), y, indices));
  EXPECT_REJECTED("argsort_by: columns is empty", argsort_by({}, indices));
  EXPECT_REJECTED("argsort_by: columns[1] is absent", argsort_by({{x}, {}}, indices));
  EXPECT_REJECTED("argsort_by: columns[1] has shape [6], but columns[0] has shape [2, 3]",
                  argsort_by({{x}, {integers.reshape({6})}}, indices));
  std::vector<sort_key> many(11, {x});
  many[10].column = indices;
  EXPECT_REJECTED("argsort_by: indices overlaps columns[10]", argsort_by(many, indices));
  EXPECT_REJECTED("sort_by_key: values has shape [6], but keys has shape [2, 3]",
                  sort_by_key(x, integers.reshape({6}), y, indices));
  EXPECT_REJECTED("sort_by_key: sorted_values has shape [6], but values has shape [2, 3]",
                  sort_by_key(x, integers, y, indices.reshape({6})));
  EXPECT_REJECTED("inclusive_scan: y has shape [6], but x has shape [2, 3]", inclusive_scan(x, y.reshape({6})));
}

TEST_F(arguments, sort_types) {
  EXPECT_REJECTED("sort: values is i32, but x is f32", sort(x, integers));
  EXPECT_REJECTED("argsort: indices is i16, but must be i32, u32, i64 or u64", argsort(x, matrix<short>(1)));
  EXPECT_REJECTED("sort_by_key: sorted_values is i64, but values is i32",
                  sort_by_key(x, integers, y, matrix<std::int64_t>(3)));
}

TEST_F(arguments, an_index_type_must_hold_the_last_position) {
  const auto plan_argsort = [](std::int64_t length) {
    return explain([&] { argsort(planned_on_host<float>({length}), planned_on_host<int>({length})); });
  };
  EXPECT_NO_THROW(plan_argsort(2147483648));
  EXPECT_REJECTED("argsort: indices is i32, too narrow for an axis of 2147483649 items; use i64",
                  plan_argsort(2147483649));
}

TEST_F(arguments, custom_types_need_the_custom_calls) {
  const std::string refusal = " has a custom type of 12 bytes, which only the calls of <axiswise/custom.cuh> take";
  EXPECT_REJECTED("sort: x" + refusal, sort(points, points));
  EXPECT_REJECTED("sort_by_key: values" + refusal, sort_by_key(x, points, y, points));
  EXPECT_REJECTED("inclusive_scan: y" + refusal, inclusive_scan(x, points));
}

TEST_F(arguments, locations) {
  EXPECT_REJECTED("sort: values is on the GPU, but x is on the host", sort(x, device_view(y.data(), {2, 3})));
  EXPECT_REJECTED("exclusive_scan: totals is on the GPU, but x is on the host",
                  exclusive_scan(x, y, {.totals = planned_on_gpu<float>({2})}));
  EXPECT_THROW(sort(x, y, {}, {.backend = backend::native}), error);
}

TEST_F(arguments, enum_values) {
  EXPECT_REJECTED("sort: nans = 2 is not a valid value", sort(x, y, {.nans = static_cast<nan_order>(2)}));
  EXPECT_REJECTED("sort: backend = -1 is not a valid value", sort(x, y, {}, {.backend = static_cast<backend>(-1)}));
  EXPECT_REJECTED("inclusive_scan: op = 5 is not a valid value", inclusive_scan(x, y, {.op = static_cast<op>(5)}));
  EXPECT_REJECTED("sort: location = 2 is not a valid value",
                  sort(input(x.data(), dtype::f32, {2, 3}, static_cast<location>(2)), y));
}

TEST_F(arguments, pointers) {
  EXPECT_REJECTED("sort: x has shape [2, 3] but null data", sort(planned_on_host<float>({2, 3}), y));
  EXPECT_NO_THROW(sort(planned_on_host<float>({2, 0}), planned_on_host<float>({2, 0})));

  void* odd = reinterpret_cast<char*>(y.data()) + 2;
  EXPECT_REJECTED("sort: values at " + detail::text_of(odd) + " is not aligned to 4 bytes",
                  sort(x, output(odd, dtype::f32, {2, 3}, location::host)));
  EXPECT_REJECTED("sort: x with shape [2, 3] and strides [4611686018427387904, 1] lies beyond any address space",
                  sort(host_view(x.data(), {2, 3}, {std::int64_t{1} << 62, 1}), y));
  EXPECT_REJECTED("sort: x with shape [2, 3] and strides [-18014398509481984, 1] lies beyond any address space",
                  sort(host_view(x.data(), {2, 3}, {-(std::int64_t{1} << 54), 1}), y));
}

TEST_F(arguments, overlap) {
  const std::string advice = "; to work in place, give the same data, type and strides";
  EXPECT_REJECTED("sort: values overlaps x" + advice, sort(x, host_view(x.data() + 1, {2, 3})));
  EXPECT_REJECTED("sort: values overlaps x" + advice, sort(x, host_view(x.data(), {2, 3}, {1, 2})));
  EXPECT_REJECTED("inclusive_scan: y overlaps x" + advice, inclusive_scan(matrix<int>(0), x));
  EXPECT_REJECTED("argsort: indices overlaps x", argsort(integers, integers));
  EXPECT_REJECTED("sort_with_indices: indices overlaps values", sort_with_indices(x, y, matrix<int>(1)));
  EXPECT_REJECTED("sort_by_key: sorted_keys overlaps values", sort_by_key(x, y, y, x));
  EXPECT_REJECTED("sort_by_key: sorted_keys overlaps values", sort_by_key(x, x, x, y));
  EXPECT_REJECTED("inclusive_scan: totals overlaps y", inclusive_scan(x, y, {.totals = y.select(1, 2)}));
  EXPECT_REJECTED("sort: values overlaps itself: shape [2, 3] with strides [0, 1]",
                  sort(x, y.select(0, 0).broadcast({2, 3})));
  const auto windows = host_view(x.data(), {2, 3}, {2, 1});
  EXPECT_REJECTED("sort: values overlaps itself: shape [2, 3] with strides [2, 1]", sort(windows, windows));
}

TEST_F(arguments, sharing_that_is_allowed) {
  EXPECT_NO_THROW(explain([&] {
    sort(x, x);
    sort(x.slice(0, 0, 1), host_view(x.data(), {1, 3}, {0, 1}));
    sort(x.select(1, 0), x.select(1, 1));
    sort_by_key(x, x, y, matrix<float>(2));
    inclusive_scan(x.slice(1, 0, 2), x.slice(1, 0, 2), {.totals = x.select(1, 2)});
  }));
}

TEST_F(arguments, scan_types) {
  EXPECT_REJECTED("inclusive_scan: x is f32 and y is i32: floats scan only into floats", inclusive_scan(x, integers));
  EXPECT_REJECTED("inclusive_scan: x is f32 and y is bool: floats scan only into floats",
                  inclusive_scan(x, matrix<bool>(1), {.op = op::max}));
  EXPECT_REJECTED("inclusive_scan: y is bool, which takes only min and max, not sum",
                  inclusive_scan(integers, matrix<bool>(1)));
  EXPECT_REJECTED("inclusive_scan: logsumexp needs a float output, but y is i32",
                  inclusive_scan(integers, indices, {.op = op::logsumexp}));
}

TEST_F(arguments, init_must_be_a_value_of_an_integer_output) {
  const auto takes = [&](dtype type, const scalar& init) {
    const output result(nullptr, type, {2, 3}, location::host);
    return message_of([&] { explain([&] { inclusive_scan(integers, result, {.op = op::max, .init = init}); }); }) ==
           "(no error)";
  };
  using i64_limits = std::numeric_limits<std::int64_t>;
  EXPECT_TRUE(takes(dtype::i8, -128) && takes(dtype::i8, 127U) && takes(dtype::i8, -128.0) && takes(dtype::u8, 255.0));
  EXPECT_FALSE(takes(dtype::i8, -129) || takes(dtype::i8, 128U) || takes(dtype::i8, 128.0) || takes(dtype::u8, -1.0));
  EXPECT_TRUE(takes(dtype::i64, i64_limits::min()) && takes(dtype::u64, ~std::uint64_t{0}) &&
              takes(dtype::u64, 0x1p63));
  EXPECT_FALSE(takes(dtype::i64, std::uint64_t{1} << 63) || takes(dtype::u64, -1) || takes(dtype::u64, 0x1p64));
  EXPECT_TRUE(takes(dtype::boolean, true) && takes(dtype::boolean, -0.0) && takes(dtype::f16, NAN));
  EXPECT_FALSE(takes(dtype::boolean, 2) || takes(dtype::i32, NAN) || takes(dtype::i32, INFINITY));
  EXPECT_REJECTED("exclusive_scan: init = 0.5 is not a value of y's type, i32",
                  exclusive_scan(integers, indices, {.init = 0.5}));
}

TEST_F(arguments, totals) {
  float* spare = matrix<float>(2).data();
  EXPECT_REJECTED("inclusive_scan: totals has shape [3], but shape [2, 3] without axis 1 is [2]",
                  inclusive_scan(x, y, {.totals = host_view(spare, {3})}));
  EXPECT_REJECTED("inclusive_scan: totals has shape [2, 1], but shape [2, 3] without axis 1 is [2]",
                  inclusive_scan(x, y, {.totals = host_view(spare, {2, 1})}));
  EXPECT_REJECTED("inclusive_scan: totals is i32, but y is f32",
                  inclusive_scan(integers, y, {.totals = indices.select(1, 0)}));
  for (const dims& shape : {dims{}, dims{1}}) {
    EXPECT_NO_THROW(
        explain([&] { inclusive_scan(x.select(0, 0), y.select(0, 0), {.totals = host_view(spare, shape)}); }));
  }
}

TEST_F(arguments, custom_scans) {
  const auto scan = [&](const output& result, const scan_options& options) {
    detail::run_custom_scan({"inclusive_scan", points, result}, {}, options, {});
  };
  EXPECT_REJECTED("inclusive_scan: y is f32, but x is a custom type of 12 bytes", scan(y, {}));
  EXPECT_REJECTED("inclusive_scan: op = max cannot go with a custom operator", scan(points, {.op = op::max}));
  EXPECT_REJECTED("inclusive_scan: init = 1 cannot go with a custom operator; its identity stands in for init",
                  scan(points, {.init = 1}));
  EXPECT_EQ(message_of([&] { scan(points, {}); }, errc::unsupported),
            "inclusive_scan: the tensors are on the host, but the operator exists only on the GPU");
}

TEST_F(arguments, errors_from_a_backend_name_the_call) {
  const auto sort_throwing = [&](const auto& thrown) {
    detail::run_custom_sort({"sort", points, points, detail::payload_kind::none, {}, {}},
                            {{}, [&](const detail::sort_problem&) { throw thrown; }}, {}, {});
  };
  EXPECT_EQ(message_of([&] { sort_throwing(error(errc::cuda, "no luck")); }, errc::cuda), "sort: no luck");
  EXPECT_EQ(message_of([&] { sort_throwing(std::bad_alloc()); }, errc::out_of_memory), "sort: out of host memory");
  EXPECT_THROW(sort_throwing(std::domain_error("the comparator's own")), std::domain_error);
}

}  // namespace
}  // namespace axiswise::unit
