// Scan in which a thread walks a chunk of one row: for rows that offsets cut, and that lie side by side or are short.
//
// With many rows, a chunk is a whole row. Otherwise a first launch folds the last, unfinished ragged row of each chunk,
// which reads little if ragged rows are short. Those folds become carries in two levels: within a group of chunks, and
// between groups. As in carries.cuh, each level folds from the left and is added from the innermost out.
#pragma once

#include <cmath>
#include <cstdint>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/scan/carries.cuh"
#include "axiswise/detail/scan/row_walk.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// `count` runs for each dense row, with the rows side by side. As a visitor of groups, it replaces each run by the
/// fold of the earlier ones in its group.
template <class Op>
struct run_level {
  using run = open_run<typename Op::state>;

  item_numbering groups;
  std::int64_t count;
  int group_size;
  run* runs;
  run* of_groups;  ///< null at the top
  Op combine;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    constexpr int batch = 8;
    const auto [row, group] = groups.locate(number);
    const auto size = static_cast<int>(lesser<std::int64_t>(group_size, count - group * group_size));
    run* const mine = runs + group * group_size * groups.rows + row;
    join_runs<Op> join{combine};
    run fold = *mine;
#pragma unroll 1
    for (int first = 1; first < size; first += batch) {
      run later[batch];
#pragma unroll
      for (int j = 0; j < batch; ++j) later[j] = mine[lesser(first + j, size - 1) * groups.rows];
#pragma unroll
      for (int j = 0; j < batch; ++j) {
        if (first + j >= size) break;
        mine[(first + j) * groups.rows] = fold;
        fold = join(fold, later[j]);
      }
    }
    if (of_groups != nullptr) of_groups[number] = fold;
  }
};

template <class Op>
struct column_scan_parameters {
  scan_problem problem;
  ragged_rows rows;
  row_chunks chunks;
  int group_size;
  open_run<typename Op::state>* runs;
  open_run<typename Op::state>* group_runs;
  bool only_folds;
  scan_start<typename Op::item> start;
  typename Op::item identity;
  Op combine;
  scan_converter<typename Op::item> converter;
};

template <class Op>
class chunk_scanner {
 public:
  using T = typename Op::item;
  using state = typename Op::state;

  AXISWISE_DEVICE chunk_scanner(const column_scan_parameters<Op>& p, const item_coordinates& chunk)
      : p_(p),
        combine_(p.combine),
        row_(chunk.row),
        chunk_(chunk.position),
        x_(p.problem.x, row_, p.converter),
        y_(p.problem.y, row_, p.converter) {}

  AXISWISE_DEVICE void run() {
    std::int64_t begin = chunk_ * p_.chunks.length;
    const std::int64_t end = lesser(begin + p_.chunks.length, p_.problem.length);
    const row_extent covered = p_.rows.covered(0);
    if (p_.only_folds) {
      begin = covered.holds(end - 1) ? greater(begin, p_.rows.offset(p_.rows.row_at(end - 1))) : end;
    } else {
      convert(begin, lesser(end, covered.begin), greater(begin, covered.end()), end);
    }
    open_run<state> last{Op::lift(p_.identity), true};
    for_each_part(p_.rows, p_.problem.length, begin, end, 0,
                  [&](const row_part& part) { last = {scan(part), part.starts_row}; });
    if (p_.only_folds) p_.runs[chunk_ * p_.problem.rows + row_] = last;
  }

 private:
  static constexpr int batch = walk_tuning::batch<state>;

  /// The items before the ragged rows, and those after.
  AXISWISE_DEVICE void convert(std::int64_t begin, std::int64_t end, std::int64_t second_begin,
                               std::int64_t second_end) const {
#pragma unroll 1
    for (int range = 0; range < 2; ++range, begin = second_begin, end = second_end) {
      for (; begin < end; ++begin) {
        T item[1];
        x_.load(begin, 1, p_.identity, item);
        y_.store(begin, 1, item);
      }
    }
  }

