#include "axiswise/distributed.hpp"

namespace axiswise::distributed {

communicator communicator::from_nccl(ncclComm* /*comm*/) {
  throw error(errc::unsupported, "from_nccl: axiswise was built without NCCL; rebuild with AXISWISE_USE_NCCL=ON");
}

}  // namespace axiswise::distributed
