// Reduction in which a thread walks a chunk of one row. A block has a few chunks of a few rows, and joins their pieces.
// Where rows are adjacent and aligned, a thread takes a bundle of four, which share its loads and its search of
// offsets.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/detail/reduce/fold_items.cuh"
#include "axiswise/detail/reduce/row_pieces.cuh"
#include "axiswise/detail/scan/row_walk.cuh"
#include "axiswise/detail/scan/rows_in_tile.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

template <class Op>
struct column_reduce_parameters {
  scan_problem problem;
  ragged_rows rows;
  std::int64_t chunk_length;
  int bundles_log2;  ///< of a block
  reduction<Op> math;
  piece_array<typename Op::state> pieces;
  empty_totals empties;
};

inline constexpr int bundle_width = 4;

inline bool has_bundles(const scan_problem& problem) {
  const auto side_by_side = [&](const row_layout& of) { return of.levels > 1 ? of.extent[0] : problem.rows; };
  const erased_rows& x = problem.x;
  std::int64_t low_bits = x.layout.step | side_by_side(x.layout) | side_by_side(problem.totals.layout);
  for (int level = 1; level < x.layout.levels; ++level) low_bits |= x.layout.stride[level];
  return x.layout.stride[0] == 1 && low_bits % bundle_width == 0 && (x.item_bytes == 2 || x.item_bytes == 4) &&
         reinterpret_cast<std::uintptr_t>(x.data) % (bundle_width * x.item_bytes) == 0;
}

/// Calls `visit(a row of the bundle, a batch of its items)` for each row. Past `count`, items are the identity.
template <int Batch, class Op, class Visit>
AXISWISE_DEVICE void read_bundle(const reduction<Op>& math, const erased_rows& x, std::int64_t offset, int count,
                                 Visit visit) {
  const auto read_as = [&](auto zero, auto read, auto is_verbatim) {
    using bits = decltype(zero);
    struct alignas(bundle_width * sizeof(bits)) bundle {
      std::uint32_t words[sizeof(bits)];
    };
    constexpr int per_word = 4 / sizeof(bits);
    const std::uint32_t filler = decltype(is_verbatim)::value ? bit_cast<std::uint32_t>(math.identity) : 0;
    bundle stored[Batch];
    const bits* from = x.as<const bits>() + offset;
#pragma unroll
    for (int j = 0; j < Batch; ++j, from += x.layout.step) {
#pragma unroll
      for (std::uint32_t& word : stored[j].words) word = filler;
      if (j < count) stored[j] = *reinterpret_cast<const bundle*>(from);
    }
#pragma unroll
    for (int row = 0; row < bundle_width; ++row) {
      typename Op::item items[Batch];
#pragma unroll
      for (int j = 0; j < Batch; ++j) {
        const auto item = read(static_cast<bits>(stored[j].words[row / per_word] >> (row % per_word * 16)));
        items[j] = decltype(is_verbatim)::value || j < count ? item : math.identity;
      }
      visit(row, items);
    }
  };
  if (math.converter.reads_verbatim())
    return read_as(
        std::uint32_t{}, [](std::uint32_t bits) { return bit_cast<typename Op::item>(bits); }, std::true_type{});
  const auto convert = [&](auto zero) {
    math.converter.template with_reader<decltype(zero)>([&](auto read) { read_as(zero, read, std::false_type{}); });
  };
  x.item_bytes == 2 ? convert(std::uint16_t{}) : convert(std::uint32_t{});
}

template <class Op, int Width>
AXISWISE_DEVICE void write_bundle(const reduction<Op>& math, std::int64_t offset,
                                  const running_total<Op> (&totals)[Width]) {
  math.converter.with_writer(math.results.item_bytes, [&](auto write) {
    auto* const to = math.results.template as<decltype(write(math.identity))>() + offset;
#pragma unroll
    for (int k = 0; k < Width; ++k) to[k * math.results.layout.stride[0]] = write(math.result(totals[k].value()));
  });
}

template <class Op, int Width>
AXISWISE_DEVICE void fold_part(const column_reduce_parameters<Op>& p, const converted_row<typename Op::item>& x,
                               const row_part& part, running_total<Op> (&totals)[Width]) {
  constexpr int batch = Width > 1 ? reduce_tuning::bundle_batch : walk_tuning::batch<typename Op::state>;
#pragma unroll
  for (auto& total : totals) total = running_total<Op>(p.math.nothing());
  const auto add = [&](int k, const typename Op::item(&items)[batch]) {
    const auto for_each = [&](auto visit) {
#pragma unroll
      for (const auto item : items) visit(item);
    };
    totals[k].add(p.math.combine, fold_items(p.math.combine, p.math.nothing(), for_each));
  };
#pragma unroll 1
  for (std::int64_t position = part.begin; position < part.end; position += batch) {
    const auto count = static_cast<int>(lesser<std::int64_t>(part.end - position, batch));
    if constexpr (Width > 1) {
      read_bundle<batch>(p.math, p.problem.x, x.offset(position), count, add);
    } else {
      typename Op::item items[batch];
      x.load(position, count, p.math.identity, items);
      add(0, items);
    }
  }
}

