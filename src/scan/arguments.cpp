#include "scan/arguments.hpp"

namespace axiswise::detail {

scan_arithmetic checked_arithmetic(const operand& x, const operand& y, op operation, const scalar& init) {
  check_enum("op", operation, op::logsumexp);
  const dtype from = checked_dtype(x);
  const dtype to = checked_dtype(y);
  if (!is_float(to)) {
    if (is_float(from)) reject("x is ", name_of(from), " and y is ", name_of(to), ": floats scan only into floats");
    check_takes_operator(to, operation);
    if (operation == op::logsumexp) reject("logsumexp needs a float output, but y is ", name_of(to));
    check_holds(to, "init", init);
  }
  return {from, to, operation, init};
}

scanned_axis::scanned_axis(const input& x, std::int64_t axis, const input& offsets, bool reverse)
    : x_(x), axis_(checked_axis(axis, x.shape())), ragged_(x.shape(), axis_, offsets), reverse_(reverse) {}

dims scanned_axis::totals_shape() const {
  if (!ragged_.present()) return without_axis(x_.shape(), axis_);
  dims shape = x_.shape();
  shape[axis_] = ragged_.offset_rows();
  return shape;
}

void scanned_axis::check_totals_shape(const operand& totals) const {
  if (!ragged_.present()) return check_item_per_row(totals, x_.shape(), axis_);
  if (totals.tensor.shape() != totals_shape()) {
    reject(totals.name, " has shape ", totals.tensor.shape(), ", but the offsets give ", ragged_.offset_rows(),
           " rows, and so ", totals_shape());
  }
}

row_numbering scanned_axis::number_rows(const input& result) const {
  return row_numbering::by_memory_order(x_, result, axis_);
}

erased_rows scanned_axis::items_of(const input& tensor, const row_numbering& numbering) const {
  const erased_rows rows = numbering.rows_of(tensor);
  return reverse_ && tensor.size() != 0 ? reversed(rows, tensor.shape()[axis_]) : rows;
}

erased_rows scanned_axis::totals_of(const input& totals, const row_numbering& numbering) const {
  return ragged_.present() ? items_of(totals, numbering) : numbering.item_per_row(totals);
}

ragged_rows scanned_axis::ragged() const {
  ragged_rows rows = ragged_.rows();
  rows.mirrored = reverse_;
  return rows;
}

}  // namespace axiswise::detail
