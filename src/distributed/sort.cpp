// Each rank sorts its share, the ranks find exact splitters and exchange the pieces, and each puts in order the runs
// that it has received. Those lie in the order of their ranks, so a stable sort of them is stable across ranks.
#include <algorithm>
#include <vector>

#include "distributed/algorithms.hpp"
#include "distributed/host_merge.hpp"
#include "distributed/splitters.hpp"

namespace axiswise::detail::sharded {
namespace {

/// An argsort sends indices within the share, which are mostly half the size of those that it writes.
dtype index_type_within(std::int64_t length) { return index_bytes_for(length) == 4 ? dtype::i32 : dtype::i64; }

/// A contiguous copy of a share.
struct packed_items {
  packed_items(const sort_tensors& like, dtype index_type, std::byte* memory) {
    scratch_layout scratch(memory, like.keys.location());
    keys = scratch.take_tensor(like.keys.type(), like.keys.shape());
    if (like.values) payload = scratch.take_tensor(like.values.type(), like.values.shape());
    if (like.has_indices()) payload = scratch.take_tensor(index_type, like.keys.shape());
    bytes = scratch.bytes();
  }

  output keys;
  output payload;
  std::size_t bytes = 0;
};

/// The two halves of the scratch. While one holds the items, the other is the workspace of their sort.
struct scratch_halves {
  workspace for_sent;
  workspace for_received;
};

class sort_steps {
 public:
  sort_steps(joint_call& call, const sort_tensors& given, const sort_options& options, const scratch_halves& halves)
      : call_(call),
        given_(given),
        options_(options),
        halves_(halves),
        length_(given.keys.size()),
        sent_(given, index_type_within(length_), static_cast<std::byte*>(halves.for_sent.data)),
        received_(given, dtype::i64, static_cast<std::byte*>(halves.for_received.data)) {}

  [[nodiscard]] std::size_t sent_bytes() const { return sent_.bytes; }
  [[nodiscard]] std::size_t received_bytes() const { return received_.bytes; }

  void sort_share() const {
    const sort_tensors tensors{given_.keys, given_.values, sent_.keys, sent_.payload};
    const context ctx = context_with(halves_.for_received);
    if (!call_.group.is_on_host() || is_explaining()) return tensors.sort(options_, ctx);
    const packed_items spare(given_, index_type_within(length_), static_cast<std::byte*>(halves_.for_received.data));
    sort_in_pieces(tensors, spare.keys, spare.payload, options_, ctx);
  }

  /// On a GPU.
  void sort_received() const { final_tensors().sort(options_, context_with(halves_.for_sent)); }

  void run(received_run* runs, const compound_resources& resources) const {
    sort_share();
    const any_key_order order({given_.keys.type(), options_.descending, options_.nans});
    const sorted_keys keys{bytes_of(sent_.keys), given_.keys.item().bytes, length_, order};
    const std::vector<peer_items> peers = search_splitters(call_, header(), keys, resources);

    exchange(sent_.keys, received_.keys, peers);
    if (given_.values) exchange(sent_.payload, received_.payload, peers);
    if (given_.has_indices()) exchange_indices(peers);

    call_.group.is_on_host() ? merge_runs(final_tensors(), bounds_of(peers), options_) : sort_received();
    if (sorts_in_scratch()) copy_out(resources);
    if (given_.has_indices()) number_indices(peers, runs, resources);
  }

 private:
  static std::byte* bytes_of(const output& scratch) { return static_cast<std::byte*>(scratch.data()); }

  /// Off Hopper, `automatic` would give some sorts to Thrust, whose scratch is over the limit.
  [[nodiscard]] context context_with(const workspace& space) const {
    context ctx = call_.context_with(space);
    if (ctx.backend == backend::automatic && !call_.group.is_on_host()) ctx.backend = backend::native;
    return ctx;
  }

  [[nodiscard]] call_header header() const {
    call_header header =
        call_header::of(call_.kind, given_.keys.type(), (given_.values ? given_.values : given_.keys).shape(), 0);
    if (given_.values) header.set(setting::second_type, given_.values.type());
    header.set(setting::descending, options_.descending);
    header.set(setting::nans, options_.nans);
    return header;
  }

  /// For an output with gaps a GPU takes one more copy, unless it sorts the received items where they lie. Records are
  /// moved only once in any case.
  [[nodiscard]] bool sorts_in_scratch() const {
    if (call_.group.is_on_host() || given_.values.rank() == 2) return false;
    const auto has_gaps = [](const output& result) { return result && result.strides()[0] != 1; };
    return has_gaps(given_.sorted_keys) || has_gaps(given_.sorted_payload);
  }

  [[nodiscard]] sort_tensors final_tensors() const {
    const input values = given_.values ? input(received_.payload) : input();
    if (!sorts_in_scratch()) return {received_.keys, values, given_.sorted_keys, given_.sorted_payload};
    return {received_.keys, values, received_.keys, given_.has_indices() ? given_.sorted_payload : received_.payload};
  }

