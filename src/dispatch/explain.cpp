#include "api/explain.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "api/errors.hpp"
#include "axiswise/tensor.hpp"

namespace axiswise {
namespace {

/// What the operations inside one `explain` have reported. It is the thread's innermost while it lives.
struct recording {
  recording() : outer(std::exchange(innermost, this)) {}
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording() { innermost = outer; }

  static inline thread_local recording* innermost = nullptr;

  recording* outer;
  std::optional<detail::choice> last;
  std::size_t workspace_bytes = 0;
};

}  // namespace

plan explain(const std::function<void()>& calls) {
  // Tells a profile's reader that the calls inside launch nothing.
  const detail::runtime::profiler_range range("explain");
  recording recorded;  // NOLINT(misc-const-correctness): written through `innermost`
  if (calls) calls();
  if (!recorded.last) detail::reject("explain: no operation was called");
  return {recorded.last->chosen, name_of(recorded.last->algorithm), recorded.last->reason, recorded.workspace_bytes};
}

namespace detail {

bool explaining() { return recording::innermost != nullptr; }

void record_plan(const choice& how, std::size_t workspace_bytes) {
  recording& recorded = *recording::innermost;
  recorded.last = how;
  recorded.workspace_bytes = std::max(recorded.workspace_bytes, workspace_bytes);
}

void check_not_explaining(const char* call) {
  if (explaining()) reject(call, ": a returning form has nothing to return inside explain; pass the outputs instead");
}

}  // namespace detail
}  // namespace axiswise
