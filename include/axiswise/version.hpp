// Releases with the same major and minor number can stand in for each other.
#pragma once

#define AXISWISE_VERSION_MAJOR 0
#define AXISWISE_VERSION_MINOR 3
#define AXISWISE_VERSION_PATCH 0

/// For comparisons: 1.2.3 is 10203.
#define AXISWISE_VERSION (AXISWISE_VERSION_MAJOR * 10000 + AXISWISE_VERSION_MINOR * 100 + AXISWISE_VERSION_PATCH)
