// The `offsets` and `lengths` of a call.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/ragged.hpp"
#include "tensor/layout.hpp"
#include "tensor/operands.hpp"

namespace axiswise::detail {

/// Checks their types and shapes against a tensor's shape. It refers to its arguments, which must outlive it.
class ragged_arguments {
 public:
  /// For a sort or a top-k, whose offsets cut a tensor of rank 1.
  ragged_arguments(const dims& shape, std::size_t axis, const input& offsets, const input& lengths);
  /// For a scan, whose offsets cut the axis of any tensor.
  ragged_arguments(const dims& shape, std::size_t axis, const input& offsets);

  [[nodiscard]] bool present() const { return static_cast<bool>(bounds_.tensor); }
  [[nodiscard]] bool has_offsets() const { return has_offsets_; }
  [[nodiscard]] std::int64_t offset_rows() const { return bounds_.tensor.size() - 1; }

  void add_to(operand_list& operands) const;

  // These two follow `check_memory`.

  /// In memory order for a dense call. Otherwise row-major, so that an error's row number finds its length.
  [[nodiscard]] row_numbering number_rows(const input& x, const input& result) const;

  /// Absent for a dense call.
  [[nodiscard]] ragged_rows rows() const;

 private:
  const dims& shape_;
  std::size_t axis_;
  bool has_offsets_;
  operand bounds_;
};

/// Throws the first fault.
void check_on_host(const ragged_rows& rows);

}  // namespace axiswise::detail