  void exchange(const output& from, const output& to, const std::vector<peer_items>& peers) const {
    const std::size_t bytes = from.item().bytes * fields_of(from);
    std::vector<transfer> transfers;
    transfers.reserve(peers.size());
    for (const peer_items& peer : peers) {
      transfers.push_back({bytes_of(from) + peer.sent.begin * bytes, peer.sent.count * bytes,
                           bytes_of(to) + peer.received.begin * bytes, peer.received.count * bytes});
    }
    call_.group.links->exchange(transfers, call_.stream());
  }

  static received_run run_from(const peer_items& peer) {
    return {peer.received.begin, peer.share.begin, index_bytes_for(peer.share.count)};
  }

  void exchange_indices(const std::vector<peer_items>& peers) const {
    const std::size_t own_bytes = sent_.payload.item().bytes;
    std::vector<transfer> transfers;
    transfers.reserve(peers.size());
    for (const peer_items& peer : peers) {
      const received_run run = run_from(peer);
      transfers.push_back({bytes_of(sent_.payload) + peer.sent.begin * own_bytes, peer.sent.count * own_bytes,
                           bytes_of(received_.payload) + run.offset(), peer.received.count * run.index_bytes});
    }
    call_.group.links->exchange(transfers, call_.stream());
  }

  void copy_out(const compound_resources& resources) const {
    const auto copy = [&](const output& from, const output& to) {
      call_.group.local->run(copy_items{rows_along(from, 0), rows_along(to, 0), {1, length_}}, resources);
    };
    if (given_.sorted_keys) copy(received_.keys, given_.sorted_keys);
    if (given_.values) copy(received_.payload, given_.sorted_payload);
  }

  /// `runs` has room for one from each rank.
  void number_indices(const std::vector<peer_items>& peers, received_run* runs,
                      const compound_resources& resources) const {
    const int ranks = call_.group.size;
    for (int first = 0; first < ranks; first += write_runs::capacity) {
      write_runs some{{}, std::min(write_runs::capacity, ranks - first), runs + first};
      std::transform(peers.begin() + first, peers.begin() + first + some.run_count, some.runs, run_from);
      call_.group.local->run(some, resources);
    }
    const erased_rows indices = rows_along(given_.sorted_payload, 0);
    call_.group.local->run(number_through_ranks{indices, length_, runs, ranks, bytes_of(received_.payload)}, resources);
  }

  [[nodiscard]] std::vector<std::int64_t> bounds_of(const std::vector<peer_items>& peers) const {
    std::vector<std::int64_t> bounds;
    bounds.reserve(peers.size() + 1);
    for (const peer_items& peer : peers) bounds.push_back(peer.received.begin);
    bounds.push_back(length_);
    return bounds;
  }

  joint_call& call_;
  const sort_tensors& given_;
  const sort_options& options_;
  scratch_halves halves_;
  std::int64_t length_;
  packed_items sent_;
  packed_items received_;
};

std::vector<compound_operand> operands_of(const sort_tensors& given) {
  if (given.has_indices()) return {{"x", &given.keys}, {"indices", &given.sorted_payload, true}};
  if (!given.values) return {{"x", &given.keys}, {"values", &given.sorted_keys, true, &given.keys}};
  return {{"keys", &given.keys},
          {"values", &given.values},
          {"sorted_keys", &given.sorted_keys, true, &given.keys},
          {"sorted_values", &given.sorted_payload, true, &given.values}};
}

}  // namespace

void sort_across(joint_call& call, const sort_tensors& tensors, const sort_options& options) {
  const rank_group& group = call.group;
  if (!is_explaining() && group.local->is_captured(call.stream())) {
    throw error(errc::invalid_argument, "a sort waits for the other ranks, so it cannot be captured in a graph");
  }

  const sort_steps planned(call, tensors, options, {});
  const plan of_share = explain([&] { planned.sort_share(); });
  const plan of_received = explain([&] { planned.sort_received(); });
  const std::size_t sent_half = std::max(planned.sent_bytes(), of_received.workspace_bytes);
  const std::size_t received_half = std::max(planned.received_bytes(), of_share.workspace_bytes);
  struct scratch_parts {
    scratch_halves halves;
    received_run* runs;
  };
  const auto take_parts = [&](scratch_layout& scratch) {
    return scratch_parts{{{scratch.take(sent_half), sent_half}, {scratch.take(received_half), received_half}},
                         scratch.take<received_run>(group.size)};
  };
  scratch_layout counted(nullptr, group.local->where());
  take_parts(counted);

  const compound_call whole{name_of(call.kind),
                            operands_of(tensors),
                            {of_share.backend, "split_and_exchange", "the keys are on several ranks", counted.bytes()}};
  execute_compound(whole, call.ctx, [&](const compound_resources& resources) {
    scratch_layout scratch(resources.scratch, group.local->where());
    const scratch_parts parts = take_parts(scratch);
    sort_steps(call, tensors, options, parts.halves).run(parts.runs, resources);
  });
}

}  // namespace axiswise::detail::sharded
