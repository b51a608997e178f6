// Gather and scatter where one index stands for a whole line of memory, such as a row of a table. A few lanes
// write a line as aligned packets, and shift the source to fit, so lines of any width and alignment move as fast.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/grid.cuh"
#include "axiswise/detail/device/span.cuh"
#include "axiswise/detail/indexing/index_reader.cuh"
#include "axiswise/detail/indexing/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// How many consecutive rows share their indices, and lie side by side in both tensors.
inline std::int64_t line_width(std::int64_t rows, const erased_rows& indices, const erased_rows& from,
                               const erased_rows& to) {
  if (indices.layout.stride[0] != 0 || from.layout.stride[0] != 1 || to.layout.stride[0] != 1) return 1;
  for (const erased_rows* tensor : {&indices, &from, &to}) {
    if (tensor->layout.levels > 1) rows = lesser(rows, tensor->layout.extent[0]);
  }
  return rows;
}

struct move_lines_parameters {
  item_numbering lines;  ///< groups of rows, by the length of `indices`
  std::int64_t width;
  erased_rows indices;
  index_rule rule;
  erased_rows from;
  erased_rows to;
  erased_rows claims;  ///< for a scatter, which has already reported its bad indices
  std::uint64_t fill;  ///< for a gather, repeated over the word
  bad_data_reporter bad_data;
  int lanes_log2 = 0;
  std::int64_t pieces = 1;  ///< of a line, each a batch of packets for every lane
};

/// A lane's part of a line. `from` is null for a line that has no source.
class line_mover {
 public:
  AXISWISE_DEVICE line_mover(const move_lines_parameters& p, const std::byte* from, std::byte* to)
      : p_(p),
        from_(from),
        to_(to),
        bytes_(p.width * static_cast<std::int64_t>(p.to.item_bytes)),
        member_(thread_id() & ((1 << p.lanes_log2) - 1)) {
    // Whole words of the source are read, and must lie within the line.
    const auto head = static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(to)) % size);
    lead_ = from != nullptr ? static_cast<int>(reinterpret_cast<std::uintptr_t>(from + head) % 4) : 0;
    head_ = head < lead_ ? head + size : head;
    packets_ = (bytes_ - head_ - (-lead_ & 3)) / size;
  }

  AXISWISE_DEVICE void move_packets(std::int64_t piece) const {
    constexpr int batch = line_tuning::batch;
    const std::int64_t first = (piece * batch << p_.lanes_log2) + member_;
    const int count = static_cast<int>(lesser<std::int64_t>(((packets_ - 1 - first) >> p_.lanes_log2) + 1, batch));
    const int apart = 1 << p_.lanes_log2;
    const std::uint64_t twice[] = {p_.fill, p_.fill};
    packet values[batch];
#pragma unroll
    for (packet& value : values) value = bit_cast<packet>(twice);
    if (from_ != nullptr) read(from_ + head_ + first * size, apart, count, values);
    auto* const to = in_global_memory(reinterpret_cast<packet*>(to_ + head_) + first);
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (k < count) to[k * apart] = values[k];
    }
  }

  AXISWISE_DEVICE void move_edges() const {
    const auto item_bytes = static_cast<int>(p_.to.item_bytes);
#pragma unroll 1
    for (int edge = member_ * item_bytes; edge < bytes_ - packets_ * size; edge += item_bytes << p_.lanes_log2) {
      const std::int64_t at = edge < head_ ? edge : edge + packets_ * size;
      store_bits(to_ + at, item_bytes, 0, from_ != nullptr ? load_bits(from_ + at, item_bytes, 0) : p_.fill);
    }
  }

 private:
  static constexpr int size = sizeof(packet);

  template <int Batch>
  AXISWISE_DEVICE void read(const std::byte* from, int apart, int count, packet (&values)[Batch]) const {
    if (reinterpret_cast<std::uintptr_t>(from) % size == 0) {
#pragma unroll
      for (int k = 0; k < Batch; ++k) {
        if (k < count) values[k] = in_global_memory(reinterpret_cast<const packet*>(from))[k * apart];
      }
      return;
    }
    std::uint32_t words[Batch][5] = {};
#pragma unroll
    for (int k = 0; k < Batch; ++k) {
      const auto* const first = in_global_memory(reinterpret_cast<const std::uint32_t*>(from - lead_)) + 4 * k * apart;
#pragma unroll
      for (int j = 0; j < 5; ++j) {
        if (k < count && (j < 4 || lead_ != 0)) words[k][j] = first[j];
      }
    }
#pragma unroll
    for (int k = 0; k < Batch; ++k) {
#pragma unroll
      for (int j = 0; j < 4; ++j)
        values[k].words[j] =
            static_cast<std::uint32_t>((std::uint64_t{words[k][j + 1]} << 32 | words[k][j]) >> 8 * (lead_ & 3));
    }
  }

  const move_lines_parameters& p_;
  const std::byte* from_;
  std::byte* to_;
  std::int64_t bytes_;
  int member_;
  int lead_;  // of the first packet's source, in its word
  int head_;  // the bytes before that packet
  std::int64_t packets_;
};

