// AddressSanitizer's interface. Without the sanitizer, its ASAN_(UN)POISON_MEMORY_REGION macros do nothing.
#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define AXISWISE_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#define AXISWISE_ADDRESS_SANITIZER __has_feature(address_sanitizer)
#else
#define AXISWISE_ADDRESS_SANITIZER 0
#endif

// Clang has the header only with its sanitizer runtimes, which are a package of their own.
#if AXISWISE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif
