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

row_layout make_layout(const workload& work, machine& on) {
  row_layout layout(work);
  if (work.rows == row_lengths::dense) return layout;
  std::vector<int> offsets{0};
  while (offsets.back() < work.items()) {
    offsets.push_back(
        static_cast<int>(std::min(offsets.back() + draw_length(work.rows, mix(~offsets.size())), work.items())));
  }
  std::byte* const memory = on.buffer(slot::offsets, offsets.size() * sizeof(int));
  on.copy(memory, offsets.data(), offsets.size() * sizeof(int));
  layout.offsets = reinterpret_cast<const int*>(memory);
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

std::function<bool()> sums_to_zero(const task& check, machine& on) {
  return [check, &on] { return on.run(check) == 0; };
}

}  // namespace axiswise::bench
