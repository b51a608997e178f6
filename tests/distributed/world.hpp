// The ranks of a test program. All of them run every test, and draw the same cases from the same seed.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "axiswise/distributed.hpp"
#include "harness/errors.hpp"
#include "harness/placed_tensor.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

int own_rank();
int rank_count();

/// A communicator over all ranks, which lasts until `close_nccl`, or null if there is no GPU or no NCCL.
ncclComm* world_nccl(bool blocking = true);
void close_nccl();

/// What this rank has handed to its collectives.
struct traffic {
  std::size_t summed_bytes = 0;
  std::size_t gathered_bytes = 0;   ///< its own parts
  std::size_t exchanged_bytes = 0;  ///< to other ranks
};

/// Its parameter is where the tensors are, and so whether MPI or NCCL moves them.
class across_ranks : public testing::TestWithParam<location> {
 protected:
  across_ranks();
  void SetUp() override;

  static location where() { return GetParam(); }
  static bool is_on_gpu() { return where() == location::cuda; }
  [[nodiscard]] const distributed::communicator& ranks() const { return ranks_.value(); }

  /// AXISWISE_FUZZ_PROBLEMS, if it is set. A GPU that the ranks share is slow, and gets fewer.
  static int case_count(int usual);

  /// Runs one case. `mine` is for choices that may differ between ranks. A failure ends the job.
  void check_case(const std::string& description, const std::function<void(random_source& mine)>& body);

  /// Makes a call on some backend, with scratch from the pool or in a workspace of just the planned size, and waits.
  /// Returns whether that was Thrust's.
  bool run(random_source& mine, const std::function<void(const context&)>& call);

  template <class T>
  [[nodiscard]] tensor<T> make(const std::vector<T>& items) const {
    return tensor<T>::from(items, {items.size()}, where());
  }

  random_source random;
  traffic sent;

 private:
  std::optional<distributed::communicator> ranks_;
};

inline std::string transport_name(const testing::TestParamInfo<location>& tested) {
  return tested.param == location::host ? "mpi" : "nccl";
}

}  // namespace axiswise::test

#define AXISWISE_RUN_ACROSS(suite, ...) INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), transport_name)
#define AXISWISE_RUN_ACROSS_BOTH(suite) AXISWISE_RUN_ACROSS(suite, location::host, location::cuda)
