// The whole API for built-in types. Any C++17 compiler will do; comparators and operators are in custom.cuh.
#pragma once

#include "axiswise/context.hpp"
#include "axiswise/dims.hpp"
#include "axiswise/dtype.hpp"
#include "axiswise/error.hpp"
#include "axiswise/indexing.hpp"
#include "axiswise/nms.hpp"
#include "axiswise/sample.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/scan.hpp"
#include "axiswise/search.hpp"
#include "axiswise/sort.hpp"
#include "axiswise/tensor.hpp"
#include "axiswise/topk.hpp"
#include "axiswise/version.hpp"
#include "axiswise/view.hpp"
