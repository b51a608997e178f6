#include "trials/operands.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace axiswise::bench {
namespace {

std::int64_t draw_length(row_lengths kind, std::uint64_t random) {
  constexpr std::uint64_t longest = 1 << 20;
  if (kind == row_lengths::power_law)
    return static_cast<std::int64_t>((longest << 20) / (longest + random % ((longest - 1) << 20)));
  return static_cast<std::int64_t>(random % (kind == row_lengths::to_32 ? 33 : 1001));
}

}  // namespace

item_array place(const workload& work, machine& on, slot which, dtype type, std::int64_t count) {
  const std::size_t shift = work.unaligned ? size_of(type) : 0;
  return {on.buffer(which, static_cast<std::size_t>(count) * size_of(type) + shift) + shift, item_format(type)};
}

item_array place(const workload& work, machine& on, slot which, dtype type) {
  return place(work, on, which, type, work.items());
}

item_array make_items(const workload& work, machine& on, slot which, random_stream stream) {
  const item_array items = place(work, on, which, work.type);
  if (work.below == 0) {
    on.run(generate_items(items, row_layout(work), work.data, stream));
  } else {
    on.run(generate_bounded(items, row_layout(work), work.data, stream, work.below));
  }
  return items;
}

item_array make_input(const workload& work, machine& on) {
  if (work.file.empty()) return make_items(work, on, slot::input, random_stream::items);
  const item_array items = place(work, on, slot::input, work.type);
  std::vector<char> bytes(items.bytes_for(work.items()));
  if (!std::ifstream(work.file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error("could not read " + work.file);
  }
  on.copy(items.data, bytes.data(), bytes.size());
  return items;
}

std::vector<int> draw_offsets(const workload& work) {
  std::vector<int> offsets{0};
  const std::int64_t end = work.rows == row_lengths::dense ? work.items() : work.length();
  while (offsets.back() < end) {
    const std::int64_t length =
        work.rows == row_lengths::dense ? work.length() : draw_length(work.rows, mix(~offsets.size()));
    offsets.push_back(static_cast<int>(std::min(offsets.back() + length, end)));
  }
  return offsets;
}

const int* upload(const std::vector<int>& numbers, slot which, machine& on) {
  if (numbers.empty()) return nullptr;
  std::byte* const memory = on.buffer(which, numbers.size() * sizeof(int));
  on.copy(memory, numbers.data(), numbers.size() * sizeof(int));
  return reinterpret_cast<const int*>(memory);
}

row_layout make_layout(const workload& work, machine& on) {
  row_layout layout(work);
  if (work.rows == row_lengths::dense) return layout;
  const std::vector<int> offsets = draw_offsets(work);
  layout.offsets = upload(offsets, slot::offsets, on);
  layout.ragged_rows = static_cast<int>(offsets.size()) - 1;
  return layout;
}

input offsets_of(const row_layout& layout, const machine& on) {
  return layout.is_ragged() ? input(layout.offsets, dtype::i32, {layout.ragged_rows + 1}, on.where()) : input();
}

output view_of(const item_array& items, const dims& shape, const machine& on) {
  return items.present() ? output(items.data, items.format.type, shape, on.where()) : output();
}

written_memory memory_of(const item_array& items, std::int64_t count) { return {items.data, items.bytes_for(count)}; }

written_memory padded_memory_of(const item_array& indices, std::int64_t count) {
  return {indices.data, indices.bytes_for(count), /*poison=*/0x7f};
}

std::function<void()> restore(const item_array& overwritten, const item_array& original, std::int64_t count,
                              machine& on) {
  return [=, &on] { on.copy(overwritten.data, original.data, original.bytes_for(count)); };
}

std::function<bool()> sums_to_zero(const task& check, machine& on) {
  return [check, &on] { return on.run(check) == 0; };
}

}  // namespace axiswise::bench
