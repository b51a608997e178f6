// Asynchronous copies from global to shared memory. Starting one spoils its destination, and it lands only at the wait.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier)
void __pipeline_memcpy_async(void* shared, const void* global, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t batches_left_pending);
// NOLINTEND(bugprone-reserved-identifier)
