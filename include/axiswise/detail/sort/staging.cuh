// What the sorts of longer rows share: contiguous rows to work on, and buffers to alternate between.
#pragma once

#include <cstddef>
#include <cstdint>

#include "axiswise/core/problem.hpp"
#include "axiswise/kernels/copy.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The rows themselves if they are pitched, or else a packed copy in scratch.
template <class Job>
erased_rows pitched_or_copied(const erased_rows& from, std::int64_t rows, std::int64_t length, Job& job) {
  if (from.layout.is_pitched()) return from;
  const erased_rows packed = take_rows(job, rows, length, from.item_bytes);
  copy_rows(from, packed, rows, length, job);
  return packed;
}

/// Bytes of payload an item between passes. Indices stay narrow until the last.
inline std::size_t carried_bytes(const sort_problem& problem) {
  if (problem.payload != payload_kind::indices) return problem.values.item_bytes;
  return problem.length <= (std::int64_t{1} << 32) ? 4 : 8;
}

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

/// Contiguous, evenly spaced rows: all that the passes of a sort need, and cheap to address.
struct pitched_rows {
  std::byte* data = nullptr;
  std::int64_t row_bytes = 0;
  int item_bytes = 0;  ///< 0 when absent

  pitched_rows() = default;

  /// The memory of `rows`, holding items that are as wide or narrower.
  pitched_rows(const erased_rows& rows, std::size_t bytes)
      : data(rows.data),
        row_bytes(rows.layout.stride[0] * static_cast<std::int64_t>(rows.item_bytes)),
        item_bytes(static_cast<int>(bytes)) {}

  explicit pitched_rows(const erased_rows& rows) : pitched_rows(rows, rows.item_bytes) {}

  [[nodiscard]] erased_rows erased() const {
    return {data, static_cast<std::size_t>(item_bytes), row_layout::packed(present() ? row_bytes / item_bytes : 0)};
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool present() const { return item_bytes != 0; }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::byte* item(std::int64_t row, std::int64_t position) const {
    return data + row * row_bytes + position * item_bytes;
  }

  template <class T>
  [[nodiscard]] AXISWISE_HOST_DEVICE T* row(std::int64_t number) const {
    return reinterpret_cast<T*>(data + number * row_bytes);
  }
};

/// Keys and their payload at one point of a sort. Before the first pass, indices are absent.
struct sort_buffer {
  pitched_rows keys;
  pitched_rows payload;
};

inline sort_buffer results_of(const sort_problem& problem) {
  return {pitched_rows(problem.sorted_keys), pitched_rows(problem.sorted_payload)};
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
