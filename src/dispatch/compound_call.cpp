#include "axiswise/detail/core/compound_call.hpp"

#include <memory>

#include "dispatch/execute.hpp"
#include "host/parallel.hpp"
#include "tensor/layout.hpp"

namespace axiswise::detail {
namespace {

family family_of(backend which) {
  return which == backend::thrust ? family::thrust : which == backend::mergesort ? family::mergesort : family::native;
}

}  // namespace

void as_compound_call(const char* name, const std::function<void()>& body) {
  as_call(name, [&] {
    const compound_scope steps;
    body();
  });
}

void execute_compound(const compound_call& call, const context& ctx,
                      const std::function<void(const compound_resources&)>& run) {
  operand_list operands;
  for (const compound_operand& x : call.operands) {
    const operand named{x.name, *x.tensor};
    if (x.may_replace != nullptr) {
      operands.writes_or_replaces(named, {"", *x.may_replace});
    } else {
      x.written ? operands.writes(named) : operands.reads(named);
    }
  }
  operands.check_memory(ctx);
  if (operands.where() == location::cuda && !explaining() && !call.runs_despite_bad_data) {
    throw_if_reported(runtime::take_reported_fault(stream_of(ctx)));
  }

  const plan& planned = call.planned;
  const auto on_host = [&] {
    const std::unique_ptr<std::byte[]> scratch(new std::byte[planned.workspace_bytes]);
    run({scratch.get(), nullptr, {}});
  };
  const auto on_gpu = [&](gpu_job& job) {
    job.note({planned.algorithm.c_str(), planned.reason.c_str(), family_of(planned.backend)});
    auto* const scratch = job.take<std::byte>(static_cast<std::int64_t>(planned.workspace_bytes));
    if (job.sizing()) return;
    const auto earlier = call.runs_despite_bad_data ? runtime::take_reported_fault(stream_of(ctx)) : std::nullopt;
    run({scratch, &job, reporter_for(job)});
    throw_if_reported(earlier);
  };
  execute_erased({call.name, planned.algorithm.c_str()}, operands, ctx, on_host, on_gpu);
}

bool is_explaining() { return explaining(); }

gpu_description gpu_to_plan_for() { return current_gpu_description(); }

void share_among_threads(int shares, std::int64_t count,
                         const std::function<void(int, std::int64_t, std::int64_t)>& work) {
  host::for_each_share(shares, count, [&](host::share mine) noexcept { work(mine.number, mine.begin, mine.end); });
}

erased_rows rows_along(const input& x, std::size_t axis) { return row_numbering(x.shape(), axis).rows_of(x); }

erased_rows item_per_row(const input& x, const dims& shape, std::size_t axis) {
  return row_numbering(shape, axis).item_per_row(x);
}

}  // namespace axiswise::detail