template <int Threads>
__global__ void __launch_bounds__(Threads)
    move_lines_kernel(row_grid grid, const __grid_constant__ move_lines_parameters p) {
  const std::int64_t number = (grid.tile() * Threads + thread_id()) >> p.lanes_log2;
  const item_coordinates piece =
      p.pieces == 1 ? item_coordinates{number, 0} : item_numbering{p.lines.count(), p.pieces}.locate(number);
  const bool has_line = number < p.lines.count() * p.pieces;
  const auto [group, place] = p.lines.locate(piece.row);
  const std::int64_t row = group * p.width;
  wait_for_previous_kernel();
  const std::int64_t position = has_line ? p.rule.position_of(p.indices.load(row, place)) : index_rule::skipped;
  const bool gathers = !p.claims.present();
  if (gathers) report_bad_index(p.bad_data, position == index_rule::out_of_range && piece.position == 0 ? place : -1);
  if (gathers ? !has_line : position < 0 || static_cast<std::int64_t>(p.claims.load(row, position)) != place + 1)
    return;
  const line_mover line(p, position >= 0 ? p.from.item(row, gathers ? position : place) : nullptr,
                        p.to.item(row, gathers ? place : position));
  line.move_packets(piece.position);
  if (piece.position == 0) line.move_edges();
}

inline void move_lines(move_lines_parameters p, const gpu_job& job) {
  using tuning = line_tuning;
  const auto packets = static_cast<std::int64_t>(p.width * p.to.item_bytes / sizeof(packet));
  p.lanes_log2 = ceil_log2(
      lesser<std::int64_t>(greater<std::int64_t>(ceil_div(packets, tuning::batch), tuning::least_lanes), warp_size));
  p.pieces = ceil_div(packets, tuning::batch << p.lanes_log2);
  launch_overlapped(job, move_lines_kernel<tuning::threads>,
                    row_grid(1, ceil_div(p.lines.count() * p.pieces << p.lanes_log2, tuning::threads)),
                    {tuning::threads, 0}, p);
}

/// It takes no scratch.
inline void gather_lines(const gather_problem& problem, const bad_data_reporter& bad_data, const gpu_job& job) {
  const std::int64_t width = line_width(problem.rows, problem.indices, problem.x, problem.y);
  std::uint64_t fill = problem.fill;
  for (std::size_t bytes = problem.y.item_bytes; bytes < sizeof(fill); bytes *= 2) fill |= fill << 8 * bytes;
  move_lines({{problem.rows / width, problem.length},
              width,
              problem.indices,
              problem.rule,
              problem.x,
              problem.y,
              {},
              fill,
              bad_data},
             job);
}

/// A line moves if it has the last claim to its position.
inline void scatter_lines(const scatter_problem& problem, const erased_rows& claims, const gpu_job& job) {
  const std::int64_t width = line_width(problem.rows, problem.indices, problem.updates, problem.y);
  move_lines({{problem.rows / width, problem.length},
              width,
              problem.indices,
              problem.rule,
              problem.updates,
              problem.y,
              claims,
              0,
              {}},
             job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
