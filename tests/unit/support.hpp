// What the unit tests share.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "axiswise/axiswise.hpp"

namespace axiswise {

inline void PrintTo(const dims& values, std::ostream* out) { *out << to_string(values); }

}  // namespace axiswise

namespace axiswise::unit {

/// The message of the error that `call` throws, which must have this code.
inline std::string message_of(const std::function<void()>& call, errc code = errc::invalid_argument) {
  try {
    call();
  } catch (const error& thrown) {
    EXPECT_EQ(thrown.code(), code) << thrown.what();
    return thrown.what();
  }
  return "(no error)";
}

/// 0, 1, 2, ...
template <class T = int>
std::vector<T> counting(std::size_t count) {
  std::vector<T> items(count);
  std::iota(items.begin(), items.end(), T{0});
  return items;
}

/// A type that has no dtype.
struct custom_item {
  float coordinates[3];
};

/// For tests of calls that must stop before they write.
class unwritten_memory : public testing::Test {
 protected:
  /// A view of its own stretch of `memory`.
  template <class T>
  view<T> at(std::size_t slot, const dims& shape) {
    return host_view(reinterpret_cast<T*>(&memory[slot * 16]), shape);
  }

  void TearDown() override { EXPECT_EQ(memory, counting<std::int64_t>(memory.size())); }

  std::vector<std::int64_t> memory = counting<std::int64_t>(96);
};

/// Views with no memory, for `explain`.
template <class T>
view<T> planned_on_host(const dims& shape) {
  return host_view<T>(nullptr, shape);
}

template <class T>
view<T> planned_on_gpu(const dims& shape) {
  return device_view<T>(nullptr, shape);
}

/// Every item's offset, in row-major order.
inline std::vector<std::int64_t> offsets_of(const dims& shape, const dims& strides) {
  std::vector<std::int64_t> offsets{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> deeper;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) deeper.push_back(offset + i * strides[axis]);
    }
    offsets = deeper;
  }
  return offsets;
}

/// Seeded, so that a failure repeats.
class random_source {
 public:
  explicit random_source(unsigned seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution<std::int64_t>(low, high)(engine_);
  }

  dims dims_between(std::size_t rank, std::int64_t low, std::int64_t high) {
    dims values;
    while (values.size() < rank) values.push_back(between(low, high));
    return values;
  }

  std::mt19937& engine() { return engine_; }

 private:
  std::mt19937 engine_;
};

}  // namespace axiswise::unit

/// The call comes last, so that it may hold commas outside parentheses.
#define EXPECT_REJECTED(message, ...) EXPECT_EQ(::axiswise::unit::message_of([&] { (void)(__VA_ARGS__); }), message)
