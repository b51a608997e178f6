#include "harness/distributions.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace axiswise::test {
namespace {

class row_generator {
 public:
  row_generator(dtype type, distribution which, std::int64_t length, random_source& random)
      : type_(type),
        which_(which),
        length_(length),
        random_(random),
        width_(8 * static_cast<int>(size_of(type))),
        greatest_(greatest_bits(type)),
        least_(least_bits(type)) {}

  void start_row() {
    for (std::uint64_t& value : palette_) value = random_.one_in(2) ? normal() : random_.bits();
    doubled_ = false;
    items_per_clustered_ = std::int64_t{1} << (random_.one_in(3) ? 0 : random_.below(10));
    if (which_ == distribution::masked) {
      period_ = random_.pick<std::int64_t>({4, 100, length_ / 20 + 1, length_ + 1});
    } else if (which_ == distribution::periodic_peaks) {
      period_ = random_.pick({256, 1024, 4096});
      while (period_ > 4 && period_ * 4 > length_) period_ /= 4;
      start_ = random_.one_in(2) ? 0 : random_.below(period_);
    } else if (which_ == distribution::one_stretch) {
      stretch_ = 1 + length_ / random_.pick({8, 64, 512});
      start_ = random_.pick({std::int64_t{0}, random_.below(length_), length_ - stretch_});
    }
  }

  /// Bits above the type's are to be dropped.
  std::uint64_t item(std::int64_t i) {
    switch (which_) {
      case distribution::random_bits:
        return random_.bits();
      case distribution::normal:
        return normal();
      case distribution::sorted:
        return ramp(i);
      case distribution::reversed:
        return ramp(length_ - 1 - i);
      case distribution::constant:
        return palette_[0];
      case distribution::two_values:
        return palette_[random_.below(2)];
      case distribution::sixteen_values:
        return random_.pick(palette_);
      case distribution::half_nan:
        return random_.one_in(2) ? nan() : normal();
      case distribution::signed_zeros:
        return any_sign(random_.one_in(4) ? 1 : 0);
      case distribution::extremes:
        return random_.pick({greatest_, least_, greatest_ - 1, all_bits(type_), nan(), any_sign(0), any_sign(1)});
      case distribution::small_integers:
        return integer(random_.below(17) - 8);
      case distribution::crowded:
        return crowded();
      case distribution::crowded_with_outliers:
        return random_.one_in(length_ / 3 + 8) ? random_.bits() : crowded();
      case distribution::short_mantissas:
        return normal() >> width_ / 2 << width_ / 2;
      case distribution::wide_clusters:
        return clustered(width_ / 2);
      case distribution::tight_clusters:
        return clustered(width_ * 3 / 8);
      case distribution::rare_specials:
        return random_.one_in(length_ / 2 + 1) ? random_.pick({greatest_, least_, nan()}) : normal();
      case distribution::exact_factors:
        return exact_factor();
      case distribution::tenths:
        return scaled(0.1);
      case distribution::sparse:
        return scaled(random_.one_in(2) ? 0 : (random_.one_in(4) ? -0.1 : 0.1) * std::exp(3 * random_.normal() - 6));
      case distribution::odd_bits:
        return random_.bits() | 1;
      case distribution::near_one:
        return is_float(type_) ? encode_float(type_, 1 + random_.normal() / 256) : 1;
      case distribution::peaked:
        return is_float(type_) ? encode_float(type_, 10 * random_.normal()) : normal();
      case distribution::masked:
        return random_.one_in(period_) ? normal() : least_;
      case distribution::periodic_peaks:
        return i % period_ == start_ ? outlier(1) : (i + 1) % period_ == start_ ? outlier(-1) : modest();
      case distribution::one_stretch:
        return i >= start_ && i < start_ + stretch_ ? outlier(random_.pick({-1, 1})) : modest();
    }
    return 0;
  }

 private:
  /// Floats take the value as it is. Integers spread (-4, 4) over their range.
  [[nodiscard]] std::uint64_t scaled(double value) const {
    if (is_float(type_)) return encode_float(type_, value);
    if (type_ == dtype::boolean) return value > 0 ? 1 : 0;
    const auto from_middle = static_cast<std::int64_t>(value * 0x1p61) >> (64 - width_);
    return static_cast<std::uint64_t>(from_middle) + (is_signed_integer(type_) ? 0 : top_bit(type_));
  }

