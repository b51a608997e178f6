// Samples rows that have been sorted, a block or a thread a row. The sorted row gives the last kept token; the draw
// then runs over the logits themselves, because it counts in index order.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/words.hpp"
#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/sample/problem.hpp"
#include "axiswise/detail/sample/tuning.hpp"
#include "axiswise/detail/sample/weighted_search.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

struct draw_parameters {
  sample_problem problem;
  erased_rows sorted_logits;
  erased_rows sorted_indices;
  bad_data_reporter bad_data;
};

template <class Bits, class Search>
AXISWISE_DEVICE std::int64_t draw_token(const draw_parameters& p, std::int64_t row, const row_settings& settings,
                                        const Search& search) {
  const sample_problem& problem = p.problem;
  const Bits* const sorted = p.sorted_logits.row<const Bits>(row);
  const auto sorted_logit = [&](std::int64_t position) { return logit_value(sorted[position], problem.type); };
  const token_mass mass(sorted_logit(0), settings.temperature, problem.length);
  if (!mass.any()) return no_token;

  const auto sorted_mass = [&](std::int64_t position) { return mass(sorted_logit(position)); };
  const std::uint64_t target = top_p_target(search.total(settings.top_k, sorted_mass), settings.top_p);
  const weighted_search::found prefix = search.first_reaching(target, settings.top_k, sorted_mass);
  const std::uint64_t last_index =
      load_bits(p.sorted_indices.item(row, 0), p.sorted_indices.item_bytes, prefix.position);
  const last_kept last{sorted_logit(prefix.position), static_cast<std::int64_t>(last_index)};

  const Bits* const logits = problem.logits.row<const Bits>(row);
  const auto kept_mass = [&](std::int64_t index) {
    const float logit = logit_value(logits[index * problem.logits.layout.step], problem.type);
    return last.keeps(logit, index) ? mass(logit) : 0;
  };
  return search.first_reaching(draw_target(prefix.sum, settings.uniform), problem.length, kept_mass).position;
}

template <class Bits, class Search>
AXISWISE_DEVICE void draw_row(const draw_parameters& p, std::int64_t row, const Search& search, bool stores) {
  const row_settings settings = settings_of_row(p.problem, row);
  const bool is_valid = settings.fault == data_fault::none;
  const std::int64_t token = is_valid && p.problem.length != 0 ? draw_token<Bits>(p, row, settings, search) : no_token;
  if (!stores) return;
  store_token(p.problem, row, token);
  if (!is_valid) p.bad_data.report(settings.fault, row);
}

template <class Bits>
__global__ void __launch_bounds__(draw_tuning::max_warps* warp_size)
    block_draw_kernel(row_grid grid, const __grid_constant__ draw_parameters p) {
  if (grid.has_row()) draw_row<Bits>(p, grid.row(), weighted_search(shared_memory<std::uint64_t>()), thread_id() == 0);
}

template <class Bits>
__global__ void __launch_bounds__(draw_tuning::rows_per_block)
    thread_draw_kernel(row_grid grid, const __grid_constant__ draw_parameters p) {
  const std::int64_t row = grid.row() * draw_tuning::rows_per_block + thread_id();
  if (row < p.problem.rows) draw_row<Bits>(p, row, serial_search{}, true);
}

/// The sorted rows are contiguous, and in the order of `logit_ordering`. It takes no scratch.
template <class Bits>
void draw_from_sorted(const draw_parameters& parameters, gpu_job& job) {
  if (parameters.problem.length <= thread_draw_max_length) {
    return launch(job, thread_draw_kernel<Bits>,
                  row_grid(ceil_div(parameters.problem.rows, draw_tuning::rows_per_block), 1),
                  {draw_tuning::rows_per_block, 0}, parameters);
  }
  const std::int64_t wanted = parameters.problem.length / draw_tuning::items_per_warp;
  const std::int64_t warps =
      greater<std::int64_t>(weighted_search::min_warps, lesser<std::int64_t>(wanted, draw_tuning::max_warps));
  launch(job, block_draw_kernel<Bits>, row_grid(parameters.problem.rows, 1),
         {static_cast<int>(warps) * warp_size, weighted_search::shared_bytes}, parameters);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
