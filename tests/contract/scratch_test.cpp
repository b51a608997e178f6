// Where a GPU call's scratch comes from, and how much of it there is.
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "harness/operations.hpp"
#include "harness/planner.hpp"
#include "harness/sizes.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

/// Hands out guarded memory, and keeps it to be checked.
class recording_allocator : public allocator {
 public:
  explicit recording_allocator(const site& place) : site_(place) {}

  void* allocate(std::size_t bytes, CUstream_st*) override { return lent.emplace_back(site_, bytes).get().data; }
  void deallocate(void* data, std::size_t bytes, CUstream_st*) noexcept override { returned.push_back({data, bytes}); }

  std::deque<guarded_workspace> lent;
  std::vector<workspace> returned;

 private:
  site site_;
};

class scratch : public backend_test {
 protected:
  using check = void (*)(trial& prepared, std::size_t needed_bytes);

  void check_with_plan(const any_case& tested, check body) {
    check_case(tested.description(), [&](std::uint64_t seed) {
      random_source data(seed);
      const auto owned = tested.prepare(place, data);
      trial& prepared = *owned;
      prepared.upload();
      // A plan covers smaller calls too, so it is an allocator that learns what this one needs.
      recording_allocator asked(place);
      prepared.call({.backend = requested(), .allocator = &asked});
      prepared.check();
      const std::size_t bytes = asked.lent.empty() ? 0 : asked.lent[0].get().bytes;
      require(bytes <= explain([&] { prepared.call(ctx()); }).workspace_bytes, "the call needs more than its plan");
      prepared.upload();
      calls_with_scratch_ += bytes != 0 ? 1 : 0;
      body(prepared, bytes);
    });
  }

  void check_every_operation(check body) {
    for (const operation& which : all_operations()) {
      if (which.request_for(requested()) != requested()) continue;
      for (const any_case& tested : which.examples(random)) check_with_plan(tested, body);
    }
    EXPECT_GT(calls_with_scratch_, 0);
  }

 private:
  int calls_with_scratch_ = 0;
};

TEST_P(scratch, the_needed_bytes_are_enough_and_one_fewer_is_an_error) {
  check_every_operation([](trial& prepared, std::size_t bytes) {
    guarded_workspace space(prepared.place(), bytes);
    recording_allocator unused(prepared.place());
    context given{.backend = requested(), .workspace = space.get(), .allocator = &unused};
    if (bytes != 0) {
      given.workspace.bytes = bytes - 1;
      const auto refused = refuses(errc::invalid_argument, std::to_string(bytes), [&] { prepared.call(given); });
      require(refused, std::string("with one byte fewer: ") + refused.message());
      prepared.check_nothing_written();
      given.workspace.bytes = bytes;
    }
    for (int use = 0; use < 2; ++use) {  // the second finds what the first left behind
      prepared.upload();
      prepared.call(given);
      prepared.check();
    }
    space.check_guards();
    require(unused.lent.empty(), "the allocator was used beside a workspace");
  });
}

TEST_P(scratch, an_allocator_lends_it_and_gets_it_back) {
  check_every_operation([](trial& prepared, std::size_t bytes) {
    recording_allocator source(prepared.place());
    prepared.call({.backend = requested(), .allocator = &source});
    prepared.check();
    require(source.lent.size() == (bytes == 0 ? 0 : 1), std::to_string(source.lent.size()) + " allocations");
    require(source.returned.size() == source.lent.size(), "the scratch was not given back");
    if (bytes == 0) return;
    const workspace lent = source.lent[0].get();
    require(source.returned[0].data == lent.data && source.returned[0].bytes == bytes, "other memory was given back");
    source.lent[0].check_guards();
  });
}

TEST_P(scratch, the_pool_works_after_it_is_emptied) {
  for (int use = 0; use < 2; ++use) {
    expect_right(sort_case{.size = rows_of(1, 40000 + use)});
    release_cached_memory();
  }
}

AXISWISE_RUN_ON(scratch, targets({backend::automatic, backend::thrust, backend::native, backend::mergesort}));

/// The documented limits on the scratch of the hand-written kernels.
class scratch_limits : public backend_test {
 protected:
  static constexpr std::int64_t most_items = std::int64_t{1} << 23;

  static std::vector<extents> sizes_of_about(std::int64_t items) {
    std::vector<extents> sizes;
    for (const std::int64_t length : lengths_around_tiles(items - 1)) {
      for (const std::int64_t rows : {std::int64_t{1}, items / length}) {
        sizes.push_back(rows_of(rows, length));
        if (rows > 1) sizes.push_back(columns_of(rows, length));
      }
    }
    return sizes;
  }

  static bool is_dense(const extents& size) { return size.axis == -1; }