  [[nodiscard]] AXISWISE_DEVICE thread_carries<Op> carries_of(const row_part& part) const {
    thread_carries<Op> carries{};
    if (part.starts_row || p_.only_folds) return carries;
    const std::int64_t group = static_cast<unsigned>(chunk_) / static_cast<unsigned>(p_.group_size);
    const open_run<state> in_group = p_.runs[chunk_ * p_.problem.rows + row_];
    carries.within_tile[0] = in_group.value;
    carries.has[0] = chunk_ != group * p_.group_size;
    carries.has[1] = !carries.has[0] || in_group.is_whole == 0;
    if (carries.has[1]) carries.within_tile[1] = p_.group_runs[group * p_.problem.rows + row_].value;
    return carries;
  }

  /// Returns the part's own fold.
  AXISWISE_DEVICE state scan(const row_part& part) {
    const thread_carries<Op> carries = carries_of(part);
    running_total<Op> total(Op::lift(part.starts_row ? p_.start.value : p_.identity));
    T shown = part.starts_row ? p_.start.shown : Op::lower(carries.before(total.value(), combine_));
#pragma unroll 1
    for (std::int64_t position = part.begin; position < part.end; position += batch) {
      const auto count = static_cast<int>(lesser<std::int64_t>(part.end - position, batch));
      T items[batch];
      x_.load(position, count, p_.identity, items);
      state folds[batch] = {Op::lift(items[0])};
#pragma unroll
      for (int j = 1; j < batch; ++j) folds[j] = combine_(folds[j - 1], Op::lift(items[j]));
      if (!p_.only_folds) {
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          const T inclusive = Op::lower(carries.after(total.with(combine_, folds[j]), combine_));
          items[j] = p_.problem.exclusive ? shown : inclusive;
          shown = inclusive;
        }
        y_.store(position, count, items);
      }
      total.add(combine_, folds[batch - 1]);
    }
    if (part.ends_row && !p_.only_folds && p_.problem.totals.present())
      p_.problem.totals.store(row_, part.ragged_row, p_.converter.write(shown));
    return total.value();
  }

  const column_scan_parameters<Op>& p_;
  Op combine_;
  std::int64_t row_;
  std::int64_t chunk_;
  converted_row<T> x_;
  converted_row<T> y_;
};

template <class Op>
__global__ void __launch_bounds__(walk_tuning::threads)
    column_scan_kernel(row_grid grid, const __grid_constant__ column_scan_parameters<Op> p) {
  const item_numbering chunks{p.problem.rows, p.chunks.count, p.problem.rows};
  const std::int64_t number = grid.tile() * block_threads() + thread_id();
  wait_for_previous_kernel();
  if (number < chunks.count()) chunk_scanner<Op>(p, chunks.locate(number)).run();
}

/// The call has offsets.
template <class Op>
void column_scan(const scan_call& call, const scan_start<typename Op::item>& start, const Op& combine,
                 const scan_converter<typename Op::item>& converter, gpu_job& job) {
  using run = open_run<typename Op::state>;
  const row_chunks chunks = row_chunks::for_card(call, job.gpu());
  const auto group_size = static_cast<int>(std::ceil(std::sqrt(chunks.count)));
  const std::int64_t groups = ceil_div(chunks.count, group_size);
  // No level has more runs than the one below it.
  const std::int64_t most = row_chunks::most_in_all(call, job.gpu());
  const auto take_runs = [&](std::int64_t count) {
    return job.take<run>(job.count_or_most(chunks.count > 1 ? call.rows * count : 0, most));
  };
  column_scan_parameters<Op> p{call,
                               call.ragged,
                               chunks,
                               group_size,
                               take_runs(chunks.count),
                               take_runs(groups),
                               true,
                               start,
                               identity_of<typename Op::item>(call.arithmetic),
                               combine,
                               converter};
  const auto walk = [&] {
    constexpr int threads = walk_tuning::threads / 4;  // small blocks spread few rows over the card
    launch_overlapped(job, column_scan_kernel<Op>, row_grid(1, ceil_div(call.rows * chunks.count, threads)),
                      {threads, 0}, p);
  };
  const auto make_carries = [&](run* runs, std::int64_t count, run* of_groups) {
    const item_numbering visited{call.rows, ceil_div(count, group_size), call.rows};
    for_each_number(job, visited.count(), run_level<Op>{visited, count, group_size, runs, of_groups, combine});
  };
  write_empty_totals(call, job);
  if (chunks.count > 1) {
    walk();
    make_carries(p.runs, chunks.count, p.group_runs);
    if (groups > 1) make_carries(p.group_runs, groups, nullptr);
  }
  p.only_folds = false;
  walk();
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
