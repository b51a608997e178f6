// Tasks that make a case's inputs. Each item depends on its index alone, so every run sees the same data.
#pragma once

#include <cmath>
#include <cstdint>

#include "items.hpp"

namespace axiswise::bench {

/// In [0, 1).
AXISWISE_HOST_DEVICE double fraction(std::uint64_t random) { return static_cast<double>(random >> 11) * 0x1p-53; }

/// Arrays of different streams are unrelated.
enum class random_stream : std::uint64_t { items, operands, indices };

AXISWISE_HOST_DEVICE std::uint64_t random_bits(random_stream stream, std::int64_t i) {
  return mix((static_cast<std::uint64_t>(stream) << 56) + i);
}

class generate_items {
 public:
  generate_items(const item_array& items, const row_layout& layout, distribution kind, random_stream stream)
      : items_(items), layout_(layout), kind_(kind), stream_(stream) {}

  [[nodiscard]] std::int64_t count() const { return layout_.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const item_format& format = items_.format;
    const std::uint64_t bits = format.truncate(item(i));
    items_.store(i, format.type == dtype::boolean ? bits >> 7 : bits);
    return 0;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t item(std::int64_t i) const {
    const item_format& format = items_.format;
    const std::uint64_t random = random_bits(stream_, i);
    switch (kind_) {
      case distribution::uniform:
        return format.floating ? format.from_real(fraction(random)) : random;
      case distribution::sorted:
        return across_range(progress(layout_.position_of(i)));
      case distribution::reversed:
        return across_range(progress(layout_.length - 1 - layout_.position_of(i)));
      case distribution::constant:
        return one();
      case distribution::distinct16:
        return across_range((static_cast<double>(random % 16) + fraction(mix(random % 16))) / 16);
      case distribution::half_nan:
        // The NaN is positive, which CUB's radix sort also puts last.
        return random % 2 == 0 ? format.truncate(~std::uint64_t{0}) >> 1 : normal(random);
      case distribution::narrow:
        return one() + (random >> (64 - format.width / 3));
      case distribution::masked:
        // As under a grammar, which allows few tokens.
        return random % 100 == 0 ? normal(random) : format.least();
      case distribution::zipf: {
        // Each doubling of the first million whole numbers is as likely as the next.
        const double number = std::floor(std::exp2(20 * fraction(random)));
        return format.floating ? format.from_real(number) : static_cast<std::uint64_t>(number);
      }
      case distribution::clustered:
        return clustered(random);
      case distribution::tiles:
        return random % screen_tiles << 32 |
               detail::bit_cast<std::uint32_t>(static_cast<float>(0.2 + 100 * fraction(mix(random))));
      default:
        return normal(random);
    }
  }

 private:
  [[nodiscard]] AXISWISE_HOST_DEVICE double progress(std::int64_t position) const {
    return static_cast<double>(position) / static_cast<double>(layout_.length);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t one() const {
    return items_.format.floating ? items_.format.from_real(1) : 1;
  }

  /// Rises with `share`, in [0, 1): over [-4, 4) for floats, and over the whole type for integers.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t across_range(double share) const {
    const item_format& format = items_.format;
    if (format.floating) return format.from_real(8 * share - 4);
    return (static_cast<std::uint64_t>(share * 0x1p64) >> (64 - format.width)) ^ format.sign_bit();
  }

  /// The high half of the bits is one of 100,000 hashes, and the low half is random. A float is finite.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t clustered(std::uint64_t random) const {
    const int half = items_.format.width / 2;
    const std::uint64_t bits = mix(random % 100000) << half | mix(random) >> (64 - half);
    return items_.format.floating ? bits & ~(std::uint64_t{1} << (2 * half - 2)) : bits;
  }

  /// Box and Muller's transform, which 53 random bits keep within 9 deviations.
  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t normal(std::uint64_t random) const {
    constexpr double two_pi = 6.283185307179586;
    const double value = std::sqrt(-2 * std::log(1 - fraction(random))) * std::cos(two_pi * fraction(mix(random)));
    if (items_.format.floating) return items_.format.from_real(value);
    const std::uint64_t below_double_precision = items_.format.width == 64 ? random % 4096 : 0;
    return across_range(0.5 + value / 18) ^ below_double_precision;
  }

