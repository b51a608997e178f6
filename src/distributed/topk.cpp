// Each rank sends the top k of its share to all the others, and each selects among those candidates. They stand in the
// order of their ranks, so ties still go to the lower index.
#include <algorithm>
#include <limits>
#include <string>

#include "distributed/algorithms.hpp"
#include "distributed/messages.hpp"

namespace axiswise::detail::sharded {
namespace {

struct topk_arguments {
  const input& x;
  std::int64_t k;
  const output& values;
  const output& indices;
  const topk_options& options;
};

std::uint64_t last_key_of(const key_ordering& ordering) {
  if (ordering.type == dtype::boolean) return ordering.descending ? 0 : 1;
  std::uint64_t bits = 0;
  with_key_order(ordering, [&](const auto& by) { bits = by.last_key(); });
  return bits;
}

class topk_steps {
 public:
  topk_steps(joint_call& call, const topk_arguments& given, scratch_layout& scratch)
      : call_(call),
        given_(given),
        share_(given.x.shape(), given.options.axis),
        sent_count_(static_cast<std::size_t>(share_.rows() * given.k)),
        messages_(call, sent_count_ * (sizeof(std::int64_t) + given.x.item().bytes), scratch),
        before_(scratch.take<earlier_ranks>(call.group.size + 1)),
        candidate_keys_(take_rows(given.x.type(), call.group.size * given.k, scratch)),
        candidate_indices_(take_rows(dtype::i64, call.group.size * given.k, scratch)),
        top_keys_(call.group.is_on_host() ? take_rows(given.x.type(), given.k, scratch) : given.values),
        top_indices_(call.group.is_on_host() ? take_rows(dtype::i64, given.k, scratch) : given.indices) {}

  void select_in_share(const context& ctx) const {
    const std::int64_t k = std::min(given_.k, share_.length());
    const auto sent = [&](dtype type, std::size_t offset) {
      return output(scratch_layout::after(messages_.own_payload(), offset), type, share_.with_length(k),
                    share_.strides_of_rows(given_.k), given_.x.location());
    };
    axiswise::topk(given_.x, k, sent(given_.x.type(), sent_count_ * sizeof(std::int64_t)), sent(dtype::i64, 0),
                   given_.options, ctx);
  }

  void select_among_candidates(const context& ctx) const {
    topk_by_key(candidate_keys_, candidate_indices_, given_.k, top_keys_, top_indices_, given_.options, ctx);
  }

  void run(const context& ctx, const compound_resources& resources) {
    const rank_group& group = call_.group;
    messages_.begin(header(), resources);
    select_in_share(ctx);
    messages_.exchange(resources);
    if (group.is_on_host()) check_k();

    const key_ordering ordering{given_.x.type(), given_.options.largest, given_.options.nans};
    group.local->run(
        count_candidates{messages_.envelopes(), group.size, given_.k, messages_.summary(), before_, resources.bad_data},
        resources);
    group.local->run(
        collect_candidates{messages_.payloads(), group.size, share_.rows(), given_.k, before_, given_.x.item().bytes,
                           last_key_of(ordering), static_cast<std::byte*>(candidate_keys_.data()),
                           static_cast<std::int64_t*>(candidate_indices_.data())},
        resources);
    group.is_on_host() ? finish_on_host(ctx, resources) : select_among_candidates(ctx);
  }

 private:
  /// The host's top-k allocates, so the ranks meet again before any of them writes its results.
  void finish_on_host(const context& ctx, const compound_resources& resources) {
    call_.has_met = false;
    select_among_candidates(ctx);
    meet_on_host(call_, header());
    const auto copy_out = [&](const output& from, const output& to) {
      const copy_items copy{rows_along(from, share_.axis), rows_along(to, share_.axis), {share_.rows(), given_.k}};
      call_.group.local->run(copy, resources);
    };
    if (given_.values) copy_out(top_keys_, given_.values);
    if (given_.indices) copy_out(top_indices_, given_.indices);
  }

  output take_rows(dtype type, std::int64_t length, scratch_layout& scratch) const {
    return scratch.take_tensor(type, share_.with_length(length), share_.strides_of_rows(length));
  }

  [[nodiscard]] call_header header() const {
    call_header header = call_header::of(call_.kind, given_.x.type(), share_.shape, share_.axis);
    header.set(setting::k, given_.k);
    header.set(setting::descending, given_.options.largest);
    header.set(setting::nans, given_.options.nans);
    header.set(setting::sorted, given_.options.sorted);
    return header;
  }

  /// On the host, which can read the headers.
  void check_k() const {
    std::int64_t items = 0;
    for (int rank = 0; rank < call_.group.size; ++rank) items += messages_.envelopes().of<call_header>(rank)->length;
    if (given_.k <= items) return;
    throw error(errc::invalid_argument, "k = " + std::to_string(given_.k) + " exceeds the " + std::to_string(items) +
                                            " items that all ranks have along the axis");
  }

  joint_call& call_;
  const topk_arguments& given_;
  sharded_shape share_;
  std::size_t sent_count_;
  messages messages_;
  earlier_ranks* before_;
  output candidate_keys_;
  output candidate_indices_;
  // The outputs, or on the host scratch like them.
  output top_keys_;
  output top_indices_;
};

}  // namespace

void topk_across(joint_call& call, const input& x, std::int64_t k, const output& values, const output& indices,
                 const topk_options& options) {
  if (k > std::numeric_limits<std::int64_t>::max() / call.group.size) {
    throw error(errc::invalid_argument, "k = " + std::to_string(k) + " exceeds any axis");
  }
  const topk_arguments given{x, k, values, indices, options};
  scratch_layout counted(nullptr, x.location());
  const topk_steps planned(call, given, counted);
  const plan of_steps = explain([&] {
    planned.select_among_candidates(call.ctx);
    planned.select_in_share(call.ctx);
  });
  const std::size_t lent_bytes = of_steps.workspace_bytes;

  compound_call whole{
      name_of(call.kind),
      {{"x", &x}},
      {of_steps.backend, "gather_candidates", "the rows are on several ranks", counted.bytes() + lent_bytes}};
  if (values) whole.operands.push_back({"values", &values, true, &x});
  if (indices) whole.operands.push_back({"indices", &indices, true});
  whole.runs_despite_bad_data = true;  // or each rank that heard of it would cause more for the others
  execute_compound(whole, call.ctx, [&](const compound_resources& resources) {
    scratch_layout scratch(resources.scratch, x.location());
    topk_steps steps(call, given, scratch);
    steps.run(call.context_with({scratch.take(lent_bytes), lent_bytes}), resources);
  });
}

}  // namespace axiswise::detail::sharded
