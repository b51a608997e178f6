// AddressSanitizer's interface. The build defines AXISWISE_ADDRESS_SANITIZER in a program that has the sanitizer, for
// the emulator itself is compiled without it.
#pragma once

#include <cstddef>

// Clang has the header only with its sanitizer runtimes, which are a package of their own.
#ifdef AXISWISE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace axiswise::emulator {

#ifdef AXISWISE_ADDRESS_SANITIZER
inline void forbid_access(const void* begin, std::size_t bytes) { __asan_poison_memory_region(begin, bytes); }
inline void allow_access(const void* begin, std::size_t bytes) { __asan_unpoison_memory_region(begin, bytes); }
#else
inline void forbid_access(const void* /*begin*/, std::size_t /*bytes*/) {}
inline void allow_access(const void* /*begin*/, std::size_t /*bytes*/) {}
#endif

}  // namespace axiswise::emulator
