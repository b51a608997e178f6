#include <cmath>
#include <vector>

#include "distributed/shares.hpp"
#include "distributed/world.hpp"
#include "harness/distributions.hpp"
#include "scan/reference.hpp"

namespace axiswise::test {
namespace {

class scans : public across_ranks {
 protected:
  /// Runs the inclusive scan twice, and the exclusive one.
  void expect_right(scan_definition scan, const extents& whole, const item_rows& x, const shares& cut) {
    const std::string description = std::string(name_of(scan.op)) + " of " + to_string(whole) + ", " +
                                    name_of(scan.input) + " to " + name_of(scan.output) +
                                    (scan.reverse ? ", reverse, " : ", ") + to_string(cut);
    check_case(description, [&](random_source& mine) {
      const std::uint64_t layouts = mine.bits();
      const auto checked = [&](bool exclusive) {
        scan.exclusive = exclusive;
        result found = call(scan, whole, x, cut, random_source(layouts), mine);
        check_scan(scan, x, &found.y, &found.totals, found.by_thrust);
        return found;
      };
      const result inclusive = checked(false);
      const result exclusive = checked(true);
      const result again = checked(false);
      if (inclusive.by_thrust || exclusive.by_thrust || again.by_thrust) return;
      check_same_bits("on a rerun, y", again.y, inclusive.y);
      check_same_bits("the exclusive scan's totals", exclusive.totals, inclusive.totals);
      check_shift(scan, inclusive, exclusive.y);
    });
  }

  scan_definition any_scan() {
    scan_definition scan{.input = random.pick(all_types), .reverse = random.one_in(3)};
    scan.output = random.one_in(2)       ? scan.input
                  : is_float(scan.input) ? random.pick(float_types)
                                         : random.pick(all_types);
    scan.op = scan.output == dtype::boolean ? random.pick({op::min, op::max})
                                            : random.pick({op::sum, op::sum, op::product, op::min, op::max});
    if (is_float(scan.output) && random.one_in(6)) scan.op = op::logsumexp;
    if (random.one_in(3)) scan.init = scan.output == dtype::boolean ? 1 : 2;
    return scan;
  }

  distribution data_for(const scan_definition& scan) {
    if (scan.op == op::min || scan.op == op::max) {
      return random.pick({distribution::random_bits, distribution::rare_specials, distribution::signed_zeros});
    }
    if (!is_float(scan.output)) return scan.op == op::product ? distribution::odd_bits : distribution::random_bits;
    if (scan.op == op::product) {
      return is_float(scan.input) && random.one_in(2) ? distribution::near_one : distribution::exact_factors;
    }
    return is_float(scan.input) ? random.pick({distribution::normal, distribution::sparse, distribution::rare_specials})
                                : distribution::small_integers;
  }

  /// Of each rank's two items.
  template <class T>
  std::vector<T> scanned(const std::vector<T>& whole, op operation) {
    const std::vector<T> own(whole.begin() + 2 * own_rank(), whole.begin() + 2 * own_rank() + 2);
    return distributed::inclusive_scan(ranks(), make(own), {.op = operation}).to_vector();
  }

 private:
  struct result {
    item_rows y;  ///< of all ranks
    item_rows totals;
    bool by_thrust;
  };

  result call(const scan_definition& scan, const extents& whole, const item_rows& items, const shares& cut,
              random_source layouts, random_source& mine) {
    rank_tensors tensors(where());
    const extents size = whole.with_length(cut.own_length());
    placed_tensor& x = tensors.add_input("x", size, cut.own_part(items), any_output_layout(layouts));
    const bool in_place = scan.input == scan.output && layouts.one_in(3);
    placed_tensor& y = in_place ? x : tensors.add_output("y", size, scan.output, any_output_layout(layouts));
    placed_tensor& totals = tensors.add_output("totals", whole.with_length(1), scan.output, any_output_layout(layouts));
    tensors.upload();

    raw_tensor per_row = totals.raw();
    per_row.strides = extents{per_row.strides, whole.axis}.without_axis();
    per_row.shape = whole.without_axis();
    const scan_options options{.axis = whole.axis,
                               .op = scan.op,
                               .reverse = scan.reverse,
                               .init = scan.init ? scalar(*scan.init) : scalar(),
                               .totals = per_row.as(scan.output)};
    const bool by_thrust = run(mine, [&](const context& ctx) {
      const output to = y.raw().as(scan.output);
      scan.exclusive ? distributed::exclusive_scan(ranks(), x.raw().as(scan.input), to, options, ctx)
                     : distributed::inclusive_scan(ranks(), x.raw().as(scan.input), to, options, ctx);
    });
    tensors.download();
    result found{cut.join(y.take_result()), totals.take_result(), by_thrust};
    tensors.check_untouched();
    return found;
  }

