// What the sorts of longer rows share: contiguous rows to work on, and buffers to alternate between.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/detail/device/pitched_rows.cuh"
#include "axiswise/detail/sort/problem.hpp"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// Calls `sort` with a problem whose layouts it `accepts`, copying the other tensors in and out of packed scratch.
/// A staged input is sorted in place, so staging costs at most one copy of the keys and of the payload.
template <class Accepts, class Sort>
void with_staged_rows(const sort_problem& problem, Accepts accepts, std::size_t payload_bytes, gpu_job& job,
                      Sort sort) {
  const auto is_strided = [&](const erased_rows& rows) { return rows.present() && !accepts(rows.layout); };
  const auto copy = [&](const erased_rows& from, const erased_rows& to) {
    copy_rows(from, to, problem.rows, problem.length, job);
  };
  const auto stage = [&](erased_rows& source, erased_rows& result, std::size_t item_bytes, bool& in_place) {
    if (is_strided(result) || (is_strided(source) && !result.present())) {
      result = take_rows(job, problem.rows, problem.length, item_bytes);
      in_place = false;
    }
    if (is_strided(source)) {
      copy(source, result);
      source = result;
      in_place = true;
    }
  };

  sort_problem staged = problem;
  stage(staged.keys, staged.sorted_keys, problem.keys.item_bytes, staged.keys_in_place);
  stage(staged.values, staged.sorted_payload, payload_bytes, staged.values_in_place);
  sort(staged);
  if (is_strided(problem.sorted_keys)) copy(staged.sorted_keys, problem.sorted_keys);
  if (is_strided(problem.sorted_payload)) copy(staged.sorted_payload, problem.sorted_payload);
}

template <class Sort>
void with_pitched_rows(const sort_problem& problem, gpu_job& job, Sort sort) {
  const auto is_pitched = [](const row_layout& layout) { return layout.is_pitched(); };
  with_staged_rows(problem, is_pitched, carried_bytes(problem), job, sort);
}

/// Keys and their payload at one point of a sort. Before the first pass, indices are absent.
struct sort_buffer {
  pitched_rows keys;
  pitched_rows payload;
};

inline sort_buffer results_of(const sort_problem& problem) {
  return {pitched_rows(problem.sorted_keys), pitched_rows(problem.sorted_payload)};
}

/// What is left of a sort whose items have reached `buffer`. Indices are values by then.
inline sort_problem continued_from(const sort_buffer& buffer, sort_problem problem) {
  problem.keys = buffer.keys.erased();
  problem.values = buffer.payload.erased();
  if (problem.payload == payload_kind::indices) problem.payload = payload_kind::values;
  return problem;
}

/// The passes of a sort read `source`, alternate between `work` and `spare`, and end in `result`. `work` is the
/// memory of `result`, with narrow indices.
struct pass_buffers {
  pass_buffers(const sort_problem& problem, bool needs_spare, gpu_job& job)
      : source{pitched_rows(problem.keys), pitched_rows(problem.values)}, result(results_of(problem)) {
    if (!needs_spare) return;
    const auto take = [&](std::size_t item_bytes) {
      return pitched_rows(take_rows(job, problem.rows, problem.length, item_bytes));
    };
    work = {result.keys.present() ? result.keys : take(problem.keys.item_bytes),
            {problem.sorted_payload, carried_bytes(problem)}};
    spare = {take(problem.keys.item_bytes), take(carried_bytes(problem))};
    finished = {work.keys, result.payload};
  }

  /// Where the items are when they have this many moves to go.
  [[nodiscard]] AXISWISE_HOST_DEVICE const sort_buffer& with_moves_left(int moves) const {
    return moves == 0 ? result : moves % 2 == 0 ? work : spare;
  }

  sort_buffer source;
  sort_buffer result;  ///< its keys are absent for argsort
  sort_buffer work;
  sort_buffer spare;
  sort_buffer finished;  ///< `result`, with keys even for argsort
};

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
