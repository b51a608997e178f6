#include <algorithm>
#include <vector>

#include "distributed/shares.hpp"
#include "distributed/world.hpp"
#include "harness/distributions.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

class topks : public across_ranks {
 protected:
  void expect_right(const extents& whole, std::int64_t k) {
    const dtype type = random.pick(all_types);
    const distribution data = random.pick(sort_distributions);
    const shares cut = shares::any(whole.length(), random);
    const topk_options options{.axis = whole.axis,
                               .largest = random.one_in(2),
                               .nans = random.pick({nan_order::greatest, nan_order::least}),
                               .sorted = !random.one_in(3)};
    const item_rows keys = generate(type, data, whole, random);
    const std::string description = "top " + std::to_string(k) + " of " + to_string(whole) + ", " + name_of(type) +
                                    ", " + name_of(data) + ", " + to_string(cut);
    check_case(description, [&](random_source& mine) {
      rank_tensors tensors(where());
      const auto& x =
          tensors.add_input("x", whole.with_length(cut.own_length()), cut.own_part(keys), any_output_layout(mine));
      auto& values = tensors.add_output("values", whole.with_length(k), type, any_output_layout(mine));
      auto& indices = tensors.add_output("indices", whole.with_length(k), dtype::i64, any_output_layout(mine));
      const bool has_values = !mine.one_in(5);
      const bool has_indices = !has_values || !mine.one_in(5);
      tensors.upload();
      run(mine, [&](const context& ctx) {
        distributed::topk(ranks(), x.raw().as(type), k, has_values ? values.raw().as(type) : output(),
                          has_indices ? indices.raw().as(dtype::i64) : output(), options, ctx);
      });
      tensors.download();

      const item_rows order = stable_order(keys, type, options.largest, options.nans, sizeof(std::int64_t));
      item_rows expected_values(size_of(type), whole.rows(), k);
      item_rows expected_indices(sizeof(std::int64_t), whole.rows(), k);
      for (std::int64_t row = 0; row < whole.rows(); ++row) {
        std::vector<std::uint64_t> chosen(k);
        for (std::int64_t i = 0; i < k; ++i) chosen[i] = order.bits(row, i);
        if (!options.sorted) std::sort(chosen.begin(), chosen.end());
        for (std::int64_t i = 0; i < k; ++i) {
          expected_indices.set_bits(row, i, chosen[i]);
          expected_values.set_bits(row, i, keys.bits(row, static_cast<std::int64_t>(chosen[i])));
        }
      }
      if (has_values) check_same_bits("values", values.take_result(), expected_values);
      if (has_indices) check_same_bits("indices", indices.take_result(), expected_indices);
      tensors.check_untouched();
    });
  }
};

TEST_P(topks, of_any_type_data_shares_and_layout) {
  for (int number = 0; number < case_count(400); ++number) {
    const std::int64_t length = random.below(random.pick({4, 30, 100, 3000}));
    const std::int64_t k =
        random.pick({length, random.below(length + 1), random.below(std::min<std::int64_t>(length, 8) + 1)});
    expect_right(any_batch(length, random), k);
  }
}

TEST_P(topks, of_sharded_vocabularies) {
  const std::int64_t vocabulary = platform::is_emulated() ? 20011 : 128256;
  for (const std::int64_t k : {1, 50, 2048})
    expect_right(rows_of(k == 50 && !platform::is_emulated() ? 16 : 2, vocabulary), k);
}

TEST_P(topks, send_k_candidates_a_row) {
  constexpr std::int64_t rows = 20;
  constexpr std::int64_t k = 50;
  const auto zero = make(std::vector<float>{0});
  const auto top = distributed::topk(ranks(), zero.broadcast({rows, 1000}), k);
  EXPECT_EQ(top.indices.to_vector().back(), k - 1);
  EXPECT_LE(sent.gathered_bytes, rows * k * (sizeof(float) + sizeof(std::int64_t)) + (is_on_gpu() ? 1 : 2) * 4096);
  EXPECT_EQ(sent.summed_bytes + sent.exchanged_bytes, 0);
}

AXISWISE_RUN_ACROSS_BOTH(topks);

}  // namespace
}  // namespace axiswise::test
