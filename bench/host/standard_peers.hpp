// One thread of the standard library, a dense row at a time, for the 32-bit and 64-bit types.
#pragma once

#include <vector>

#include "machine.hpp"

namespace axiswise::bench {

std::vector<peer> standard_peers(const sort_operands& sort);
std::vector<peer> standard_peers(const scan_operands& scan);

}  // namespace axiswise::bench
