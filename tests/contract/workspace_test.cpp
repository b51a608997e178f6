// A workspace that `explain` sizes for a call serves the same call with fewer or shorter rows.
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

/// Tensors of a call's shape, without memory.
struct call_shape {
  std::int64_t rows;
  std::int64_t length;
  std::int64_t axis;  ///< 1 for contiguous rows, or 0 for columns

  [[nodiscard]] output of(dtype type, std::int64_t items) const {
    return {nullptr, type, axis == 1 ? dims{rows, items} : dims{items, rows}, location::cuda};
  }
  [[nodiscard]] output of(dtype type) const { return of(type, length); }
  [[nodiscard]] output per_row(dtype type) const { return {nullptr, type, {rows}, location::cuda}; }
  [[nodiscard]] output flat(dtype type) const { return {nullptr, type, {rows * length}, location::cuda}; }
  [[nodiscard]] output offsets() const { return {nullptr, dtype::i32, {rows + 1}, location::cuda}; }
};

class workspaces : public backend_test {
 protected:
  using sized_call = std::function<void(const call_shape&)>;

  /// `make_call` draws a call's options, and the least length that it takes.
  void expect_smaller_served(const std::function<sized_call(std::int64_t& least_length)>& make_call) {
    for (int number = 0; number < 400; ++number) {
      const detail::scoped_gpu_description card(random.pick({detail::gpu_description{132, 227 << 10, 90, 8},
                                                             {132, 227 << 10, 90, 8},
                                                             {132, 227 << 10},
                                                             {40, 64 << 10, 75},
                                                             {128, 99 << 10, 89},
                                                             {108, 163 << 10, 80}}));
      std::int64_t least_length = 1;
      const sized_call call = make_call(least_length);
      call_shape shape{any_length(1 << 18, random), 0, random.pick({1, 1, 0})};
      shape.length = least_length - 1 + any_length((std::int64_t{1} << 29) / shape.rows, random);
      const auto bytes_for = [&](const call_shape& given) { return explain([&] { call(given); }).workspace_bytes; };
      check_case("case " + std::to_string(number), [&](std::uint64_t seed) {
        random_source steps(seed);
        // A plan is at least its own call's need, so plans that never rise on the way down cover every step.
        for (std::size_t bytes = bytes_for(shape); shape.rows > 1 || shape.length > least_length;) {
          const call_shape larger = shape;
          const bool cuts_rows = shape.length == least_length || (shape.rows > 1 && steps.one_in(2));
          std::int64_t& size = cuts_rows ? shape.rows : shape.length;
          size = std::max(size - any_length(size / 2 + 1, steps), cuts_rows ? 1 : least_length);
          const std::size_t needed = bytes_for(shape);
          require(needed <= bytes, text_of(larger, bytes) + ", but " + text_of(shape, needed));
          bytes = needed;
        }
      });
    }
  }

 private:
  static std::string text_of(const call_shape& shape, std::size_t bytes) {
    return to_string(shape.of(dtype::f32).shape()) + " along axis " + std::to_string(shape.axis) + " plans " +
           std::to_string(bytes) + " bytes";
  }
};

TEST_P(workspaces, of_sorts) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [type = random.pick(all_types), form = random.below(5)](const call_shape& s) {
      if (form == 0) sort(s.of(type), s.of(type), {.axis = s.axis}, ctx());
      if (form == 1) argsort(s.of(type), s.of(dtype::i64), {.axis = s.axis}, ctx());
      if (form == 2) sort_by_key(s.of(type), s.of(dtype::f64), s.of(type), s.of(dtype::f64), {.axis = s.axis}, ctx());
      if (form == 3) sort(s.of(type), s.of(type), {.axis = s.axis, .lengths = s.per_row(dtype::i32)}, ctx());
      if (form == 4) argsort(s.flat(type), s.flat(dtype::i32), {.offsets = s.offsets()}, ctx());
    };
  });
}

// Off Hopper, one row changes backend at several lengths. Null data would be planned as in place, which needs more.
TEST_P(workspaces, of_a_strided_row_out_of_place) {
  const std::int64_t longest = platform::is_emulated() ? 1 << 19 : 9 << 20;
  tensor<std::uint32_t> keys({2, longest, 2}, location::cuda);
  tensor<double> values({2, longest, 2}, location::cuda);
  const detail::scoped_gpu_description card({108, 163 << 10, 80});
  std::size_t of_shorter = 0;
  for (std::int64_t length = 100; length <= longest; length += length / 16) {
    const auto row = [length](auto& both, int which) { return both.select(0, which).select(1, 0).slice(0, 0, length); };
    const plan planned =
        explain([&] { sort_by_key(row(keys, 0), row(values, 0), row(keys, 1), row(values, 1), {}, ctx()); });
    ASSERT_GE(planned.workspace_bytes, of_shorter) << "length " << length;
    of_shorter = planned.workspace_bytes;
  }
}

