#include "host/parallel.hpp"

#include <pthread.h>

namespace axiswise::detail::host {
namespace {

bool forked = false;

// At load, not at first use: the program's own OpenMP may have started the threads.
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, [] { forked = true; });

}  // namespace

bool is_forked() { return forked; }

}  // namespace axiswise::detail::host
