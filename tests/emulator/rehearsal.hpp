#pragma once

#include <functional>

namespace axiswise::emulator {

/// Runs the calling thread of a kernel up to its `wait_for_previous_kernel`. The launch fails if it uses a pointer that
/// `forbid_pointers` made before then.
void run_until_wait(const std::function<void()>& kernel);

}  // namespace axiswise::emulator
