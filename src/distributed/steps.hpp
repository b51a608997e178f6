// The work between public calls and collectives. A step is a visitor, written once: the host and a GPU both call it for
// each number below its `count()`, in any order.
#pragma once

#include <type_traits>
#include <variant>

#include "distributed/message_steps.hpp"
#include "distributed/scan_steps.hpp"
#include "distributed/sort_steps.hpp"
#include "distributed/topk_steps.hpp"

namespace axiswise::detail::sharded {

/// Between two layouts.
struct copy_items {
  erased_rows from;
  erased_rows to;
  item_numbering items;

  [[nodiscard]] std::int64_t count() const { return items.count(); }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const auto [row, position] = items.locate(number);
    to.store(row, position, from.load(row, position));
  }
};

using step = std::variant<write_header, check_headers, count_digits, choose_digits, locate_splitters, write_runs,
                          number_through_ranks, copy_items, count_candidates, collect_candidates, scan_step>;

template <class Run>
void with_visitor(const step& next, const Run& run) {
  std::visit(
      [&](const auto& held) {
        if constexpr (std::is_same_v<decltype(held), const scan_step&>) {
          held.with_visitor(run);
        } else {
          run(held);
        }
      },
      next);
}

}  // namespace axiswise::detail::sharded
