// The only file that knows whether Thrust is built in, so that the kernels compile the same either way.
#include <cstdlib>

#include "runtime/runtime.hpp"
#include "scan/backends.hpp"
#include "sort/backends.hpp"
namespace axiswise::detail {

bool runtime::has_thrust() { return AXISWISE_HAS_THRUST != 0; }

#if !AXISWISE_HAS_THRUST
// The tables name these, but no backend admits their rows.
void thrust_backend::sort(const sort_call&, gpu_job&) { std::abort(); }
void thrust_backend::scan(const scan_call&, gpu_job&) { std::abort(); }
#endif

}  // namespace axiswise::detail
