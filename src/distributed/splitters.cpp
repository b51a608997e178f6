#include "distributed/splitters.hpp"

#include <algorithm>
#include <cstring>

#include "distributed/messages.hpp"

namespace axiswise::detail::sharded {
namespace {

/// The search's memory, in the reserve. A rank's report is its header, and then its ties with each splitter.
struct search_memory {
  search_memory(int ranks, scratch_layout& reserve)
      : search{ranks - 1, reserve.take<std::uint64_t>(ranks - 1),
               reserve.take<std::int64_t>(static_cast<std::size_t>(ranks - 1) * splitter_search::digits)},
        report_bytes(sizeof(call_header) + (ranks - 1) * sizeof(tie_range)),
        reports{reserve.take(report_bytes * ranks), report_bytes} {}

  static search_memory of(const rank_group& group) {
    scratch_layout reserve(group.local->reserve(), group.local->where());
    return {group.size, reserve};
  }

  [[nodiscard]] int count_words() const { return search.splitters * splitter_search::digits; }

  splitter_search search;
  std::size_t report_bytes;
  rank_parts reports;
};

/// Waits for all ranks' reports, and returns a copy of them on the host.
rank_parts gather_reports(rank_group& group, const search_memory& memory, CUstream_st* stream) {
  const rank_parts on_host{group.host_reserve.data(), memory.report_bytes};
  group.links->gather(memory.reports.first, memory.report_bytes, stream);
  group.local->download(on_host.first, memory.reports.first, memory.report_bytes * group.size, stream);
  return on_host;
}

std::vector<tie_range> ties_with(int splitter, const rank_parts& reports, int ranks) {
  std::vector<tie_range> ties(ranks);
  const std::size_t offset = sizeof(call_header) + splitter * sizeof(tie_range);
  for (int rank = 0; rank < ranks; ++rank) std::memcpy(&ties[rank], reports.of(rank) + offset, sizeof(tie_range));
  return ties;
}

std::vector<peer_items> plan_exchange(const rank_parts& reports, const std::vector<call_header>& headers,
                                      int own_rank) {
  const auto ranks = static_cast<int>(headers.size());
  std::vector<std::int64_t> lengths;
  lengths.reserve(ranks);
  for (const call_header& header : headers) lengths.push_back(header.length);

  std::vector<peer_items> peers(ranks);
  std::vector<std::int64_t> begins(ranks, 0);  // in each rank's share, of the items for the receiver
  std::int64_t earlier_items = 0;
  for (int receiver = 0; receiver < ranks; ++receiver) {
    peers[receiver].share = {earlier_items, lengths[receiver]};
    earlier_items += lengths[receiver];
    const auto ends = receiver + 1 == ranks ? lengths : cut_runs(ties_with(receiver, reports, ranks), earlier_items);
    peers[receiver].sent = {begins[own_rank], ends[own_rank] - begins[own_rank]};
    if (receiver == own_rank) {
      std::int64_t received = 0;
      for (int sender = 0; sender < ranks; ++sender) {
        peers[sender].received = {received, ends[sender] - begins[sender]};
        received += peers[sender].received.count;
      }
    }
    begins = ends;
  }
  return peers;
}

}  // namespace

std::vector<std::int64_t> cut_runs(const std::vector<tie_range>& ties, std::int64_t wanted) {
  for (const tie_range& run : ties) wanted -= run.begin;
  std::vector<std::int64_t> cuts;
  cuts.reserve(ties.size());
  for (const tie_range& run : ties) {
    const std::int64_t taken = std::min(wanted, run.end - run.begin);
    cuts.push_back(run.begin + taken);
    wanted -= taken;
  }
  return cuts;
}

std::vector<peer_items> search_splitters(joint_call& call, const call_header& header, const sorted_keys& keys,
                                         const compound_resources& resources) {
  rank_group& group = call.group;
  processor& local = *group.local;
  const search_memory memory = search_memory::of(group);
  if (group.is_on_host()) meet_on_host(call, header);
  std::byte* const report = memory.reports.of(group.rank);
  local.run(write_header{header, reinterpret_cast<std::int64_t*>(report), sizeof(header) / sizeof(std::int64_t)},
            resources);

  for (splitter_search round = memory.search; round.shift >= 0; round.shift -= splitter_search::digit_bits) {
    local.run(count_digits{round, keys, group.rank}, resources);
    call.has_met = true;
    group.links->sum(round.counts, memory.count_words(), call.stream());
    local.run(choose_digits{round}, resources);
  }
  local.run(locate_splitters{memory.search, keys, reinterpret_cast<tie_range*>(report + sizeof(header))}, resources);

  const rank_parts reports = gather_reports(group, memory, call.stream());
  const std::vector<call_header> headers = headers_in(reports, group.size);
  check_agreement(headers);
  return plan_exchange(reports, headers, group.rank);
}

void attend_splitter_search(const joint_call& call, const call_header& failure) {
  rank_group& group = call.group;
  processor& local = *group.local;
  const search_memory memory = search_memory::of(group);
  local.with_waitable_stream(call.stream(), [&](CUstream_st* stream) {
    for (splitter_search round = memory.search; round.shift >= 0; round.shift -= splitter_search::digit_bits) {
      local.clear(round.counts, memory.count_words() * sizeof(std::int64_t), stream);
      group.links->sum(round.counts, memory.count_words(), stream);
    }
    local.clear(memory.reports.of(group.rank), memory.report_bytes, stream);
    local.upload(memory.reports.of(group.rank), &failure, sizeof(failure), stream);
    gather_reports(group, memory, stream);
  });
}

std::size_t splitter_reserve_bytes(int ranks) {
  scratch_layout counted(nullptr, location::host);
  const search_memory planned(ranks, counted);
  return counted.bytes();
}

}  // namespace axiswise::detail::sharded
