// What a communicator holds.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "axiswise/distributed.hpp"
#include "distributed/collectives.hpp"
#include "distributed/processor.hpp"

namespace axiswise::detail::sharded {

/// The size of a processor's reserve. With it a rank can take part in any call's agreement, and so say that it failed.
std::size_t reserve_bytes(int ranks);

struct rank_group {
  int rank;
  int size;
  std::unique_ptr<collectives> links;
  std::unique_ptr<processor> local;
  std::vector<std::byte> host_reserve = std::vector<std::byte>(reserve_bytes(size));  ///< for a copy of the processor's

  [[nodiscard]] bool is_on_host() const { return local->where() == location::host; }
};

struct communicator_access {
  static distributed::communicator make(std::shared_ptr<rank_group> group) {
    return distributed::communicator(std::move(group));
  }
  static rank_group& group_of(const distributed::communicator& ranks) { return *ranks.group_; }
};

/// Errors are in the name of `call`.
template <class MakeGroup>
distributed::communicator make_communicator(const char* call, const MakeGroup& make_group) {
  std::shared_ptr<rank_group> group;
  as_compound_call(call, [&] { group = std::make_shared<rank_group>(make_group()); });
  return communicator_access::make(std::move(group));
}

}  // namespace axiswise::detail::sharded
