// The check of offsets and lengths, which comes before any algorithm on ragged rows.
#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/device/for_each.cuh"
#include "dispatch/execute.hpp"

namespace axiswise::detail {
namespace {

struct check_bounds {
  ragged_rows rows;
  std::uint32_t* faults;
  bad_data_reporter bad_data;

  AXISWISE_DEVICE void operator()(const visited_batch& batch) const {
    std::uint64_t values[visited_batch::size];
    std::uint64_t before[visited_batch::size];
    load_together(rows.bounds, values, [&](int k) { return rows.offset_of_bound(batch.number(k)); });
    load_together(rows.bounds, before,
                  [&](int k) { return rows.offset_of_bound(greater<std::int64_t>(batch.number(k) - 1, 0)); });
    batch.for_each([&](int k) {
      const std::int64_t value = sign_extended(values[k], rows.sign_bit);
      const data_fault fault = rows.fault_of(value, sign_extended(before[k], rows.sign_bit));
      // A report crosses to the host, so only the first is made. Looking before adding keeps the count from wrapping.
      if (fault != data_fault::none && load_relaxed(faults) == 0 && atomic_add(faults, 1) == 0)
        bad_data.report(fault, batch.number(k), value);
    });
  }
};

}  // namespace

ragged_rows check_on_gpu(const ragged_rows& rows, gpu_job& job) {
  if (rows.bound_count() == 0) return rows;
  auto* const faults = take_zeroed<std::uint32_t>(job, 1);
  for_each_batch(job, {1, rows.bound_count()}, check_bounds{rows, faults, reporter_for(job)});
  ragged_rows checked = rows;
  checked.faults = faults;
  return checked;
}

}  // namespace axiswise::detail
