// Turns any sort into one of unsigned integers. An item becomes a record of three fields: its row, its key's rank and
// its position. One stable sort of all records by (row, rank) sorts every row, and leaves item i of row r at
// r * length + i.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/sort/problem.hpp"
#include "thrust/items.cuh"

namespace axiswise::detail::thrust_backend {

/// The widths of the fields, in bits. One that is not needed has none, and holds 0.
struct record_format {
  int row_bits;
  int rank_bits;
  int position_bits;

  [[nodiscard]] int bits() const { return row_bits + rank_bits + position_bits; }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t position_mask() const {
    return (std::uint64_t{1} << position_bits) - 1;
  }
};

struct ranked_item {
  std::uint64_t rank;
  std::int64_t position;
};

/// Records that fit a word: row, rank and position, from the high bits down.
template <class Word>
struct packed_records {
  record_format format;
  Word* words;

  AXISWISE_HOST_DEVICE void store(std::int64_t slot, item_coordinates at, std::uint64_t rank) const {
    // Two shifts, because a 64-bit rank would make one as wide as the word.
    const std::uint64_t row_and_rank = (static_cast<std::uint64_t>(at.row) << (format.rank_bits - 1) << 1) | rank;
    words[slot] = static_cast<Word>((row_and_rank << format.position_bits) | (at.position & format.position_mask()));
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE ranked_item load(std::int64_t slot) const {
    const std::uint64_t word = words[slot];
    return {(word >> format.position_bits) & (~std::uint64_t{0} >> (64 - format.rank_bits)),
            static_cast<std::int64_t>(word & format.position_mask())};
  }
};

/// Records in two words: the rank, and coordinates, with the row above the position.
struct split_records {
  record_format format;
  std::uint64_t* ranks;
  std::uint64_t* coordinates;

  AXISWISE_HOST_DEVICE void store(std::int64_t slot, item_coordinates at, std::uint64_t rank) const {
    ranks[slot] = rank;
    coordinates[slot] = (at.row << format.position_bits) | (at.position & format.position_mask());
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE ranked_item load(std::int64_t slot) const {
    return {ranks[slot], static_cast<std::int64_t>(coordinates[slot] & format.position_mask())};
  }
};

/// Makes a record of each key. Rows may be mixed in any way, so `items` can follow the keys' order in memory.
template <class Bits, class Records>
struct write_record {
  item_numbering items;
  erased_rows keys;
  key_order<Bits> order;
  Records records;

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const item_coordinates at = items.locate(number);
    records.store(number, at, order.rank(keys.row<const Bits>(at.row)[at.position * keys.layout.step]));
  }
};

/// Writes the outputs from sorted records. No input that it reads may be in place.
template <class Bits, class Records>
struct write_outputs {
  item_numbering items;
  sort_problem problem;
  std::size_t value_word_bytes;  ///< the pieces that a value moves in
  key_order<Bits> order;
  Records records;

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const item_coordinates at = items.locate(number);
    const ranked_item item = records.load(at.row * items.length + at.position);
    if (problem.sorted_keys.present()) {
      problem.sorted_keys.row<Bits>(at.row)[at.position * problem.sorted_keys.layout.step] = key_of(at.row, item);
    }
    if (problem.payload == payload_kind::none) return;
    std::byte* target = problem.sorted_payload.item(at.row, at.position);
    if (problem.payload == payload_kind::indices) {
      store_bits(target, problem.sorted_payload.item_bytes, item.position);
    } else {
      copy_value(problem.values.item(at.row, item.position), target);
    }
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE Bits key_of(std::int64_t row, ranked_item item) const {
    const auto rank = static_cast<typename key_order<Bits>::rank_type>(item.rank);
    if (!order.is_shared(rank)) return order.key(rank);
    return problem.keys.row<const Bits>(row)[item.position * problem.keys.layout.step];
  }

  AXISWISE_HOST_DEVICE void copy_value(const std::byte* from, std::byte* to) const {
    for (std::size_t done = 0; done < problem.values.item_bytes; done += value_word_bytes) {
      store_bits(to + done, value_word_bytes, load_bits(from + done, value_word_bytes));
    }
  }
};

}  // namespace axiswise::detail::thrust_backend