  static void check_shift(const scan_definition& scan, const result& inclusive, const item_rows& exclusive) {
    const std::int64_t length = exclusive.length();
    const auto place = [&](std::int64_t step) { return scan.reverse ? length - 1 - step : step; };
    const auto is_nan = [&](std::uint64_t bits) {
      return is_float(scan.output) && std::isnan(decode_float(scan.output, bits));
    };
    for (std::int64_t row = 0; row < exclusive.rows(); ++row) {
      for (std::int64_t step = 0; step < length; ++step) {
        const std::uint64_t bits = inclusive.y.bits(row, place(step));
        const std::uint64_t next =
            step + 1 < length ? exclusive.bits(row, place(step + 1)) : inclusive.totals.bits(row, 0);
        if (bits == next || (is_nan(bits) && is_nan(next))) continue;
        throw wrong_result(item_name("y", row, place(step)) + " has the bits " + std::to_string(bits) +
                           ", but the next exclusive result has " + std::to_string(next));
      }
    }
  }
};

TEST_P(scans, of_any_type_operator_shares_and_layout) {
  for (int number = 0; number < case_count(400); ++number) {
    const scan_definition scan = any_scan();
    const extents whole = any_batch(random.below(random.pick({4, 30, 100, 3000})), random);
    const item_rows x = generate(scan.input, data_for(scan), whole, random);
    expect_right(scan, whole, x, shares::any(whole.length(), random));
  }
}

TEST_P(scans, of_long_shares) {
  const extents whole{{std::int64_t{rank_count()} * (platform::is_emulated() ? 20011 : 150001)}};
  for (const scan_definition& scan : {scan_definition{dtype::f32}, scan_definition{dtype::bf16},
                                      scan_definition{.input = dtype::f64, .op = op::product, .reverse = true}}) {
    const item_rows x =
        generate(scan.input, scan.op == op::sum ? distribution::sparse : distribution::near_one, whole, random);
    expect_right(scan, whole, x, shares::even(whole.length()));
  }
}

// Many short rows put a good part of all steps at an edge, and half of the items are zeros.
TEST_P(scans, never_step_the_wrong_way_at_an_edge) {
  const extents whole = rows_of(platform::is_emulated() ? 100 : 2000, std::int64_t{5} * rank_count());
  for (const dtype type : float_types) {
    expect_right({type}, whole, generate(type, distribution::sparse, whole, random), shares::even(whole.length()));
  }
}

TEST_P(scans, keep_a_product_whose_shares_are_out_of_range) {
  // The running product is 2^-1000 after an even rank, and 2^1000 after an odd one.
  std::vector<double> factors{1, 0x1p-1000};
  while (factors.size() < std::size_t{2} * rank_count()) factors.insert(factors.end(), 2, 1 / factors.back());
  const std::vector<double> expected{1, own_rank() % 2 == 0 ? 0x1p-1000 : 0x1p1000};
  EXPECT_EQ(scanned(factors, op::product), expected);
}

TEST_P(scans, keep_the_sign_of_a_zero) {
  const std::vector<float> negative_zeros(std::size_t{2} * rank_count(), -0.0F);
  for (const float sum : scanned(negative_zeros, op::sum)) EXPECT_TRUE(std::signbit(sum));
  const auto shifted = distributed::exclusive_scan(ranks(), make(std::vector<float>(2, -0.0F))).to_vector();
  EXPECT_EQ(std::signbit(shifted[0]), own_rank() != 0);
  std::vector<float> first_differs = negative_zeros;
  first_differs[0] = 0;
  for (const float least : scanned(first_differs, op::min)) EXPECT_FALSE(std::signbit(least));
}

TEST_P(scans, send_one_total) {
  const auto sums = distributed::exclusive_scan(ranks(), make(std::vector<std::uint8_t>(5000, 1))).to_vector();
  EXPECT_EQ(sums.front(), 5000 * own_rank());
  EXPECT_LE(sent.gathered_bytes, (is_on_gpu() ? 1 : 2) * 4096);
  EXPECT_EQ(sent.summed_bytes + sent.exchanged_bytes, 0);
}

AXISWISE_RUN_ACROSS_BOTH(scans);

}  // namespace
}  // namespace axiswise::test
