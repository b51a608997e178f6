#include "tensor/ragged.hpp"

#include "tensor/bad_data.hpp"

namespace axiswise::detail {
namespace {

void check_offsets_shape(const input& offsets) {
  if (offsets.rank() != 1 || offsets.size() == 0) {
    reject("offsets has shape ", offsets.shape(), ", but must be [rows + 1]");
  }
}

}  // namespace

ragged_arguments::ragged_arguments(const dims& shape, std::size_t axis, const input& offsets, const input& lengths)
    : shape_(shape),
      axis_(axis),
      has_offsets_(offsets),
      bounds_(offsets ? operand{"offsets", offsets} : operand{"lengths", lengths}) {
  if (!present()) return;
  if (offsets && lengths) reject("offsets and lengths are both given; use one");
  checked_integers(bounds_);
  if (offsets && shape.size() != 1) reject("offsets cut a tensor of rank 1, not one of shape ", shape);
  offsets ? check_offsets_shape(offsets) : check_item_per_row(bounds_, shape, axis);
}

ragged_arguments::ragged_arguments(const dims& shape, std::size_t axis, const input& offsets)
    : shape_(shape), axis_(axis), has_offsets_(offsets), bounds_{"offsets", offsets} {
  if (!present()) return;
  checked_integers(bounds_);
  check_offsets_shape(offsets);
}

void ragged_arguments::add_to(operand_list& operands) const {
  if (present()) operands.reads(bounds_);
}

row_numbering ragged_arguments::number_rows(const input& x, const input& result) const {
  return present() ? row_numbering(shape_, axis_) : row_numbering::by_memory_order(x, result, axis_);
}

ragged_rows ragged_arguments::rows() const {
  if (!present()) return {};
  const input& bounds = bounds_.tensor;
  const row_numbering numbering = has_offsets_ ? row_numbering({bounds.size(), 1}, 1) : row_numbering(shape_, axis_);
  ragged_rows rows;
  rows.bounds = numbering.item_per_row(bounds);
  rows.sign_bit = sign_bit_of(bounds.type());
  rows.by_offsets = has_offsets_;
  rows.count = has_offsets_ ? offset_rows() : numbering.rows();
  rows.dense_length = shape_[axis_];
  return rows;
}

void check_on_host(const ragged_rows& rows) {
  for (std::int64_t i = 0; i < rows.bound_count(); ++i) {
    if (const data_fault fault = rows.fault_of(i); fault != data_fault::none)
      fail_for_bad_data(fault, i, rows.bound(i));
  }
}

}  // namespace axiswise::detail
