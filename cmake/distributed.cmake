# Finds NCCL and MPI, and defines AXISWISE_USE_NCCL and AXISWISE_USE_MPI. With either, axiswise::distributed is built.
# A parent project, or a wheel, gets neither unless it asks.
set(axiswise_detects_transports OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(axiswise_detects_transports ON)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
endif()

if(AXISWISE_USE_MPI)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
elseif(axiswise_detects_transports AND NOT DEFINED AXISWISE_USE_MPI)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
option(AXISWISE_USE_MPI "Build axiswise::distributed for host tensors" ${MPI_CXX_FOUND})

set(axiswise_has_nccl OFF)
if(AXISWISE_USE_CUDA AND (AXISWISE_USE_NCCL OR axiswise_detects_transports))
  include(${CMAKE_CURRENT_LIST_DIR}/axiswise-nccl.cmake)
  if(TARGET axiswise::nccl)
    set(axiswise_has_nccl ON)
  endif()
endif()
option(AXISWISE_USE_NCCL "Build axiswise::distributed for GPU tensors" ${axiswise_has_nccl})
if(NOT AXISWISE_USE_CUDA)
  set(AXISWISE_USE_NCCL OFF)
elseif(AXISWISE_USE_NCCL AND NOT axiswise_has_nccl)
  message(FATAL_ERROR "axiswise: NCCL was not found. Name its folder with -DNCCL_ROOT=<folder>, or build without it "
                      "with -DAXISWISE_USE_NCCL=OFF.")
endif()

if(AXISWISE_USE_MPI OR AXISWISE_USE_NCCL)
  message(STATUS "axiswise: distributed calls, with NCCL ${AXISWISE_USE_NCCL} and MPI ${AXISWISE_USE_MPI}")
endif()

# The test `name` runs a program on this machine, as that many MPI ranks. Further arguments go on to `add_test`.
function(axiswise_add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
    $<TARGET_FILE:${program}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  # Open MPI refuses root, and more ranks than cores, and leaves memory allocated at its end.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
endfunction()
