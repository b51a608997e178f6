// Items listed by their group: tokens by expert, particles by cell, a sparse matrix's entries by row.
#pragma once

#include <cstdint>

#include "axiswise/context.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

struct group_options {
  output inverse = {};  ///< for each item, its position in `order`, or -1
};

/// A stable counting sort of rank-1 integer ids into offsets.size() - 1 groups. Group g's positions are
/// order[offsets[g]] up to order[offsets[g + 1]]. A negative id is in no group, and `order` is padded with -1. An id
/// past the last group is invalid_data.
AXISWISE_API void group_by(input ids, output order, output offsets, const group_options& options = {},
                           const context& ctx = {});

struct order_and_offsets {
  tensor<std::int64_t> order;
  tensor<std::int64_t> offsets;
};

namespace detail {

/// Throws for a negative number.
AXISWISE_API dims offsets_shape(std::int64_t groups);

}  // namespace detail

/// Takes a view or a tensor, and allocates its results beside it.
template <class Ids, class = detail::item_of<Ids>>
[[nodiscard]] order_and_offsets group_by(const Ids& ids, std::int64_t groups, const group_options& options = {},
                                         const context& ctx = {}) {
  order_and_offsets result{detail::result_like<std::int64_t>("group_by", ids, ctx),
                           detail::result_beside<std::int64_t>("group_by", ids, detail::offsets_shape(groups), ctx)};
  axiswise::group_by(input(ids), output(result.order), output(result.offsets), options, ctx);
  return result;
}

}  // namespace axiswise
