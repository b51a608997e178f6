// The checks that concern all the tensors of a call together.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "axiswise/context.hpp"
#include "tensor/checks.hpp"

namespace axiswise::detail {

/// What a call reads and writes. It refers to the tensors, which must outlive it.
class operand_list {
 public:
  // Each refuses a tensor that is absent, or not in the same place as the first.
  void reads(const operand& x);
  void writes(const operand& x);
  /// An output of values, which may be exactly `source`.
  void writes_or_replaces(const operand& x, const operand& source);

  [[nodiscard]] location where() const { return entries_[0].tensor->location(); }

  /// Null and misaligned pointers, overlap, what the processor can reach, and for a GPU call the workspace and status.
  void check_memory(const context& ctx) const;

  /// Adds those that are in a `tensor`'s memory.
  void add_tensors_to(runtime::ordered_use& use) const;

 private:
  static constexpr std::size_t usual_operands = 8;

  struct entry {
    const char* name;
    const input* tensor;
    bool written;
    const input* may_replace;

    [[nodiscard]] operand named() const { return {name, *tensor}; }
    /// False when empty, and for null data under `explain`.
    [[nodiscard]] bool has_memory() const { return tensor->size() != 0 && view_access::address(*tensor) != nullptr; }
  };

  void add(const entry& added);
  void check_overlap() const;
  void check_workspace(const context& ctx) const;
  void check_context_memory(const char* name, const input& memory, const context& ctx) const;

  [[nodiscard]] const entry* begin() const { return many_.empty() ? entries_.data() : many_.data(); }
  [[nodiscard]] const entry* end() const { return begin() + count_; }

  std::array<entry, usual_operands> entries_{};
  std::vector<entry> many_;  ///< all of them, once they are more; so only such a call allocates
  std::size_t count_ = 0;
};

}  // namespace axiswise::detail
