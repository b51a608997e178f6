#include "axiswise/detail/device/copy.cuh"
#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {

void copy(const erased_rows& from, const erased_rows& to, std::int64_t rows, std::int64_t length, gpu_job& job) {
  copy_rows(from, to, rows, length, job);
}

}  // namespace axiswise::detail::runtime
