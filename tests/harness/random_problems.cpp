#include "stress/random_problems.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "custom/trials.hpp"
#include "support/gather_trial.hpp"
#include "support/nms_trial.hpp"
#include "support/nonzero_trial.hpp"
#include "support/sample_trial.hpp"
#include "support/scan_trial.hpp"
#include "support/scatter_trial.hpp"
#include "support/search_trial.hpp"
#include "support/sizes.hpp"
#include "support/topk_trial.hpp"
#include "support/unique_trial.hpp"

namespace axiswise::test {
namespace {

struct range {
  std::int64_t least;
  std::int64_t most;

  /// As likely to lie in one octave as in another.
  std::int64_t draw(random_source& random) const {
    const double ratio = static_cast<double>(most) / static_cast<double>(least);
    return std::llround(static_cast<double>(least) * std::pow(ratio, random.uniform()));
  }
};

/// Sizes that chance would hardly reach. The reference's time sets how often each can come.
struct rare_size {
  operation which;
  int per_100000;
  range rows;
  range length;
  std::size_t width = 0;  ///< of the keys, or of the items of a sum within one type; 0 for any call
};

constexpr rare_size rare_sizes[] = {
    {operation::sort, 200, {1, 4}, {20481, 400000}},      // radix
    {operation::sort, 30, {17, 24}, {32769, 131072}, 4},  // rows for a few blocks each
    {operation::sort, 20, {17, 24}, {20481, 81920}, 8},
    {operation::sort, 30, {1056, 1200}, {1025, 2048}, 4},  // the longest networks
    {operation::sort, 100, {8, 80}, {1025, 2048}, 4},      // the same on a small card
    {operation::sort, 40, {133, 600}, {100, 5000}},        // more rows than multiprocessors
    {operation::sort, 20, {65536, 140000}, {1, 12}},       // more rows than the grid has in y
    {operation::topk, 300, {1, 3}, {20000, 400000}},       // radix_select, and trees of several levels
    {operation::topk, 20, {2113, 2200}, {4097, 4400}},     // a block reads a whole row
    {operation::topk, 150, {16, 64}, {4097, 9000}},        // the same on a small card
    {operation::topk, 30, {133, 600}, {100, 9000}},
    {operation::sample, 60, {1, 8}, {30000, 260000}},   // vocabularies
    {operation::sample, 40, {2048, 4000}, {1, 256}},    // sort_and_draw
    {operation::scan, 100, {1, 3}, {200000, 2000000}},  // a look-back over many tiles
    {operation::scan, 100, {2, 300}, {1025, 20000}},
    {operation::scan, 200, {1, 70}, {100, 40000}, 2},  // streamed sums
    {operation::scan, 200, {1, 70}, {100, 40000}, 4},
    {operation::scan, 200, {1, 70}, {100, 40000}, 8},
    {operation::scan, 20, {65536, 140000}, {1, 12}},
    {operation::ragged_sort, 100, {2, 12}, {30000, 150000}},  // rows for several blocks
    {operation::ragged_scan, 60, {2, 12}, {30000, 400000}},
    {operation::scatter, 15, {67584, 70000}, {33, 36}},        // enough lines to walk long ones
    {operation::searchsorted, 100, {1, 2}, {131072, 200000}},  // tree_search
};

/// Draws one case. Half of all cases are packed and aligned throughout, as the fastest paths need.
class case_drawer {
 public:
  case_drawer(const extents& size, const rare_size* rare, random_source& random)
      : size_(size), rare_(rare), is_packed_(random.one_in(2)), random_(random) {}

