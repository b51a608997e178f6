#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "sort/reference.hpp"

namespace axiswise::test {
namespace {

bool float_less(double a, double b, nan_order nans) {
  if (!std::isunordered(a, b)) return a < b;
  return !std::isnan(nans == nan_order::greatest ? a : b);
}

template <class Decode, class Less>
void fill_order(item_rows& order, const item_rows& keys, bool descending, const Decode& decode, const Less& less) {
  struct entry {
    decltype(decode(0)) value;
    std::int64_t position;
  };
  std::vector<entry> entries(static_cast<std::size_t>(keys.length()));
  for (std::int64_t row = 0; row < keys.rows(); ++row) {
    for (std::int64_t i = 0; i < keys.length(); ++i) entries[i] = {decode(keys.bits(row, i)), i};
    std::stable_sort(entries.begin(), entries.end(), [&](const entry& a, const entry& b) {
      return descending ? less(b.value, a.value) : less(a.value, b.value);
    });
    for (std::int64_t i = 0; i < keys.length(); ++i) order.set_bits(row, i, entries[i].position);
  }
}

}  // namespace

bool item_order::before(std::uint64_t a, std::uint64_t b) const {
  if (descending) std::swap(a, b);
  if (is_float(type)) return float_less(decode_float(type, a), decode_float(type, b), nans);
  return is_signed_integer(type) ? decode_signed(type, a) < decode_signed(type, b) : a < b;
}

item_rows stable_order(const item_rows& keys, dtype type, bool descending, nan_order nans, std::size_t index_bytes) {
  item_rows order(index_bytes, keys.rows(), keys.length());
  if (is_float(type)) {
    const auto less = [nans](double a, double b) { return float_less(a, b, nans); };
    fill_order(order, keys, descending, [type](std::uint64_t bits) { return decode_float(type, bits); }, less);
  } else if (is_signed_integer(type)) {
    fill_order(order, keys, descending, [type](std::uint64_t bits) { return decode_signed(type, bits); }, std::less());
  } else {
    fill_order(order, keys, descending, [](std::uint64_t bits) { return bits; }, std::less());
  }
  return order;
}

item_rows permuted(const item_rows& items, const item_rows& order) {
  item_rows result(items.item_bytes(), items.rows(), items.length());
  for (std::int64_t row = 0; row < items.rows(); ++row) {
    for (std::int64_t i = 0; i < items.length(); ++i) {
      copy_item(result.at(row, i), items.at(row, static_cast<std::int64_t>(order.bits(row, i))), items.item_bytes());
    }
  }
  return result;
}

}  // namespace axiswise::test
