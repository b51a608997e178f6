// A compound call is made of public calls, as those of distributed.hpp are. This is how it borrows what makes it one
// call to its caller: one name in errors, one plan, one piece of scratch, and one turn at its tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "axiswise/detail/core/bad_data.hpp"
#include "axiswise/detail/core/job.hpp"
#include "axiswise/view.hpp"

namespace axiswise::detail {

struct compound_operand {
  const char* name;
  const input* tensor;
  bool written = false;
  const input* may_replace = nullptr;  ///< for an output of values, its source
};

struct compound_call {
  const char* name;  ///< a string literal
  std::vector<compound_operand> operands;
  plan planned;  ///< with the scratch that it needs, on the host too
  /// An earlier call's bad data is thrown after this one has run, and not in its place.
  bool runs_despite_bad_data = false;
};

struct compound_resources {
  std::byte* scratch;  ///< aligned for any type, and on a GPU as a job's is
  const gpu_job* job;  ///< for kernels of the call's own; null on the host
  bad_data_reporter bad_data;
};

/// Runs the whole of a compound call, and puts its name in any error.
AXISWISE_API void as_compound_call(const char* name, const std::function<void()>& body);

/// Checks the operands' memory. Then, unless it is only being explained, it calls `run`, whose work is ordered after
/// the earlier uses of any `tensor` among them.
AXISWISE_API void execute_compound(const compound_call& call, const context& ctx,
                                   const std::function<void(const compound_resources&)>& run);

AXISWISE_API bool is_explaining();

/// For sizing a job of the call's own.
AXISWISE_API gpu_description gpu_to_plan_for();

/// The host backend's threads: `work(number, begin, end)` for each of `shares` ranges of [0, count). It must not throw.
AXISWISE_API void share_among_threads(int shares, std::int64_t count,
                                      const std::function<void(int, std::int64_t, std::int64_t)>& work);

/// Rows are numbered in row-major order, whatever the strides.
AXISWISE_API erased_rows rows_along(const input& x, std::size_t axis);

/// The same for a tensor that has an item for each row of `shape`, as rows of one item.
AXISWISE_API erased_rows item_per_row(const input& x, const dims& shape, std::size_t axis);

}  // namespace axiswise::detail
