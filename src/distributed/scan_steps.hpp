// The steps of a scan that are not public calls. Each is made, for its operator, from a `sharded_scan`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/item_numbering.hpp"
#include "axiswise/detail/core/running_total.hpp"
#include "axiswise/detail/scan/problem.hpp"
#include "distributed/message_steps.hpp"

namespace axiswise::detail::sharded {

/// The operator of a share's float products, whose results keep their range until the carry has been applied.
struct scaled_product_op : item_op<scaled_float, grouping::seamless> {
  AXISWISE_HOST_DEVICE static state multiply(const state& a, const state& b) {
    return float_product_op<double>::multiply(a, b);
  }
  AXISWISE_HOST_DEVICE state operator()(const state& a, const state& b) const { return multiply(a, b).normalized(); }
};

inline constexpr scaled_float scaled_one{1, 0};

/// All rows run in the scan's direction.
struct sharded_scan {
  static constexpr std::size_t carry_bytes = 32;

  scan_arithmetic arithmetic;
  scan_problem share;  ///< its totals are those of all ranks
  /// The scan of this share alone. It is y itself, or has f32 items, or for a float product scaled ones.
  erased_rows partial;
  dtype partial_type;
  rank_parts envelopes;
  rank_parts share_totals;  ///< a partial result for each row
  int rank;
  int ranks;
  bool reverse;
  const rank_summary* summary;
  std::byte* carries;
};

template <class Op>
struct row_carry {
  running_total<Op> earlier;  ///< init, and the shares before this one
  typename Op::item first;    ///< of an exclusive scan
};

/// A visit takes items of one row that are far apart, so that neighbouring visits take neighbours, and its loads
/// overlap.
class spaced_visits {
 public:
  static constexpr int items = 8;

  spaced_visits(const scan_problem& share, const erased_rows& followed)
      : visits_(item_numbering::following(followed.layout, share.rows, ceil_div(share.length, items))),
        length_(share.length) {}

  [[nodiscard]] std::int64_t count() const { return visits_.count(); }
  [[nodiscard]] AXISWISE_HOST_DEVICE item_coordinates first_of(std::int64_t visit) const {
    return visits_.locate(visit);
  }

  /// Calls `f(j, item)` for each of a visit's items in a tensor.
  template <class Item, class F>
  AXISWISE_HOST_DEVICE void for_each(const erased_rows& tensor, const item_coordinates& first, const F& f) const {
    const std::int64_t offset = tensor.layout.offset(first.row, first.position);
    const std::int64_t step = visits_.length * tensor.layout.step;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int j = 0; j < items; ++j) {
      if (first.position + j * visits_.length < length_) f(j, tensor.as<Item>()[offset + j * step]);
    }
  }

  template <class Acc>
  AXISWISE_HOST_DEVICE void read(const erased_rows& tensor, const item_coordinates& first,
                                 const scan_converter<Acc>& converter, Acc (&values)[items]) const {
    with_bits_of_size(tensor.item_bytes, [&](auto zero) {
      decltype(zero) bits[items] = {};
      for_each<decltype(zero)>(tensor, first, [&](int j, auto item) { bits[j] = item; });
      for (int j = 0; j < items; ++j) values[j] = converter.read_item(bits[j]);
    });
  }

 private:
  item_numbering visits_;
  std::int64_t length_;
};

/// Fills `partial` with the factors of a float product.
template <class Op, class Acc = typename Op::item>
struct scale_factors {
  spaced_visits visits;
  erased_rows x;
  erased_rows partial;
  scan_converter<Acc> converter;

  explicit scale_factors(const sharded_scan& scan)
      : visits(scan.share, scan.share.x),
        x(scan.share.x),
        partial(scan.partial),
        converter(scan.arithmetic.input, scan.arithmetic.output) {}

  [[nodiscard]] std::int64_t count() const { return visits.count(); }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t visit) const {
    const item_coordinates first = visits.first_of(visit);
    Acc values[spaced_visits::items];
    visits.read(x, first, converter, values);
    visits.for_each<scaled_float>(partial, first,
                                  [&](int j, scaled_float& factor) { factor = Op::lift(values[j]).normalized(); });
  }
};

/// Folds a row's totals over the ranks, from the left. A share's last result is worked out by the same step, so no sum
/// can go the wrong way at its edge.
template <class Op, class Acc = typename Op::item>
struct make_carries {
  std::int64_t rows;
  erased_rows totals;
  rank_parts envelopes;
  rank_parts share_totals;
  int rank;
  int ranks;
  bool reverse;
  const rank_summary* summary;
  row_carry<Op>* carries;
  std::size_t partial_bytes;
  scan_converter<Acc> converter;
  scan_start<Acc> start;
  Op combine;

