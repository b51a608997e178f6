#include "axiswise/kernels/suppress.cuh"
#include "native/native.hpp"

namespace axiswise::detail::native {

void nms(const nms_problem& problem, const std::int32_t* order, gpu_job& job) { suppress(problem, order, job); }

}  // namespace axiswise::detail::native
