// The suites that vary one thing at a time.
#include <algorithm>
#include <cstdint>
#include <set>
#include <string>

#include "axiswise/detail/indexing/tuning.hpp"
#include "axiswise/detail/search/tuning.hpp"
#include "suites/cases.hpp"

namespace axiswise::bench {
namespace {

/// 2^k, 2^k + 1 and 3 * 2^(k - 1), from 2 to 2^28, for every `step`th k.
std::set<std::int64_t> lengths_around_powers(int step) {
  constexpr int last_power = 28;
  std::set<std::int64_t> lengths{two_to(last_power)};
  for (int k = 1; k < last_power; k += step) lengths.insert({two_to(k), two_to(k) + 1, 3 * two_to(k - 1)});
  return lengths;
}

/// Collects the sweep's cases, each once.
class sweep_builder {
 public:
  static constexpr std::int64_t batch_items = two_to(25);

  void add_single_rows(workload work, const std::set<std::int64_t>& lengths) {
    for (const std::int64_t length : lengths) {
      work.shape = {length};
      add(work);
    }
  }

  /// As many rows as make about `batch_items`, side by side when the axis is 0. Longer rows are left out.
  void add_batches(workload work, const std::set<std::int64_t>& lengths) {
    for (const std::int64_t length : lengths) {
      if (length > batch_items) return;
      const std::int64_t rows = (batch_items + length / 2) / length;
      work.shape = work.axis == 0 ? dims{length, rows} : dims{rows, length};
      if (rows == 1) work.shape = {length};
      add(work);
    }
  }

  /// A top-k of more than the row holds is left out.
  void add(const workload& work) {
    if ((work.k <= work.length() || work.op == operation::quantile) && names_.insert(work.name()).second)
      cases_.push_back(work);
  }

  [[nodiscard]] const std::vector<workload>& cases() const { return cases_; }

