#include "distributed/world.hpp"

namespace axiswise::test {

ncclComm* world_nccl(bool /*blocking*/) { return nullptr; }

void close_nccl() {}

TEST(without_nccl, is_named_as_the_cause) {
  EXPECT_TRUE(refuses(errc::unsupported, "built without NCCL", [] { distributed::communicator::from_nccl(nullptr); }));
}

}  // namespace axiswise::test
