#include "harness/ragged.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sstream>
#include <utility>

#include "harness/sizes.hpp"
#include "scan/scan_trial.hpp"
#include "sort/reference.hpp"

namespace axiswise::test {

extents raggedness::flat_size() const { return {{std::accumulate(lengths.begin(), lengths.end(), before + after)}}; }

extents raggedness::size_between(std::int64_t outer, std::int64_t inner) const {
  return {{outer, flat_size().length(), inner}, 1};
}

tensor_description raggedness::bounds_for(const extents& size) const {
  return {"offsets or lengths", size_of(type), by_offsets ? extents{{lengths.size() + 1, 1}} : totals_extents(size),
          placement, /*guarded=*/false};
}

raggedness by_offsets(std::vector<std::int64_t> lengths, std::int64_t before, std::int64_t after) {
  return {.lengths = std::move(lengths), .before = before, .after = after};
}

raggedness by_lengths(std::vector<std::int64_t> lengths) {
  return {.lengths = std::move(lengths), .by_offsets = false};
}

std::vector<std::int64_t> uniform_lengths(std::int64_t rows, std::int64_t longest, random_source& random) {
  std::vector<std::int64_t> lengths(rows);
  for (std::int64_t& length : lengths) length = random.below(longest + 1);
  return lengths;
}

std::vector<std::int64_t> power_law_lengths(std::int64_t rows, std::int64_t longest, random_source& random) {
  std::vector<std::int64_t> lengths(rows, longest);
  for (std::int64_t row = 1; row < rows; ++row) lengths[row] = any_length(longest / row + 1, random) - 1;
  return lengths;
}

std::vector<std::int64_t> joined(std::vector<std::int64_t> first, const std::vector<std::int64_t>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<raggedness> ragged_axes(random_source& random) {
  return {by_offsets(uniform_lengths(60, 20, random)),
          by_offsets(power_law_lengths(30, 1500, random), 70, 45),
          by_offsets(joined({1100, 1, 64}, std::vector<std::int64_t>(700)), 0, 1),
          by_offsets({0, 0}, 3, 40),
          by_offsets({}, 2),
          by_offsets({0})};
}

std::string to_string(const std::optional<raggedness>& ragged) {
  if (!ragged) return "";
  const std::vector<std::int64_t>& lengths = ragged->lengths;
  std::ostringstream text;
  text << " in " << lengths.size() << " rows of up to " << (lengths.empty() ? 0 : std::ranges::max(lengths)) << " by "
       << name_of(ragged->type) << ' ' << to_string(ragged->placement);
  text << (ragged->by_offsets ? " offsets from " + std::to_string(ragged->before) : " lengths");
  if (ragged->fault) text << " with [" << ragged->fault->number << "] = " << ragged->fault->value;
  return text.str() + ",";
}

item_rows part_of(const item_rows& items, const row_span& span) {
  item_rows part(items.item_bytes(), 1, span.length);
  std::memcpy(part.at(0, 0), items.at(span.dense_row, span.begin), span.length * items.item_bytes());
  return part;
}

void ragged_bounds::generate(random_source& random) {
  if (tensor_ == nullptr) return;
  std::vector<std::int64_t>& lengths = ragged_.lengths;
  for (std::int64_t i = 1; i < std::ssize(lengths); ++i) std::swap(lengths[i], lengths[random.below(i + 1)]);

  rows_.clear();
  bounds_ = ragged_.by_offsets ? std::vector{ragged_.before} : lengths;
  for (const std::int64_t length : lengths) {
    const bool is_spoiled = ragged_.fault && (ragged_.by_offsets || ragged_.fault->number == std::ssize(rows_));
    const std::int64_t expected = is_spoiled ? 0 : length;
    rows_.push_back(ragged_.by_offsets ? row_span{0, bounds_.back(), expected}
                                       : row_span{std::ssize(rows_), 0, expected});
    if (ragged_.by_offsets) bounds_.push_back(bounds_.back() + length);
  }

  item_rows stored(size_of(ragged_.type), std::ssize(bounds_), 1);
  for (std::int64_t i = 0; i < stored.rows(); ++i) stored.set_bits(i, 0, bounds_[i]);
  if (ragged_.fault) stored.set_bits(ragged_.fault->number, 0, ragged_.fault->value);
  tensor_->store(std::move(stored));
}

ragged_inputs ragged_bounds::inputs() const {
  if (tensor_ == nullptr) return {};
  const input bounds = without_last_axis(tensor_->raw()).as(ragged_.type);
  return ragged_.by_offsets ? ragged_inputs{.offsets = bounds} : ragged_inputs{.lengths = bounds};
}

input ragged_bounds::offsets_on_host() const {
  return tensor_ != nullptr ? input(host_view(bounds_.data(), {bounds_.size()})) : input();
}

bool ragged_bounds::offsets_cover(std::int64_t position) const {
  return !ragged_.fault && position >= bounds_.front() && position < bounds_.back();
}

std::vector<row_span> ragged_bounds::rows_of(const item_rows& items) const {
  if (tensor_ != nullptr && !ragged_.by_offsets) return rows_;
  const std::vector<row_span> of_each = tensor_ != nullptr ? rows_ : std::vector<row_span>{{0, 0, items.length()}};
  std::vector<row_span> all;
  for (std::int64_t row = 0; row < items.rows(); ++row) {
    for (const row_span& span : of_each) all.push_back({row, span.begin, span.length});
  }
  return all;
}

row_span ragged_bounds::total_of(std::int64_t number) const {
  const std::int64_t in_each = tensor_ != nullptr ? std::ssize(rows_) : 1;
  return {number / in_each, number % in_each, 1};
}

item_rows ragged_bounds::origins(const item_rows& keys, dtype type, bool descending, nan_order nans,
                                 std::size_t index_bytes) const {
  if (tensor_ == nullptr) return stable_order(keys, type, descending, nans, index_bytes);
  item_rows positions(index_bytes, keys.rows(), keys.length());
  for (std::int64_t row = 0; row < keys.rows(); ++row) {
    for (std::int64_t i = 0; i < keys.length(); ++i) positions.set_bits(row, i, i);
  }
  for (const row_span& span : rows_) {
    const item_rows order = stable_order(part_of(keys, span), type, descending, nans, index_bytes);
    for (std::int64_t i = 0; i < span.length; ++i)
      positions.set_bits(span.dense_row, span.begin + i, span.begin + order.bits(0, i));
  }
  return positions;
}

item_rows ragged_bounds::indices(item_rows origins) const {
  if (tensor_ == nullptr || !ragged_.by_offsets) return origins;
  for (std::int64_t i = 0; i < origins.length(); ++i) {
    if (!offsets_cover(i)) origins.set_bits(0, i, ~std::uint64_t{0});
  }
  for (const row_span& span : rows_) {
    for (std::int64_t i = span.begin; i < span.begin + span.length; ++i)
      origins.set_bits(0, i, origins.bits(0, i) - span.begin);
  }
  return origins;
}

}  // namespace axiswise::test
