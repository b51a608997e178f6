// The sort or scan within a larger call: whichever the dispatch table has for the backend `family`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/runtime.hpp"

namespace axiswise::detail::runtime {

inline dispatch_setting setting_of(backend family, const gpu_job& job) {
  return {location::cuda, family, job.gpu(), has_thrust()};
}

inline void sort_with(backend family, const sort_problem& problem, const key_ordering& ordering, gpu_job& job) {
  sort(choose_sort(problem, ordering, setting_of(family, job)), problem, ordering, job);
}

inline void scan_with(backend family, const scan_problem& problem, const scan_arithmetic& arithmetic, gpu_job& job) {
  scan(choose_scan(problem, arithmetic, setting_of(family, job)), problem, arithmetic, job);
}

/// The width of a signed index that holds every position of a row.
inline std::size_t index_bytes_for(std::int64_t length) {
  return length <= (std::int64_t{1} << 31) ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

}  // namespace axiswise::detail::runtime
