#include "distributed/host_merge.hpp"

#include <algorithm>
#include <cstddef>

#include "distributed/splitters.hpp"
#include "host/parallel.hpp"

namespace axiswise::detail::sharded {
namespace {

/// How many items of each run are among the first `wanted` of all.
std::vector<std::int64_t> select_in_runs(const std::vector<sorted_keys>& runs, std::int64_t wanted) {
  std::uint64_t code = 0;
  for (auto bit = static_cast<int>(8 * runs[0].key_bytes); bit-- > 0;) {
    const std::uint64_t tried = code | std::uint64_t{1} << bit;
    std::int64_t below = 0;
    for (const sorted_keys& run : runs) below += run.count_below(tried);
    if (below <= wanted) code = tried;
  }
  std::vector<tie_range> ties;
  ties.reserve(runs.size());
  for (const sorted_keys& run : runs) ties.push_back({run.count_below(code), run.count_up_to(code)});
  return cut_runs(ties, wanted);
}

/// A tournament of the runs' next items.
class merger {
 public:
  merger(const std::vector<sorted_keys>& runs, std::int64_t first)
      : runs_(runs), next_(select_in_runs(runs, first)), tree_(2 * runs.size()) {
    for (std::size_t run = 0; run < runs.size(); ++run) tree_[runs.size() + run] = entry_of(run);
    for (std::size_t node = runs.size() - 1; node >= 1; --node) {
      tree_[node] = std::min(tree_[2 * node], tree_[2 * node + 1]);
    }
  }

  struct item {
    std::size_t run;
    std::int64_t position;
  };

  item take() {
    const auto run = static_cast<std::size_t>(tree_[1]);
    const std::int64_t position = next_[run]++;
    entry best = entry_of(run);
    for (std::size_t node = runs_.size() + run; node > 1; node /= 2) {
      tree_[node] = best;
      best = lesser(best, tree_[node ^ 1]);
    }
    tree_[1] = best;
    return {run, position};
  }

 private:
  /// A key's code, and then its run, so that one comparison also breaks ties.
  using entry = __uint128_t;

  [[nodiscard]] entry entry_of(std::size_t run) const {
    return next_[run] < runs_[run].length ? entry{runs_[run].code(next_[run])} << 64 | run : ~entry{0};
  }

  const std::vector<sorted_keys>& runs_;
  std::vector<std::int64_t> next_;
  std::vector<entry> tree_;  ///< node n has the children 2n and 2n + 1, and the runs are the last half
};

/// Items [begin, end) of the first axis, or nothing of an absent tensor.
output piece_of(const input& x, std::int64_t begin, std::int64_t end) {
  if (!x) return {};
  dims shape = x.shape();
  shape[0] = end - begin;
  const erased_rows whole = rows_along(x, 0);
  return {x.size() == 0 ? whole.data : whole.item(0, begin), x.type(), shape, x.strides(), location::host};
}

}  // namespace

void merge_runs(const sort_tensors& tensors, const std::vector<std::int64_t>& bounds, const sort_options& options,
                const input& indices_in_runs) {
  const std::int64_t length = bounds.back();
  if (length == 0) return;
  // Along the first axis, a record's fields are the rows.
  const erased_rows keys = rows_along(tensors.keys, 0);
  const erased_rows values = rows_along(tensors.values, 0);
  const erased_rows origins = rows_along(indices_in_runs, 0);
  const erased_rows sorted = rows_along(tensors.sorted_keys, 0);
  const erased_rows payload = rows_along(tensors.sorted_payload, 0);
  const std::int64_t fields = tensors.values ? fields_of(tensors.values) : 0;
  const bool has_indices = tensors.has_indices();

  const any_key_order order({tensors.keys.type(), options.descending, options.nans});
  std::vector<sorted_keys> runs;
  for (std::size_t run = 0; run + 1 < bounds.size(); ++run) {
    runs.push_back({keys.item(0, bounds[run]), keys.item_bytes, bounds[run + 1] - bounds[run], order});
  }

  constexpr std::int64_t items_per_thread = 1 << 15;
  const int threads = host::threads_for(length, items_per_thread);
  const auto first_of = [&](int thread) { return std::min(length, ceil_div(length, threads) * thread); };
  std::vector<merger> mergers;
  mergers.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) mergers.emplace_back(runs, first_of(thread));

  share_among_threads(threads, threads, [&](int thread, std::int64_t /*begin*/, std::int64_t /*end*/) {
    const std::int64_t end = first_of(thread + 1);
    for (std::int64_t i = first_of(thread); i < end; ++i) {
      const auto [run, position] = mergers[thread].take();
      const std::int64_t from = bounds[run] + position;
      if (sorted.present()) sorted.store(0, i, load_bits(keys.data, keys.item_bytes, from));
      for (std::int64_t field = 0; field < fields; ++field) payload.store(field, i, values.load(field, from));
      if (has_indices) payload.store(0, i, origins.present() ? bounds[run] + origins.load(0, from) : from);
    }
  });
}

void sort_in_pieces(const sort_tensors& tensors, const output& spare_keys, const output& spare_payload,
                    const sort_options& options, const context& ctx) {
  constexpr std::int64_t scratch_bytes_per_item = 48;
  constexpr std::int64_t least_piece = 1 << 14;
  const std::int64_t length = tensors.keys.size();
  const auto bytes_of = [](const input& x) { return x.size() * static_cast<std::int64_t>(x.item().bytes); };
  const std::int64_t piece =
      std::max(least_piece, (bytes_of(spare_keys) + bytes_of(spare_payload)) / scratch_bytes_per_item);
  if (length <= piece) return tensors.sort(options, ctx);

  std::vector<std::int64_t> bounds{0};
  while (bounds.back() < length) {
    const std::int64_t begin = bounds.back();
    const std::int64_t end = bounds.emplace_back(std::min(length, begin + piece));
    const auto cut = [&](const input& x) { return piece_of(x, begin, end); };
    sort_tensors{cut(tensors.keys), cut(tensors.values), cut(spare_keys), cut(spare_payload)}.sort(options, ctx);
  }
  const input values = tensors.values ? input(spare_payload) : input();
  const input indices = tensors.has_indices() ? input(spare_payload) : input();
  merge_runs({spare_keys, values, tensors.sorted_keys, tensors.sorted_payload}, bounds, options, indices);
}

}  // namespace axiswise::detail::sharded
