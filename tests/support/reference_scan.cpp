#include <cstdint>

#include "support/folds.hpp"
#include "support/reference.hpp"

namespace axiswise::test {
namespace {

template <class Fold>
void check_rows(const Fold& empty, const scan_definition& scan, const item_rows& x, const item_rows& y,
                const item_rows* totals) {
  for (std::int64_t row = 0; row < x.rows(); ++row) {
    Fold fold = empty;
    const auto check = [&](const char* name, const item_rows& actual, std::int64_t i) {
      const std::uint64_t bits = actual.bits(row, i);
      if (!fold.accepts(bits)) throw wrong_result(item_name(name, row, i) + " is " + fold.compare(bits));
    };
    for (std::int64_t step = 0; step < x.length(); ++step) {
      const std::int64_t i = scan.reverse ? x.length() - 1 - step : step;
      if (scan.exclusive) check("y", y, i);
      fold.add(x.bits(row, i));
      if (!scan.exclusive) check("y", y, i);
    }
    if (totals != nullptr) check("totals", *totals, 0);
  }
}

}  // namespace

void check_scan(const scan_definition& scan, const item_rows& x, const item_rows& y, const item_rows* totals) {
  with_fold(scan, sum_bound::of_scan, [&](const auto& empty) { check_rows(empty, scan, x, y, totals); });
}

}  // namespace axiswise::test
