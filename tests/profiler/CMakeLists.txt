# NVTX comes with the toolkit, but needs no GPU.
if(NOT AXISWISE_USE_CUDA)
  axiswise_add_skipped_test(profiler_ranges unit "the CUDA toolkit")
  return()
endif()

add_library(axiswise_range_recorder SHARED recorder.cpp)
target_include_directories(axiswise_range_recorder PUBLIC ..)
target_link_libraries(axiswise_range_recorder PRIVATE CUDA::nvtx3)
axiswise_set_warnings(axiswise_range_recorder)

add_executable(axiswise_profiler_test ranges_test.cpp)
axiswise_set_test_options(axiswise_profiler_test)
target_compile_options(axiswise_profiler_test PRIVATE -O0)
target_link_libraries(axiswise_profiler_test PRIVATE axiswise axiswise_range_recorder GTest::gtest_main)
axiswise_add_tests(profiler_ranges axiswise_profiler_test FILTER "*" LABELS unit)