  static_assert(sizeof(row_carry<Op>) <= sharded_scan::carry_bytes);

  make_carries(const sharded_scan& scan, const Op& operation)
      : rows(scan.share.rows),
        totals(scan.share.totals),
        envelopes(scan.envelopes),
        share_totals(scan.share_totals),
        rank(scan.rank),
        ranks(scan.ranks),
        reverse(scan.reverse),
        summary(scan.summary),
        carries(reinterpret_cast<row_carry<Op>*>(scan.carries)),
        partial_bytes(scan.partial.item_bytes),
        converter(scan.partial_type, scan.arithmetic.output),
        start(start_of<Acc>(scan.arithmetic)),
        combine(operation) {}

  [[nodiscard]] std::int64_t count() const { return rows; }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t row) const {
    row_carry<Op> carry{running_total<Op>(Op::lift(start.value)), start.shown};
    for (int turn = 0; turn < ranks; ++turn) {
      const int next = reverse ? ranks - 1 - turn : turn;
      if (next == rank) carries[row] = carry;
      if (summary->is_spoilt != 0 || envelopes.of<const call_header>(next)->length == 0) continue;
      carry.earlier.add(combine, total_of(next, row));
      carry.first = Op::lower(carry.earlier.value());
    }
    if (totals.present()) totals.store(row, 0, converter.write(carry.first));
  }

 private:
  [[nodiscard]] AXISWISE_HOST_DEVICE typename Op::state total_of(int owner, std::int64_t row) const {
    if constexpr (std::is_same_v<typename Op::state, scaled_float>) {
      return share_totals.of<const scaled_float>(owner)[row];
    } else {
      return Op::lift(converter.read(load_bits(share_totals.of(owner), partial_bytes, row)));
    }
  }
};

/// y = the carry, and then the partial result.
template <class Op, class Acc = typename Op::item>
struct apply_carries {
  spaced_visits visits;
  erased_rows partial;
  erased_rows y;
  bool exclusive;
  const row_carry<Op>* carries;
  scan_converter<Acc> converter;
  Op combine;

  apply_carries(const sharded_scan& scan, const Op& operation)
      : visits(scan.share, scan.share.y),
        partial(scan.partial),
        y(scan.share.y),
        exclusive(scan.share.exclusive),
        carries(reinterpret_cast<const row_carry<Op>*>(scan.carries)),
        converter(scan.partial_type, scan.arithmetic.output),
        combine(operation) {}

  [[nodiscard]] std::int64_t count() const { return visits.count(); }

  AXISWISE_HOST_DEVICE void operator()(std::int64_t visit) const {
    const item_coordinates first = visits.first_of(visit);
    const row_carry<Op> carry = carries[first.row];
    const auto after_carry = [&](const typename Op::state& later) {
      return Op::lower(carry.earlier.with(combine, later));
    };
    Acc values[spaced_visits::items] = {};
    if constexpr (std::is_same_v<typename Op::state, scaled_float>) {
      visits.for_each<scaled_float>(partial, first, [&](int j, scaled_float later) { values[j] = after_carry(later); });
    } else {
      visits.read(partial, first, converter, values);
      for (Acc& value : values) value = after_carry(Op::lift(value));
    }
    if (exclusive && first.position == 0) values[0] = carry.first;
    converter.with_writer(y.item_bytes, [&](auto write) {
      visits.for_each<decltype(write(Acc{}))>(y, first, [&](int j, auto& item) { item = write(values[j]); });
    });
  }
};

/// One of the three above.
struct scan_step {
  enum class stage { scale_factors, make_carries, apply_carries };

  stage which;
  const sharded_scan& scan;

  template <class Run>
  void with_visitor(const Run& run) const {
    with_arithmetic(scan.arithmetic, [&](const auto& /*start*/, auto combine, const auto& /*converter*/) {
      using Op = decltype(combine);
      if (which == stage::make_carries) return run(make_carries<Op>(scan, combine));
      if (which == stage::apply_carries) return run(apply_carries<Op>(scan, combine));
      if constexpr (std::is_same_v<typename Op::state, scaled_float>) run(scale_factors<Op>(scan));
    });
  }
};

}  // namespace axiswise::detail::sharded