  any_case draw(operation which) {
    const std::int64_t items = std::max<std::int64_t>(size_.items(), 1);
    switch (which) {
      case operation::sort:
        return sort_of(std::nullopt);
      case operation::topk:
        return topk_of(std::nullopt);
      case operation::sample:
        return sample();
      case operation::scan:
        return scan_of(std::nullopt);
      case operation::ragged_sort:
        return sort_of(ragged_rows(random_.one_in(2)));
      case operation::ragged_topk:
        return topk_of(ragged_rows(random_.one_in(2)));
      case operation::ragged_scan:
        return scan_of(ragged_rows(/*has_offsets=*/true));
      case operation::gather:
        return random_gather(items, random_);
      case operation::scatter:
        return rare_ != nullptr ? any_scatter(indices(), random_) : random_scatter(items, random_);
      case operation::nonzero:
        return is_packed_ ? any_nonzero(size_, random_) : with_any_layouts(any_nonzero(size_, random_), random_);
      case operation::unique:
        return with_any_layouts(any_unique(size_.items(), random_), random_);
      case operation::searchsorted:
        return rare_ != nullptr ? search() : random_search(items, random_);
      case operation::nms:
        return random_nms(items, random_);
      case operation::custom_sort:
        return custom_sort();
      case operation::custom_scan:
        return custom_scan();
    }
    throw std::logic_error("no such operation");
  }

 private:
  [[nodiscard]] bool has_width() const { return rare_ != nullptr && rare_->width != 0; }
  dtype any_type() { return has_width() ? random_.pick(types_of_width(rare_->width)) : random_.pick(all_types); }

  layout written() { return is_packed_ ? layout{} : any_output_layout(random_); }
  layout read(bool in_place = false) { return is_packed_ || in_place ? written() : any_input_layout(random_); }

  /// Rows of up to the drawn length. With offsets, the tensor becomes the one that they cut.
  raggedness ragged_rows(bool has_offsets) {
    const std::int64_t longest = size_.length();
    std::vector<std::int64_t> lengths = uniform_lengths(size_.rows(), longest, random_);
    const bool is_skewed = random_.one_in(2);
    for (std::int64_t& length : lengths) {
      if (is_skewed && length != 0) length = random_.one_in(8) ? longest : any_length(length, random_) - 1;
    }
    const auto margin = [&] { return random_.one_in(2) ? 0 : any_length(longest + 1, random_); };
    raggedness rows = by_lengths(std::move(lengths));
    rows.type = random_.pick(index_types);
    rows.placement = written();
    if (!has_offsets) return rows;
    rows.by_offsets = true;
    rows.before = margin();
    rows.after = margin();
    size_ = rows.flat_size();
    return rows;
  }

  sort_case sort_of(const std::optional<raggedness>& ragged) {
    sort_case sorted = any_sort(size_, any_type(), random_);
    if (sorted.has_values()) sorted.form.payload = random_.pick(all_types);
    sorted.ragged = ragged;
    sorted.keys_in_place = sorted.has_sorted_keys() && random_.one_in(3);
    sorted.values_in_place = random_.one_in(3);
    sorted.keys = read(sorted.keys_in_place);
    sorted.values = read(sorted.values_in_place);
    sorted.sorted_keys = written();
    sorted.sorted_payload = written();
    return sorted;
  }

  std::int64_t k_up_to(std::int64_t most) {
    if (most == 0 || random_.one_in(16)) return random_.pick({std::int64_t{0}, most});
    return most >= 20000 && random_.one_in(4) ? random_.below(most / 2 + 2) : any_k(most, random_);
  }

  topk_case topk_of(const std::optional<raggedness>& ragged) {
    const bool has_offsets = ragged && ragged->by_offsets;
    const std::int64_t length = size_.length() / (has_offsets ? std::ssize(ragged->lengths) + 1 : 1);
    const std::int64_t k = k_up_to(ragged ? length + 3 : length);
    topk_case selected = any_topk(size_, k, any_type(), random_);
    selected.ragged = ragged;
    selected.in_place = !has_offsets && k == length && selected.has_values() && random_.one_in(2);
    selected.x = read(selected.in_place);
    selected.values = written();
    selected.indices = written();
    return selected;
  }

  sample_case sample() {
    sample_case sampled = any_sample(size_.rows(), size_.length(), random_);
    if (sampled.data && random_.one_in(2)) sampled.data = random_.pick(logit_distributions);
    sampled.logits = read();
    sampled.row_inputs = read();
    sampled.tokens = written();
    return sampled;
  }