TEST_P(workspaces, of_sorts_by_columns) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [first = random.pick(all_types), second = random.pick(all_types)](const call_shape& s) {
      argsort_by({{s.of(first)}, {s.of(second)}}, s.of(dtype::i32), {.axis = s.axis}, ctx());
    };
  });
}

TEST_P(workspaces, of_scans) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    const dtype to = random.pick({dtype::f16, dtype::f32, dtype::f32, dtype::f64, dtype::i32});
    return [to, from = random.one_in(4) ? dtype::u8 : to, operation = random.pick({op::sum, op::sum, op::product}),
            is_ragged = random.one_in(5)](const call_shape& s) {
      is_ragged ? inclusive_scan(s.flat(from), s.flat(to), {.op = operation, .offsets = s.offsets()}, ctx())
                : inclusive_scan(s.of(from), s.of(to), {.axis = s.axis, .op = operation}, ctx());
    };
  });
}

TEST_P(workspaces, of_the_scans_relatives) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [which = random.below(requested() == backend::thrust ? 2 : 3), type = random.pick(float_types),
            operation = random.pick({op::sum, op::product}),
            segments = random.one_in(2) ? 0 : any_length(5000, random)](const call_shape& s) {
      const output offsets = segments != 0 ? call_shape{segments, 1, 1}.offsets() : output();
      if (which == 0)
        inclusive_scan(s.of(type), s.of(type), {.axis = s.axis, .op = operation, .offsets = offsets}, ctx());
      if (which == 1)
        reduce(s.of(type), segments != 0 ? s.of(type, segments) : s.per_row(type), {s.axis, operation, {}, offsets},
               ctx());
      if (which == 2) linear_scan(s.of(type), s.of(type), s.of(type), {.axis = s.axis, .offsets = offsets}, ctx());
    };
  });
}

TEST_P(workspaces, of_order_statistics_and_groups) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [which = random.below(3), type = random.pick(all_types),
            count = any_length(2000, random)](const call_shape& s) {
      if (which == 0) kth_value(s.of(type), 0, s.per_row(type), s.per_row(dtype::i32), {.axis = s.axis}, ctx());
      if (which == 1) quantile(s.of(type), std::vector(count, 0.5), s.of(dtype::f32, count), {.axis = s.axis}, ctx());
      if (which == 2) group_by(s.flat(dtype::i32), s.flat(dtype::i32), call_shape{count, 1, 1}.offsets(), {}, ctx());
    };
  });
}

TEST_P(workspaces, of_scans_of_a_slice) {
  for (const dtype type : {dtype::f16, dtype::f32, dtype::f64}) {
    for (const std::int64_t length : {300, 971, 1025, 5000, 100000}) {
      const auto bytes_for = [&](std::int64_t columns) {
        const output x{nullptr, type, {17, length, columns}, {40 * length, 40, 1}, location::cuda};
        return explain([&] { inclusive_scan(x, x, {.axis = 1}, ctx()); }).workspace_bytes;
      };
      for (std::int64_t columns = 1; columns < 40; ++columns) EXPECT_LE(bytes_for(columns), bytes_for(40)) << columns;
    }
  }
}

TEST_P(workspaces, of_searches) {
  if (requested() == backend::thrust) GTEST_SKIP() << "it refuses them";
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [queries = any_length(1 << 18, random) + (1 << 17), shares = random.one_in(2)](call_shape s) {
      s.axis = 1;
      const output sorted = shares ? call_shape{1, s.length, 1}.flat(dtype::f32) : s.of(dtype::f32);
      searchsorted(sorted, s.of(dtype::f32, queries), s.of(dtype::i32, queries), {}, ctx());
    };
  });
}