  item_array items_;
  row_layout layout_;
  distribution kind_;
  random_stream stream_;
};

/// Integers from 0 to `bound` - 1: a distribution of u64, scaled down. A narrow one covers a thousandth of that range.
class generate_bounded {
 public:
  generate_bounded(const item_array& items, const row_layout& layout, distribution kind, random_stream stream,
                   std::int64_t bound)
      : items_(items),
        words_({nullptr, item_format(dtype::u64)}, layout, kind == distribution::narrow ? distribution::uniform : kind,
               stream),
        bound_(static_cast<double>(kind == distribution::narrow ? detail::ceil_div(bound, 1000) : bound)) {}

  [[nodiscard]] std::int64_t count() const { return words_.count(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    items_.store(i, static_cast<std::uint64_t>(fraction(words_.item(i)) * bound_));
    return 0;
  }

 private:
  item_array items_;
  generate_items words_;
  double bound_;
};

/// Corners (x1, y1, x2, y2): the first anywhere in a square, and sides of 8 to 128.
struct generate_boxes {
  item_array coordinates;
  std::int64_t boxes;
  double field;
  std::int64_t objects;  ///< unless 0, each coordinate is within a tenth of the size of one of this many such boxes

  [[nodiscard]] std::int64_t count() const { return boxes; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t box) const {
    const std::int64_t model = objects != 0 ? static_cast<std::int64_t>(mix(box) % objects) : box;
    for (int axis = 0; axis < 2; ++axis) {
      const double corner = field * fraction(random_bits(random_stream::operands, 4 * model + axis));
      const double side = 8 + 120 * fraction(random_bits(random_stream::operands, 4 * model + axis + 2));
      for (int end = 0; end < 2; ++end) {
        const std::int64_t i = 4 * box + axis + 2 * end;
        const double jitter = objects != 0 ? (fraction(random_bits(random_stream::indices, i)) - 0.5) / 5 : 0;
        coordinates.store(i, coordinates.format.from_real(corner + side * (end + jitter)));
      }
    }
    return 0;
  }
};

/// A recurrence's factors, from 0.5 to 0.99.
struct generate_factors {
  item_array factors;
  std::int64_t items;

  [[nodiscard]] std::int64_t count() const { return items; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    factors.store(i, factors.format.from_real(0.5 + 0.49 * fraction(random_bits(random_stream::operands, i))));
    return 0;
  }
};

/// Turns floats into scores like a detector's, in the same order: of normal ones, 6% come out above 0.05.
struct squash_to_scores {
  item_array scores;
  std::int64_t items;

  [[nodiscard]] std::int64_t count() const { return items; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    scores.store(i, scores.format.from_real(1 / (1 + std::exp(6 - 2 * scores.real(i)))));
    return 0;
  }
};

/// Each item's position in its row. A type too narrow for that gets the position's high bits, which still never fall
/// along a row, so that a payload of any width shows whether a sort was stable.
class generate_positions {
 public:
  generate_positions(const item_array& positions, const row_layout& layout)
      : positions_(positions),
        layout_(layout),
        dropped_bits_(detail::greater(0, detail::ceil_log2(layout.length) - positions.format.width)) {}

  [[nodiscard]] std::int64_t count() const { return layout_.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    positions_.store(i, layout_.position_of(i) >> dropped_bits_);
    return 0;
  }

 private:
  item_array positions_;
  row_layout layout_;
  int dropped_bits_;
};

struct generate_uniforms {
  float* uniforms;
  std::int64_t rows;

  [[nodiscard]] std::int64_t count() const { return rows; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t row) const {
    uniforms[row] = static_cast<float>(mix(~row) >> 40) * 0x1p-24F;
    return 0;
  }
};

/// Where each dense row begins, and the last one ends, as CUB's segmented sorts take them.
struct generate_offsets {
  int* offsets;
  row_layout layout;

  [[nodiscard]] std::int64_t count() const { return layout.rows + 1; }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t row) const {
    offsets[row] = static_cast<int>(row * layout.length);
    return 0;
  }
};

/// Each item's ragged row, as CUB's scan by key takes them.
struct generate_row_numbers {
  int* numbers;
  row_layout layout;

  [[nodiscard]] std::int64_t count() const { return layout.items(); }

  AXISWISE_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const {
    numbers[i] = layout.ragged_row_of(i);
    return 0;
  }
};

}  // namespace axiswise::bench