  scan_case scan_of(const std::optional<raggedness>& ragged) {
    const dtype type = any_type();
    scan_case scanned = has_width() ? any_scan(size_, type, type, op::sum, random_) : any_scan(size_, random_);
    scanned.ragged = ragged;
    scanned.in_place = scanned.scan.input == scanned.scan.output && random_.one_in(3);
    // A long product of one repeated factor overflows.
    scanned.x = scanned.scan.op == op::product ? written() : read(scanned.in_place);
    scanned.y = written();
    // Streaming needs x and y to run the same way.
    if (scanned.x.order <= arrangement::mirrored && random_.one_in(2)) scanned.y.order = scanned.x.order;
    if (scanned.totals) scanned.totals = written();
    return scanned;
  }

  index_input indices() { return any_indices(size_, any_length(size_.length(), random_), random_); }

  search_case search() {
    const extents queries = rows_of(size_.rows(), size_.length());
    const search_case searching = any_search(queries, any_length(4 * size_.length(), random_), random_);
    return is_packed_ ? searching : with_any_layouts(searching, random_);
  }

  /// One of the calls whose items of `bytes_of(call)` keep the case to a few megabytes.
  template <class Call, class BytesOf>
  Call custom_call(std::vector<Call> calls, const BytesOf& bytes_of) {
    const auto limit = std::max<std::size_t>(16, (std::size_t{1} << 20) / (size_.items() + 1));
    std::erase_if(calls, [&](const Call& call) { return bytes_of(call) > limit; });
    return random_.pick(calls);
  }

  template <class Case>
  Case placed_anyhow(Case tested, bool may_have_lengths) {
    if (random_.one_in(3)) tested.ragged = ragged_rows(!may_have_lengths || random_.one_in(2));
    tested.size = size_;
    tested.in_place = random_.one_in(3);
    // Items outside the rows are made garbage, which a broadcast would bring into them.
    tested.from = tested.ragged ? written() : read(tested.in_place);
    tested.to = written();
    return tested;
  }

  custom_sort_case custom_sort() {
    const auto bytes_of = [](const custom_sort_call& call) { return call.keys.bytes() + call.payload_bytes; };
    return placed_anyhow(any_custom_sort(custom_call(custom_sort_calls(), bytes_of), size_, random_),
                         /*may_have_lengths=*/true);
  }

  custom_scan_case custom_scan() {
    const auto bytes_of = [](const custom_scan_call& call) { return call.items.bytes(); };
    return placed_anyhow(any_custom_scan(custom_call(custom_scan_calls(), bytes_of), size_, random_),
                         /*may_have_lengths=*/false);
  }

  extents size_;
  const rare_size* rare_;  ///< null for a common size
  bool is_packed_;
  random_source& random_;
};

/// A power of two or its neighbour, a multiple of a packet, or any length at all.
std::int64_t maybe_rounded(std::int64_t length, random_source& random) {
  const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length)));
  const std::int64_t packets = length < 16 ? length : length / 16 * 16;
  return random.pick({length, length, packets, power + random.pick({-1, 0, 0, 1})});
}

extents common_size(random_source& random) {
  constexpr range small{8, 1 << 15};
  constexpr range medium{1 << 15, 1 << 19};
  extents size = any_extents((random.one_in(10) ? medium : small).draw(random), random);
  size = size.with_length(maybe_rounded(size.length(), random));
  if (random.one_in(100)) size.shape[random.below(std::ssize(size.shape))] = 0;
  return size;
}

}  // namespace

random_problem draw_problem(random_source& random) {
  const auto problem_of = [&](operation which, const extents& size, const rare_size* rare) {
    return random_problem{which, size.items(), case_drawer(size, rare, random).draw(which)};
  };
  std::int64_t lot = random.below(100000);
  for (const rare_size& rare : rare_sizes) {
    lot -= rare.per_100000;
    if (lot >= 0) continue;
    const std::int64_t rows = rare.rows.draw(random);
    const std::int64_t length = rare.length.draw(random);
    return problem_of(rare.which, random.one_in(3) ? columns_of(rows, length) : rows_of(rows, length), &rare);
  }
  // These have the most algorithms, and the others are built on them.
  const operation which =
      random.one_in(3) ? random.pick({operation::sort, operation::topk, operation::scan}) : random.pick(all_operations);
  return problem_of(which, common_size(random), nullptr);
}

}  // namespace axiswise::test
