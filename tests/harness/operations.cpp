#include "harness/operations.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace axiswise::test {
namespace {

std::vector<operation>& registry() {
  static std::vector<operation> operations;
  return operations;
}

/// 128 on average.
std::vector<std::int64_t> rising_lengths() {
  std::vector<std::int64_t> lengths(501);
  for (std::int64_t i = 0; i < 501; ++i) lengths[i] = 128 + (i - 250) / 2;
  return lengths;
}

}  // namespace

std::int64_t range::draw(random_source& random) const {
  const double ratio = static_cast<double>(most) / static_cast<double>(least);
  return std::llround(static_cast<double>(least) * std::pow(ratio, random.uniform()));
}

backend operation::request_for(backend wanted) const {
  return wanted == backend::thrust && !(takes_thrust && platform::has_thrust()) ? backend::prefer_thrust : wanted;
}

registered::registered(operation added) {
  const auto is_later = [&](const operation& other) { return std::string_view(added.name) < other.name; };
  const auto position = std::ranges::find_if(registry(), is_later);
  registry().insert(position, std::move(added));
}

const std::vector<operation>& all_operations() { return registry(); }

raggedness halving_rows(std::int64_t rows, std::int64_t length) {
  std::vector<std::int64_t> lengths;
  for (std::int64_t part = length / 2; part > 0; part /= 2) lengths.insert(lengths.end(), rows, part);
  return by_offsets(lengths, 1, 2);
}

std::vector<extents> example_sizes() {
  if (platform::is_emulated()) return {rows_of(9, 50), rows_of(1, 40001), columns_of(3, 9001)};
  return {rows_of(501, 128), rows_of(2, 3001), rows_of(1, 100003), rows_of(2, 40000), columns_of(3, 40000)};
}

std::vector<raggedness> example_offsets() {
  if (platform::is_emulated()) return {by_offsets({33000, 0, 3, 1500}, 1, 2)};
  return {by_offsets(rising_lengths()), by_offsets({70001, 0, 3, 5000, 40000, 900}, 5, 9)};
}

raggedness example_lengths() { return platform::is_emulated() ? by_lengths({1999, 4}) : by_lengths(rising_lengths()); }

}  // namespace axiswise::test
