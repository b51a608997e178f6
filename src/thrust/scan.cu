#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "thrust/cub_call.cuh"
#include "thrust/scan_items.cuh"
#include "thrust/thrust.hpp"

namespace axiswise::detail::thrust_backend {
namespace {

namespace thrust = THRUST_NS_QUALIFIER;

constexpr const char* what = "scan with CUB";

/// The sequence f(0), f(1), ...
template <class F>
auto tabulate(const F& f) {
  return thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0), f);
}

template <class T>
struct assign {
  T* target;
  T value;

  AXISWISE_HOST_DEVICE void operator()(std::int64_t /*number*/) const { *target = value; }
};

/// The value travels as a kernel's argument. A copy from host memory would leave a graph pointing at our stack.
template <class T>
const T* put_in_scratch(const T& value, gpu_job& job) {
  T* target = job.take<T>(1);
  for_each_number(job, 1, assign<T>{target, value});
  return target;
}

template <class Acc>
struct write_empty_total {
  scan_memory<Acc> memory;
  Acc init;

  AXISWISE_HOST_DEVICE void operator()(std::int64_t row) const {
    if (!memory.ragged.present() || memory.ragged.extent(row).length == 0) memory.write_total(row, init);
  }
};

template <class Acc>
void sum_flat(const scan_arrays<Acc>& arrays, std::int64_t count, Acc init, gpu_job& job) {
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return arrays.exclusive ? cub::DeviceScan::ExclusiveScan(scratch, bytes, arrays.x, arrays.y, cuda::std::plus<>{},
                                                             init, count, job.stream())
                            : cub::DeviceScan::InclusiveSum(scratch, bytes, arrays.x, arrays.y, count, job.stream());
  });
}

template <class Acc>
void scan_by_row(const scan_access<Acc>& access, const scan_problem& problem, bool is_ragged, Acc init, gpu_job& job) {
  const auto keys =
      tabulate(row_of_item<Acc>{static_cast<std::uint64_t>(problem.length), is_ragged ? access.memory : nullptr});
  const auto items = tabulate(read_item<Acc>{access});
  const auto prefixes = tabulate(slot_of_item<Acc>{access});
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScanByKey(scratch, bytes, keys, items, prefixes, access.arrays.combine, init,
                                               problem.rows * problem.length, cuda::std::equal_to<>{}, job.stream());
  });
}

template <class Acc>
void scan_as(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic, gpu_job& job) {
  const scan_memory<Acc> memory{problem, rows, {arithmetic.input, arithmetic.output}, any_op<Acc>(arithmetic)};
  const Acc init = initial_value<Acc>(arithmetic);
  if (problem.totals.present() && (rows.present() || problem.length == 0)) {
    for_each_number(job, rows.present() ? rows.count : problem.rows, write_empty_total<Acc>{memory, init});
  }
  if (problem.length == 0) return;

  const scan_arrays<Acc> arrays{problem.x.as<const Acc>(), problem.y.as<Acc>(), problem.exclusive, memory.combine};
  const bool arrays_suffice = memory.converter.reads_verbatim() && memory.converter.writes_verbatim() &&
                              problem.x.layout.is_packed(problem.length) &&
                              problem.y.layout.is_packed(problem.length) && !problem.totals.present() &&
                              !rows.present();
  if (!arrays_suffice) {
    scan_by_row<Acc>({arrays, put_in_scratch(memory, job)}, problem, rows.present(), init, job);
  } else if (problem.rows == 1 && arithmetic.op == op::sum && (problem.exclusive || init == 0)) {
    sum_flat(arrays, problem.length, init, job);
  } else {
    scan_by_row<Acc>({arrays, nullptr}, problem, /*is_ragged=*/false, init, job);
  }
}

}  // namespace

void scan(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic, gpu_job& job) {
  with_accumulator(arithmetic.output, [&](auto zero) { scan_as<decltype(zero)>(problem, rows, arithmetic, job); });
}

}  // namespace axiswise::detail::thrust_backend
