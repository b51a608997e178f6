#include "harness/items.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <sstream>

namespace axiswise::test {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

/// f16 or bf16, straight from IEEE 754's definitions.
class half_format {
 public:
  explicit half_format(int mantissa_bits)
      : mantissa_bits_(mantissa_bits),
        least_exponent_(2 - (1 << (14 - mantissa_bits))),
        infinity_bits_(0x7fff >> mantissa_bits << mantissa_bits) {
    for (int bits = 0; bits < 0x8000; ++bits) magnitudes_.push_back(static_cast<float>(magnitude_of(bits)));
  }

  [[nodiscard]] double decode(std::uint64_t bits) const {
    return std::copysign(magnitudes_[bits & 0x7fff], 0x7fff - static_cast<int>(bits));
  }

  [[nodiscard]] std::uint64_t encode(double value) const {
    const unsigned sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7fff : infinity_bits_);
    const int exponent = std::max(std::ilogb(value), least_exponent_);
    const auto last_places = std::lrint(std::ldexp(std::fabs(value), mantissa_bits_ - exponent));
    return sign | std::min<long>(((exponent - least_exponent_) << mantissa_bits_) + last_places, infinity_bits_);
  }

 private:
  [[nodiscard]] double magnitude_of(int bits) const {
    if (bits >= infinity_bits_) return bits == infinity_bits_ ? infinite : std::nan("");
    const int exponent_field = bits >> mantissa_bits_;
    const double fraction = std::ldexp(bits % (1 << mantissa_bits_), -mantissa_bits_);
    return exponent_field == 0 ? std::ldexp(fraction, least_exponent_)
                               : std::ldexp(1 + fraction, least_exponent_ + exponent_field - 1);
  }

  int mantissa_bits_;
  int least_exponent_;
  int infinity_bits_;
  std::vector<float> magnitudes_;
};

const half_format f16_format(10);
const half_format bf16_format(7);

}  // namespace

std::vector<dtype> types_of_width(std::size_t bytes) {
  std::vector<dtype> types;
  for (const dtype type : all_types) {
    if (size_of(type) == bytes && type != dtype::boolean) types.push_back(type);
  }
  return types;
}

std::string item_name(const std::string& name, std::int64_t row, std::int64_t i) {
  return name + "[row " + std::to_string(row) + "][" + std::to_string(i) + "]";
}

void check_same_bits(const std::string& name, const item_rows& actual, const item_rows& expected) {
  const std::byte* begin = expected.at(0, 0);
  const std::byte* end = expected.at(expected.rows(), 0);
  if (std::equal(begin, end, actual.at(0, 0))) return;

  std::ostringstream message;
  std::int64_t wrong_items = 0;
  for (std::int64_t row = 0; row < expected.rows(); ++row) {
    for (std::int64_t i = 0; i < expected.length(); ++i) {
      if (std::equal(expected.at(row, i), expected.at(row, i + 1), actual.at(row, i)) || wrong_items++ >= 3) continue;
      message << item_name(name, row, i) << " is 0x" << std::hex << actual.bits(row, i) << ", not 0x"
              << expected.bits(row, i) << std::dec << "; ";
    }
  }
  message << wrong_items << " items are wrong";
  throw wrong_result(message.str());
}

std::uint64_t greatest_bits(dtype type) {
  if (is_float(type)) return encode_float(type, infinite);
  return is_signed_integer(type) ? top_bit(type) - 1 : all_bits(type);
}

std::uint64_t least_bits(dtype type) {
  if (is_float(type)) return encode_float(type, -infinite);
  return is_signed_integer(type) ? top_bit(type) : 0;
}

double decode_float(dtype type, std::uint64_t bits) {
  if (type == dtype::f64) return std::bit_cast<double>(bits);
  if (type == dtype::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return (type == dtype::f16 ? f16_format : bf16_format).decode(bits);
}

std::uint64_t encode_float(dtype type, double value) {
  if (type == dtype::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == dtype::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return (type == dtype::f16 ? f16_format : bf16_format).encode(value);
}

}  // namespace axiswise::test
