#include "thrust/cub_call.cuh"
// CUB and Thrust must come after it.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstddef>
#include <cstdint>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "scan/backends.hpp"
#include "scan/thrust_items.cuh"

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

/// Writes what a row shows of its start, where CUB has not: an empty row's total, and an exclusive scan's first item.
template <class Op>
struct show_start {
  scan_memory<Op> memory;
  typename Op::item shown;

  [[nodiscard]] AXISWISE_HOST_DEVICE item_numbering rows() const {
    return {memory.problem.rows, memory.ragged.present() ? memory.ragged.count : 1};
  }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t number) const {
    const scan_problem& problem = memory.problem;
    const item_coordinates row = rows().locate(number);
    const row_extent items =
        memory.ragged.present() ? memory.ragged.extent(row.position) : row_extent{0, 0, problem.length};
    if (items.length == 0) memory.store(problem.totals, row, shown);
    if (items.length != 0 && problem.exclusive) memory.store(problem.y, {row.row, items.begin}, shown);
  }
};

template <class Acc>
void sum_flat(const scan_problem& problem, Acc init, gpu_job& job) {
  const auto* const x = problem.x.as<const Acc>();
  auto* const y = problem.y.as<Acc>();
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return problem.exclusive ? cub::DeviceScan::ExclusiveScan(scratch, bytes, x, y, cuda::std::plus<>{}, init,
                                                              problem.length, job.stream())
                             : cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, problem.length, job.stream());
  });
}

template <class Op>
void scan_by_row(const scan_access<Op>& access, const scan_problem& problem, bool is_ragged, typename Op::state init,
                 gpu_job& job) {
  const auto keys =
      tabulate(row_of_item<Op>{static_cast<std::uint64_t>(problem.length), is_ragged ? access.memory : nullptr});
  const auto items = tabulate(read_item<Op>{access});
  const auto prefixes = tabulate(slot_of_item<Op>{access});
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScanByKey(scratch, bytes, keys, items, prefixes, access.arrays.combine, init,
                                               problem.rows * problem.length, cuda::std::equal_to<>{}, job.stream());
  });
}

template <class Op>
void scan_with(const scan_problem& problem, const ragged_rows& rows, const scan_arithmetic& arithmetic,
               const Op& combine, gpu_job& job) {
  using Acc = typename Op::item;
  const scan_memory<Op> memory{problem, rows, {arithmetic.input, arithmetic.output}, combine};
  const scan_start<Acc> start = start_of<Acc>(arithmetic);
  const scan_arrays<Op> arrays{problem.x.as<const Acc>(), problem.y.as<Acc>(), problem.exclusive, combine};
  const bool arrays_suffice = memory.converter.reads_verbatim() && memory.converter.writes_verbatim() &&
                              problem.x.layout.is_packed(problem.length) &&
                              problem.y.layout.is_packed(problem.length) && !problem.totals.present() &&
                              !rows.present();
  const bool is_plain_sum = arithmetic.op == op::sum && !arithmetic.init.has_value();
  if (problem.length != 0) {
    if (arrays_suffice && problem.rows == 1 && (is_plain_sum || (arithmetic.op == op::sum && problem.exclusive))) {
      sum_flat(problem, start.value, job);
    } else {
      scan_by_row<Op>({arrays, arrays_suffice ? nullptr : put_in_scratch(memory, job)}, problem, rows.present(),
                      Op::lift(start.value), job);
    }
  }
  const bool may_be_empty = rows.present() || problem.length == 0;
  const bool shows_other_zero = is_plain_sum && is_float(arithmetic.output) && problem.exclusive;
  if ((problem.totals.present() && may_be_empty) || shows_other_zero) {
    const show_start<Op> show{memory, start.shown};
    for_each_number(job, show.rows().count(), show);
  }
}

}  // namespace

void scan(const scan_call& call, gpu_job& job) {
  const scan_arithmetic& arithmetic = call.arithmetic;
  with_accumulator(arithmetic.output, [&](auto zero) {
    using Acc = decltype(zero);
    if constexpr (std::is_floating_point_v<Acc>) {
      if (arithmetic.op == op::product) return scan_with(call, call.ragged, arithmetic, product_op<Acc>{}, job);
    }
    scan_with(call, call.ragged, arithmetic, any_op<Acc>(arithmetic), job);
  });
}

}  // namespace axiswise::detail::thrust_backend
