add_library(axiswise_bench_cases OBJECT
  case_rules.cpp flags.cpp measure.cpp report.cpp suites.cpp trial.cpp workload.cpp
  host/host_machine.cpp host/standard_peers.cpp
  suites/fixed_cases.cpp suites/sweeps.cpp
  trials/indexing.cpp trials/nms.cpp trials/operands.cpp trials/quantile.cpp trials/sample.cpp trials/scan.cpp
  trials/search.cpp trials/sort.cpp trials/topk.cpp)
target_include_directories(axiswise_bench_cases PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(axiswise_bench_cases PUBLIC OpenMP::OpenMP_CXX)
axiswise_set_warnings(axiswise_bench_cases)
axiswise_compile_in_batches(axiswise_bench_cases)

add_executable(axiswise_bench main.cpp)
target_compile_definitions(axiswise_bench PRIVATE AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}>)
target_link_libraries(axiswise_bench PRIVATE axiswise_bench_cases axiswise::axiswise benchmark::benchmark)
axiswise_set_warnings(axiswise_bench)

if(AXISWISE_USE_CUDA)
  set(peers gpu/cub_segmented_sort.cu gpu/cub_radix_sort.cu gpu/cub_merge_sort.cu gpu/cub_scan.cu gpu/thrust_calls.cu
    gpu/cub_compaction.cu gpu/cub_row_kernels.cu gpu/cub_flat_rows_sort.cu gpu/cub_reduce.cu gpu/atomic_scatter.cu)
  if(AXISWISE_PROGRAM_CUDA_FLAGS)
    # Unoptimised, half of their time goes into reading CUB's headers, so they are compiled as one file.
    list(TRANSFORM peers REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" includes ${peers})
    set(peers ${CMAKE_CURRENT_BINARY_DIR}/peers.cu)
    file(CONFIGURE OUTPUT ${peers} CONTENT "${includes}")
  endif()
  target_sources(axiswise_bench PRIVATE ${peers} gpu/comparator_sort.cu gpu/gpu_machine.cu)
  target_link_libraries(axiswise_bench PRIVATE CUDA::cudart_static)
  add_subdirectory(gpu/optional)
endif()

# The peers are the slowest files to compile, and a build that will not time them can spare itself most of that.
set(AXISWISE_BENCH_ARCHITECTURES "" CACHE STRING "The benchmark's CUDA architectures, if not the library's")
if(AXISWISE_BENCH_ARCHITECTURES)
  set_target_properties(axiswise_bench PROPERTIES CUDA_ARCHITECTURES "${AXISWISE_BENCH_ARCHITECTURES}")
endif()

add_executable(axiswise_call_cost call_cost.cpp)
target_link_libraries(axiswise_call_cost PRIVATE axiswise)
axiswise_set_warnings(axiswise_call_cost)

if(AXISWISE_USE_MPI AND AXISWISE_USE_NCCL)
  add_executable(axiswise_distributed_bench distributed/cases.cpp distributed/main.cpp)
  # It reaches between the library and NCCL, to stop its clock there.
  target_include_directories(axiswise_distributed_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(axiswise_distributed_bench PRIVATE axiswise::distributed CUDA::cudart_static)
  axiswise_set_warnings(axiswise_distributed_bench)
else()
  axiswise_add_unavailable_target(axiswise_distributed_bench
    "MPI with NCCL (with -DAXISWISE_USE_MPI=ON -DAXISWISE_USE_NCCL=ON)" "libopenmpi-dev libnccl-dev")
endif()
