// What the scans, `reduce` and `linear_scan` check and work out alike.
#pragma once

#include <cstddef>

#include "axiswise/detail/scan/problem.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"
#include "tensor/ragged.hpp"

namespace axiswise::detail {

scan_arithmetic checked_arithmetic(const operand& x, const operand& y, op operation, const scalar& init);

/// The rows of a scan, in the order in which it meets their items. It refers to its arguments, which must outlive it.
class scanned_axis {
 public:
  scanned_axis(const input& x, std::int64_t axis, const input& offsets, bool reverse);

  void add_offsets_to(operand_list& operands) const { ragged_.add_to(operands); }

  /// That of a tensor with an item for each row: x's without the axis, or with the ragged rows along it.
  [[nodiscard]] dims totals_shape() const;
  void check_totals_shape(const operand& totals) const;

  // These follow `check_memory`.

  /// Along axes that x repeats, `result` decides the order.
  [[nodiscard]] row_numbering number_rows(const input& result) const;
  [[nodiscard]] erased_rows items_of(const input& tensor, const row_numbering& numbering) const;
  [[nodiscard]] erased_rows totals_of(const input& totals, const row_numbering& numbering) const;
  [[nodiscard]] ragged_rows ragged() const;

 private:
  const input& x_;
  std::size_t axis_;
  ragged_arguments ragged_;
  bool reverse_;
};

}  // namespace axiswise::detail
