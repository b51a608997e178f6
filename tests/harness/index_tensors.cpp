#include "harness/index_tensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <sstream>
#include <utility>
#include <vector>

#include "harness/sizes.hpp"

namespace axiswise::test {
namespace {

void fill_with_runs(std::vector<std::int64_t>& row, std::int64_t positions, random_source& random) {
  std::int64_t position = random.below(positions);
  for (auto run = row.begin(); run != row.end(); position = (position + 1) % positions) {
    const std::int64_t length = any_length(row.end() - run, random);
    const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length)));
    run = std::fill_n(run, std::min(power + random.pick({-1, 0, 0, 1}), row.end() - run), position);
  }
  for (std::int64_t i = std::ssize(row); i > 1; --i) std::swap(row[i - 1], row[random.below(i)]);
}

void fill_with_positions(std::vector<std::int64_t>& row, const index_input& read, random_source& random) {
  if (read.pattern == index_pattern::runs) return fill_with_runs(row, read.positions, random);
  const std::array few{std::int64_t{0}, read.positions - 1, random.below(read.positions), random.below(read.positions)};
  const std::int64_t start = random.pick(few);
  for (std::int64_t i = 0; i < std::ssize(row); ++i) {
    row[i] = read.pattern == index_pattern::one_position    ? start
             : read.pattern == index_pattern::few_positions ? random.pick(few)
             : read.pattern == index_pattern::consecutive   ? (start + i) % read.positions
                                                            : random.below(read.positions);
  }
}

std::int64_t negative_for(std::int64_t position, const index_input& read, random_source& random) {
  if (read.negative == negative_index::wrap) return position - read.positions;
  const std::int64_t least = decode_signed(read.type, least_bits(read.type));
  return random.pick<std::int64_t>({-1, -1, -2, -read.positions - 1, least});
}

}  // namespace

std::string to_string(const index_output& written) {
  return name_of(written.type) + (' ' + to_string(written.placement));
}

void check_lists(const char* name, placed_tensor& tensor, const position_lists& lists, std::byte padding) {
  const item_rows actual = tensor.take_result();
  item_rows expected = actual;
  expected.fill_bytes(padding);
  for (std::int64_t row = 0; row < expected.rows(); ++row) {
    for (std::int64_t i = 0; i < std::ssize(lists[row]); ++i) expected.set_bits(row, i, lists[row][i]);
  }
  check_same_bits(name, actual, expected);
}

void check_list_lengths(const char* name, placed_tensor& tensor, const position_lists& lists) {
  position_lists lengths;
  for (const auto& list : lists) lengths.push_back({std::ssize(list)});
  check_lists(name, tensor, lengths);
}

extents index_input::x_size() const {
  extents larger = size;
  for (std::size_t d = 0; d < spare.size(); ++d) larger.shape[d] += spare[d];
  return larger.with_length(positions);
}

tensor_description index_input::described() const {
  return {"indices", size_of(type), size, placement, /*guarded=*/false};
}

addressing index_input::generate(placed_tensor& tensor, random_source& random) const {
  item_rows indices(size_of(type), size.rows(), size.length());
  std::vector<std::int64_t> row_of_positions(static_cast<std::size_t>(size.length()), -1);
  for (std::int64_t row = 0; row < indices.rows(); ++row) {
    if (positions != 0) fill_with_positions(row_of_positions, *this, random);
    const std::int64_t items_per_negative = random.pick({2, 3, 10, 1000});
    for (std::int64_t i = 0; i < indices.length(); ++i) {
      std::int64_t index = row_of_positions[i];
      if (negative != negative_index::error && random.one_in(items_per_negative)) {
        index = negative_for(index, *this, random);
      }
      const bool is_last = row == indices.rows() - 1 && i == indices.length() - 1;  // no broadcast overwrites it
      indices.set_bits(row, i, bad && (is_last || random.one_in(50)) ? *bad : index);
    }
  }
  return {x_size(), size, type, negative, tensor.store(std::move(indices))};
}

std::string to_string(const index_input& read) {
  constexpr const char* patterns[] = {"uniform", "one_position", "few_positions", "consecutive", "runs"};
  constexpr const char* rules[] = {"error", "wrap", "skip"};
  std::ostringstream text;
  text << "indices " << to_string(read.size) << " into " << to_string(read.x_size().shape) << ' ' << name_of(read.type)
       << ' ' << patterns[static_cast<int>(read.pattern)] << " negative=" << rules[static_cast<int>(read.negative)]
       << ' ' << to_string(read.placement);
  if (read.bad) text << " with " << *read.bad;
  return text.str();
}

index_input any_indices(const extents& size, std::int64_t positions, random_source& random) {
  return {.size = size,
          .positions = positions,
          .type = random.pick(index_types),
          .pattern = random.one_in(2) ? index_pattern::uniform : random.pick(index_patterns),
          .negative = positions == 0 ? negative_index::skip : random.pick(negative_rules)};
}

std::vector<index_input> with_each_bad_index(index_input read) {
  std::vector<index_input> spoiled;
  for (const dtype type : index_types) {
    const auto add = [&](negative_index negative, std::int64_t bad) {
      read.type = type;
      read.negative = negative;
      read.bad = bad;
      spoiled.push_back(read);
    };
    for (const negative_index negative : negative_rules) add(negative, read.positions);
    add(negative_index::skip, decode_signed(type, greatest_bits(type)));
    add(negative_index::error, -1);
    add(negative_index::wrap, -read.positions - 1);
    add(negative_index::wrap, decode_signed(type, least_bits(type)));
    if (type == dtype::i64) add(negative_index::error, std::int64_t{1} << 32);  // its low half is in range
  }
  return spoiled;
}

dims any_spare(const extents& size, random_source& random) {
  dims spare = std::vector<int>(size.shape.size());
  for (int axes = 0; axes < 2; ++axes) {
    const std::int64_t d = random.below(std::ssize(spare));
    spare[d] = 1 + random.below(2);
  }
  return spare;
}

index_input random_indices(std::int64_t most_items, random_source& random) {
  const extents size = any_extents(most_items, random);
  index_input read = any_indices(size, any_length(most_items / size.rows(), random), random);
  if (random.one_in(4)) read.spare = any_spare(size, random);
  read.placement = any_input_layout(random);
  if (random.one_in(4)) read.placement.order = random.pick({arrangement::same_rows, arrangement::same_inner});
  return read;
}

}  // namespace axiswise::test
