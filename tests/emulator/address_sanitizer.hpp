// AddressSanitizer's interface. Without the sanitizer, its ASAN_(UN)POISON_MEMORY_REGION macros do nothing.
#pragma once

#include <sanitizer/asan_interface.h>

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define AXISWISE_ADDRESS_SANITIZER 1
#else
#define AXISWISE_ADDRESS_SANITIZER 0
#endif
