#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>

namespace axiswise::test {

/// SplitMix64: cheap, and the same with every standard library.
class random_source {
 public:
  explicit random_source(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  /// `limit` is at most 2^32.
  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>((bits() >> 32) * static_cast<std::uint64_t>(limit) >> 32);
  }

  bool one_in(std::int64_t count) { return below(count) == 0; }

  /// In [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53; }

  /// Nearly normal, in (-3, 3).
  double normal() { return 2 * (uniform() + uniform() + uniform()) - 3; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::begin(choices)[below(static_cast<std::int64_t>(std::size(choices)))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

 private:
  std::uint64_t state_;
};

inline std::uint64_t seed_from(std::string_view text) {
  std::uint64_t seed = 0;
  for (const char letter : text) seed = random_source(seed + static_cast<unsigned char>(letter)).bits();
  return seed;
}

}  // namespace axiswise::test
