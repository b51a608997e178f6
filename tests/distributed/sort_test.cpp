#include <malloc.h>

#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

#include "distributed/shares.hpp"
#include "distributed/world.hpp"
#include "harness/distributions.hpp"
#include "runtime/runtime.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

enum class form { sort, argsort, by_key, by_key_with_records };

class sorts : public across_ranks {
 protected:
  void expect_right(form called, dtype type, distribution data, const shares& cut) {
    const sort_options options{.descending = random.one_in(2),
                               .nans = random.pick({nan_order::greatest, nan_order::least})};
    const dtype value_type = random.pick(all_types);
    const std::int64_t fields = called == form::by_key_with_records ? random.below(5) : 1;
    const item_rows keys = generate(type, data, 1, cut.bounds.back(), random);
    const item_rows values = generate(value_type, distribution::random_bits, fields, cut.bounds.back(), random);
    const std::string description = "form " + std::to_string(static_cast<int>(called)) + ", " + name_of(type) + ", " +
                                    name_of(data) + ", " + to_string(cut);
    check_case(description, [&](random_source& mine) {
      rank_tensors tensors(where());
      const auto output_for = [&](placed_tensor& source, const extents& size, dtype item) -> placed_tensor& {
        return mine.one_in(3) ? source : tensors.add_output("an output", size, item, any_output_layout(mine));
      };
      const extents size{{cut.own_length()}};
      const extents value_size = called == form::by_key_with_records ? extents{{cut.own_length(), fields}, 0} : size;
      placed_tensor& x = tensors.add_input("keys", size, cut.own_part(keys), any_output_layout(mine));
      placed_tensor& v = tensors.add_input("values", value_size, cut.own_part(values), any_output_layout(mine));
      placed_tensor& sorted_keys = output_for(x, size, type);
      placed_tensor& sorted_values = output_for(v, value_size, value_type);
      placed_tensor& indices = tensors.add_output("indices", size, dtype::i64, any_output_layout(mine));
      tensors.upload();
      run(mine, [&](const context& ctx) {
        if (called == form::sort) {
          distributed::sort(ranks(), x.raw().as(type), sorted_keys.raw().as(type), options, ctx);
        } else if (called == form::argsort) {
          distributed::argsort(ranks(), x.raw().as(type), indices.raw().as(dtype::i64), options, ctx);
        } else {
          distributed::sort_by_key(ranks(), x.raw().as(type), v.raw().as(value_type), sorted_keys.raw().as(type),
                                   sorted_values.raw().as(value_type), options, ctx);
        }
      });
      tensors.download();

      const item_rows order = stable_order(keys, type, options.descending, options.nans, sizeof(std::int64_t));
      if (called == form::argsort) {
        check_same_bits("indices", indices.take_result(), cut.own_part(order));
      } else {
        check_same_bits("keys", sorted_keys.take_result(), cut.own_part(permuted(keys, order)));
      }
      if (called == form::by_key || called == form::by_key_with_records) {
        check_same_bits("values", sorted_values.take_result(), cut.own_part(each_row_permuted(values, order)));
      }
      tensors.check_untouched();
    });
  }

  form any_form() { return random.pick({form::sort, form::argsort, form::by_key, form::by_key_with_records}); }

 private:
  static item_rows each_row_permuted(const item_rows& fields, const item_rows& order) {
    item_rows moved = fields;
    for (std::int64_t field = 0; field < fields.rows(); ++field) {
      for (std::int64_t i = 0; i < fields.length(); ++i) {
        moved.set_bits(field, i, fields.bits(field, static_cast<std::int64_t>(order.bits(0, i))));
      }
    }
    return moved;
  }
};

TEST_P(sorts, of_any_type_data_shares_and_layout) {
  for (int number = 0; number < case_count(400); ++number) {
    const std::int64_t length = random.below(random.pick({4, 40, 400, 4000}));
    const form called = any_form();
    const dtype type = random.pick(all_types);
    const distribution data = random.pick(sort_distributions);
    expect_right(called, type, data, shares::any(length, random));
  }
}

