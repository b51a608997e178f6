// Moves items, or records of several, into an order that a sort has found. The host and the GPU share these steps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/item_numbering.hpp"

namespace axiswise::detail {

/// Rows with a record of equal fields at each position.
struct record_rows {
  erased_rows first_fields;
  std::int64_t fields = 1;
  std::int64_t field_stride = 1;  ///< in items

  [[nodiscard]] std::size_t record_bytes() const { return first_fields.item_bytes * static_cast<std::size_t>(fields); }

  /// Rows whose items are whole records of `fields`.
  static record_rows split(erased_rows whole, std::int64_t fields) {
    whole.item_bytes /= static_cast<std::size_t>(fields);
    whole.layout.step *= fields;
    for (std::int64_t& stride : whole.layout.stride) stride *= fields;
    return {whole, fields};
  }
};

struct number_positions {
  item_numbering items;
  erased_rows positions;

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const item_coordinates at = items.locate(number);
    positions.store(at.row, at.position, static_cast<std::uint64_t>(at.position));
  }
};

/// Gives each position of `to` the record of `from` that `origins` names, or without origins the one at the same
/// position. A call moves one word, so neighbouring threads share a long record.
class permute_words {
 public:
  permute_words(std::int64_t rows, std::int64_t length, const record_rows& from, const erased_rows& origins,
                const record_rows& to)
      : items_(item_numbering::following(to.first_fields.layout, rows, length)),
        from_(from),
        origins_(origins),
        to_(to) {
    const bool is_gapless = from.field_stride == 1 && to.field_stride == 1;
    const std::size_t run_bytes = is_gapless ? from.record_bytes() : from.first_fields.item_bytes;
    const std::uintptr_t bits = run_bytes | address_bits(from, rows) | address_bits(to, rows) | sizeof(std::uint64_t);
    word_bytes_ = static_cast<std::int64_t>(bits & (0 - bits));
    words_per_run_ = static_cast<std::int64_t>(run_bytes) / word_bytes_;
    words_per_record_ = static_cast<std::int64_t>(from.record_bytes()) / word_bytes_;
  }

  [[nodiscard]] std::int64_t count() const { return items_.count() * words_per_record_; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const std::int64_t record = words_per_record_ == 1 ? number : number / words_per_record_;
    const std::int64_t word = number - record * words_per_record_;
    const std::int64_t run = word < words_per_run_ ? 0 : word / words_per_run_;
    const std::int64_t in_run = word - run * words_per_run_;
    const item_coordinates at = items_.locate(record);
    const auto origin =
        origins_.present() ? static_cast<std::int64_t>(origins_.load(at.row, at.position)) : at.position;
    const auto run_of = [&](const record_rows& rows, std::int64_t position) {
      return rows.first_fields.as<std::byte>(rows.first_fields.layout.offset(at.row, position) +
                                             run * rows.field_stride);
    };
    const auto bytes = static_cast<std::size_t>(word_bytes_);
    store_bits(run_of(to_, at.position), bytes, in_run, load_bits(run_of(from_, origin), bytes, in_run));
  }

 private:
  /// Its lowest bit is an alignment that every record has.
  static std::uintptr_t address_bits(const record_rows& rows, std::int64_t row_count) {
    const row_layout& layout = rows.first_fields.layout;
    std::int64_t strides = layout.step;
    for (int level = 0; row_count > 1 && level < layout.levels; ++level) strides |= layout.stride[level];
    return reinterpret_cast<std::uintptr_t>(rows.first_fields.data) |
           static_cast<std::uintptr_t>(strides) * rows.first_fields.item_bytes;
  }

  item_numbering items_;
  record_rows from_;
  erased_rows origins_;
  record_rows to_;
  std::int64_t word_bytes_;
  std::int64_t words_per_run_;  ///< a run is a field, or a record without gaps
  std::int64_t words_per_record_;
};

}  // namespace axiswise::detail
