# Nothing here is built unless it is named, and CTest lists these tests only with `-C stress`.
set(fuzz_sources stress/fuzz_test.cpp stress/operations.cpp stress/random_problems.cpp custom/trials.cpp)

add_executable(axiswise_emulated_fuzz_test EXCLUDE_FROM_ALL
  ${fuzz_sources} support/platform_emulated.cpp custom/calls_emulated.cpp)
axiswise_set_test_options(axiswise_emulated_fuzz_test)
target_link_libraries(axiswise_emulated_fuzz_test PRIVATE axiswise_support axiswise_emulated)

if(NOT AXISWISE_USE_CUDA)
  return()
endif()

set(stress_suite_sources stress/busy_gpu_test.cpp stress/growth_test.cpp stress/out_of_memory_test.cpp
  stress/process_test.cpp)
set_source_files_properties(${stress_suite_sources} PROPERTIES COMPILE_OPTIONS -Og)
add_executable(axiswise_stress_test EXCLUDE_FROM_ALL
  ${fuzz_sources} ${stress_suite_sources} stress/occupy.cu support/platform_real.cpp custom/calls.cu)
axiswise_set_test_options(axiswise_stress_test)
target_link_libraries(axiswise_stress_test PRIVATE axiswise_support axiswise CUDA::cudart_static OpenMP::OpenMP_CXX)

# Each takes all of the cores, or of the GPU or its memory.
foreach(suite fuzz_host fuzz_gpu busy_gpu processes out_of_memory growth)
  add_test(NAME ${suite} CONFIGURATIONS stress COMMAND axiswise_stress_test --gtest_filter=${suite}.*)
  set_tests_properties(${suite} PROPERTIES
    LABELS stress RUN_SERIAL ON ENVIRONMENT OMP_WAIT_POLICY=passive SKIP_RETURN_CODE 77 TIMEOUT 1800)
endforeach()