// On the host, these are sorted in pieces and merged by several threads.
TEST_P(sorts, of_long_shares) {
  const std::int64_t length = std::int64_t{rank_count()} * (platform::is_emulated() ? 9000
                                                            : is_on_gpu()           ? 700000
                                                                                    : 70000);
  for (const form called : {form::sort, form::argsort, form::by_key, form::by_key_with_records}) {
    expect_right(called, dtype::f32, distribution::half_nan, shares::even(length));
    const dtype type = random.pick(all_types);
    const distribution data = random.pick(sort_distributions);
    expect_right(called, type, data, shares::any(length, random));
  }
}

TEST_P(sorts, send_an_item_only_if_it_belongs_elsewhere) {
  constexpr std::int64_t length = 1000;
  std::vector<std::int32_t> rising(length);
  std::iota(rising.begin(), rising.end(), own_rank() * length);
  EXPECT_EQ(distributed::sort(ranks(), make(rising)).to_vector(), rising);
  const auto of_equal_keys = distributed::argsort(ranks(), make(std::vector<float>(length, 7))).to_vector();
  EXPECT_EQ(of_equal_keys, std::vector<std::int64_t>(rising.begin(), rising.end()));
  EXPECT_EQ(sent.exchanged_bytes, 0);

  const auto keys = make(rising);
  const auto reversed = distributed::sort_by_key(ranks(), keys, keys, {.descending = true});
  EXPECT_EQ(reversed.values.to_vector().front(), (rank_count() - own_rank()) * length - 1);
  const bool is_middle_rank = 2 * own_rank() + 1 == rank_count();
  EXPECT_EQ(sent.exchanged_bytes, is_middle_rank ? 0 : length * 2 * sizeof(std::int32_t));
}

AXISWISE_RUN_ACROSS_BOTH(sorts);

using sort_scratch = across_ranks;

/// The most that the heap grows while `work` runs, as far as another thread sees.
std::size_t heap_growth(const std::function<void()>& work) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = in_use();
  std::size_t most = before;
  std::atomic<bool> is_done = false;
  std::thread watcher([&] {
    for (; !is_done; std::this_thread::sleep_for(std::chrono::microseconds(200))) most = std::max(most, in_use());
  });
  work();
  is_done = true;
  watcher.join();
  return most - before;
}

TEST_P(sort_scratch, is_at_most_three_times_the_share) {
  if (rank_count() == 1) GTEST_SKIP() << "one rank makes the one-GPU call";
  constexpr std::size_t allowance = 1 << 20;
  if (!is_on_gpu()) {
    constexpr std::int64_t length = 1 << 21;
    tensor<float16> x = make(std::vector<float16>(length, {static_cast<std::uint16_t>(own_rank())}));
    EXPECT_LE(heap_growth([&] { distributed::sort(ranks(), x, x); }), 3 * length * sizeof(float16) + allowance);
    return;
  }
  // The ranks describe different cards. Off Hopper, one GPU gives some of these sorts to Thrust.
  const detail::scoped_gpu_description card(own_rank() == 0 ? detail::gpu_description{132, 227 << 10, 90, 8}
                                                            : detail::gpu_description{108, 163 << 10, 80, 1});
  for (const std::int64_t length :
       {std::int64_t{3000}, std::int64_t{700001}, std::int64_t{1} << 26, std::int64_t{5} << 30}) {
    for (const dtype type : {dtype::u8, dtype::bf16, dtype::f32, dtype::i64}) {
      for (const std::int64_t step : {1, 3}) {
        const auto planned = [&](dtype item) { return output(nullptr, item, {length}, {step}, where()); };
        const output records(nullptr, dtype::u8, {length, 3}, {3 * step, 1}, where());
        const auto expect_within = [&](std::size_t payload_bytes, const std::function<void()>& call) {
          EXPECT_LE(explain(call).workspace_bytes, 3 * length * (size_of(type) + payload_bytes) + allowance)
              << length << " " << name_of(type) << " with " << payload_bytes << ", " << step << " apart";
        };
        const output x = planned(type);
        expect_within(0, [&] { distributed::sort(ranks(), x, x); });
        expect_within(8, [&] { distributed::argsort(ranks(), x, planned(dtype::i64)); });
        expect_within(1, [&] { distributed::sort_by_key(ranks(), x, planned(dtype::i8), x, planned(dtype::i8)); });
        expect_within(3 + 12, [&] { distributed::sort_by_key(ranks(), x, records, x, records); });
      }
    }
  }
}

AXISWISE_RUN_ACROSS_BOTH(sort_scratch);

}  // namespace
}  // namespace axiswise::test
