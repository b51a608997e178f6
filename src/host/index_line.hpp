#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/words.hpp"
#include "host/line.hpp"
#include "host/panels.hpp"

namespace axiswise::detail::host {

/// A line of indices. Those that are written have 4 or 8 bytes.
class index_line {
 public:
  index_line(const erased_rows& tensor, std::int64_t row)
      : items_(line::along(tensor, row)), item_bytes_(tensor.item_bytes) {}
  index_line(const erased_rows& tensor, const strip& items)
      : items_(items.in(tensor)), item_bytes_(tensor.item_bytes) {}

  [[nodiscard]] bool repeats() const { return items_.repeats(); }

  [[nodiscard]] std::uint64_t load(std::int64_t i) const { return load_bits(items_.item(i), item_bytes_, 0); }

  void store(std::int64_t i, std::int64_t value) const {
    item_bytes_ == sizeof(value) ? items_.store(i, value) : items_.store(i, static_cast<std::int32_t>(value));
  }

  /// Marks [begin, end) as holding no index.
  void pad(std::int64_t begin, std::int64_t end) const {
    const index_line local = *this;  // a copy that no store can alias stays in registers
    for (std::int64_t i = begin; i < end; ++i) local.store(i, -1);
  }

 private:
  line items_;
  std::size_t item_bytes_;
};

}  // namespace axiswise::detail::host