 private:
  std::vector<workload> cases_;
  std::set<std::string> names_;
};

/// The same case with each distribution that its type has.
std::vector<workload> with_every_distribution(workload work) {
  std::vector<workload> cases;
  for (std::size_t i = 0; i < distribution_names.size(); ++i) {
    work.data = static_cast<distribution>(i);
    if (work.suits_type(work.data)) cases.push_back(work);
  }
  return cases;
}

/// The lengths take each kind of kernel in turn.
void add_sort_layouts(sweep_builder& sweep, const std::set<std::int64_t>& lengths) {
  for (const std::int64_t length : lengths) {
    const std::int64_t rows = sweep_builder::batch_items / length;
    workload work{operation::sort, dtype::f32, {rows, length}};
    work.in_place = true;
    sweep.add(work);
    work.op = operation::sort_keys;
    work.leading = std::min<std::int64_t>(100, length - 1);
    sweep.add(work);

    work = {operation::sort, dtype::f32, {rows, length}};
    work.leading = length - 3;
    sweep.add(work);
    work.sliced = true;
    sweep.add(work);
    for (const std::int64_t channels : {3, 8}) {
      if (rows >= channels) sweep.add({operation::sort, dtype::f32, {rows / channels, length, channels}, 1});
    }
  }
  for (const row_lengths rows : {row_lengths::to_32, row_lengths::to_1000, row_lengths::power_law}) {
    for (workload work : with_every_distribution({operation::sort, dtype::f32, {sweep_builder::batch_items}})) {
      work.rows = rows;
      sweep.add(work);
    }
  }
  for (workload work : with_every_distribution({operation::sort, dtype::f64, {sweep_builder::batch_items}})) {
    work.rows = row_lengths::power_law;
    sweep.add(work);
  }
}

void add_topk_layouts(sweep_builder& sweep, const std::set<std::int64_t>& lengths) {
  workload unaligned = topk_of(50);
  unaligned.unaligned = true;
  sweep.add_batches(unaligned, lengths);
  workload columns = topk_of(8);
  columns.axis = 0;
  sweep.add_batches(columns, lengths);

  // Beside 256 dense rows of the vocabulary.
  columns = topk_of(50, {vocabulary, 256});
  columns.axis = 0;
  sweep.add(columns);
  workload sliced = topk_of(50, {16, 17, vocabulary});
  sliced.topk.sliced_rows = 16;
  sweep.add(sliced);
  sliced = topk_of(50, {256, vocabulary + 3});
  sliced.leading = vocabulary;
  sliced.sliced = true;
  sweep.add(sliced);
}

void add_ragged_topk_cases(sweep_builder& sweep) {
  for (const row_lengths rows : {row_lengths::to_32, row_lengths::to_1000, row_lengths::power_law}) {
    for (workload work : {topk_of(1), topk_of(8), unsorted(topk_of(8))}) {
      work.shape = {sweep_builder::batch_items};
      work.rows = rows;
      sweep.add(work);
    }
  }
  for (const std::int64_t rows : {1, 256}) sweep.add(by_offsets(topk_of(50, {rows, vocabulary})));
  sweep.add(by_offsets(topk_of(8, {131072, 256})));
  // The time should follow the lengths, and not the width.
  for (const std::int64_t longest : {100, 4096, 32768, 131072}) {
    for (const workload& kind :
         {topk_of(50, {256, 131072}), unsorted(topk_of(2048, {256, 131072})), unsorted(topk_of(2048, {4, 131072}))}) {
      workload work = with_lengths_to(longest, kind);
      sweep.add(work);
      work.topk.starts = true;
      sweep.add(work);
    }
  }
}

void add_topk_cases(sweep_builder& sweep) {
  const std::set<std::int64_t> few_lengths{256, 8192, 131072, sweep_builder::batch_items};
  std::set<std::int64_t> lengths;
  for (int power = 4; power <= 20; ++power) lengths.insert({two_to(power), two_to(power) + 1});
  for (const std::int64_t k : {8, 50}) sweep.add_batches(topk_of(k), lengths);
  sweep.add_single_rows(topk_of(50), {1000, 10000, 1000000, 10000000});
  for (const std::int64_t rows : {1, 4, 16, 64, 256}) sweep.add(topk_of(50, {rows, vocabulary}));
  for (const std::int64_t k : {1, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 16384}) {
    for (const workload& work : {topk_of(k), topk_of(k + 1)}) {
      sweep.add_batches(work, few_lengths);
      sweep.add_batches(work, {1024});
      sweep.add(topk_of(work.k, {1, vocabulary}));
    }
  }
  for (const std::int64_t k : {65536, 1 << 20}) sweep.add_batches(topk_of(k), few_lengths);
  for (const std::int64_t k : {8, 50, 2048, 16384}) {
    sweep.add_batches(unsorted(topk_of(k)), few_lengths);
    sweep.add(unsorted(topk_of(k, {1, vocabulary})));
  }
  for (const dtype type : {dtype::u8, dtype::bf16, dtype::u64}) sweep.add_batches(topk_of(50, {}, type), few_lengths);

  for (const workload& kind : {topk_of(8, {131072, 256}), topk_of(50, {4096, 8192}), topk_of(50, {1, vocabulary}),
                               topk_of(50, {256, vocabulary}), topk_of(50, {256, vocabulary}, dtype::bf16),
                               topk_of(2048, {256, 131072}), topk_of(100, {sweep_builder::batch_items})}) {
    for (const workload& work : with_every_distribution(kind)) sweep.add(work);
  }

  add_topk_layouts(sweep, few_lengths);
  add_ragged_topk_cases(sweep);
}

/// GPT-2's vocabulary is odd, so its rows are not aligned unless they are padded.
void add_sample_layouts(sweep_builder& sweep) {
  constexpr std::int64_t odd_vocabulary = 50257;
  constexpr std::int64_t padded_vocabulary = 50304;
  for (const dtype type : {dtype::f32, dtype::bf16}) {
    for (const std::int64_t rows : {1, 64}) {
      for (const std::int64_t length : {odd_vocabulary - 1, odd_vocabulary}) {
        for (const sampling& settings : {nucleus, nucleus_of_top(50)})
          sweep.add(sample_of(settings, {rows, length}, type));
      }
    }
    workload work = sample_of(nucleus, {64, padded_vocabulary}, type);
    work.leading = odd_vocabulary;
    work.sliced = true;
    sweep.add(work);
    work = sample_of(nucleus, {64, vocabulary}, type);
    work.unaligned = true;
    sweep.add(work);
    for (const dims& shape : {dims{vocabulary, 2}, dims{vocabulary, 64}, dims{256, 131072}}) {
      work = sample_of(nucleus, shape, type);
      work.axis = 0;
      sweep.add(work);
    }
  }
}

void add_sample_cases(sweep_builder& sweep) {
  constexpr float temperature = nucleus.temperature;
  for (const sampling& settings :
       {nucleus, sampling{0}, sampling{temperature}, sampling{temperature, 50}, sampling{temperature, 50, 0.9F},
        sampling{temperature, 4096, 0.9F}, sampling{1, 0, 0.9F}}) {
    for (const std::int64_t rows : {1, 64, 256}) sweep.add(sample_of(settings, {rows, vocabulary}));
  }
  sweep.add_batches(sample_of(nucleus), {32, 256, 1024, 1025, 4096, 4097, 32768, 32769, 50257, 262144, 262145});
  for (const sampling& settings : {nucleus, nucleus_of_top(50), sampling{0}}) {
    for (const std::int64_t length : {two_to(22), two_to(22) + 1}) sweep.add(sample_of(settings, {1, length}));
  }
  for (const std::int64_t k : {1, 32, 64, 128, 256, 1024, 2048, 4096}) {
    for (const std::int64_t rows : {1, 256}) {
      for (const std::int64_t top_k : {k, k + 1}) sweep.add(sample_of(nucleus_of_top(top_k), {rows, vocabulary}));
    }
  }
  add_sample_layouts(sweep);
  for (const dtype type : {dtype::f32, dtype::bf16}) {
    for (const workload& work : with_every_distribution(sample_of(nucleus, {64, vocabulary}, type))) sweep.add(work);
  }
}

/// Normal data, and the inputs that crowd a few positions or values.
void add_skewed_data(sweep_builder& sweep, workload work) {
  for (const distribution data :
       {distribution::normal, distribution::uniform, distribution::sorted, distribution::constant,
        distribution::distinct16, distribution::masked, distribution::zipf}) {
    work.data = data;
    sweep.add(work);
  }
}

/// Rows side by side, from two to thousands, and in groups of odd sizes.
std::vector<dims> shapes_along_axis_1() {
  std::vector<dims> shapes{{111848, 100, 3}, {8560, 49, 80}, {1, 2048, 16385}, {1, 8, two_to(22)}, {16, 512, 4096}};
  for (const std::int64_t columns : {2, 3, 16, 128, 2048})
    shapes.push_back({1, sweep_builder::batch_items / columns, columns});
  return shapes;
}

void add_cases_of_scan_relatives(sweep_builder& sweep) {
  std::set<std::int64_t> lengths{2, 3, 100, 1000, 50257, sweep_builder::batch_items};
  for (int power = 3; power <= 15; ++power) lengths.insert({two_to(power), two_to(power) + 1});
  for (const operation op : {operation::reduce, operation::linear_scan}) {
    sweep.add_batches({op}, lengths);
    sweep.add_single_rows({op}, {1000, 100000, two_to(20), two_to(22)});
    for (const dtype type : {dtype::bf16, dtype::f64}) sweep.add_batches({op, type}, {32, 4096, 50257});
  }
  for (const reduction fold : {reduction::max, reduction::logsumexp}) {
    sweep.add_batches(reduce_of(fold, {}), {32, 1000, vocabulary});
    sweep.add(reduce_of(fold, {two_to(18), 128}, 0));
  }
  for (const operation op : {operation::scan, operation::reduce, operation::linear_scan}) {
    for (const dims& shape : shapes_along_axis_1()) {
      for (const dtype type : {dtype::bf16, dtype::f32}) sweep.add({op, type, shape, 1});
    }
    for (const row_lengths rows : {row_lengths::to_32, row_lengths::to_1000, row_lengths::power_law}) {
      for (const std::int64_t columns : {1, 3, 128})
        sweep.add(with_rows(rows, {op, dtype::f32, {sweep_builder::batch_items / columns, columns}, 0}));
    }
    sweep.add(with_rows(row_lengths::to_1000, {op, dtype::f32, {64, two_to(19)}}));
  }
  sweep.add({operation::scan, dtype::bf16, {4096, 16385}, 0});
  workload transposed{operation::scan, dtype::f32, {8192, 8192}};
  transposed.scan.transposed = true;
  sweep.add(transposed);
}

void add_quantile_cases(sweep_builder& sweep) {
  for (const workload& kind : {workload{operation::kth_value}, quantiles_of(1), quantiles_of(5)}) {
    sweep.add_batches(kind,
                      {9, 32, 256, 1024, 1025, 4096, 32768, 65535, 65536, two_to(20), sweep_builder::batch_items});
    sweep.add_single_rows(kind, {1000, 10000, 65535, 65536, two_to(20)});
    workload columns = kind;
    columns.axis = 0;
    sweep.add_batches(columns, {9, 4096, 131072});
  }
  for (const std::int64_t count : {8, 9, 24, 25, 99})
    sweep.add_batches(quantiles_of(count), {4096, sweep_builder::batch_items});
  for (const dtype type : {dtype::u8, dtype::bf16, dtype::f64})
    sweep.add_batches({operation::kth_value, type}, {4096, two_to(20)});
  for (const workload& kind :
       {workload{operation::kth_value, dtype::f32, {32, two_to(20)}}, quantiles_of(5, {two_to(24)})}) {
    for (const workload& work : with_every_distribution(kind)) sweep.add(work);
  }
}

void add_group_cases(sweep_builder& sweep) {
  for (const std::int64_t groups : {8, 256, 1280, 1281, 1000000}) {
    for (const std::int64_t ids : {512, 16384, 131072, 1 << 19, 1 << 20, 1 << 24}) sweep.add(groups_of(groups, ids));
  }
  add_skewed_data(sweep, groups_of(256, 131072));
}

void add_indexing_cases(sweep_builder& sweep) {
  for (const std::int64_t width : {3, 15, 16, 17, 64, 1025}) {
    const std::int64_t rows = sweep_builder::batch_items / width;
    sweep.add(by_whole_rows(indexing_of(operation::gather, {rows, width}, rows)));
    sweep.add(in_place(by_whole_rows(indexing_of(operation::scatter, {rows, width}, rows / 8))));
  }
  add_skewed_data(sweep, by_whole_rows(indexing_of(operation::scatter_sum, {4096, 256}, 65536)));

  for (const std::int64_t positions : {256, 1 << 20})
    add_skewed_data(sweep, of_type(dtype::i32, indexing_of(operation::scatter_sum, {positions}, two_to(24))));
  for (const dtype type : {dtype::i32, dtype::f32})
    sweep.add(of_type(type, by_whole_rows(indexing_of(operation::scatter_max, {65536, 128}, two_to(18)))));

  for (const operation op : {operation::scatter, operation::scatter_sum, operation::scatter_max}) {
    add_skewed_data(sweep, indexing_of(op, {two_to(20)}, two_to(24)));
    sweep.add(indexing_of(op, {256}, two_to(24)));
    sweep.add(indexing_of(op, {1024, 256}, 16384));
    for (const dtype type : {dtype::u8, dtype::bf16, dtype::f64})
      sweep.add(of_type(type, indexing_of(op, {two_to(20)}, two_to(22))));
    for (const std::int64_t updates : {detail::line_walk_max_length, detail::line_walk_max_length + 1}) {
      sweep.add(indexing_of(op, {two_to(18), 64}, updates));
    }
  }
  // Either side of where lines that lie side by side fill a card of 132 multiprocessors.
  for (const std::int64_t multiprocessors : {120, 144}) {
    workload columns =
        indexing_of(operation::scatter_sum, {128, multiprocessors * detail::line_walk_rows_per_multiprocessor}, 128);
    columns.axis = 0;
    sweep.add(columns);
  }
  const std::int64_t most_claimed = detail::claim_max_positions_per_update * two_to(20);
  for (const std::int64_t length : {most_claimed, most_claimed + 1})
    sweep.add(indexing_of(operation::scatter, {length}, two_to(20)));
}

void add_search_cases(sweep_builder& sweep) {
  sweep.add_batches({operation::nonzero, dtype::boolean}, {32, 33, detector_boxes, sweep_builder::batch_items});
  sweep.add({operation::nonzero, dtype::boolean, {sweep_builder::batch_items}, -1, distribution::masked});
  sweep.add_batches({operation::nonzero, dtype::f32, {}, 0}, {detector_boxes});

  add_skewed_data(sweep, {operation::unique, dtype::f32, {two_to(24)}});
  sweep.add_single_rows({operation::unique, dtype::i32}, {1000, 100000});
  sweep.add_batches({operation::unique}, {32, 8192});

  for (const std::int64_t length : {1, 3, 7, 63, 64}) sweep.add(search_of({length}, two_to(24)));
  add_skewed_data(sweep, search_of({two_to(22)}, two_to(22)));
  sweep.add(search_of({1024, 4096}, 4096));
  const std::int64_t fewest_queries = detail::tree_search_min_queries;
  const std::int64_t long_row = 4 * fewest_queries * detail::tree_search_max_items_per_query;
  for (const std::int64_t short_by : {1, 0}) {
    sweep.add(search_of({two_to(20)}, fewest_queries - short_by));
    sweep.add(search_of({long_row}, 4 * fewest_queries - short_by));
  }
}

void add_nms_cases(sweep_builder& sweep) {
  sweep.add_single_rows({operation::nms}, {100, 1024, 1025});
  // From boxes that all overlap to boxes that are nearly all kept.
  for (const std::int64_t field : {0, 600, 20000}) {
    workload work{operation::nms, dtype::f32, {detector_boxes}};
    work.nms.field = field;
    sweep.add(work);
  }
  add_skewed_data(sweep, detection_of(1));
  add_skewed_data(sweep, detection_of(32));
  for (const std::int64_t length : {20, 32, 33, 200, 1000})
    sweep.add({operation::nms, dtype::f32, {two_to(20) / length, length}});
  for (const std::int64_t lists : {1, 32, 256}) {
    for (const std::int64_t objects : {20, 200, 0}) sweep.add(crowds_of(objects, 300, {lists, 25200}));
  }
  for (const std::int64_t wanted : {1024, 1025}) sweep.add(crowds_of(200, wanted, {25200}));
}

}  // namespace

std::vector<workload> sweep_cases() {
  const std::set<std::int64_t> every_length = lengths_around_powers(1);
  // A sample from each kind of kernel: a thread's row, a warp's, a block's, and the whole GPU's.
  const std::set<std::int64_t> few_lengths{32, 512, 8192, 131072, sweep_builder::batch_items};
  std::set<std::int64_t> some_lengths{8, 33, 128, 1024, 1025, 4096, 4097, 8193, 16384, 16385, 32768, 32769, 1 << 20};
  some_lengths.insert(few_lengths.begin(), few_lengths.end());

  sweep_builder sweep;
  sweep.add_batches({operation::sort}, every_length);
  sweep.add_single_rows({operation::sort}, every_length);

  for (const dtype type : {dtype::u8, dtype::bf16, dtype::f32, dtype::u64}) {
    for (const operation op : {operation::sort, operation::sort_keys}) {
      sweep.add_batches({op, type}, some_lengths);
      sweep.add_single_rows({op, type}, few_lengths);
    }
  }

  for (const dtype payload : {dtype::u8, dtype::u16, dtype::u32, dtype::u64}) {
    workload work{operation::sort_by_key};
    work.output_type = payload;
    sweep.add_batches(work, few_lengths);
  }

  for (const workload& kind : {workload{operation::sort, dtype::f32}, workload{operation::sort, dtype::bf16},
                               workload{operation::sort, dtype::u64}, workload{operation::sort_keys, dtype::u32},
                               workload{operation::sort_keys, dtype::u64}}) {
    for (const workload& work : with_every_distribution(kind)) sweep.add_batches(work, few_lengths);
  }
  for (const workload& work : with_every_distribution({operation::sort}))
    sweep.add_single_rows(work, {4096, 32768, vocabulary, two_to(22)});
  add_sort_layouts(sweep, few_lengths);
  // Where 64-bit keys outgrow a block, and where a few rows are just enough to be split.
  sweep.add_batches({operation::sort, dtype::f64}, {20480, 20481});
  for (const dtype type : {dtype::f32, dtype::f64}) {
    for (const workload& work : with_every_distribution({operation::sort, type, {8, two_to(20)}})) sweep.add(work);
  }

  sweep.add_batches({operation::scan}, every_length);
  sweep.add_single_rows({operation::scan}, lengths_around_powers(3));

  for (const operation op : {operation::sort, operation::scan}) {
    workload unaligned{op};
    unaligned.unaligned = true;
    sweep.add_batches(unaligned, few_lengths);
    sweep.add_batches({op, dtype::f32, {}, 0}, some_lengths);
  }

  add_cases_of_scan_relatives(sweep);
  add_topk_cases(sweep);
  add_quantile_cases(sweep);
  add_group_cases(sweep);
  add_sample_cases(sweep);
  add_indexing_cases(sweep);
  add_search_cases(sweep);
  add_nms_cases(sweep);
  return sweep.cases();
}

/// No powers of two, which suit the kernels best.
std::vector<workload> lengths_cases() {
  std::set<std::int64_t> lengths;
  for (std::int64_t length = 10; length < sweep_builder::batch_items; length *= 10)
    lengths.insert({length, 3 * length});
  sweep_builder sweep;
  for (const workload& work : {workload{operation::sort}, topk_of(50), workload{operation::scan}})
    sweep.add_batches(work, lengths);
  return sweep.cases();
}

}  // namespace axiswise::bench
