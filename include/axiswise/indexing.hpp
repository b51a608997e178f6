// Reading and writing through indices along an axis.
#pragma once

#include <cstdint>
#include <optional>

#include "axiswise/context.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/scan.hpp"
#include "axiswise/view.hpp"

namespace axiswise {

enum class negative_index {
  error,  ///< invalid_data
  wrap,   ///< counts from the end, as in ONNX
  skip,   ///< no item: the padding of topk, nonzero and nms
};

struct gather_options {
  std::int64_t axis = -1;
  negative_index negative = negative_index::error;
  scalar fill = {};  ///< for skipped indices; absent, 0
};

/// As torch.gather: y has the shape of `indices`, which is no larger than x off the axis. Broadcast indices take whole
/// rows. An index out of range is invalid_data.
AXISWISE_API void gather(input x, input indices, output y, const gather_options& options = {}, const context& ctx = {});

struct scatter_options {
  std::int64_t axis = -1;
  negative_index negative = negative_index::error;
  std::optional<axiswise::op> reduce = {};  ///< sum, product, min or max; absent, the last update of a position wins
};

/// y = x, then as torch.scatter, with the same bits on every run. y may be x. `indices` and `updates` have one
/// shape, which is no larger than x's off the axis. An index out of range is invalid_data.
AXISWISE_API void scatter(input x, input indices, input updates, output y, const scatter_options& options = {},
                          const context& ctx = {});

// The returning forms take a view or a tensor for x, and allocate y beside it.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> gather(const X& x, input indices, const gather_options& options = {}, const context& ctx = {}) {
  auto y = detail::result_beside<T>("gather", x, indices.shape(), ctx);
  axiswise::gather(input(x), indices, output(y), options, ctx);
  return y;
}

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> scatter(const X& x, input indices, input updates, const scatter_options& options = {},
                                const context& ctx = {}) {
  auto y = detail::result_like<T>("scatter", x, ctx);
  axiswise::scatter(input(x), indices, updates, output(y), options, ctx);
  return y;
}

}  // namespace axiswise
