#include "suites.hpp"

#include <cstdint>
#include <set>
#include <string>

namespace axiswise::bench {
namespace {

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }

constexpr std::int64_t vocabulary = 128256;  // Llama 3's

workload topk_of(std::int64_t k, const dims& shape = {}, dtype type = dtype::f32) {
  workload work{operation::topk, type, shape};
  work.k = k;
  return work;
}

workload sample_of(const sampling& settings, const dims& shape = {}, dtype type = dtype::f32) {
  workload work{operation::sample, type, shape};
  work.settings = settings;
  return work;
}

/// This temperature gives normal data a deviation of 3, about that of a language model's logits.
constexpr sampling nucleus{1.0F / 3, 0, 0.9F};

std::vector<workload> scorecard_cases() {
  std::vector<workload> cases;
  for (const std::int64_t length : {8, 32, 128, 512, 2048, 8192, 32768, 1 << 20}) {
    cases.push_back({operation::sort, dtype::f32, {two_to(26) / length, length}});
  }
  const workload flat_keys{operation::sort_keys, dtype::u32, {two_to(28)}, -1, distribution::uniform};
  workload flat_keys_by_thrust = flat_keys;
  flat_keys_by_thrust.backend = backend::thrust;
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
                                topk_of(50, {1, vocabulary}),
                                topk_of(50, {64, vocabulary}),
                                topk_of(50, {1024, vocabulary}),
                                topk_of(8, {16384, 256}),
                                topk_of(2048, {256, 131072}),
                                topk_of(100, {two_to(26)}),
                                topk_of(100, {10000, 10000}),
                                sample_of(nucleus, {64, vocabulary}),
                                {operation::scan, dtype::f32, {two_to(28)}},
                                {operation::scan, dtype::f32, {two_to(20)}},
                                {operation::scan, dtype::f32, {two_to(23), 32}},
                                {operation::scan, dtype::f32, {65536, 4096}},
                                {operation::scan, dtype::f32, {64, vocabulary}},
                                {operation::scan, dtype::f32, {4096, 65536}, 0},
                                {operation::scan, dtype::f32, {two_to(22), 64}, 0},
                                {operation::scan, dtype::f32, {8, 4096, 2048}, 1},
                            });
  for (const std::int64_t columns : {2, 3})
    cases.push_back({operation::scan, dtype::f32, {two_to(28) / columns, columns}, 0});
  for (const dtype type : {dtype::f16, dtype::bf16, dtype::i32, dtype::i64})
    cases.push_back({operation::scan, type, {two_to(28)}});
  cases.emplace_back(workload{operation::scan, dtype::boolean, {two_to(28)}}).output_type = dtype::i32;
  for (const operation op : {operation::sort, operation::scan}) {
    for (const row_lengths rows : {row_lengths::to_32, row_lengths::to_1000, row_lengths::power_law}) {
      cases.emplace_back(workload{op, dtype::f32, {two_to(26)}}).rows = rows;
    }
  }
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
  };
}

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
    if (work.k <= work.length() && names_.insert(work.name()).second) cases_.push_back(work);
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
    if (work.data != distribution::half_nan || is_float(work.type)) cases.push_back(work);
  }
  return cases;
}

void add_topk_cases(sweep_builder& sweep) {
  const std::set<std::int64_t> few_lengths{256, 8192, 131072, sweep_builder::batch_items};
  std::set<std::int64_t> lengths;
  for (int power = 4; power <= 20; ++power) lengths.insert({two_to(power), two_to(power) + 1});
  for (const std::int64_t k : {8, 50}) sweep.add_batches(topk_of(k), lengths);
  sweep.add_single_rows(topk_of(50), {1000, 10000, 1000000, 10000000});
  for (const std::int64_t rows : {1, 4, 16, 64, 256}) sweep.add(topk_of(50, {rows, vocabulary}));
  for (const std::int64_t k : {1, 8, 32, 33, 128, 256, 257, 1024, 2048, 4096, 4097, 16384, 65536, 1 << 20}) {
    sweep.add_batches(topk_of(k), few_lengths);
  }
  for (const dtype type : {dtype::u8, dtype::bf16, dtype::u64}) sweep.add_batches(topk_of(50, {}, type), few_lengths);

  for (const workload& kind : {topk_of(8, {131072, 256}), topk_of(50, {4096, 8192}), topk_of(50, {1, vocabulary}),
                               topk_of(50, {256, vocabulary}), topk_of(50, {256, vocabulary}, dtype::bf16),
                               topk_of(2048, {256, 131072}), topk_of(100, {sweep_builder::batch_items})}) {
    for (const workload& work : with_every_distribution(kind)) sweep.add(work);
  }

  workload unaligned = topk_of(50);
  unaligned.unaligned = true;
  sweep.add_batches(unaligned, few_lengths);
  workload columns = topk_of(8);
  columns.axis = 0;
  sweep.add_batches(columns, few_lengths);
}

void add_sample_cases(sweep_builder& sweep) {
  constexpr float temperature = nucleus.temperature;
  for (const sampling& settings :
       {nucleus, sampling{0}, sampling{temperature}, sampling{temperature, 50}, sampling{temperature, 50, 0.9F},
        sampling{temperature, 4096, 0.9F}, sampling{1, 0, 0.9F}}) {
    for (const std::int64_t rows : {1, 64, 256}) sweep.add(sample_of(settings, {rows, vocabulary}));
  }
  sweep.add_batches(sample_of(nucleus), {32, 256, 1024, 1025, 4096, 4097, 32768, 32769, 50257, 262144, 262145});
  for (const dtype type : {dtype::f32, dtype::bf16}) {
    for (const workload& work : with_every_distribution(sample_of(nucleus, {64, vocabulary}, type))) sweep.add(work);
  }
}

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

  for (const workload& kind :
       {workload{operation::sort, dtype::f32}, workload{operation::sort, dtype::bf16},
        workload{operation::sort_keys, dtype::u32}, workload{operation::sort_keys, dtype::u64}}) {
    for (const workload& work : with_every_distribution(kind)) sweep.add_batches(work, few_lengths);
  }

  sweep.add_batches({operation::scan}, every_length);
  sweep.add_single_rows({operation::scan}, lengths_around_powers(3));

  for (const operation op : {operation::sort, operation::scan}) {
    workload unaligned{op};
    unaligned.unaligned = true;
    sweep.add_batches(unaligned, few_lengths);
    sweep.add_batches({op, dtype::f32, {}, 0}, some_lengths);
  }

  add_topk_cases(sweep);
  add_sample_cases(sweep);
  return sweep.cases();
}

}  // namespace

std::vector<workload> cases_of(suite which) {
  if (which == suite::scorecard) return scorecard_cases();
  return which == suite::sweep ? sweep_cases() : host_cases();
}

method default_method(suite which) {
  // The sweep's limits are relative to CUB, and it has hundreds of cases.
  if (which == suite::sweep) return {3, {library::cub}};
  return {which == suite::host ? 5 : 11, {library::cub, library::thrust, library::standard}};
}

}  // namespace axiswise::bench