  void expect_within_limit(planner& plan_of, const sort_case& sorted) {
    check_case(to_string(sorted), [&](std::uint64_t) {
      const plan planned = plan_of(sorted);
      const std::size_t index_bytes = sorted.has_payload() ? 4 : 0;
      const std::size_t item_bytes =
          size_of(sorted.type) + (sorted.has_values() ? size_of(sorted.form.payload) : index_bytes);
      const std::size_t one_copy = item_bytes * static_cast<std::size_t>(sorted.size.rows() * sorted.size.length());
      const bool doubled = !sorted.has_sorted_keys() || !is_dense(sorted.size) || sorted.keys_in_place;
      const bool in_one_block =
          sorted.size.length() <= 1024 || planned.algorithm.starts_with("block_") || planned.algorithm == "key_ranges";
      const std::size_t limit =
          in_one_block && is_dense(sorted.size) ? 0 : (one_copy + one_copy / 10 + (1 << 20)) * (doubled ? 2 : 1);
      require(planned.workspace_bytes <= limit, planned.algorithm + " takes " +
                                                    std::to_string(planned.workspace_bytes) +
                                                    " bytes, over the limit of " + std::to_string(limit));
    });
  }
};

TEST_P(scratch_limits, a_sort_takes_about_one_copy_or_two) {
  const detail::scoped_gpu_description full_size_card({132, 227 << 10});
  planner with_memory(where(), requested(), most_items);
  for (const extents& size : sizes_of_about(most_items)) {
    for (const sort_form form : all_sort_forms) {
      for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
        expect_within_limit(with_memory, {.size = size, .type = type, .form = form});
      }
    }
  }
}

TEST_P(scratch_limits, a_sort_takes_no_more_on_a_small_card) {
  for (const std::size_t kib : {64, 99}) {
    const detail::scoped_gpu_description small_card({40, kib << 10});
    planner with_memory(where(), requested(), most_items);
    for (const std::int64_t length : {5121, 8193, 12289, 20481}) {
      for (const dtype type : {dtype::f16, dtype::f32, dtype::i64}) {
        expect_within_limit(with_memory, {rows_of(most_items / length, length), type, {sort_call::sort}});
      }
    }
  }
}

TEST_P(scratch_limits, a_ragged_sort_takes_a_copy_and_a_quarter) {
  if (requested() != backend::native) GTEST_SKIP() << "this backend sorts ragged rows by two dense sorts";
  for (const std::size_t kib : {64, 99, 163, 227}) {
    const detail::scoped_gpu_description card({108, kib << 10});
    planner with_memory(where(), requested(), most_items);
    for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
      const std::size_t one_copy = size_of(type) * most_items;
      const raggedness many = by_offsets(std::vector<std::int64_t>(most_items / 4096, 4096));
      const sort_case sorted{.size = many.flat_size(), .type = type, .form = {sort_call::sort}, .ragged = many};
      EXPECT_LE(with_memory(sorted).workspace_bytes, one_copy + one_copy / 4 + (1 << 20))
          << kib << " KiB, " << to_string(sorted);
    }
  }
}

TEST_P(scratch_limits, a_sort_in_place_takes_about_two_copies) {
  planner worst_case(where(), requested(), 0);
  for (const extents& size : sizes_of_about(std::int64_t{1} << 30)) {
    for (const sort_form form : main_sort_forms) {
      for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::i64}) {
        expect_within_limit(worst_case,
                            {.size = size, .type = type, .form = form, .keys_in_place = true, .values_in_place = true});
      }
    }
  }
}

TEST_P(scratch_limits, a_top_k_takes_twice_its_outputs_and_a_twentieth_of_its_input) {
  if (requested() != backend::native) GTEST_SKIP() << "this backend sorts whole rows";
  planner worst_case(where(), requested(), 0);
  for (int number = 0; number < 6000; ++number) {
    const detail::gpu_description gpu = random.pick(
        {detail::gpu_description{132, 227 << 10, 90, 8}, {108, 163 << 10, 80}, {84, 99 << 10, 86}, {40, 64 << 10, 75}});
    const detail::scoped_gpu_description card(gpu);
    const std::int64_t rows = any_length(random.one_in(4) ? 1 << 18 : 2048, random);
    const std::int64_t length = any_length((std::int64_t{1} << 31) / rows, random);
    const std::int64_t k = random.pick({any_length(length, random), 1 + random.below(length), length});
    const extents size = random.one_in(4) ? columns_of(rows, length) : rows_of(rows, length);
    topk_case selected = any_topk(size, k, random.pick(all_types), random);
    if (random.one_in(2)) selected.ragged = {.lengths = std::vector(rows, length), .by_offsets = random.one_in(3)};
    if (selected.ragged && selected.ragged->by_offsets) selected.size = selected.ragged->flat_size();
    selected = with_any_options(selected, random);
    check_case(to_string(selected), [&](std::uint64_t) {
      const std::size_t input_bytes = size_of(selected.type) * selected.items();
      const std::size_t output_bytes = (size_of(selected.type) + size_of(selected.index_type)) * rows * k;
      const bool sorts_strided_rows = selected.sorted && !is_dense(selected.size);
      // A small card's block cannot hold such a k, and the outputs are too small to make up for a row's bins.
      const bool may_have_bins = gpu.shared_bytes_per_block < (163 << 10) && k > 1024 && k < 8192;
      const std::size_t limit = input_bytes / 20 + 2 * output_bytes + (sorts_strided_rows ? output_bytes / 4 : 0) +
                                (may_have_bins ? rows * (17 << 10) : 0) + (4 << 20);
      const plan planned = worst_case(selected);
      require(planned.workspace_bytes <= limit, planned.algorithm + " takes " +
                                                    std::to_string(planned.workspace_bytes) +
                                                    " bytes, over the limit of " + std::to_string(limit));
    });
  }
}

