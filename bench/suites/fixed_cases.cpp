// The suites that are plain lists of shapes.
#include "suites/cases.hpp"

namespace axiswise::bench {
namespace {

void add_selection_scorecard(std::vector<workload>& cases) {
  // As sparse attention picks from a cache that is far from full.
  const workload cached = unsorted(with_lengths_to(32768, topk_of(2048, {256, 163840})));
  workload cached_in_windows = cached;
  cached_in_windows.topk.starts = true;
  cases.insert(cases.end(), {
                                topk_of(50, {1, vocabulary}),
                                topk_of(50, {64, vocabulary}),
                                topk_of(50, {1024, vocabulary}),
                                topk_of(8, {16384, 256}),
                                topk_of(2048, {256, 131072}),
                                topk_of(100, {two_to(26)}),
                                topk_of(100, {10000, 10000}),
                                unsorted(topk_of(2048, {64, 32768})),
                                cached,
                                cached_in_windows,
                                by_offsets(topk_of(10, {256, vocabulary})),
                                topk_of(32, {32768, 2048}),
                            });
  for (const workload& plain :
       {sample_of(nucleus, {64, vocabulary}), sample_of(nucleus, {1, vocabulary}),
        sample_of(nucleus_of_top(50), {1, vocabulary}), sample_of(nucleus, {512, vocabulary}),
        sample_of(nucleus_of_top(50), {512, vocabulary}), sample_of({nucleus.temperature}, {262144, 256})}) {
    cases.insert(cases.end(), {plain, with_min_p_seeds_and_logprobs(plain)});
  }
  cases.push_back(sample_of(nucleus_of_top(2000), {1, 2 * vocabulary}));
}

}  // namespace

std::vector<workload> scorecard_cases() {
  std::vector<workload> cases;
  for (const std::int64_t length : {8, 32, 128, 512, 2048, 8192, 32768, 1 << 20}) {
    cases.push_back({operation::sort, dtype::f32, {two_to(26) / length, length}});
  }
  const workload flat_keys{operation::sort_keys, dtype::u32, {two_to(28)}, -1, distribution::uniform};
  workload flat_keys_by_thrust = flat_keys;
  flat_keys_by_thrust.backend = backend::thrust;
  workload two_columns{operation::argsort_by, dtype::f64, {two_to(25)}};
  two_columns.descending = true;
  cases.insert(cases.end(), {
                                {operation::sort, dtype::f32, {64, vocabulary}},
                                {operation::sort, dtype::bf16, {64, vocabulary}},
                                {operation::sort, dtype::f32, {8, vocabulary}},
                                {operation::sort, dtype::f32, {1, vocabulary}},
                                {operation::sort, dtype::f32, {1, 4096}},
                                {operation::sort, dtype::f32, {two_to(24)}},
                                {operation::sort, dtype::f32, {two_to(28)}},
                                flat_keys,
                                flat_keys_by_thrust,
                                {operation::sort_keys, dtype::u64, {two_to(27)}, -1, distribution::uniform},
                                {operation::sort, dtype::f32, {1024, 65536}, 0},
                                {operation::sort, dtype::f32, {64, 128, 8192}, 1},
                                {operation::sort, dtype::f32, {two_to(20), 64}, 0},
                                {operation::comparator_sort, dtype::f32, {two_to(26)}},
                                {operation::sort, dtype::f32, {1, 32768}},
                                {operation::sort, dtype::f32, {11184, 2000, 3}, 1},
                                {operation::sort, dtype::f64, {two_to(26)}},
                                {operation::sort, dtype::i64, {two_to(26)}, -1, distribution::clustered},
                                {operation::sort_by_key, dtype::u64, {two_to(23)}, -1, distribution::tiles},
                                two_columns,
                            });
  add_selection_scorecard(cases);
  cases.insert(cases.end(), {{operation::kth_value, dtype::f32, {64, two_to(20)}}, quantiles_of(5, {two_to(24)})});
  cases.insert(cases.end(), {
                                {operation::scan, dtype::f32, {two_to(28)}},
                                {operation::scan, dtype::f32, {two_to(20)}},
                                {operation::scan, dtype::f32, {two_to(23), 32}},
                                {operation::scan, dtype::f32, {65536, 4096}},
                                {operation::scan, dtype::f32, {64, vocabulary}},
                                {operation::scan, dtype::f32, {4096, 65536}, 0},
                                {operation::scan, dtype::f32, {two_to(22), 64}, 0},
                                {operation::scan, dtype::f32, {8, 4096, 2048}, 1},
                                {operation::scan, dtype::f32, {223696, 100, 3}, 1},
                                reduce_of(reduction::sum, {two_to(23), 32}),
                                reduce_of(reduction::sum, {65536, 4096}),
                                reduce_of(reduction::sum, {two_to(28)}),
                                reduce_of(reduction::logsumexp, {64, vocabulary}),
                                with_rows(row_lengths::to_32, reduce_of(reduction::sum, {two_to(20), 128}, 0)),
                                {operation::linear_scan, dtype::f32, {8, 4096, 2048}},
                                {operation::linear_scan, dtype::f32, {8, 4096, 2048}, 1},
                            });
  for (const std::int64_t columns : {2, 3})
    cases.push_back({operation::scan, dtype::f32, {two_to(28) / columns, columns}, 0});
  for (const dtype type : {dtype::f16, dtype::bf16, dtype::i32, dtype::i64})
    cases.push_back({operation::scan, type, {two_to(28)}});
  cases.emplace_back(workload{operation::scan, dtype::boolean, {two_to(28)}}).output_type = dtype::i32;
  for (bool scan_variant::* const variant : {&scan_variant::reverse, &scan_variant::totals}) {
    cases.emplace_back(workload{operation::scan, dtype::f32, {two_to(28)}}).scan.*variant = true;
  }
  cases.emplace_back(workload{operation::scan, dtype::f32, {two_to(28)}}).in_place = true;
  for (const operation op : {operation::sort, operation::scan}) {
    for (const row_lengths rows : {row_lengths::to_32, row_lengths::to_1000, row_lengths::power_law}) {
      cases.emplace_back(workload{op, dtype::f32, {two_to(26)}}).rows = rows;
    }
  }
  cases.insert(cases.end(),
               {
                   by_whole_rows(indexing_of(operation::gather, {two_to(18), 1024}, two_to(16))),
                   indexing_of(operation::gather, {two_to(24)}, two_to(24)),
                   indexing_of(operation::gather, {8192, 8192}, 8192),
                   indexing_of(operation::scatter, {two_to(20)}, two_to(24)),
                   indexing_of(operation::scatter_sum, {two_to(20)}, two_to(24)),
                   indexing_of(operation::scatter_sum, {two_to(20)}, two_to(20)),
                   indexing_of(operation::scatter_sum, {two_to(20)}, two_to(20), distribution::constant),
                   by_whole_rows(indexing_of(operation::scatter_sum, {16384, 1024}, 65536)),
                   indexing_of(operation::scatter_sum, {two_to(20), 64}, 16),
                   of_type(dtype::i32, indexing_of(operation::scatter_sum, {256}, two_to(26))),
                   indexing_of(operation::scatter_max, {two_to(20)}, two_to(24)),
                   in_place(of_type(dtype::bf16, by_whole_rows(indexing_of(operation::scatter, {65536, 1024}, 8192)))),
                   of_type(dtype::bf16, by_whole_rows(indexing_of(operation::gather, {65536, 1023}, 65536))),
                   groups_of(256, 131072),
                   {operation::nonzero, dtype::boolean, {two_to(26)}},
                   unique_below(two_to(20), two_to(26)),
                   {operation::unique, dtype::f32, {two_to(26)}},
                   search_of({two_to(24)}, two_to(24)),
                   {operation::nms, dtype::f32, {detector_boxes}},
                   {operation::nms, dtype::f32, {100000}},
                   detection_of(8),
                   crowds_of(20, 300, {32, 25200}),
               });
  return cases;
}

std::vector<workload> host_cases() {
  return {
      {operation::argsort, dtype::f32, {two_to(22)}},
      {operation::sort, dtype::f32, {32768, 32}},
      {operation::sort, dtype::f32, {1024, 1024}},
      {operation::sort, dtype::f32, {8, vocabulary}},
      {operation::sort, dtype::f32, {1024, 1024}, 0},
      {operation::sort_keys, dtype::u64, {two_to(20)}, -1, distribution::uniform},
      topk_of(50, {8, vocabulary}),
      topk_of(8, {4096, 256}),
      sample_of(nucleus, {8, vocabulary}),
      {operation::scan, dtype::f32, {two_to(24)}},
      {operation::scan, dtype::f32, {4096, 4096}},
      {operation::scan, dtype::f32, {4096, 4096}, 0},
      reduce_of(reduction::sum, {4096, 4096}),
      {operation::linear_scan, dtype::f32, {4096, 1024}, 0},
      quantiles_of(5, {8, vocabulary}),
      groups_of(256, 131072),
      by_whole_rows(indexing_of(operation::gather, {16384, 1024}, 4096)),
      indexing_of(operation::gather, {two_to(20)}, two_to(20)),
      indexing_of(operation::scatter, {two_to(16)}, two_to(20)),
      indexing_of(operation::scatter_sum, {two_to(16)}, two_to(20)),
      by_whole_rows(indexing_of(operation::scatter_sum, {1024, 1024}, 4096)),
      {operation::nonzero, dtype::boolean, {two_to(22)}},
      unique_below(two_to(16), two_to(20)),
      search_of({two_to(20)}, two_to(20)),
      {operation::nms, dtype::f32, {detector_boxes}},
      detection_of(1),
  };
}

}  // namespace axiswise::bench
