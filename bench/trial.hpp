// A case with its data in place. A new operation needs a function here that makes its trial, and its checks.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "machine.hpp"
#include "workload.hpp"

namespace axiswise::bench {

struct written_memory {
  void* data;
  std::size_t bytes;
};

struct trial {
  std::function<void()> call;  ///< through the public API
  std::function<bool()> outputs_are_right;
  std::function<bool()> peer_outputs_are_right;  ///< the same, unless the peers only sort
  std::vector<written_memory> outputs;
  std::size_t bytes_moved = 0;  ///< each input read once and each output written once
  std::vector<peer> peers;
};

/// Valid until the machine's next trial is made.
trial make_trial(const workload& work, machine& on);

}  // namespace axiswise::bench