  [[nodiscard]] std::uint64_t integer(std::int64_t value) const {
    return is_float(type_) ? encode_float(type_, static_cast<double>(value)) : static_cast<std::uint64_t>(value);
  }

  std::uint64_t normal() { return scaled(random_.normal()); }

  std::uint64_t modest() { return scaled(random_.normal() / 3); }
  std::uint64_t outlier(int sign) { return scaled(sign * (2 + random_.uniform())); }

  std::uint64_t ramp(std::int64_t i) {
    return scaled(6 * (static_cast<double>(i) + random_.uniform()) / static_cast<double>(length_) - 3);
  }

  std::uint64_t any_sign(std::uint64_t magnitude) { return magnitude | (random_.bits() & top_bit(type_)); }

  std::uint64_t nan() {
    if (!is_float(type_)) return greatest_;
    const std::uint64_t payload = random_.bits() & ~greatest_ & (top_bit(type_) - 1);
    return any_sign(greatest_ | (payload == 0 ? 1 : payload));
  }

  /// Sometimes the range straddles a carry into the high bits.
  std::uint64_t crowded() {
    const int spread = width_ * 3 / 8;
    const std::uint64_t middle = (palette_[1] & 1) != 0 ? palette_[0] : palette_[0] >> (width_ - 3) << (width_ - 3);
    return middle + (random_.bits() >> (64 - spread)) - (std::uint64_t{1} << (spread - 1));
  }

  /// Each cluster is half as large as the one before. In some rows they hide among keys that look well spread.
  std::uint64_t clustered(int free_bits) {
    if (!random_.one_in(items_per_clustered_)) return random_.bits();
    const auto cluster = static_cast<std::size_t>(std::countr_zero(random_.bits())) % palette_.size();
    return palette_[cluster] ^ random_.bits() >> (64 - free_bits);
  }

  /// Every run of items has a product of magnitude 1/2, 1 or 2.
  std::uint64_t exact_factor() {
    const int sign = random_.one_in(2) ? -1 : 1;
    if (!is_float(type_)) return is_signed_integer(type_) ? integer(sign) : 1;
    if (random_.one_in(2)) return integer(sign);
    doubled_ = !doubled_;
    return encode_float(type_, sign * (doubled_ ? 2 : 0.5));
  }

  dtype type_;
  distribution which_;
  std::int64_t length_;
  random_source& random_;
  int width_;
  std::uint64_t greatest_;
  std::uint64_t least_;
  std::array<std::uint64_t, 16> palette_{};
  std::int64_t items_per_clustered_ = 1;
  std::int64_t period_ = 1;
  std::int64_t start_ = 0;
  std::int64_t stretch_ = 0;
  bool doubled_ = false;
};

}  // namespace

const char* name_of(distribution which) {
  constexpr const char* names[] = {"random_bits",
                                   "normal",
                                   "sorted",
                                   "reversed",
                                   "constant",
                                   "two_values",
                                   "sixteen_values",
                                   "half_nan",
                                   "signed_zeros",
                                   "extremes",
                                   "small_integers",
                                   "crowded",
                                   "crowded_with_outliers",
                                   "short_mantissas",
                                   "wide_clusters",
                                   "tight_clusters",
                                   "rare_specials",
                                   "exact_factors",
                                   "near_one",
                                   "tenths",
                                   "odd_bits",
                                   "peaked",
                                   "masked",
                                   "periodic_peaks",
                                   "one_stretch",
                                   "sparse"};
  return names[static_cast<int>(which)];
}

item_rows generate(dtype type, distribution which, std::int64_t rows, std::int64_t length, random_source& random) {
  item_rows items(size_of(type), rows, length);
  row_generator generator(type, which, length, random);
  const std::uint64_t mask = all_bits(type);
  for (std::int64_t row = 0; row < rows; ++row) {
    generator.start_row();
    for (std::int64_t i = 0; i < length; ++i) items.set_bits(row, i, generator.item(i) & mask);
  }
  return items;
}

}  // namespace axiswise::test