TEST_P(scratch_limits, reductions_recurrences_and_order_statistics_take_as_little_as_a_top_k) {
  if (requested() != backend::native) GTEST_SKIP() << "this backend sorts whole rows";
  for (int number = 0; number < 3000; ++number) {
    const std::int64_t rows = any_length(1 << 18, random);
    const extents size{{rows, any_length((std::int64_t{1} << 32) / rows, random)}, random.below(2)};
    const dtype type = random.pick(float_types);
    const output x{nullptr, type, size.shape, location::cuda};
    const auto expect_within_limit = [&](const char* name, const output& y,
                                         const std::function<void(const output&)>& call) {
      const std::size_t limit = size_of(type) * x.size() / 20 + 2 * y.item().bytes * y.size() + (4 << 20);
      EXPECT_LE(explain([&] { call(y); }).workspace_bytes, limit)
          << name << " of " << name_of(type) << ' ' << to_string(size);
    };
    const output per_row{nullptr, type, size.without_axis(), location::cuda};
    const std::vector<double> q(any_length(300, random));
    expect_within_limit("reduce", per_row,
                        [&](const output& y) { reduce(x, y, {size.axis, random.pick(all_ops)}, ctx()); });
    expect_within_limit("linear_scan", x, [&](const output& y) { linear_scan(x, x, y, {size.axis}, ctx()); });
    expect_within_limit("kth_value", per_row, [&](const output& y) { kth_value(x, 0, y, {}, {size.axis}, ctx()); });
    expect_within_limit("quantile", {nullptr, type, size.with_length(std::ssize(q)).shape, location::cuda},
                        [&](const output& y) { quantile(x, q, y, {size.axis}, ctx()); });
  }
}

TEST_P(scratch_limits, a_scatter_of_integers_or_extremes_takes_no_copy_of_its_updates) {
  if (requested() != backend::native) GTEST_SKIP() << "this backend sorts the indices";
  for (const dtype type : all_types) {
    for (const op reduce : {op::sum, op::product, op::min, op::max}) {
      if ((is_float(type) || type == dtype::boolean) && (reduce == op::sum || reduce == op::product)) continue;
      const output y{nullptr, type, {1000}, location::cuda};
      const output indices{nullptr, dtype::i32, {1 << 26}, location::cuda};
      const plan planned = explain([&] {
        scatter(y, indices, output(nullptr, type, indices.shape(), location::cuda), y, {.reduce = reduce}, ctx());
      });
      EXPECT_LT(planned.workspace_bytes, std::size_t{64} << 10) << name_of(type) << ' ' << name_of(reduce);
    }
  }
}

TEST_P(scratch_limits, a_dense_scan_takes_a_hundredth_of_its_input) {
  planner worst_case(where(), requested(), 0);
  for (const extents& size : sizes_of_about(std::int64_t{1} << 30)) {
    for (const scan_definition& scan : {scan_definition{dtype::u8}, scan_definition{dtype::u8, dtype::i64},
                                        scan_definition{dtype::f32}, scan_definition{dtype::f64}}) {
      const scan_case scanned{size, scan};
      check_case(to_string(scanned), [&](std::uint64_t) {
        const std::size_t input_bytes = size_of(scan.input) * static_cast<std::size_t>(size.rows() * size.length());
        const std::size_t bytes = worst_case(scanned).workspace_bytes;
        require(bytes <= input_bytes / 100 + (64 << 10), "it takes " + std::to_string(bytes) + " bytes");
      });
    }
  }
}

AXISWISE_RUN_ON(scratch_limits, targets({backend::native, backend::mergesort}));

}  // namespace
}  // namespace axiswise::test