TEST_P(workspaces, of_top_k) {
  expect_smaller_served([&](std::int64_t& least_length) -> sized_call {
    const std::int64_t k = least_length = any_length(20000, random);
    const std::int64_t form = std::max<std::int64_t>(random.below(6) - 2, 0);  // dense, lengths, windows or offsets
    if (form != 0) least_length = 1;
    return [k, form, type = random.pick(all_types), sorted = !random.one_in(3),
            has_ids = random.one_in(4)](call_shape s) {
      if (form == 3) s.axis = 1;
      const auto input_of = [&](dtype of) { return form == 3 ? s.flat(of) : s.of(of); };
      const topk_options options{.axis = form == 3 ? 0 : s.axis,
                                 .offsets = form == 3 ? s.offsets() : output(),
                                 .lengths = form == 1 || form == 2 ? s.per_row(dtype::i32) : output(),
                                 .starts = form == 2 ? s.per_row(dtype::i32) : output(),
                                 .sorted = sorted};
      has_ids ? topk_by_key(input_of(type), input_of(dtype::i64), k, s.of(type, k), s.of(dtype::i64, k), options, ctx())
              : topk(input_of(type), k, s.of(type, k), s.of(dtype::i64, k), options, ctx());
    };
  });
}

TEST_P(workspaces, of_sampling) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [type = random.pick({dtype::f32, dtype::bf16}), has_probabilities = random.one_in(2)](call_shape s) {
      s.axis = 1;
      sample(s.of(type), s.per_row(dtype::f32), s.per_row(dtype::i32),
             {.top_p = 0.9F, .probabilities = has_probabilities ? s.of(dtype::f32) : output()}, ctx());
    };
  });
}

TEST_P(workspaces, of_scatters) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    const auto reduce = random.one_in(3) ? std::nullopt : std::optional(random.pick({op::sum, op::max}));
    return [reduce, type = random.pick({dtype::f16, dtype::i16, dtype::i32, dtype::f32, dtype::f64}),
            other = any_length(1 << 20, random), varies = random.below(3),
            shares = random.one_in(3)](const call_shape& s) {
      const std::int64_t updates = varies == 0 ? other : s.length;
      const output y = s.of(type, varies == 1 ? other : s.length);
      const output each = s.of(dtype::i64, updates);
      const output shared{nullptr, dtype::i64, each.shape(), {1 - s.axis, s.axis}, location::cuda};
      scatter(y, shares ? shared : each, s.of(type, updates), y, {.axis = s.axis, .reduce = reduce}, ctx());
    };
  });
}

TEST_P(workspaces, of_a_slice_of_each_group_of_rows) {
  const detail::scoped_gpu_description card({132, 227 << 10, 90, 8});
  const output offsets{nullptr, dtype::i32, {1000}, location::cuda};
  for (int which = 0; which < (requested() == backend::thrust ? 4 : 5); ++which) {
    std::size_t of_narrower = 0;
    for (std::int64_t width = 1; width <= 32; ++width) {
      const auto slice = [&](dtype type, std::int64_t length, std::int64_t step = 1) {
        return output{nullptr, type, {2000, length, width}, {length * 32, 32, step}, location::cuda};
      };
      const output y = slice(dtype::f32, 100000);
      const std::optional<op> reductions[] = {std::nullopt, op::sum, op::max};
      const plan planned = explain([&] {
        if (which < 3)
          scatter(y, slice(dtype::i64, 110000, 0), slice(dtype::f32, 110000), y,
                  {.axis = 1, .reduce = reductions[which]}, ctx());
        if (which == 3) inclusive_scan(y, y, {.axis = 1, .offsets = offsets}, ctx());
        if (which == 4) linear_scan(y, slice(dtype::f64, 100000), slice(dtype::f64, 100000), {.axis = 1}, ctx());
      });
      ASSERT_GE(planned.workspace_bytes, of_narrower) << "call " << which << ", width " << width;
      of_narrower = planned.workspace_bytes;
    }
  }
}

TEST_P(workspaces, of_the_other_calls) {
  expect_smaller_served([&](std::int64_t&) -> sized_call {
    return [which = random.below(3), type = random.pick(all_types), filters = random.one_in(2)](call_shape s) {
      const output one{nullptr, dtype::i32, {}, location::cuda};
      if (which == 0) nonzero(s.of(type), s.of(dtype::i32), s.per_row(dtype::i32), {.axis = s.axis}, ctx());
      if (which == 1) unique(s.flat(type), s.flat(type), one, {.inverse = s.flat(dtype::i32)}, ctx());
      s.axis = 1;
      const output boxes{nullptr, dtype::f32, {s.rows, s.length, 4}, location::cuda};
      if (which == 2)
        nms(boxes, s.of(dtype::f32), s.of(dtype::i32, 100), s.per_row(dtype::i32),
            {.score_threshold = filters ? std::optional(0.5F) : std::nullopt}, ctx());
    };
  });
}

AXISWISE_RUN_ON(workspaces, targets({backend::automatic, backend::thrust, backend::native, backend::mergesort}));

}  // namespace
}  // namespace axiswise::test
