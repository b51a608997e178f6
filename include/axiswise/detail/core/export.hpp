#pragma once

/// Marks what the shared library exports: the public API, and what the public headers' templates call.
#ifdef __GNUC__
#define AXISWISE_API __attribute__((visibility("default")))
#else
#define AXISWISE_API
#endif
