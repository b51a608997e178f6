#include <cstdint>

#include "harness/folds.hpp"
#include "scan/reference.hpp"

namespace axiswise::test {
namespace {

template <class Fold>
void check_rows(const Fold& empty, const scan_definition& scan, const item_rows& x, const item_rows* y,
                const item_rows* totals) {
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    Fold fold = empty;
    const auto check = [&](const char* name, const item_rows& actual, std::int64_t i) {
      const std::uint64_t bits = actual.bits(row, i);
      if (!fold.accepts(bits)) throw wrong_result(item_name(name, row, i) + " is " + fold.compare(bits));
    };
    for (std::int64_t step = 0; step < x.length(); ++step) {
      const std::int64_t i = scan.reverse ? x.length() - 1 - step : step;
      if (y != nullptr && scan.exclusive) check("y", *y, i);
      fold.add(x.bits(row, i));
      if (y != nullptr && !scan.exclusive) check("y", *y, i);
    }
    if (totals != nullptr) check("totals", *totals, 0);
  }
}

double value_of(dtype type, std::uint64_t bits) {
  if (is_float(type)) return decode_float(type, bits);
  return is_signed_integer(type) ? static_cast<double>(decode_signed(type, bits)) : static_cast<double>(bits);
}

/// A float sum moves only the way its item points, and at a zero not at all.
void check_steps(const scan_definition& scan, const item_rows& x, const item_rows& y) {
  const auto place = [&](std::int64_t step) { return scan.reverse ? x.length() - 1 - step : step; };
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    for (std::int64_t step = 1; step < x.length(); ++step) {
      const double item = value_of(scan.input, x.bits(row, place(scan.exclusive ? step - 1 : step)));
      const double before = decode_float(scan.output, y.bits(row, place(step - 1)));
      const double after = decode_float(scan.output, y.bits(row, place(step)));
      if ((after < before && item >= 0) || (after > before && item <= 0)) {
        throw wrong_result(item_name("y", row, place(step)) + " steps against its item, " + std::to_string(item));
      }
    }
  }
}

}  // namespace

void check_scan(const scan_definition& scan, const item_rows& x, const item_rows* y, const item_rows* totals,
                bool by_thrust) {
  with_fold(scan, by_thrust ? sum_bound::of_thrust_scan : sum_bound::of_scan,
            [&](const auto& empty) { check_rows(empty, scan, x, y, totals); });
  if (y != nullptr && scan.op == op::sum && is_float(scan.output) && !by_thrust) check_steps(scan, x, *y);
}

}  // namespace axiswise::test
