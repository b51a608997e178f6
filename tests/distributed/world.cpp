#include "distributed/world.hpp"

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "distributed/rank_group.hpp"
#include "harness/gpu_program.hpp"

namespace axiswise::test {
namespace {

namespace sharded = detail::sharded;

class counted_collectives final : public sharded::collectives {
 public:
  counted_collectives(std::unique_ptr<collectives> real, traffic& sent) : real_(std::move(real)), sent_(sent) {}

  void sum(std::int64_t* words, int count, CUstream_st* stream) override {
    sent_.summed_bytes += count * sizeof(*words);
    real_->sum(words, count, stream);
  }

  void gather(std::byte* parts, std::size_t bytes, CUstream_st* stream) override {
    sent_.gathered_bytes += bytes;
    real_->gather(parts, bytes, stream);
  }

  void exchange(const std::vector<sharded::transfer>& transfers, CUstream_st* stream) override {
    for (int peer = 0; peer < rank_count(); ++peer) {
      if (peer != own_rank()) sent_.exchanged_bytes += transfers[peer].sent_bytes;
    }
    real_->exchange(transfers, stream);
  }

 private:
  std::unique_ptr<collectives> real_;
  traffic& sent_;
};

/// The others would wait for ever for a rank that has left a test.
class end_job_on_failure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "FAILED on rank %d of %d, at %s:%d\n%s\n", own_rank(), rank_count(),
                 result.file_name() != nullptr ? result.file_name() : "?", result.line_number(), result.message());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
};

std::uint64_t seed_of_test() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const char* salt = std::getenv("AXISWISE_TEST_SEED");
  return seed_from(std::string(test.test_suite_name()) + test.name() + (salt != nullptr ? salt : "")) + rank_count();
}

}  // namespace

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

across_ranks::across_ranks() : random(seed_of_test()) {}

void across_ranks::SetUp() {
  if (is_on_gpu() && world_nccl() == nullptr) {
    if (is_gpu_required()) FAIL() << "no usable GPU, or no NCCL";
    GTEST_SKIP() << "no usable GPU, or no NCCL";
  }
  ranks_ = is_on_gpu() ? distributed::communicator::from_nccl(world_nccl())
                       : distributed::communicator::from_mpi(MPI_COMM_WORLD);
  auto& links = sharded::communicator_access::group_of(*ranks_).links;
  links = std::make_unique<counted_collectives>(std::move(links), sent);
}

int across_ranks::case_count(int usual) {
  if (const char* wanted = std::getenv("AXISWISE_FUZZ_PROBLEMS")) return std::stoi(wanted);
  return is_on_gpu() && !platform::is_emulated() ? usual / 4 : usual;
}

void across_ranks::check_case(const std::string& description, const std::function<void(random_source&)>& body) {
  random_source mine(random.bits() + own_rank());
  platform::use_schedule(mine.one_in(2) ? 1 : 0, mine.bits());
  try {
    body(mine);
  } catch (const std::exception& failure) {
    ADD_FAILURE() << description << ": " << failure.what();
  }
}

bool across_ranks::run(random_source& mine, const std::function<void(const context&)>& call) {
  if (!is_on_gpu()) return call({}), false;
  // Any one rank's Thrust would void the promises about all ranks' sums, so they choose it together.
  const bool by_thrust = random.one_in(6) && platform::has_thrust();
  context ctx{.backend =
                  by_thrust ? backend::thrust : mine.pick({backend::automatic, backend::native, backend::mergesort})};
  test_memory memory({where()});
  std::optional<placed_tensor> space;
  if (mine.one_in(2)) {
    const std::size_t bytes = explain([&] { call(ctx); }).workspace_bytes;
    space.emplace(memory, tensor_description{"the workspace", 1, {{bytes}}, {.misalignment = 3}});
    memory.upload();
    ctx.workspace = {space->raw().data, bytes};
  }
  call(ctx);
  synchronize();
  if (space) {
    memory.download();
    space->take_result();
    space->check_untouched();
  }
  return by_thrust;
}

}  // namespace axiswise::test

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  testing::InitGoogleTest(&argc, argv);
  unsetenv("AXISWISE_BACKEND");
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (axiswise::test::own_rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new axiswise::test::end_job_on_failure);
  const int status = RUN_ALL_TESTS();
  axiswise::test::close_nccl();
  MPI_Finalize();
  const bool only_skipped = tests.skipped_test_count() > 0 && tests.successful_test_count() == 0;
  return status == 0 && only_skipped ? axiswise::test::skipped_status : status;
}
