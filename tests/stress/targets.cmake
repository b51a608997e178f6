# Nothing here is built unless it is named, and CTest lists these tests only with `-C stress`.
set(fuzz_sources stress/fuzz_test.cpp)

# The fuzzer must reach every row of every table.
file(GLOB tables CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/src/*/*.cu ${PROJECT_SOURCE_DIR}/include/axiswise/detail/*/custom.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(algorithm_names "")
foreach(table IN LISTS tables)
  file(READ ${table} text)
  string(REGEX MATCHALL "\"[a-z_]+\", family::" rows "${text}")
  string(REPLACE ", family::" "" rows "${rows}")
  list(APPEND algorithm_names ${rows})
endforeach()
list(JOIN algorithm_names "," algorithm_names)
set_source_files_properties(${fuzz_sources} PROPERTIES
  COMPILE_DEFINITIONS "AXISWISE_ALGORITHM_NAMES=${algorithm_names}")

add_executable(axiswise_emulated_fuzz_test EXCLUDE_FROM_ALL
  ${fuzz_sources} harness/platform_emulated.cpp)
axiswise_set_test_options(axiswise_emulated_fuzz_test)
target_link_libraries(axiswise_emulated_fuzz_test
  PRIVATE axiswise_harness axiswise_custom_trials axiswise_emulated_custom_calls axiswise_emulated)

# Declared without CUDA too, or the lint would guess these files' flags from the emulated program's.
add_library(axiswise_stress_suites OBJECT EXCLUDE_FROM_ALL
  stress/busy_gpu_test.cpp stress/growth_test.cpp stress/out_of_memory_test.cpp stress/process_test.cpp)
axiswise_set_test_options(axiswise_stress_suites)
target_compile_options(axiswise_stress_suites PRIVATE -Og)
axiswise_compile_in_batches(axiswise_stress_suites)

if(NOT AXISWISE_USE_CUDA)
  return()
endif()

target_link_libraries(axiswise_stress_suites PRIVATE CUDA::cudart_static)
add_executable(axiswise_stress_test EXCLUDE_FROM_ALL
  ${fuzz_sources} stress/occupy.cu harness/platform_real.cpp)
axiswise_set_test_options(axiswise_stress_test)
target_link_libraries(axiswise_stress_test
  PRIVATE axiswise_harness axiswise_custom_trials axiswise_custom_calls axiswise_stress_suites axiswise_internal
          CUDA::cudart_static OpenMP::OpenMP_CXX)

# Each takes all of the cores, or of the GPU or its memory.
foreach(suite fuzz_host fuzz_gpu busy_gpu processes out_of_memory growth)
  add_test(NAME ${suite} CONFIGURATIONS stress COMMAND axiswise_stress_test --gtest_filter=${suite}.*)
  set_tests_properties(${suite} PROPERTIES
    LABELS stress RUN_SERIAL ON ENVIRONMENT OMP_WAIT_POLICY=passive SKIP_RETURN_CODE 77 TIMEOUT 1800)
endforeach()
