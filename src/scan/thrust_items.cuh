// Presents any scan to CUB as one exclusive scan by key over the items of all rows, numbered row after row.
#pragma once

#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/arithmetic.hpp"
#include "axiswise/detail/core/ragged.hpp"
#include "axiswise/detail/scan/problem.hpp"
#include "thrust/items.cuh"

// CUB unrolls its loops over items, so a long function is called from them and not inlined dozens of times.
#define AXISWISE_OUTLINED __host__ __device__ __noinline__

namespace axiswise::detail::thrust_backend {

/// Any built-in operator but a float's product, chosen at run time so that CUB is compiled once for each accumulator.
template <class Acc>
class any_op : public item_op<Acc> {
 public:
  explicit any_op(const scan_arithmetic& arithmetic) : op_(arithmetic.op), extremum_(extremum_of<Acc>(arithmetic)) {}

  AXISWISE_HOST_DEVICE Acc operator()(Acc a, Acc b) const {
    if (op_ == op::sum) return a + b;
    if constexpr (std::is_floating_point_v<Acc>) {
      if (op_ == op::logsumexp) return logsumexp(a, b);
    } else {
      if (op_ == op::product) return a * b;
    }
    return extremum_(a, b);
  }

 private:
  static AXISWISE_OUTLINED Acc logsumexp(Acc a, Acc b) {
    const logsumexp_op<Acc> combine;
    return combine.lower(combine(combine.lift(a), combine.lift(b)));
  }

  op op_;
  extremum_op<Acc> extremum_;
};

/// Reads and writes items of any type and layout. It is too large for CUB to copy into each thread with its iterators,
/// so they point to one in GPU memory.
template <class Op>
struct scan_memory {
  using Acc = typename Op::item;
  using state = typename Op::state;

  scan_problem problem;
  ragged_rows ragged;  ///< absent for dense rows
  scan_converter<Acc> converter;
  Op combine;

  [[nodiscard]] AXISWISE_OUTLINED Acc read(std::int64_t number) const { return item_at(locate(number)); }

  /// Takes what comes before an item. Only that item is read again, and before its output is written, so y may be x.
  AXISWISE_OUTLINED void write(std::int64_t number, state prefix) const {
    const item_coordinates at = locate(number);
    if (is_outside_rows(at.position)) return store(problem.y, at, item_at(at));
    const std::int64_t row = ragged.present() && problem.totals.present() ? ragged.row_at(at.position) : 0;
    const bool has_total = problem.totals.present() && at.position == end_of(row) - 1;
    const Acc inclusive = has_total || !problem.exclusive ? Op::lower(combine(prefix, Op::lift(item_at(at)))) : Acc{};
    store(problem.y, at, problem.exclusive ? Op::lower(prefix) : inclusive);
    if (has_total) store(problem.totals, {at.row, row}, inclusive);
  }

  /// Items outside every row get a number that no row has. Its low bit tells neighbouring dense rows apart.
  [[nodiscard]] AXISWISE_OUTLINED std::int64_t ragged_row_of(std::int64_t number) const {
    const item_coordinates at = locate(number);
    return 2 * (is_outside_rows(at.position) ? -1 : ragged.row_at(at.position)) + (at.row & 1);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE bool is_outside_rows(std::int64_t position) const {
    return ragged.present() && !ragged.covered(0).holds(position);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE std::int64_t end_of(std::int64_t row) const {
    return ragged.present() ? ragged.extent(row).end() : problem.length;
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE item_coordinates locate(std::int64_t number) const {
    return item_numbering{problem.rows, problem.length}.locate(number);
  }

  [[nodiscard]] AXISWISE_HOST_DEVICE Acc item_at(item_coordinates at) const {
    return converter.read(load_bits(problem.x.item(at.row, at.position), problem.x.item_bytes));
  }

  AXISWISE_HOST_DEVICE void store(const erased_rows& tensor, item_coordinates at, Acc value) const {
    if (tensor.present()) store_bits(tensor.item(at.row, at.position), tensor.item_bytes, converter.write(value));
  }
};

/// An item's key. CUB only compares neighbours, so the low bits of the row are enough.
template <class Op>
struct row_of_item {
  std::uint64_t length;
  const scan_memory<Op>* ragged;  ///< null for dense rows

  AXISWISE_HOST_DEVICE std::uint32_t operator()(std::int64_t number) const {
    return static_cast<std::uint32_t>(ragged != nullptr ? ragged->ragged_row_of(number) : number / length);
  }
};

/// For arrays of accumulators, with no totals: the same reads and writes as scan_memory's, but short enough to inline.
template <class Op>
struct scan_arrays {
  const typename Op::item* x;
  typename Op::item* y;
  bool exclusive;
  Op combine;
};

/// What CUB's iterators hold: the arrays if `memory` is null.
template <class Op>
struct scan_access {
  scan_arrays<Op> arrays;
  const scan_memory<Op>* memory;
};

template <class Op>
struct read_item {
  scan_access<Op> access;

  AXISWISE_HOST_DEVICE typename Op::state operator()(std::int64_t number) const {
    return Op::lift(access.memory != nullptr ? access.memory->read(number) : access.arrays.x[number]);
  }
};

/// What CUB assigns an item's exclusive prefix to.
template <class Op>
struct prefix_slot {
  scan_access<Op> access;
  std::int64_t number;

  AXISWISE_HOST_DEVICE prefix_slot& operator=(typename Op::state prefix) {
    const scan_arrays<Op>& arrays = access.arrays;
    if (access.memory != nullptr) {
      access.memory->write(number, prefix);
    } else {
      arrays.y[number] = Op::lower(arrays.exclusive ? prefix : arrays.combine(prefix, Op::lift(arrays.x[number])));
    }
    return *this;
  }
};

template <class Op>
struct slot_of_item {
  scan_access<Op> access;

  AXISWISE_HOST_DEVICE prefix_slot<Op> operator()(std::int64_t number) const { return {access, number}; }
};

}  // namespace axiswise::detail::thrust_backend
