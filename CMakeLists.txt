cmake_minimum_required(VERSION 3.25...4.1)

file(STRINGS include/axiswise/version.hpp axiswise_version REGEX "^#define AXISWISE_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" axiswise_version "${axiswise_version}")
list(JOIN axiswise_version . axiswise_version)

project(axiswise
  VERSION ${axiswise_version}
  DESCRIPTION "Stable sort and scan along any axis of a tensor, on NVIDIA GPUs, from plain C++"
  LANGUAGES CXX)

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/compilers.cmake)
include(cmake/optional_parts.cmake)

option(AXISWISE_BUILD_TESTS "Build the tests (needs GoogleTest)" ${PROJECT_IS_TOP_LEVEL})
option(AXISWISE_BUILD_BENCHMARKS "Build axiswise_bench (needs Google Benchmark)" ${PROJECT_IS_TOP_LEVEL})
option(AXISWISE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build axiswise as a shared library" OFF)
  get_property(axiswise_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(NOT axiswise_multi_config AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
include(cmake/distributed.cmake)

add_subdirectory(src)
include(cmake/install.cmake)

if(SKBUILD)
  add_subdirectory(python)
endif()

set(AXISWISE_PROGRAM_CUDA_FLAGS "" CACHE STRING "In place of -O3, for the CUDA files of the tests and the benchmark")
if(AXISWISE_PROGRAM_CUDA_FLAGS)
  set(CMAKE_CUDA_FLAGS_RELEASE "${AXISWISE_PROGRAM_CUDA_FLAGS}")
endif()

if(AXISWISE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()

if(AXISWISE_BUILD_BENCHMARKS)
  find_package(benchmark 1.7 QUIET)
  if(benchmark_FOUND)
    add_subdirectory(bench)
  else()
    axiswise_add_unavailable_target(axiswise_bench "Google Benchmark 1.7 or later" "libbenchmark-dev")
  endif()
endif()

if(AXISWISE_BUILD_TESTS)
  find_package(GTest QUIET)
  if(GTest_FOUND AND TARGET GTest::gmock)
    enable_testing()
    include(cmake/tests.cmake)
    add_subdirectory(tests)
    axiswise_add_check_target(tests)
  else()
    axiswise_add_unavailable_target(check "GoogleTest with GoogleMock" "libgtest-dev libgmock-dev")
  endif()
endif()
