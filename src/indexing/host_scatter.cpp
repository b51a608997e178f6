// A row's updates are applied in order, by one thread, so the result does not depend on how many there are.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/running_total.hpp"
#include "host/index_line.hpp"
#include "host/panels.hpp"
#include "host/record_sort.hpp"
#include "indexing/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t items_per_thread = 1 << 15;

/// An update, and the item of y that it is for.
template <class Bits>
struct update {
  Bits bits;
  Bits* target;
  std::int64_t slot;  ///< numbers the targets of a panel, from 0 to below its width times y's length
};

/// Calls `visit` with each update of the panel that is not skipped. The copy of `visit` stays in registers.
template <class Bits, class Visit>
void for_each_update(const scatter_problem& problem, panel rows, Visit visit) {
  rows.for_each_strip(0, problem.length, [&problem, rule = problem.rule, visit](strip items) {
    const index_line indices(problem.indices, items);
    const line updates = items.in(problem.updates);
    const strip_rows y(items, problem.y);
    const auto target = [&](std::int64_t i, std::int64_t position) {
      return reinterpret_cast<Bits*>(y.row(i).item(position));
    };
    if (indices.repeats() && y.are_adjacent<Bits>() && updates.is_array_of<Bits>()) {
      const std::int64_t position = rule.position_of(indices.load(0));
      if (position < 0) return;
      const line array(updates.item(0), sizeof(Bits));  // a constant step lets the loop vectorise
      Bits* const targets = target(0, position);
      for (std::int64_t i = 0; i < items.count; ++i) {
        visit(update<Bits>{array.load<Bits>(i), targets + i, position * items.count + i});
      }
      return;
    }
    for (std::int64_t i = 0; i < items.count; ++i) {
      const std::int64_t position = rule.position_of(indices.load(i));
      const std::int64_t slot = items.is_across ? position * items.count + i : position;
      if (position >= 0) visit(update<Bits>{updates.load<Bits>(i), target(i, position), slot});
    }
  });
}

template <class Bits, class Visit>
void apply_updates(const scatter_problem& problem, const panel_grid& panels, Visit visit) {
  panels.share_out([&](int /*thread*/, panel rows) noexcept { for_each_update<Bits>(problem, rows, visit); });
}

/// Each position's updates gather in a running total, which is rounded once. Only the slots that have updates are
/// touched, so the time does not grow with y.
template <class Bits, class Acc, class Read, class Op>
void reduce_aside(const scatter_problem& problem, const panel_grid& panels, const scan_converter<Acc>& converter,
                  Read read, Op combine) {
  using total = running_total<Op>;
  const std::int64_t slots = panels.max_width() * problem.rule.length;
  const auto memory = uninitialised_array<total>(panels.busy_threads() * slots);
  panels.share_out([&](int thread, panel rows) noexcept {
    total* const totals = memory.get() + thread * slots;
    for_each_update<Bits>(problem, rows, [=](update<Bits> u) { totals[u.slot] = total(Op::lift(read(*u.target))); });
    for_each_update<Bits>(problem, rows, [=](update<Bits> u) { totals[u.slot].add(combine, Op::lift(read(u.bits))); });
    for_each_update<Bits>(problem, rows, [=](update<Bits> u) {
      *u.target = converter.template write_item<Bits>(Op::lower(totals[u.slot].value()));
    });
  });
}

template <class Bits, class Acc, class Op>
void reduce(const scatter_problem& problem, const panel_grid& panels, Op combine) {
  [[maybe_unused]] const scan_converter<Acc> converter(problem.type, problem.type);
  if constexpr (sizeof(Bits) == sizeof(Acc)) {
    if constexpr (Op::groups != grouping::any) {
      if (Op::groups == grouping::seamless || problem.length > serial_sum_max_length) {
        return reduce_aside<Bits>(problem, panels, converter, [](Bits bits) { return bit_cast<Acc>(bits); }, combine);
      }
    }
    if constexpr (Op::groups != grouping::seamless) {
      apply_updates<Acc>(problem, panels, [=](update<Acc> u) { *u.target = combine(*u.target, u.bits); });
    }
  } else if constexpr (std::is_same_v<Acc, std::uint32_t> && sizeof(Bits) < sizeof(Acc)) {
    apply_updates<Bits>(problem, panels, [=](update<Bits> u) {
      *u.target = static_cast<Bits>(combine(converter.read_item(*u.target), converter.read_item(u.bits)));
    });
  } else if constexpr (std::is_same_v<Acc, float> && sizeof(Bits) == 2) {
    converter.template with_reader<Bits>(
        [&](auto read) { reduce_aside<Bits>(problem, panels, converter, read, combine); });
  }
}

}  // namespace

void scatter(const scatter_problem& problem) {
  const panel_grid panels(problem.rows, {&problem.updates, &problem.y},
                          threads_for(problem.rows * problem.length, items_per_thread), {&problem.indices});
  with_bits_of_size(problem.y.item_bytes, [&](auto bits) {
    using Bits = decltype(bits);
    if (!problem.reduce) return apply_updates<Bits>(problem, panels, [](update<Bits> u) { *u.target = u.bits; });
    with_accumulator(problem.type, [&](auto zero) {
      using Acc = decltype(zero);
      with_operator<Acc>({problem.type, problem.type, *problem.reduce, {}}, [&](auto combine) {
        if constexpr (!std::is_same_v<decltype(combine), logsumexp_op<Acc>>)
          reduce<Bits, Acc>(problem, panels, combine);
      });
    });
  });
}

}  // namespace axiswise::detail::host
