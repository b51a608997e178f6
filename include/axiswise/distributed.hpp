// Sort, top-k and scan of a tensor that is cut along its axis into shares, one for each rank, in the ranks' order. A
// share may have any length, 0 too. Each result is that of the one-GPU call on the whole tensor. Link
// axiswise::distributed.
//
// Every rank makes the same calls in the same order. Indices are i64, and count through all ranks. Ragged options are
// refused. If a call is wrong on one rank, all of them hear of it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "axiswise/axiswise.hpp"

#ifdef AXISWISE_HAS_MPI
#include <mpi.h>
#endif

struct ncclComm;  // ncclComm_t is a pointer to this, so no NCCL header is needed

namespace axiswise {
namespace detail::sharded {

struct rank_group;
struct communicator_access;

}  // namespace detail::sharded

namespace distributed {

/// Borrows the caller's communicator, which must outlive its calls. Copies are the same communicator, and one thread at
/// a time may use it.
class communicator {
 public:
  // Neither is collective. Each throws errc::unsupported in a build without its library.

  /// For tensors on the communicator's GPU. It sets a few KiB a rank aside there, for when that GPU is full.
  AXISWISE_API static communicator from_nccl(ncclComm* comm);

  /// For host tensors.
#ifdef AXISWISE_HAS_MPI
  AXISWISE_API static communicator from_mpi(MPI_Comm comm);
#else
  template <class Comm>
  static communicator from_mpi(Comm /*comm*/) {
    throw error(errc::unsupported,
                "from_mpi: axiswise was built without AXISWISE_USE_MPI, or this file without the flags of "
                "axiswise::distributed");
  }
#endif

  // No moves, which would leave one empty.
  communicator(const communicator&) = default;
  communicator& operator=(const communicator&) = default;
  ~communicator() = default;

  [[nodiscard]] AXISWISE_API int rank() const noexcept;
  [[nodiscard]] AXISWISE_API int size() const noexcept;

 private:
  friend struct detail::sharded::communicator_access;

  explicit communicator(std::shared_ptr<detail::sharded::rank_group> group) : group_(std::move(group)) {}

  std::shared_ptr<detail::sharded::rank_group> group_;
};

// The sorts take rank-1 keys. Each rank gets back as many items as it gave. They wait once for the stream, and so
// cannot be captured in a graph.

AXISWISE_API void sort(const communicator& ranks, input x, output values, const sort_options& options = {},
                       const context& ctx = {});

AXISWISE_API void argsort(const communicator& ranks, input x, output indices, const sort_options& options = {},
                          const context& ctx = {});

AXISWISE_API void sort_by_key(const communicator& ranks, input keys, input values, output sorted_keys,
                              output sorted_values, const sort_options& options = {}, const context& ctx = {});

// These take batches, whose other extents are the same on all ranks. On a GPU they never wait.

/// Every rank gets the whole top k. A share may be shorter than k.
AXISWISE_API void topk(const communicator& ranks, input x, std::int64_t k, output values, output indices,
                       const topk_options& options = {}, const context& ctx = {});

/// `init` comes before the first item of all, and `totals` are of all shares.
AXISWISE_API void inclusive_scan(const communicator& ranks, input x, output y, const scan_options& options = {},
                                 const context& ctx = {});

AXISWISE_API void exclusive_scan(const communicator& ranks, input x, output y, const scan_options& options = {},
                                 const context& ctx = {});

}  // namespace distributed

namespace detail::sharded {

enum class call_kind { sort, argsort, sort_by_key, topk, inclusive_scan, exclusive_scan };

/// Runs `allocate`, which makes the results of a returning form. If it throws, the call fails on every rank.
AXISWISE_API void allocate_results(const distributed::communicator& ranks, call_kind call, const context& ctx,
                                   const std::function<void()>& allocate);

template <class T>
tensor<T> result_like(const distributed::communicator& ranks, call_kind call, const input& x, const context& ctx) {
  tensor<T> result;
  allocate_results(ranks, call, ctx, [&] { result = tensor<T>(x.shape(), x.location(), ctx); });
  return result;
}

/// Throws for a bad axis or k.
AXISWISE_API dims topk_result_shape(const dims& share, std::int64_t k, const topk_options& options);

}  // namespace detail::sharded

namespace distributed {

// The returning forms take a view or a tensor, and allocate their results beside it, with the types of the one-GPU
// forms.

template <class X, class T = detail::item_of<X>>
[[nodiscard]] tensor<T> sort(const communicator& ranks, const X& x, const sort_options& options = {},
                             const context& ctx = {}) {
  auto values = detail::sharded::result_like<T>(ranks, detail::sharded::call_kind::sort, x, ctx);
  distributed::sort(ranks, input(x), output(values), options, ctx);
  return values;
}

template <class X, class = detail::item_of<X>>
[[nodiscard]] tensor<std::int64_t> argsort(const communicator& ranks, const X& x, const sort_options& options = {},
                                           const context& ctx = {}) {
  auto indices = detail::sharded::result_like<std::int64_t>(ranks, detail::sharded::call_kind::argsort, x, ctx);
  distributed::argsort(ranks, input(x), output(indices), options, ctx);
  return indices;
}

template <class Keys, class Values, class Key = detail::item_of<Keys>, class Value = detail::item_of<Values>>
[[nodiscard]] keys_and_values<Key, Value> sort_by_key(const communicator& ranks, const Keys& keys, const Values& values,
                                                      const sort_options& options = {}, const context& ctx = {}) {
  constexpr auto call = detail::sharded::call_kind::sort_by_key;
  keys_and_values<Key, Value> result{detail::sharded::result_like<Key>(ranks, call, keys, ctx),
                                     detail::sharded::result_like<Value>(ranks, call, values, ctx)};
  distributed::sort_by_key(ranks, input(keys), input(values), output(result.keys), output(result.values), options, ctx);
  return result;
}

template <class X, class T = detail::item_of<X>>
[[nodiscard]] values_and_indices<T> topk(const communicator& ranks, const X& x, std::int64_t k,
                                         const topk_options& options = {}, const context& ctx = {}) {
  values_and_indices<T> result;
  detail::sharded::allocate_results(ranks, detail::sharded::call_kind::topk, ctx, [&] {
    const dims shape = detail::sharded::topk_result_shape(x.shape(), k, options);
    result = {tensor<T>(shape, x.location(), ctx), tensor<std::int64_t>(shape, x.location(), ctx)};
  });
  distributed::topk(ranks, input(x), k, output(result.values), output(result.indices), options, ctx);
  return result;
}

template <class X, class T = detail::item_of<X>, class Y = detail::scan_result<T>>
[[nodiscard]] tensor<Y> inclusive_scan(const communicator& ranks, const X& x, const scan_options& options = {},
                                       const context& ctx = {}) {
  auto y = detail::sharded::result_like<Y>(ranks, detail::sharded::call_kind::inclusive_scan, x, ctx);
  distributed::inclusive_scan(ranks, input(x), output(y), detail::for_scan_result<T>(options), ctx);
  return y;
}

template <class X, class T = detail::item_of<X>, class Y = detail::scan_result<T>>
[[nodiscard]] tensor<Y> exclusive_scan(const communicator& ranks, const X& x, const scan_options& options = {},
                                       const context& ctx = {}) {
  auto y = detail::sharded::result_like<Y>(ranks, detail::sharded::call_kind::exclusive_scan, x, ctx);
  distributed::exclusive_scan(ranks, input(x), output(y), detail::for_scan_result<T>(options), ctx);
  return y;
}

}  // namespace distributed
}  // namespace axiswise
