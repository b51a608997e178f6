// A user's program on the component `distributed`. It is a single rank, so it needs no launcher.
#include <mpi.h>

#include <axiswise/distributed.hpp>
#include <cstdio>
#include <vector>

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const auto ranks = axiswise::distributed::communicator::from_mpi(MPI_COMM_WORLD);
  const auto x = axiswise::tensor<int>::from({3, 1, 2}, {3}, axiswise::location::host);
  const bool is_right = axiswise::distributed::sort(ranks, x).to_vector() == std::vector<int>{1, 2, 3};
  MPI_Finalize();
  std::puts(is_right ? "ranks: sorted" : "ranks: WRONG");
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
