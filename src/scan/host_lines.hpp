#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/scan/problem.hpp"
#include "host/line.hpp"

namespace axiswise::detail::host {

/// Shows lines of a scan's input and output as arrays of accumulators. A line that already is one is used where it
/// lies, and any other goes through the caller's buffer.
template <class Acc>
class scan_lines {
 public:
  explicit scan_lines(const scan_arithmetic& arithmetic)
      : converter_(arithmetic.input, arithmetic.output),
        input_bytes_(size_of(arithmetic.input)),
        output_bytes_(size_of(arithmetic.output)),
        reads_verbatim_(converter_.reads_verbatim()),
        writes_verbatim_(converter_.writes_verbatim()) {}

  [[nodiscard]] const Acc* read(line x, std::int64_t count, Acc* buffer) const {
    if (reads_verbatim_ && x.is_array_of<Acc>()) return reinterpret_cast<const Acc*>(x.item(0));
    load(x, count, buffer);
    return buffer;
  }

  /// Has `compute(results)` fill an array, which becomes the first `count` items of y.
  template <class Compute>
  void write(line y, std::int64_t count, Acc* buffer, Compute compute) const {
    const bool is_direct = writes_verbatim_ && y.is_array_of<Acc>();
    compute(is_direct ? reinterpret_cast<Acc*>(y.item(0)) : buffer);
    if (!is_direct) store(buffer, count, y);
  }

  void store(const Acc* results, std::int64_t count, line y) const {
    if (writes_verbatim_) {
      for (std::int64_t i = 0; i < count; ++i) y.store(i, results[i]);
      return;
    }
    with_bits_of_size(output_bytes_, [=, converter = converter_](auto zero) {
      for (std::int64_t i = 0; i < count; ++i) y.store(i, static_cast<decltype(zero)>(converter.write(results[i])));
    });
  }

  /// Gives y these items of x.
  void convert(const erased_rows& x, const erased_rows& y, const row_extent& items) const {
    constexpr std::int64_t batch = 1024;
    Acc buffer[batch];
    for (std::int64_t begin = items.begin; begin < items.end(); begin += batch) {
      const std::int64_t count = lesser(batch, items.end() - begin);
      store(read(line::along(x, items.dense_row, begin), count, buffer), count, line::along(y, items.dense_row, begin));
    }
  }

 private:
  void load(line x, std::int64_t count, Acc* items) const {
    if (reads_verbatim_) {
      for (std::int64_t i = 0; i < count; ++i) items[i] = x.load<Acc>(i);
      return;
    }
    with_bits_of_size(input_bytes_, [=, converter = converter_](auto zero) {
      for (std::int64_t i = 0; i < count; ++i) items[i] = converter.read(x.load<decltype(zero)>(i));
    });
  }

  scan_converter<Acc> converter_;
  std::size_t input_bytes_;
  std::size_t output_bytes_;
  bool reads_verbatim_;
  bool writes_verbatim_;
};

}  // namespace axiswise::detail::host
