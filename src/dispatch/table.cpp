#include "dispatch/table.hpp"

#include <array>
#include <string>

#include "axiswise/core/limits.hpp"
#include "axiswise/core/select_tree.hpp"
#include "axiswise/core/sum_tiling.hpp"
#include "axiswise/error.hpp"

namespace axiswise::detail {
namespace {

/// A problem as the table's conditions see it.
template <class Problem>
struct query {
  const Problem& problem;
  bool builtin;  ///< a built-in type with the library's own order or operator
  const gpu_description& gpu;
};

template <class Problem>
struct entry {
  backend family;
  detail::algorithm algorithm;
  bool (*applies)(const query<Problem>&);
  const char* reason;
};

struct scan_call {
  const scan_problem& memory;
  const std::optional<scan_arithmetic>& arithmetic;
};

using sort_query = query<sort_problem>;
using scan_query = query<scan_call>;
using topk_query = query<topk_problem>;
using sample_query = query<sample_problem>;
using ragged_query = query<ragged_rows>;

template <class Problem>
constexpr bool always(const query<Problem>& /*q*/) {
  return true;
}

// In order of priority: the first entry that applies, and that the requested backend admits, is chosen. An entry
// stands above Thrust's only where the benchmark's sweep shows it faster (docs/performance.md).

bool has_few_rows(const sort_query& q) { return q.problem.rows <= q.gpu.multiprocessors; }

/// One or two radix passes by a whole block take less time than a long network in one warp.
bool suits_network(const sort_query& q) {
  const bool few_digits = q.problem.keys.item_bytes <= 2 && q.problem.keys.layout.step == 1;
  if (few_digits && has_few_rows(q)) return q.problem.length <= rank_count_max_length;
  const bool may_be_double = q.problem.keys.item_bytes == 4 &&
                             q.gpu.shared_bytes_per_block >= double_network_shared_bytes &&
                             q.problem.rows >= 8 * q.gpu.multiprocessors;
  return q.problem.length <= (may_be_double ? 2 : 1) * warp_network_max_length;
}

/// Each row has a histogram. Where a block holds few keys, that would be over a twentieth of a shorter row's scratch.
constexpr std::int64_t radix_least_length = std::int64_t{20} * radix_digits * sizeof(std::uint32_t);
constexpr std::int64_t radix_few_rows = 64;

bool suits_radix(const sort_problem& problem) {
  return problem.length >= radix_least_length || problem.rows <= radix_few_rows;
}

std::int64_t least_rows_to_merge(const gpu_description& gpu) {
  return greater<std::int64_t>(ceil_div(gpu.multiprocessors, 6), 4);
}

/// Keys of one or two digits take the radix sort no more trips through memory, and few rows would leave the card idle.
bool suits_one_merge(const sort_query& q) {
  return q.problem.length <= merge_ways * block_radix_max_length(q.problem, q.gpu) && q.problem.keys.item_bytes >= 4 &&
         q.problem.rows >= least_rows_to_merge(q.gpu);
}

constexpr std::array<entry<sort_problem>, 8> sort_table{{
    {backend::native, algorithm::rank_count,
     [](const sort_query& q) { return q.builtin && has_few_rows(q) && q.problem.length <= rank_count_max_length; },
     "the rows are short and too few to fill the card, so only latency counts"},
    {backend::native, algorithm::warp_network, [](const sort_query& q) { return q.builtin && suits_network(q); },
     "a row fits one warp's registers"},
    {backend::native, algorithm::block_radix,
     [](const sort_query& q) { return q.builtin && q.problem.length <= block_radix_max_length(q.problem, q.gpu); },
     "a row fits one block's shared memory"},
    {backend::native, algorithm::radix_and_merge, [](const sort_query& q) { return q.builtin && suits_one_merge(q); },
     "a row fits the shared memory of a few blocks, whose runs one pass can merge"},
    {backend::native, algorithm::radix, [](const sort_query& q) { return q.builtin && suits_radix(q.problem); },
     "a row needs several blocks"},
    {backend::thrust, algorithm::cub_radix, [](const sort_query& q) { return q.builtin; },
     "Thrust is built in and keeps the contract for built-in keys"},
    {backend::mergesort, algorithm::odd_even,
     [](const sort_query& q) { return q.problem.length <= odd_even_max_length; }, "a comparison sort of short rows"},
    {backend::mergesort, algorithm::mergesort, always,
     "a comparison sort of rows too long for odd-even transposition alone"},
}};

constexpr std::array<entry<scan_call>, 3> scan_table{{
    {backend::native, algorithm::streamed_sum,
     [](const scan_query& q) {
       return q.problem.arithmetic && sum_tiling::applies(q.problem.memory, *q.problem.arithmetic);
     },
     "a sum of long rows within one type needs no conversion or transposition, and its float results repeat"},
    {backend::native, algorithm::single_pass_scan, always,
     "the hand-written scan takes every layout and operator, and its float results repeat"},
    {backend::thrust, algorithm::cub_scan, [](const scan_query& q) { return q.builtin; },
     "Thrust is built in and keeps the contract for built-in operators, except that float results may not repeat"},
}};

// An entry that sorts takes the sort that its backend would take for the whole rows.

/// Past half the row, selecting first saves less than it costs.
bool is_worth_selecting(const topk_problem& problem) { return problem.k > 0 && problem.k <= problem.length / 2; }

constexpr std::array<entry<topk_problem>, 7> topk_table{{
    {backend::native, algorithm::warp_extract,
     [](const topk_query& q) {
       return q.problem.length >= warp_extract_min_length && q.problem.length <= warp_network_max_length &&
              q.problem.k <= warp_extract_max_k && q.problem.keys.layout.step == 1;
     },
     "a contiguous row fits one warp's registers, and k is small"},
    {backend::native, algorithm::warp_network,
     [](const topk_query& q) { return q.problem.length <= warp_network_max_length; },
     "a row fits one warp's registers"},
    {backend::native, algorithm::tree_select,
     [](const topk_query& q) { return is_worth_selecting(q.problem) && select_tree(q.problem, q.gpu).fits(); },
     "the groups that can hold a row's top k fit one block's shared memory"},
    {backend::native, algorithm::radix_select, [](const topk_query& q) { return is_worth_selecting(q.problem); },
     "k is too large for one block, but at most half the row"},
    {backend::native, algorithm::sort_and_slice, always, "a hand-written sort of whole rows serves any k"},
    {backend::thrust, algorithm::sort_and_slice, always, "Thrust is built in, and its sort of whole rows serves any k"},
    {backend::mergesort, algorithm::sort_and_slice, always, "a comparison sort of whole rows serves any k"},
}};

constexpr std::array<entry<sample_problem>, 4> sample_table{{
    {backend::native, algorithm::fused_sample,
     [](const sample_query& q) {
       const bool many_short_rows =
           q.problem.length <= thread_draw_max_length && q.problem.rows >= thread_draw_min_rows;
       return q.problem.length > 0 && q.problem.length <= fused_sample_max_length && !many_short_rows;
     },
     "selecting by count and by mass is less work than sorting the vocabulary"},
    {backend::native, algorithm::sort_and_draw, always, "a hand-written sort of the vocabulary serves any settings"},
    {backend::thrust, algorithm::sort_and_draw, always,
     "Thrust is built in, and its sort of the vocabulary serves any settings"},
    {backend::mergesort, algorithm::sort_and_draw, always, "a comparison sort of the vocabulary serves any settings"},
}};

constexpr std::array<entry<gather_problem>, 1> gather_table{{
    {backend::native, algorithm::direct_gather, always, "every item of y is read from its own place"},
}};

/// A walk waits for memory at each step, so it needs lines that are short, or enough of them to hide that. A 16-bit
/// float would be rounded at every step.
bool suits_walk(const query<scatter_problem>& q) {
  const scatter_problem& problem = q.problem;
  const bool rounds = problem.reduce == op::sum || problem.reduce == op::product;
  if (rounds && is_float(problem.type) && size_of(problem.type) == 2) return false;
  if (problem.reduce == op::sum && is_float(problem.type) && problem.length > serial_sum_max_length) return false;
  const bool fills_card = problem.rows >= std::int64_t{line_walk_rows_per_multiprocessor} * q.gpu.multiprocessors;
  return problem.length <= line_walk_max_length || (fills_card && problem.updates.layout.is_interleaved());
}

/// Claims take a word for each position of y, which must not dwarf the updates.
bool suits_claims(const query<scatter_problem>& q) {
  const scatter_problem& problem = q.problem;
  return !problem.reduce && problem.length <= claim_max_length &&
         problem.rule.length <= claim_max_positions_per_update * problem.length;
}

constexpr std::array<entry<scatter_problem>, 5> scatter_table{{
    {backend::native, algorithm::line_walk, suits_walk, "the lines are short or many, so a thread walks each in order"},
    {backend::native, algorithm::claim_and_write, suits_claims,
     "the last update of each position can be found without sorting"},
    {backend::native, algorithm::sort_and_reduce, always, "a stable sort brings each position's updates together"},
    {backend::thrust, algorithm::sort_and_reduce, always,
     "Thrust is built in, and its stable sort brings each position's updates together"},
    {backend::mergesort, algorithm::sort_and_reduce, always,
     "a comparison sort brings each position's updates together"},
}};

constexpr std::array<entry<nonzero_problem>, 2> nonzero_table{{
    {backend::native, algorithm::scan_and_place, always, "the hand-written scan counts the items before each"},
    {backend::thrust, algorithm::scan_and_place, always,
     "Thrust is built in, and its scan counts the items before each"},
}};

constexpr std::array<entry<unique_problem>, 3> unique_table{{
    {backend::native, algorithm::sort_and_compact, always, "a hand-written sort brings equal items together"},
    {backend::thrust, algorithm::sort_and_compact, always,
     "Thrust is built in, and its sort brings equal items together"},
    {backend::mergesort, algorithm::sort_and_compact, always, "a comparison sort brings equal items together"},
}};

bool repays_tree(const query<search_problem>& q) {
  const search_problem& problem = q.problem;
  const std::int64_t queries = problem.rows * problem.length;
  return problem.rows_share_sorted() && problem.sorted_length >= tree_search_min_length &&
         queries >= greater(tree_search_min_queries, problem.sorted_length / tree_search_max_items_per_query);
}

constexpr std::array<entry<search_problem>, 2> search_table{{
    {backend::native, algorithm::tree_search, repays_tree,
     "enough queries share one row to repay building a tree over it"},
    {backend::native, algorithm::binary_search, always, "a binary search needs no scratch and takes any layout"},
}};

constexpr std::array<entry<nms_problem>, 3> nms_table{{
    {backend::native, algorithm::sort_and_suppress, always, "a hand-written sort puts the best boxes first"},
    {backend::thrust, algorithm::sort_and_suppress, always,
     "Thrust is built in, and its sort puts the best boxes first"},
    {backend::mergesort, algorithm::sort_and_suppress, always, "a comparison sort puts the best boxes first"},
}};

constexpr bool is_builtin(const ragged_query& q) { return q.builtin; }
constexpr bool has_offsets(const ragged_query& q) { return q.problem.by_offsets; }

constexpr std::array<entry<ragged_rows>, 4> ragged_sort_table{{
    {backend::native, algorithm::size_classes, is_builtin,
     "each ragged row goes to the kernel for its length, chosen on the GPU"},
    {backend::thrust, algorithm::sort_and_regroup, is_builtin,
     "Thrust is built in, and sorts ragged rows by key and then by row"},
    {backend::mergesort, algorithm::sort_and_regroup, is_builtin, "comparison sorts by key and then by row"},
    {backend::mergesort, algorithm::record_mergesort, always,
     "a comparison sort by row and key shows the comparator only items of one row"},
}};

constexpr std::array<entry<ragged_rows>, 2> ragged_scan_table{{
    {backend::native, algorithm::segmented_scan, always,
     "the hand-written scan divides items evenly whatever the rows' lengths, and its float results repeat"},
    {backend::thrust, algorithm::cub_scan, is_builtin,
     "Thrust is built in and keeps the contract for built-in operators, except that float results may not repeat"},
}};

constexpr const char* slices_ragged_sort = "a sort of the ragged rows serves any k";
constexpr const char* selects_from_masked_rows = "a dense top-k serves rows whose ends are masked";

constexpr std::array<entry<ragged_rows>, 6> ragged_topk_table{{
    {backend::native, algorithm::sort_and_slice, has_offsets, slices_ragged_sort},
    {backend::native, algorithm::mask_and_select, always, selects_from_masked_rows},
    {backend::thrust, algorithm::sort_and_slice, has_offsets, slices_ragged_sort},
    {backend::thrust, algorithm::mask_and_select, always, selects_from_masked_rows},
    {backend::mergesort, algorithm::sort_and_slice, has_offsets, slices_ragged_sort},
    {backend::mergesort, algorithm::mask_and_select, always, selects_from_masked_rows},
}};

/// The first entry that applies and that `admits` lets through, or null.
template <class Table, class Problem, class Admits>
const entry<Problem>* first_entry(const Table& table, const query<Problem>& q, Admits admits) {
  for (const entry<Problem>& candidate : table) {
    if (admits(candidate) && candidate.applies(q)) return &candidate;
  }
  return nullptr;
}

template <class Table, class Problem>
choice choose_on_gpu(const Table& table, const query<Problem>& q, const dispatch_setting& setting) {
  const auto first_of = [&](backend family) {
    return first_entry(table, q, [&](const entry<Problem>& e) { return e.family == family; });
  };
  const auto* const by_hand =
      first_entry(table, q, [](const entry<Problem>& e) { return e.family != backend::thrust; });
  const auto* const by_thrust = setting.thrust_built_in ? first_of(backend::thrust) : nullptr;

  const entry<Problem>* chosen = by_hand;
  switch (setting.requested) {
    case backend::automatic:
      if (by_thrust != nullptr && by_thrust < by_hand) chosen = by_thrust;
      break;
    case backend::prefer_thrust:
      if (by_thrust != nullptr) chosen = by_thrust;
      break;
    case backend::thrust:
      if (!setting.thrust_built_in) {
        throw error(errc::unsupported, "backend thrust is not built in (AXISWISE_USE_THRUST=OFF)");
      }
      if (by_thrust == nullptr) {
        throw error(errc::unsupported,
                    q.builtin ? "backend thrust does not take a call that neither sorts nor scans; prefer_thrust does"
                              : "backend thrust does not take a custom comparator or operator");
      }
      chosen = by_thrust;
      break;
    case backend::mergesort:
      if (const auto* const by_merging = first_of(backend::mergesort)) chosen = by_merging;
      break;
    case backend::native:
      break;
    case backend::host:
      throw error(errc::invalid_argument, "backend host cannot take tensors on the GPU");
  }
  return {chosen->family, chosen->algorithm, chosen->reason, setting.requested};
}

choice choose_on_host(algorithm which, backend requested) {
  if (requested != backend::automatic && requested != backend::prefer_thrust && requested != backend::host) {
    throw error(errc::invalid_argument,
                std::string("backend ") + name_of(requested) + " cannot take tensors on the host");
  }
  return {backend::host, which, "the tensors are in host memory"};
}

}  // namespace

const char* name_of(algorithm which) {
  constexpr std::array names{
      "host_sort",        "host_scan",      "cub_radix",       "cub_scan",          "warp_network",
      "block_radix",      "radix",          "odd_even",        "mergesort",         "single_pass_scan",
      "host_topk",        "host_sample",    "sort_and_slice",  "sort_and_draw",     "warp_extract",
      "tree_select",      "radix_select",   "fused_sample",    "size_classes",      "sort_and_regroup",
      "record_mergesort", "segmented_scan", "mask_and_select", "rank_count",        "host_gather",
      "host_scatter",     "host_nonzero",   "host_unique",     "host_search",       "host_nms",
      "direct_gather",    "line_walk",      "claim_and_write", "sort_and_reduce",   "scan_and_place",
      "sort_and_compact", "binary_search",  "tree_search",     "sort_and_suppress", "radix_and_merge",
      "streamed_sum"};
  return names.at(static_cast<std::size_t>(which));
}

choice choose_sort(const sort_problem& problem, const std::optional<key_ordering>& ordering,
                   const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_sort, setting.requested);
  return choose_on_gpu(sort_table, sort_query{problem, ordering.has_value(), setting.gpu}, setting);
}

