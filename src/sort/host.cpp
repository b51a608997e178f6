// A row is read into records, sorted there, and written out, so strides and in-place work cost nothing extra.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <vector>

#include "axiswise/detail/core/key_order.hpp"
#include "host/line.hpp"
#include "host/parallel.hpp"
#include "host/ragged.hpp"
#include "host/record_sort.hpp"
#include "sort/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 14;

/// One ragged row as a dense problem.
sort_problem part_of(const sort_problem& problem, const row_extent& row) {
  sort_problem part = problem;
  part.rows = 1;
  part.length = row.length;
  for (erased_rows* tensor : {&part.keys, &part.sorted_keys, &part.values, &part.sorted_payload}) {
    if (tensor->present()) tensor->data = tensor->item(row.dense_row, row.begin);
  }
  return part;
}

void copy_outside_rows(const sort_problem& problem, const ragged_rows& rows) {
  for (std::int64_t dense_row = 0; dense_row < problem.rows; ++dense_row) {
    for (const row_extent& items : outside_rows(rows, dense_row)) {
      for (std::int64_t i = items.begin; i < items.end(); ++i) {
        write_sorted_item(problem, dense_row, i, i, rows.index_outside(i));
      }
    }
  }
}

/// to[i] = from[source(i)], for items of any size.
template <class Source>
void gather(line from, line to, std::size_t item_bytes, share range, Source source) {
  if (item_bytes == 1 || item_bytes == 2 || item_bytes == 4 || item_bytes == 8) {
    with_bits_of_size(item_bytes, [=](auto zero) {
      for (std::int64_t i = range.begin; i < range.end; ++i) to.store(i, from.load<decltype(zero)>(source(i)));
    });
  } else {
    for (std::int64_t i = range.begin; i < range.end; ++i) std::memcpy(to.item(i), from.item(source(i)), item_bytes);
  }
}

/// Sorts one row at a time, on `threads` threads. Only its constructor allocates.
template <class Bits, class Record>
class row_sorter {
 public:
  row_sorter(const sort_problem& problem, const key_ordering& ordering, int threads)
      : problem_(problem),
        order_(ordering),
        threads_(threads),
        records_(uninitialised_array<Record>(2 * problem.length)),
        tallies_(uninitialised_array<radix_tally>(uses_radix() ? threads : 0)),
        saved_values_(uninitialised_array<std::byte>(problem.values_in_place ? problem.length * value_bytes() : 0)) {}

  void sort(std::int64_t row) noexcept {
    Record* records = records_.get();
    Record* spare = records + problem_.length;
    read_keys(row, records);
    Record* sorted = uses_radix() ? radix_sort(records, spare, problem_.length, tallies_.get(), threads_)
                                  : merge_sort(records, spare, problem_.length);
    if (problem_.sorted_keys.present()) write_keys(row, sorted);
    if constexpr (Record::has_position) {
      if (problem_.payload == payload_kind::indices) write_indices(row, sorted);
      if (problem_.payload == payload_kind::values) write_values(row, sorted);
    }
  }

 private:
  using word = decltype(Record::rank);
  using rank_type = typename key_order<Bits>::rank_type;

  [[nodiscard]] bool uses_radix() const { return repays_radix<Bits>(problem_.length); }

  [[nodiscard]] std::int64_t value_bytes() const { return static_cast<std::int64_t>(problem_.values.item_bytes); }

  template <class Visit>
  void for_each_position(const Visit& visit) const {
    for_each_share(threads_, problem_.length, [&](share mine) noexcept {
      const Visit local = visit;  // a copy that no store can alias stays in registers
      for (std::int64_t i = mine.begin; i < mine.end; ++i) local(i);
    });
  }

  void read_keys(std::int64_t row, Record* records) const {
    for_each_position([records, keys = line::along(problem_.keys, row), order = order_](std::int64_t i) {
      records[i].rank = static_cast<word>(order.rank(keys.load<Bits>(i)));
      if constexpr (Record::has_position) records[i].position = static_cast<word>(i);
    });
  }

  /// Every rank becomes its key before any is written: zeros and NaNs come from the input, which may be the output.
  void write_keys(std::int64_t row, Record* sorted) const {
    for_each_position([=, keys = line::along(problem_.keys, row), order = order_](std::int64_t i) {
      const auto rank = static_cast<rank_type>(sorted[i].rank);
      sorted[i].rank = order.key(rank);
      if constexpr (Record::has_position) {
        if (order.is_shared(rank)) sorted[i].rank = keys.load<Bits>(static_cast<std::int64_t>(sorted[i].position));
      }
    });
    for_each_position([sorted, output = line::along(problem_.sorted_keys, row)](std::int64_t i) {
      output.store(i, static_cast<Bits>(sorted[i].rank));
    });
  }

