#include <string>

#include "axiswise/distributed.hpp"
#include "distributed/algorithms.hpp"

namespace axiswise {
namespace detail::sharded {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw error(errc::invalid_argument, why); }

void refuse_ragged(const char* name, const input& option) {
  if (option) refuse(std::string(name) + " is given, but a call across ranks takes no ragged rows");
}

void check_indices(const output& indices) {
  if (indices && indices.item().builtin != dtype::i64) refuse("indices must be i64, to count through all ranks");
}

void check_place(const rank_group& group, const input& x) {
  if (x.location() == group.local->where()) return;
  refuse(group.is_on_host() ? "the tensors are on the GPU, but an MPI communicator takes host tensors"
                            : "the tensors are on the host, but an NCCL communicator takes GPU tensors");
}

/// The pieces of a public call.
struct call_parts {
  std::function<void()> check;  ///< the rules that a call on one GPU does not have
  std::function<void()> alone;  ///< that call
  std::function<void(joint_call&)> across;
  /// What `explain` checks of the rest, if not `alone`.
  std::function<void()> alone_on_share = {};
};

void run_call(const distributed::communicator& ranks, call_kind kind, const input& x, const context& ctx,
              const call_parts& parts) {
  joint_call call{communicator_access::group_of(ranks), kind, ctx};
  const bool is_alone = call.group.size == 1;
  call.run([&] {
    parts.check();
    if (x) check_place(call.group, x);
    call.group.local->check_is_current();
    if (is_alone) return;
    explain(parts.alone_on_share ? parts.alone_on_share : parts.alone);
    parts.across(call);
  });
  if (is_alone) parts.alone();
}

void run_sort(const distributed::communicator& ranks, call_kind kind, const sort_tensors& tensors,
              const sort_options& options, const context& ctx, const std::function<void()>& alone) {
  const auto check = [&] {
    refuse_ragged("offsets", options.offsets);
    refuse_ragged("lengths", options.lengths);
    if (tensors.keys.rank() != 1) {
      refuse("the keys have shape " + to_string(tensors.keys.shape()) + ", but a sort across ranks takes one axis");
    }
    if (kind == call_kind::argsort) check_indices(tensors.sorted_payload);
  };
  run_call(ranks, kind, tensors.keys, ctx,
           {check, alone, [&](joint_call& call) { sort_across(call, tensors, options); }});
}

void refuse_ragged(const topk_options& options) {
  refuse_ragged("offsets", options.offsets);
  refuse_ragged("lengths", options.lengths);
  refuse_ragged("starts", options.starts);
}

/// Ragged rows may be shorter than k, as a share may. Their lengths have no memory, so this serves only for checks.
topk_options allowing_any_k(topk_options options, const dims& share, location where) {
  options.lengths = {nullptr, dtype::i64, shape_of_rows("", share, options.axis), where};
  return options;
}

void run_scan(const distributed::communicator& ranks, call_kind kind, const input& x, const output& y,
              const scan_options& options, const context& ctx, const std::function<void()>& alone) {
  const auto check = [&] { refuse_ragged("offsets", options.offsets); };
  run_call(ranks, kind, x, ctx, {check, alone, [&](joint_call& call) { scan_across(call, x, y, options); }});
}

}  // namespace

void allocate_results(const distributed::communicator& ranks, call_kind call, const context& ctx,
                      const std::function<void()>& allocate) {
  check_not_explaining(name_of(call));
  joint_call{communicator_access::group_of(ranks), call, ctx}.run(allocate);
}

dims topk_result_shape(const dims& share, std::int64_t k, const topk_options& options) {
  refuse_ragged(options);
  return detail::topk_result_shape("", share, k, allowing_any_k(options, share, location::host));
}

}  // namespace detail::sharded

namespace distributed {

using detail::sharded::call_kind;

int communicator::rank() const noexcept { return group_->rank; }

int communicator::size() const noexcept { return group_->size; }

void sort(const communicator& ranks, input x, output values, const sort_options& options, const context& ctx) {
  detail::sharded::run_sort(ranks, call_kind::sort, {x, {}, values, {}}, options, ctx,
                            [&] { axiswise::sort(x, values, options, ctx); });
}

void argsort(const communicator& ranks, input x, output indices, const sort_options& options, const context& ctx) {
  detail::sharded::run_sort(ranks, call_kind::argsort, {x, {}, {}, indices}, options, ctx,
                            [&] { axiswise::argsort(x, indices, options, ctx); });
}

void sort_by_key(const communicator& ranks, input keys, input values, output sorted_keys, output sorted_values,
                 const sort_options& options, const context& ctx) {
  detail::sharded::run_sort(ranks, call_kind::sort_by_key, {keys, values, sorted_keys, sorted_values}, options, ctx,
                            [&] { axiswise::sort_by_key(keys, values, sorted_keys, sorted_values, options, ctx); });
}

void topk(const communicator& ranks, input x, std::int64_t k, output values, output indices,
          const topk_options& options, const context& ctx) {
  namespace sharded = detail::sharded;
  const auto check = [&] {
    sharded::refuse_ragged(options);
    sharded::check_indices(indices);
  };
  const auto alone = [&] { axiswise::topk(x, k, values, indices, options, ctx); };
  const auto across = [&](sharded::joint_call& call) { sharded::topk_across(call, x, k, values, indices, options); };
  const auto alone_on_share = [&] {
    axiswise::topk(x, k, values, indices, sharded::allowing_any_k(options, x.shape(), x.location()), ctx);
  };
  sharded::run_call(ranks, call_kind::topk, x, ctx, {check, alone, across, alone_on_share});
}

void inclusive_scan(const communicator& ranks, input x, output y, const scan_options& options, const context& ctx) {
  detail::sharded::run_scan(ranks, call_kind::inclusive_scan, x, y, options, ctx,
                            [&] { axiswise::inclusive_scan(x, y, options, ctx); });
}

void exclusive_scan(const communicator& ranks, input x, output y, const scan_options& options, const context& ctx) {
  detail::sharded::run_scan(ranks, call_kind::exclusive_scan, x, y, options, ctx,
                            [&] { axiswise::exclusive_scan(x, y, options, ctx); });
}

}  // namespace distributed
}  // namespace axiswise
