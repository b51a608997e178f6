// The only file that knows whether Thrust is built in, so that the kernels compile the same either way.
#include <cstdlib>

#include "scan/backends.hpp"
#include "sort/backends.hpp"
#include "thrust/built_in.hpp"

namespace axiswise::detail::thrust_backend {

bool is_built_in() { return AXISWISE_HAS_THRUST != 0; }

#if !AXISWISE_HAS_THRUST
// The tables name these, but no backend admits their rows.
void sort(const sort_call&, gpu_job&) { std::abort(); }
void scan(const scan_call&, gpu_job&) { std::abort(); }
#endif

}  // namespace axiswise::detail::thrust_backend
