# One set of suites in two programs, each started as several MPI ranks. axiswise_distributed_test has MPI and the real
# NCCL, and axiswise_distributed_emulated_test has the kernels in the emulator, under a stand-in for NCCL.
if(NOT AXISWISE_USE_MPI)
  axiswise_add_skipped_test(distributed distributed MPI)
  return()
endif()

axiswise_add_test_objects(axiswise_distributed_harness world.cpp shares.cpp ../harness/distributions.cpp
  ../harness/items.cpp ../harness/layout.cpp ../harness/placed_tensor.cpp ../scan/reference.cpp ../sort/reference.cpp)
axiswise_add_test_objects(axiswise_distributed_suites faults_test.cpp huge_test.cpp scan_test.cpp sort_test.cpp
  topk_test.cpp)
foreach(objects axiswise_distributed_harness axiswise_distributed_suites)
  target_link_libraries(${objects} PRIVATE axiswise_distributed_core)
  set_target_properties(${objects} PROPERTIES AXISWISE_UNSANITIZED ON)
endforeach()
axiswise_set_suite_options(axiswise_distributed_suites)
axiswise_compile_in_batches(axiswise_distributed_harness)

function(axiswise_add_distributed_program program)
  add_executable(${program} ${ARGN})
  axiswise_set_test_options(${program})
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program}
    PRIVATE axiswise_distributed_harness axiswise_distributed_suites axiswise_distributed_core)
endfunction()

axiswise_add_distributed_program(axiswise_distributed_test ../harness/platform_real.cpp)
target_compile_definitions(axiswise_distributed_test PRIVATE
  AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}> AXISWISE_HAS_THRUST=$<BOOL:${AXISWISE_USE_THRUST}>)
target_link_libraries(axiswise_distributed_test PRIVATE axiswise_distributed_gpu axiswise_internal)
if(AXISWISE_USE_NCCL)
  target_sources(axiswise_distributed_test PRIVATE world_nccl.cpp streams_test.cpp stress_test.cpp)
else()
  target_sources(axiswise_distributed_test PRIVATE world_without_nccl.cpp)
endif()

set(gpu_sources ${PROJECT_SOURCE_DIR}/src/distributed/gpu.cu ${PROJECT_SOURCE_DIR}/src/distributed/nccl.cpp)
set_source_files_properties(${gpu_sources} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -Og)
axiswise_add_distributed_program(axiswise_distributed_emulated_test
  ${gpu_sources} emulated_nccl/nccl.cpp world_nccl.cpp streams_test.cpp ../harness/platform_emulated.cpp)
target_include_directories(axiswise_distributed_emulated_test PRIVATE emulated_nccl)
target_link_libraries(axiswise_distributed_emulated_test PRIVATE axiswise_emulated)

function(axiswise_add_distributed_test name ranks program filter label)
  axiswise_add_mpi_test(${name} ${ranks} ${program} --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES LABELS "distributed;${label}")
endfunction()

# The GPU context ends in this one, so it passes by its message.
function(axiswise_add_fatal_test name program label)
  axiswise_add_distributed_test(${name} 2 ${program} "fatal.*" ${label})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "the ranks differ in k" TIMEOUT 120)
endfunction()

set(usual "-huge*:stress*")
foreach(ranks 1 2 3 4)
  axiswise_add_distributed_test(distributed_host_${ranks} ${ranks} axiswise_distributed_test
    "*/mpi:without*:${usual}" host)
endforeach()
axiswise_add_distributed_test(emulated_distributed 3 axiswise_distributed_emulated_test "*/nccl:${usual}" emulated)
axiswise_add_fatal_test(emulated_distributed_fatal axiswise_distributed_emulated_test emulated)
axiswise_add_distributed_test(distributed_huge 2 axiswise_distributed_test "huge*" huge)
set_tests_properties(distributed_huge PROPERTIES RUN_SERIAL ON)
if(AXISWISE_USE_NCCL)
  foreach(ranks 2 3 4)
    axiswise_add_distributed_test(distributed_gpu_${ranks} ${ranks} axiswise_distributed_test "*/nccl:${usual}" gpu)
    set_tests_properties(distributed_gpu_${ranks} PROPERTIES RUN_SERIAL ON)
  endforeach()
  axiswise_add_fatal_test(distributed_gpu_fatal axiswise_distributed_test gpu)
  axiswise_add_mpi_test(distributed_stress 2 axiswise_distributed_test --gtest_filter=stress* CONFIGURATIONS stress)
  set_tests_properties(distributed_stress PROPERTIES LABELS stress RUN_SERIAL ON)
endif()
