// A case with its data in place. A new operation needs a function in trials/, and its tasks in checks/.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "machine.hpp"
#include "workload.hpp"

namespace axiswise::bench {

/// A NaN in every float type and -1 as an index.
inline constexpr unsigned char all_ones = 0xff;

struct written_memory {
  void* data;
  std::size_t bytes;
  unsigned char poison = all_ones;  ///< fills it before the timed runs
};

struct trial {
  std::function<void()> call;     ///< through the public API
  std::function<void()> prepare;  ///< if given, restores before each run what a call in place overwrites
  std::function<bool()> outputs_are_right;
  std::function<bool()> peer_outputs_are_right;  ///< the same, unless the peers do only part of the job
  std::vector<written_memory> outputs;
  std::size_t bytes_moved = 0;  ///< each input read once and each output written once
  std::vector<peer> peers;
};

/// Valid until the machine's next trial is made.
trial make_trial(const workload& work, machine& on);

}  // namespace axiswise::bench
