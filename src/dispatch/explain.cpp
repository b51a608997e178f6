#include "axiswise/tensor.hpp"
#include "runtime/errors.hpp"

namespace axiswise {

plan explain(const std::function<void()>& calls) {
  // Tells a profile's reader that the calls inside launch nothing.
  const detail::runtime::profiler_range range("explain");
  detail::planning_scope planning;  // NOLINT(misc-const-correctness): the calls write it
  if (calls) calls();
  if (!planning.so_far) detail::reject("explain: no operation was called");
  return *planning.so_far;
}

void detail::check_not_explaining(const char* call) {
  if (explaining()) reject(call, ": a returning form has nothing to return inside explain; pass the outputs instead");
}

}  // namespace axiswise
