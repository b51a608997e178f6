// Sorts by way of records (thrust_records.cuh). CUB's own segmented sorts wait for the GPU or take `int` sizes, and its
// order of floats is not ours.
#include <cstddef>
#include <cstdint>

#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/copy.cuh"
#include "sort/backends.hpp"
#include "sort/thrust_radix.hpp"
#include "sort/thrust_records.cuh"

namespace axiswise::detail::thrust_backend {
namespace {

/// Whether the keys are their own records, so that CUB can take them as they are.
bool is_flat_u32(const sort_problem& problem, const key_ordering& ordering) {
  return ordering.type == dtype::u32 && !ordering.descending && problem.payload == payload_kind::none &&
         problem.rows == 1 && problem.keys.layout.step == 1 && problem.sorted_keys.layout.step == 1;
}

void sort_flat_u32(const sort_problem& problem, gpu_job& job) {
  auto* sorted = problem.sorted_keys.as<std::uint32_t>();
  if (!problem.keys_in_place) {
    radix_sort(problem.keys.as<const std::uint32_t>(), sorted, problem.length, job);
    return;
  }
  double_buffer<std::uint32_t> words{sorted, job.take<std::uint32_t>(problem.length)};
  radix_sort(words, problem.length, {0, 32}, job);
  if (job.sizing() || words.current == sorted) return;
  check_cuda(
      cudaMemcpyAsync(sorted, words.current, problem.length * sizeof(std::uint32_t), cudaMemcpyDefault, job.stream()),
      "copy sorted keys");
}

/// Whether some sorted keys are fetched from the input: a float's rank does not tell one zero or NaN from another.
bool rereads_keys(const sort_problem& problem, const key_ordering& ordering) {
  return problem.sorted_keys.present() && is_float(ordering.type);
}

record_format format_for(const sort_problem& problem, const key_ordering& ordering) {
  const bool needs_positions = problem.payload != payload_kind::none || rereads_keys(problem, ordering);
  return {ceil_log2(problem.rows), static_cast<int>(8 * problem.keys.item_bytes),
          needs_positions ? ceil_log2(problem.length) : 0};
}

erased_rows copy_to_scratch(const erased_rows& from, const sort_problem& problem, gpu_job& job) {
  const erased_rows copy = take_rows(job, problem.rows, problem.length, from.item_bytes);
  copy_rows(from, copy, problem.rows, problem.length, job);
  return copy;
}

/// The same problem, with copies of the inputs that would be overwritten before their last read.
sort_problem with_lasting_inputs(sort_problem problem, const key_ordering& ordering, gpu_job& job) {
  if (problem.keys_in_place && rereads_keys(problem, ordering)) {
    problem.keys = copy_to_scratch(problem.keys, problem, job);
  }
  if (problem.payload == payload_kind::values && problem.values_in_place) {
    problem.values = copy_to_scratch(problem.values, problem, job);
  }
  return problem;
}

template <class Word>
double_buffer<Word> take_double_buffer(gpu_job& job, std::int64_t count) {
  return {job.take<Word>(count), job.take<Word>(count)};
}

template <class Bits>
class record_sort {
 public:
  record_sort(const sort_problem& problem, const key_ordering& ordering, gpu_job& job)
      : problem_(problem),
        order_(ordering),
        format_(format_for(problem, ordering)),
        count_(problem.rows * problem.length),
        job_(job) {}

  void run() {
    if constexpr (sizeof(Bits) <= sizeof(std::uint32_t)) {
      if (format_.bits() <= 32) return sort_packed<std::uint32_t>();
    }
    if (format_.bits() <= 64) return sort_packed<std::uint64_t>();
    sort_split();
  }

 private:
  template <class Word>
  void sort_packed() {
    auto words = take_double_buffer<Word>(job_, count_);
    fill(packed_records<Word>{format_, words.current});
    radix_sort(words, count_, {format_.position_bits, format_.bits()}, job_);
    drain(packed_records<Word>{format_, words.current});
  }

  void sort_split() {
    auto ranks = take_double_buffer<std::uint64_t>(job_, count_);
    auto coordinates = take_double_buffer<std::uint64_t>(job_, count_);
    fill(split_records{format_, ranks.current, coordinates.current});
    radix_sort(ranks, coordinates, count_, {0, format_.rank_bits}, job_);
    if (format_.row_bits > 0) {
      radix_sort(coordinates, ranks, count_, {format_.position_bits, format_.position_bits + format_.row_bits}, job_);
    }
    drain(split_records{format_, ranks.current, coordinates.current});
  }

  template <class Records>
  void fill(const Records& records) {
    const erased_rows& keys = problem_.keys;
    for_each_number(job_, count_, write_record<Bits, Records>{in_memory_order(keys), keys, order_, records});
  }

  template <class Records>
  void drain(const Records& records) {
    const erased_rows& output = problem_.sorted_keys.present() ? problem_.sorted_keys : problem_.sorted_payload;
    const std::size_t word_bytes = common_word_bytes(problem_.values, problem_.sorted_payload, sizeof(std::uint64_t));
    for_each_number(job_, count_,
                    write_outputs<Bits, Records>{in_memory_order(output), problem_, word_bytes, order_, records});
  }

  /// Gives neighbouring threads items that are neighbours in this tensor.
  [[nodiscard]] item_numbering in_memory_order(const erased_rows& tensor) const {
    return item_numbering::following(tensor.layout, problem_.rows, problem_.length);
  }

  sort_problem problem_;
  key_order<Bits> order_;
  record_format format_;
  std::int64_t count_;
  gpu_job& job_;
};

}  // namespace

void sort(const sort_call& call, gpu_job& job) {
  if (is_flat_u32(call, call.ordering)) return sort_flat_u32(call, job);
  const sort_problem lasting = with_lasting_inputs(call, call.ordering, job);
  with_bits_of_size(call.keys.item_bytes,
                    [&](auto bits) { record_sort<decltype(bits)>(lasting, call.ordering, job).run(); });
}

}  // namespace axiswise::detail::thrust_backend
