# One set of suites, compiled once and linked into two programs: axiswise_test has the real library, and
# axiswise_emulated_test has the hand-written kernels over the emulator. README.md has the labels and the switches.
add_subdirectory(emulator)

set(CMAKE_CXX_STANDARD 20)

function(axiswise_set_test_options target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
    ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE GTest::gtest)
  axiswise_set_warnings(${target})
endfunction()

# An operation's folder holds suites (*_test.cpp), checks of its arguments that need no backend, and what they run on:
# trials, a reference, and its entries in the registry.
file(GLOB registry_entries CONFIGURE_DEPENDS */operations.cpp)
list(FILTER registry_entries EXCLUDE REGEX "/custom/operations\\.cpp$")
list(TRANSFORM registry_entries REPLACE "operations\\.cpp$" "*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB harness_sources CONFIGURE_DEPENDS ${patterns} contract/*.cpp)
list(FILTER harness_sources EXCLUDE REGEX "/platform_[a-z]+\\.cpp$")
set(suite_sources ${harness_sources})
list(FILTER harness_sources EXCLUDE REGEX "_test\\.cpp$")
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp */arguments_test.cpp)
list(REMOVE_ITEM suite_sources ${harness_sources} ${unit_sources})
file(GLOB gpu_suite_sources CONFIGURE_DEPENDS gpu/*_test.cpp)
# These call CUDA, so each program compiles them against its own.
file(GLOB stream_sources CONFIGURE_DEPENDS streams/*_test.cpp)
# It sets a macro before CUDA's headers.
set_source_files_properties(streams/per_thread_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The time goes into the library and the trials. Optimising GoogleTest's macros would only double the build.
function(axiswise_set_suite_options)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  endforeach()
  axiswise_compile_in_batches(${ARGN})
endfunction()
set_source_files_properties(${registry_entries} custom/operations.cpp PROPERTIES COMPILE_OPTIONS -O0)
# The reference's IoU must round each product, as the library's does.
set_source_files_properties(nms/reference.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

function(axiswise_add_test_objects target)
  add_library(${target} OBJECT ${ARGN})
  axiswise_set_test_options(${target})
endfunction()

axiswise_add_test_objects(axiswise_harness ${harness_sources})
axiswise_add_test_objects(axiswise_suites ${suite_sources})
# These only make data and compare results, which under the sanitizers would take longer than the library does.
set_target_properties(axiswise_harness axiswise_suites PROPERTIES AXISWISE_UNSANITIZED ON)
# It stays out of the batches, so that they are the same with the sanitizers and without.
set_source_files_properties(harness/main.cpp PROPERTIES
  COMPILE_DEFINITIONS $<$<BOOL:${AXISWISE_SANITIZE}>:AXISWISE_ADDRESS_SANITIZER>)
axiswise_add_test_objects(axiswise_custom_trials custom/operations.cpp custom/trials.cpp)
axiswise_add_test_objects(axiswise_custom_suite custom/custom_test.cpp)
axiswise_add_test_objects(axiswise_emulated_custom_calls custom/calls_emulated.cpp)
target_link_libraries(axiswise_emulated_custom_calls PRIVATE axiswise_emulator)

add_executable(axiswise_test harness/platform_real.cpp)
axiswise_set_test_options(axiswise_test)
target_link_libraries(axiswise_test PRIVATE axiswise_harness axiswise_suites axiswise_internal)
set_source_files_properties(harness/platform_real.cpp PROPERTIES COMPILE_DEFINITIONS
  "AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}>;AXISWISE_HAS_THRUST=$<BOOL:${AXISWISE_USE_THRUST}>")
if(AXISWISE_USE_CUDA)
  axiswise_add_test_objects(axiswise_custom_calls custom/calls.cu)
  target_sources(axiswise_test PRIVATE ${gpu_suite_sources} ${stream_sources} gpu/huge_patterns.cu)
  target_link_libraries(axiswise_test
    PRIVATE axiswise_custom_trials axiswise_custom_suite axiswise_custom_calls CUDA::cudart_static)
endif()

add_executable(axiswise_emulated_test harness/platform_emulated.cpp emulator/machines_test.cpp ${stream_sources})
axiswise_set_test_options(axiswise_emulated_test)
target_link_libraries(axiswise_emulated_test PRIVATE axiswise_harness axiswise_suites axiswise_custom_trials
  axiswise_custom_suite axiswise_emulated_custom_calls axiswise_emulated)

add_executable(axiswise_unit_test ${unit_sources})
axiswise_set_test_options(axiswise_unit_test)
target_link_libraries(axiswise_unit_test PRIVATE axiswise_internal GTest::gtest_main OpenMP::OpenMP_CXX)

axiswise_set_suite_options(axiswise_suites axiswise_custom_suite axiswise_test axiswise_emulated_test axiswise_unit_test)
axiswise_compile_in_batches(axiswise_harness)

# axiswise_add_tests(<name> <program> FILTER <gtest filter> LABELS <label>... [SHARDS <count>])
function(axiswise_add_tests name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FILTER;SHARDS" "LABELS")
  if(NOT arg_SHARDS)
    set(arg_SHARDS 1)
  endif()
  foreach(number RANGE 1 ${arg_SHARDS})
    set(test ${name})
    if(arg_SHARDS GREATER 1)
      set(test ${name}_${number}_of_${arg_SHARDS})
    endif()
    math(EXPR index "${number} - 1")
    add_test(NAME ${test} COMMAND ${program} --gtest_filter=${arg_FILTER})
    set_tests_properties(${test} PROPERTIES
      LABELS "${arg_LABELS}"
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index};OMP_WAIT_POLICY=passive"
      SKIP_RETURN_CODE 77
      TIMEOUT 1800)
  endforeach()
endfunction()

add_subdirectory(distributed)
add_subdirectory(docs)
add_subdirectory(interop)
add_subdirectory(linking)
add_subdirectory(profiler)

axiswise_add_tests(unit axiswise_unit_test FILTER "*" LABELS unit)
axiswise_add_tests(host axiswise_test FILTER "*/host" LABELS host)
axiswise_add_tests(emulated axiswise_emulated_test FILTER "*" LABELS emulated SHARDS 8)
add_test(NAME emulated_kernel_coverage
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:axiswise_emulated_test> -DNM=${CMAKE_NM}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/emulator/kernel_coverage.cmake)
set_tests_properties(emulated_kernel_coverage PROPERTIES LABELS emulated)
if(AXISWISE_USE_CUDA)
  axiswise_add_tests(gpu axiswise_test FILTER "-*/host:sanitize_*:huge*" LABELS gpu SHARDS 8)
  axiswise_add_tests(sanitize axiswise_test FILTER "sanitize_*" LABELS sanitize)
  axiswise_add_tests(huge axiswise_test FILTER "huge*" LABELS huge)
  set_tests_properties(huge PROPERTIES RUN_SERIAL ON)
endif()

include(stress/targets.cmake)
