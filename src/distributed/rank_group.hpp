// What a communicator holds.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "axiswise/distributed.hpp"
#include "distributed/collectives.hpp"
#include "distributed/processor.hpp"

namespace axiswise::detail::sharded {

struct rank_group {
  int rank;
  int size;
  std::unique_ptr<collectives> links;
  std::unique_ptr<processor> local;

  [[nodiscard]] bool is_on_host() const { return local->where() == location::host; }
};

/// The size of a processor's reserve. With it a rank can take part in any call's agreement, and so say that it failed.
std::size_t reserve_bytes(int ranks);

struct communicator_access {
  static distributed::communicator make(rank_group group) {
    return distributed::communicator(std::make_shared<rank_group>(std::move(group)));
  }
  static rank_group& group_of(const distributed::communicator& ranks) { return *ranks.group_; }
};

/// Errors are in the name of `call`.
template <class MakeGroup>
distributed::communicator make_communicator(const char* call, const MakeGroup& make_group) {
  rank_group group{};
  as_compound_call(call, [&] { group = make_group(); });
  return communicator_access::make(std::move(group));
}

}  // namespace axiswise::detail::sharded
