#include <cstdint>

#include "axiswise/kernels/binary_search.cuh"
#include "axiswise/kernels/clear.cuh"
#include "axiswise/kernels/marks.cuh"
#include "axiswise/kernels/tree_search.cuh"
#include "axiswise/kernels/unique.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void mark_nonzeros(const nonzero_problem& problem, const marks& nonzeros, gpu_job& job) {
  mark_items(nonzeros, problem.mask, is_nonzero{problem.value_bits()}, job);
}

void list_marks(const marks& all, const erased_rows& positions, const erased_rows& totals, gpu_job& job) {
  list_marked(all, positions, totals, job);
}

void mark_heads(const unique_runs& runs, gpu_job& job) {
  mark_items(runs.heads, runs.sorted, is_run_head{runs.by}, job);
}

void mark_first_appearances(const unique_runs& runs, const marks& firsts, gpu_job& job) {
  auto* const bits = take_zeroed<std::uint32_t>(job, firsts.groups.count());
  for_each_number(job, runs.problem.length, note_first_appearance{runs, bits});
  for_each_number(job, firsts.groups.count(), mark_from_bits{bits, firsts});
}

void write_unique(const unique_runs& runs, const marks& firsts, gpu_job& job) {
  for_each_number(job, runs.problem.length, write_run{runs, firsts});
  if (runs.problem.inverse.present()) for_each_batch(job, {1, runs.problem.length}, write_inverse{runs});
}

void searchsorted(algorithm which, const search_problem& problem, const key_ordering& ordering, gpu_job& job) {
  if (which == algorithm::binary_search) return binary_search(problem, ordering, job);
  with_bits_of_size(problem.sorted.item_bytes,
                    [&](auto zero) { tree_search(problem, key_order<decltype(zero)>(ordering), job); });
}

}  // namespace axiswise::detail::native