choice choose_scan(const scan_problem& problem, const std::optional<scan_arithmetic>& arithmetic,
                   const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_scan, setting.requested);
  return choose_on_gpu(scan_table, scan_query{{problem, arithmetic}, arithmetic.has_value(), setting.gpu}, setting);
}

choice choose_topk(const topk_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_topk, setting.requested);
  return choose_on_gpu(topk_table, topk_query{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_sample(const sample_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_sample, setting.requested);
  return choose_on_gpu(sample_table, sample_query{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_gather(const gather_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_gather, setting.requested);
  return choose_on_gpu(gather_table, query<gather_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_scatter(const scatter_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_scatter, setting.requested);
  return choose_on_gpu(scatter_table, query<scatter_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_nonzero(const nonzero_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_nonzero, setting.requested);
  return choose_on_gpu(nonzero_table, query<nonzero_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_unique(const unique_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_unique, setting.requested);
  return choose_on_gpu(unique_table, query<unique_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_search(const search_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_search, setting.requested);
  return choose_on_gpu(search_table, query<search_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

choice choose_nms(const nms_problem& problem, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_nms, setting.requested);
  return choose_on_gpu(nms_table, query<nms_problem>{problem, /*builtin=*/true, setting.gpu}, setting);
}

std::vector<sort_problem> smaller_problems(const sort_problem& problem, const gpu_description& gpu) {
  const std::int64_t one_block = block_radix_max_length(problem, gpu);
  return cut_to_limits(problem,
                       {least_rows_to_merge(gpu) - 1, radix_few_rows, gpu.multiprocessors, 8 * gpu.multiprocessors - 1},
                       {radix_least_length - 1, one_block, merge_ways * one_block});
}

std::vector<scan_problem> smaller_problems(const scan_problem& problem, const gpu_description& /*gpu*/) {
  const std::int64_t small_row = sum_tiling::small_row_bytes / static_cast<std::int64_t>(problem.x.item_bytes);
  std::vector<scan_problem> smaller = cut_to_limits(problem, {}, {small_row});
  const std::int64_t abreast = item_numbering::following(problem.x.layout, problem.rows, problem.length).abreast;
  const auto add_side_by_side = [&](std::int64_t count, std::int64_t length) {
    scan_problem& narrower = smaller.emplace_back(problem);
    narrower.rows = problem.rows / abreast * count;
    narrower.length = length;
    narrower.x.layout = narrower.y.layout = item_numbering{narrower.rows, length, count}.layout();
  };
  // A slice of a few rows has gaps between its lines, and is not streamed.
  for (std::int64_t count = 2; count < lesser<std::int64_t>(abreast, sum_tiling::max_columns); ++count) {
    scan_problem& slice = smaller.emplace_back(problem);
    slice.rows = problem.rows / abreast * count;
    slice.x.layout.extent[0] = slice.y.layout.extent[0] = count;
  }
  // Two rows side by side get shorter tiles than three do, and so may rows that are too short to be streamed.
  if (abreast >= 2) {
    add_side_by_side(2, problem.length);
    add_side_by_side(2, lesser(problem.length, small_row));
  }
  if (problem.length < sum_tiling::least_interleaved_items) {
    for (std::int64_t count = 2; count <= lesser<std::int64_t>(abreast, sum_tiling::max_columns); ++count) {
      add_side_by_side(count, lesser(problem.length, (sum_tiling::least_interleaved_items - 1) / count));
    }
  }
  return smaller;
}

std::vector<topk_problem> smaller_problems(const topk_problem& problem, const gpu_description& gpu) {
  std::vector<std::int64_t> lengths{2 * problem.k - 1};
  // The tree's groups grow with length / k.
  for (std::int64_t ratio = 2; ratio * problem.k < problem.length; ratio *= 2) {
    lengths.push_back((ratio + 1) * problem.k - 1);
  }
  return cut_to_limits(problem, {gpu.multiprocessors, select_tree::most_rows_with_level_in_scratch(gpu)}, lengths);
}

std::vector<sample_problem> smaller_problems(const sample_problem& problem, const gpu_description& gpu) {
  return cut_to_limits(problem, {gpu.multiprocessors / 2}, {thread_draw_max_length, fused_sample_max_length});
}

std::vector<search_problem> smaller_problems(const search_problem& problem, const gpu_description& /*gpu*/) {
  // A tree is for one sorted row that is short beside its queries.
  std::vector<search_problem> smaller = cut_to_limits(problem, {1}, {});
  for (search_problem& cut : smaller) {
    const std::int64_t longest = (cut.rows * cut.length + 1) * tree_search_max_items_per_query - 1;
    cut.sorted_length = lesser(cut.sorted_length, longest);
  }
  return smaller;
}

std::vector<scatter_problem> smaller_problems(const scatter_problem& problem, const gpu_description& gpu) {
  const std::vector<std::int64_t> rows{1, std::int64_t{line_walk_rows_per_multiprocessor} * gpu.multiprocessors - 1};
  // Fewer updates turn claims into a sort, and a shorter y turns a sort into claims.
  std::vector<scatter_problem> smaller =
      cut_to_limits(problem, rows, {ceil_div(problem.rule.length, claim_max_positions_per_update) - 1});
  scatter_problem shorter = problem;
  shorter.rule.length = lesser(problem.rule.length, claim_max_positions_per_update * problem.length);
  for (const scatter_problem& claimed : cut_to_limits(shorter, rows, {})) smaller.push_back(claimed);
  return smaller;
}

choice choose_ragged_sort(const ragged_rows& rows, bool builtin, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_sort, setting.requested);
  return choose_on_gpu(ragged_sort_table, ragged_query{rows, builtin, setting.gpu}, setting);
}

choice choose_ragged_scan(const ragged_rows& rows, bool builtin, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_scan, setting.requested);
  return choose_on_gpu(ragged_scan_table, ragged_query{rows, builtin, setting.gpu}, setting);
}

choice choose_ragged_topk(const ragged_rows& rows, const dispatch_setting& setting) {
  if (setting.where == location::host) return choose_on_host(algorithm::host_topk, setting.requested);
  return choose_on_gpu(ragged_topk_table, ragged_query{rows, /*builtin=*/true, setting.gpu}, setting);
}

}  // namespace axiswise::detail