template <class Op, int Width>
__global__ void __launch_bounds__(walk_tuning::threads, Width * sizeof(typename Op::state) <= 8 ? 4 : 2)
    column_reduce_kernel(row_grid grid, const __grid_constant__ column_reduce_parameters<Op> p) {
  using piece = typename reduction<Op>::piece;
  constexpr int threads = walk_tuning::threads;
  // Blocks that read the same positions start together.
  if (!grid.has_row()) return;
  const std::int64_t row = ((grid.tile() << p.bundles_log2) + (thread_id() & ((1 << p.bundles_log2) - 1))) * Width;
  const int member = thread_id() >> p.bundles_log2;
  const int members = threads >> p.bundles_log2;
  const bool has_row = row < p.problem.rows;
  const converted_row<typename Op::item> x(p.problem.x, row, p.math.converter);
  const std::int64_t begin = (grid.row() * members + member) * p.chunk_length;
  const std::int64_t results = p.math.results.layout.offset(row);
  // The walk needs all the registers, so the pieces wait in the thread's own slots of the join.
  piece* const slots = shared_memory<piece>() + thread_id();
#pragma unroll
  for (int k = 0; k < Width; ++k) slots[k * threads] = p.math.empty_piece();
  wait_for_previous_kernel();

  const auto take_part = [&](const row_part& part) {
    running_total<Op> totals[Width];
    fold_part(p, x, part, totals);
    if (part.starts_row && part.ends_row)
      return write_bundle(p.math, results + part.ragged_row * p.math.results.layout.step, totals);
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      piece& own = slots[k * threads];
      (part.ends_row ? own.head : own.tail) = totals[k].value();
      if (part.ends_row) own.head_row = part.ragged_row;
    }
  };
  const bool warp_searches = p.rows.present() && 1 << p.bundles_log2 >= warp_size && p.rows.covered(0).holds(begin);
  const std::int64_t first_row = warp_searches ? find_row_together(p.rows, begin, 0) : 0;
  for_each_part(p.rows, p.problem.length, begin, has_row ? begin + p.chunk_length : begin, first_row, take_part);

  const std::int64_t block_rows = Width << p.bundles_log2;
#pragma unroll 1
  for (std::int64_t first = grid.row() * threads; first < p.empties.rows.count; first += p.pieces.per_row * threads)
    p.empties.write(first + thread_id(), grid.tile() * block_rows, (grid.tile() + 1) * block_rows);
  piece mine[Width];
#pragma unroll
  for (int k = 0; k < Width; ++k) mine[k] = slots[k * threads];
  join_and_pass_on(p.math, mine, member, members, 1 << p.bundles_log2, has_row, row, p.pieces, grid.row());
}

/// At least the pieces of this problem, or of any smaller one. Only rows of over 8 chunks have any.
inline std::int64_t most_column_pieces(const scan_problem& problem, const gpu_description& gpu) {
  return row_chunks::most_in_all(problem, gpu) / (walk_tuning::threads / warp_size);
}

template <class Op>
void column_reduce(const scan_call& call, const reduction<Op>& math, std::int64_t most_pieces, gpu_job& job) {
  constexpr int threads = walk_tuning::threads;
  const row_chunks chunks = row_chunks::for_card(call, job.gpu());
  // The blocks can see to the empty rows in passing, unless those may outnumber the items.
  const bool writes_empties = call.ragged.present() && call.ragged.count <= call.length;
  if (!writes_empties) write_empty_totals(call, job);
  const bool is_bundled = sizeof(typename Op::state) == 4 && has_bundles(call);
  const std::int64_t bundles = is_bundled ? call.rows / bundle_width : call.rows;
  const int bundles_log2 =
      greater(ceil_log2(lesser<std::int64_t>(bundles, warp_size)), ceil_log2(threads) - ceil_log2(chunks.count));
  const auto pieces =
      take_pieces<typename Op::state>(call.rows, ceil_div(chunks.count, threads >> bundles_log2), most_pieces, job);
  constexpr int width = sizeof(typename Op::state) == 4 ? bundle_width : 1;
  launch_overlapped(job, is_bundled ? column_reduce_kernel<Op, width> : column_reduce_kernel<Op, 1>,
                    row_grid(pieces.per_row, ceil_div(bundles, 1 << bundles_log2)),
                    {threads, sizeof(*pieces.pieces) * threads * width},
                    {call, call.ragged, chunks.length, bundles_log2, math, pieces,
                     writes_empties ? empty_totals::of(call) : empty_totals{}});
  join_pieces(math, call.rows, pieces, job);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
