// Where a sort cuts each rank's sorted share, so that every rank receives exactly as many items as it has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "distributed/joint_call.hpp"

namespace axiswise::detail::sharded {

struct item_range {
  std::int64_t begin;
  std::int64_t count;
};

/// What passes between this rank and another.
struct peer_items {
  item_range sent;      ///< of this rank's sorted share
  item_range received;  ///< of all that it receives
  item_range share;     ///< the other's, in the whole tensor
};

/// The ranks' meeting in a sort, and its one wait. Throws on all ranks unless they agree. The number and the sizes of
/// its collectives depend on nothing but the number of ranks, so no disagreement can upset them.
std::vector<peer_items> search_splitters(joint_call& call, const call_header& header, const sorted_keys& keys,
                                         const compound_resources& resources);

/// The part of a GPU's rank that has failed: it has no items. It waits for the others.
void attend_splitter_search(const joint_call& call, const call_header& failure);

std::size_t splitter_reserve_bytes(int ranks);

/// How many items of each sorted run are among the first `wanted` of all. Ties go to the earlier runs, which keeps a
/// sort stable, and cuts equal keys as evenly as any others.
std::vector<std::int64_t> cut_runs(const std::vector<tie_range>& ties, std::int64_t wanted);

}  // namespace axiswise::detail::sharded
