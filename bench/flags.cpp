#include "flags.hpp"

#include <cstdio>
#include <limits>

#include "case_rules.hpp"
#include "flag.hpp"

namespace axiswise::bench {
namespace {

constexpr const char* usage = R"(Times axiswise beside other libraries and a copy, and checks every output.

A suite:
  --suite=NAME           scorecard (default), sweep, lengths, or host
  --benchmark_filter=RE  only the cases whose name matches, such as scan/ or 64x128256
  --output-type=NAME     i32 or i64: only the cases that leave their index type open, with this one

Or a case of your own:
  --shape=64x50257       required: of the first input, or for nms of the scores (N, BxN or BxCxN)
  --operation=NAME       sort (default: values and indices), sort_keys, argsort, sort_by_key,
                         argsort_by (of an i32 column below 1,000, and then the case's),
                         comparator_sort (f32), scan or exclusive_scan (sums), reduce, linear_scan, topk,
                         kth_value (the median), quantile, sample, gather, scatter (the last update wins),
                         scatter_sum, scatter_max, group_by, nonzero, unique (with inverse and counts),
                         searchsorted or nms
  --axis=N               default -1, the last
  --type=NAME            bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 (default) or f64
  --output-type=NAME     of indices, tokens or a payload (default i32), or of a scan or reduce (default: --type)
  --distribution=NAME    normal (default), uniform, sorted, reversed, constant, distinct16, half_nan, narrow,
                         masked (mostly -inf), zipf, clustered (a hash, then random bits) or tiles (u64: a tile
                         of a screen, then a depth); for gather and scatter, of the indices
  --below=N              for integer types: items from 0 to N - 1; for group_by, required: the groups
  --file=PATH            raw little-endian items in row-major order, in place of a distribution
  --rows=NAME            for scans, reduce and linear_scan, and for sorts and topk of rank 1, ragged rows: to_32 or
                         to_1000 (uniform lengths), or power_law (to 2^20)
  --descending           for sorts
  --lengths=N, --sliced=N
                         for sorts and topk: only the first N items of each row, as `lengths` or as a slice; sample
                         takes a slice too
  --lengths-to=N         for topk: `lengths` that are uniform from 0 to N
  --starts               for topk with lengths: each row's window lies anywhere in it
  --offsets              for topk: the rows as those of a flat tensor
  --sliced-rows=N        for topk of rank 3: only the first N along axis 1, as a slice
  --unsorted             for topk: the results in the order of their indices
  --in-place             for scans, scatters, and a sort's keys
  --k=N                  for topk, required: how many of the largest; for nms, the most boxes wanted (default: all);
                         for quantile, required: how many, evenly spaced
  --temperature=X, --top-k=N, --top-p=X, --min-p=X
                         for sample; by default 1, no limit, 1 and 0. With --axis=0 its logits are transposed
  --seeds, --logprobs    for sample: a seed for each row in place of uniforms; each token's log-probability
  --reverse, --totals    for scans
  --transposed           for scans of a matrix: y is column-major
  --fold=NAME            for reduce: sum (default), max or logsumexp
  --indices=N            for gather and scatter, required: how many in each row
  --broadcast            all rows share one row of indices, so whole rows move when the axis is 0
  --queries=N            for searchsorted, required: how many in each row
  --iou-threshold=X, --score-threshold=X
                         for nms; by default 0.5 and none. Scores lie in [0, 1]; 6% of normal ones exceed 0.05
  --field=N              for nms: boxes have sides of 8 to 128 and a corner in an N by N square (default 600)
  --objects=N            for nms: N such boxes, and the others within a tenth of their size of one of them
  --unaligned            start every array one item past an aligned address

For both:
  --backend=NAME         automatic (default), prefer_thrust, thrust, native, mergesort, or host for the CPU
  --repetitions=N        timed runs, of which the median counts (default 11; sweep 3; lengths and CPU 5)
  --no-peers             time axiswise and the copy only
  --no-peer=NAME         leave out that peer; may be repeated

Google Benchmark's own flags work too, such as --benchmark_list_tests and --benchmark_out=FILE.
)";

/// Keeps every coordinate finite in f16.
constexpr std::int64_t widest_field = 60000;

/// The names of an enumeration of the library, whose values run from 0 to `last`.
template <class Enum>
std::vector<const char*> names_up_to(Enum last) {
  std::vector<const char*> names;
  for (int i = 0; i <= static_cast<int>(last); ++i) names.push_back(name_of(static_cast<Enum>(i)));
  return names;
}

void apply_to_case(const flag& given, workload& work) {
  if (given.is("--shape")) {
    work.shape = given.shape();
  } else if (given.is("--operation")) {
    work.op = given.choice<operation>(operation_names);
  } else if (given.is("--axis")) {
    work.axis = given.integer(-max_rank, max_rank - 1);
  } else if (given.is("--type")) {
    work.type = given.choice<dtype>(names_up_to(dtype::f64));
  } else if (given.is("--distribution")) {
    work.data = given.choice<distribution>(distribution_names);
  } else if (given.is("--file")) {
    work.file = given.value();
  } else if (given.is("--rows")) {
    work.rows = given.choice<row_lengths>(row_lengths_names);
  } else if (given.is("--lengths") || given.is("--lengths-to") || given.is("--sliced")) {
    work.leading = given.integer(1, most_items);
    work.sliced = given.is("--sliced");
    work.topk.uneven = given.is("--lengths-to");
  } else if (given.is("--sliced-rows")) {
    work.topk.sliced_rows = given.integer(1, most_items);
  } else if (given.is_switch("--starts")) {
    work.topk.starts = true;
  } else if (given.is_switch("--offsets")) {
    work.topk.offsets = true;
  } else if (given.is_switch("--unsorted")) {
    work.topk.sorted = false;
  } else if (given.is("--k")) {
    work.k = given.integer(1, most_items);
  } else if (given.is("--temperature")) {
    work.settings.temperature = given.real();
  } else if (given.is("--top-k")) {
    work.settings.top_k = given.integer(0, most_items);
  } else if (given.is("--top-p")) {
    work.settings.top_p = given.real();
  } else if (given.is("--min-p")) {
    work.settings.min_p = given.real();
  } else if (given.is_switch("--seeds")) {
    work.settings.seeds = true;
  } else if (given.is_switch("--logprobs")) {
    work.settings.logprobs = true;
  } else if (given.is("--below")) {
    work.below = given.integer(1, most_items);
  } else if (given.is("--indices") || given.is("--queries")) {
    work.lookups = given.integer(1, most_items);
  } else if (given.is("--iou-threshold")) {
    work.nms.iou_threshold = given.real();
  } else if (given.is("--score-threshold")) {
    work.nms.score_threshold = given.real();
  } else if (given.is("--field")) {
    work.nms.field = given.integer(0, widest_field);
  } else if (given.is("--objects")) {
    work.nms.objects = given.integer(1, most_items);
  } else if (given.is("--fold")) {
    work.fold = given.choice<reduction>(reduction_names);
  } else if (given.is_switch("--transposed")) {
    work.scan.transposed = true;
  } else if (given.is_switch("--broadcast")) {
    work.broadcast = true;
  } else if (given.is_switch("--reverse")) {
    work.scan.reverse = true;
  } else if (given.is_switch("--totals")) {
    work.scan.totals = true;
  } else if (given.is_switch("--in-place")) {
    work.in_place = true;
  } else if (given.is_switch("--descending")) {
    work.descending = true;
  } else if (given.is_switch("--unaligned")) {
    work.unaligned = true;
  } else {
    refuse("unknown argument " + given.text());
  }
}

}  // namespace

flags parse_flags(const std::vector<std::string>& arguments) {
  flags parsed;
  bool suite_given = false;
  std::optional<dtype> output_type;
  for (const std::string& argument : arguments) {
    const flag given(argument);
    if (given.is("--suite")) {
      parsed.suite = given.choice<suite>(suite_names);
      suite_given = true;
    } else if (given.is("--backend")) {
      parsed.backend = given.choice<backend>(names_up_to(backend::host));
    } else if (given.is("--output-type")) {
      output_type = given.choice<dtype>(names_up_to(dtype::f64));
    } else if (given.is("--repetitions")) {
      parsed.repetitions = static_cast<int>(given.integer(1, std::numeric_limits<int>::max()));
    } else if (given.is_switch("--no-peers")) {
      parsed.peers = false;
    } else if (given.is("--no-peer")) {
      parsed.peers_left_out.push_back(given.value());
    } else {
      apply_to_case(given, parsed.own_case ? *parsed.own_case : parsed.own_case.emplace());
    }
  }
  if (parsed.own_case) {
    if (suite_given) refuse("give --suite or the flags of your own case, not both");
    parsed.own_case->output_type = output_type;
    check_case(*parsed.own_case);
  } else if (output_type) {
    if (output_type != dtype::i32 && output_type != dtype::i64) refuse("a suite's --output-type is i32 or i64");
    parsed.index_type = output_type;
  }
  return parsed;
}

void print_usage() { std::fputs(usage, stdout); }

}  // namespace axiswise::bench