  void write_indices(std::int64_t row, const Record* sorted) const {
    const line output = line::along(problem_.sorted_payload, row);
    if (problem_.sorted_payload.item_bytes == sizeof(std::int32_t)) {
      for_each_position([=](std::int64_t i) { output.store(i, static_cast<std::int32_t>(sorted[i].position)); });
    } else {
      for_each_position([=](std::int64_t i) { output.store(i, static_cast<std::int64_t>(sorted[i].position)); });
    }
  }

  void write_values(std::int64_t row, const Record* sorted) const {
    line values = line::along(problem_.values, row);
    if (problem_.values_in_place) {
      const line saved(saved_values_.get(), value_bytes());
      gather_values(values, saved, [](std::int64_t i) { return i; });
      values = saved;
    }
    gather_values(values, line::along(problem_.sorted_payload, row),
                  [sorted](std::int64_t i) { return static_cast<std::int64_t>(sorted[i].position); });
  }

  template <class Source>
  void gather_values(line from, line to, Source source) const {
    for_each_share(threads_, problem_.length,
                   [&](share mine) noexcept { gather(from, to, problem_.values.item_bytes, mine, source); });
  }

  const sort_problem& problem_;
  key_order<Bits> order_;
  int threads_;
  std::unique_ptr<Record[]> records_;
  std::unique_ptr<radix_tally[]> tallies_;
  std::unique_ptr<std::byte[]> saved_values_;
};

/// Threads take whole rows, unless there are too few rows and more threads can share each.
template <class Bits, class Record>
void sort_rows(const sort_problem& problem, const key_ordering& ordering) {
  const int threads = threads_for(problem.rows * problem.length, items_per_thread);
  const int threads_in_row = threads_for(problem.length, items_per_thread);
  const bool shares_rows = threads_in_row > problem.rows;
  const int sorter_count = shares_rows ? 1 : static_cast<int>(std::min<std::int64_t>(threads, problem.rows));

  std::vector<row_sorter<Bits, Record>> sorters;
  sorters.reserve(sorter_count);
  for (int i = 0; i < sorter_count; ++i) sorters.emplace_back(problem, ordering, shares_rows ? threads_in_row : 1);

  for_each_share(sorter_count, problem.rows, [&](share mine) noexcept {
    for (std::int64_t row = mine.begin; row < mine.end; ++row) sorters[mine.number].sort(row);
  });
}

/// Threads take whole rows, except those long enough for several to share.
template <class Bits, class Record>
void sort_ragged_rows(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering) {
  const auto is_shared = [](const row_extent& row) { return row.length >= 8 * items_per_thread; };
  row_extent longest_unshared{};
  for (std::int64_t number = 0; number < rows.count; ++number) {
    const row_extent row = rows.extent(number);
    if (is_shared(row)) {
      sort_rows<Bits, Record>(part_of(problem, row), ordering);
    } else if (row.length > longest_unshared.length) {
      longest_unshared = row;
    }
  }

  // A sorter makes room for the row that its problem has at first, and sorts the one that it has when asked.
  const int threads = threads_for(problem.rows * problem.length, items_per_thread);
  std::vector<sort_problem> parts(threads, part_of(problem, longest_unshared));
  std::vector<row_sorter<Bits, Record>> sorters;
  sorters.reserve(threads);
  for (const sort_problem& part : parts) sorters.emplace_back(part, ordering, 1);
  share_ragged_rows(threads, rows, [&](int thread, std::int64_t number) noexcept {
    const row_extent row = rows.extent(number);
    if (row.length == 0 || is_shared(row)) return;
    parts[thread] = part_of(problem, row);
    sorters[thread].sort(0);
  });
  copy_outside_rows(problem, rows);
}

template <class Bits, class Record>
void sort_with_records(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering) {
  rows.present() ? sort_ragged_rows<Bits, Record>(problem, rows, ordering) : sort_rows<Bits, Record>(problem, ordering);
}

template <class Bits>
void sort_as(const sort_problem& problem, const ragged_rows& rows, const key_ordering& ordering) {
  if (problem.payload == payload_kind::none && !is_float(ordering.type)) {
    sort_with_records<Bits, bare_rank<Bits>>(problem, rows, ordering);
  } else if (problem.length <= std::numeric_limits<std::uint32_t>::max()) {
    sort_with_records<Bits, positioned_rank<typename key_order<Bits>::rank_type>>(problem, rows, ordering);
  } else {
    sort_with_records<Bits, positioned_rank<std::uint64_t>>(problem, rows, ordering);
  }
}

}  // namespace

void sort(const sort_call& call) {
  with_bits_of_size(call.keys.item_bytes,
                    [&](auto bits) { sort_as<decltype(bits)>(call, call.ragged, call.ordering); });
}

void row_by_row(const sort_problem& problem, const ragged_rows& rows,
                const std::function<void(const sort_problem&)>& dense) {
  for (std::int64_t number = 0; number < rows.count; ++number) {
    if (const row_extent row = rows.extent(number); row.length != 0) dense(part_of(problem, row));
  }
  copy_outside_rows(problem, rows);
}

}  // namespace axiswise::detail::host
