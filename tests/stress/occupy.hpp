#pragma once

#include "axiswise/context.hpp"

namespace axiswise::test {

/// Queues a kernel that holds all but `spare` of the multiprocessors for about a millisecond, and then ends by itself.
void occupy_gpu(int spare, CUstream_st* stream);

}  // namespace axiswise::test
