# Finds the CUDA toolkit, and defines AXISWISE_USE_CUDA and AXISWISE_USE_THRUST.

# Code that every supported GPU can run, and the quickest to compile.
set(axiswise_oldest_ptx 75-virtual)

include(${CMAKE_CURRENT_LIST_DIR}/architectures.cmake)

set(axiswise_nvcc "${CMAKE_CUDA_COMPILER}")
if(NOT axiswise_nvcc AND NOT DEFINED ENV{CUDACXX})
  find_program(axiswise_found_nvcc nvcc
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
    PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
    PATH_SUFFIXES bin NO_CACHE)
  set(axiswise_nvcc "${axiswise_found_nvcc}")
endif()

set(axiswise_has_nvcc OFF)
if(axiswise_nvcc OR DEFINED ENV{CUDACXX})
  set(axiswise_has_nvcc ON)
endif()
option(AXISWISE_USE_CUDA "Build the GPU backends (needs the CUDA toolkit)" ${axiswise_has_nvcc})

if(NOT AXISWISE_USE_CUDA)
  set(AXISWISE_USE_THRUST OFF)
  message(STATUS "axiswise: host backend only. The GPU backends need the CUDA toolkit and -DAXISWISE_USE_CUDA=ON")
  return()
endif()

if(NOT axiswise_has_nvcc)
  message(FATAL_ERROR "axiswise: nvcc was not found. Install the CUDA toolkit and put nvcc on PATH, or build the "
                      "host backend alone with -DAXISWISE_USE_CUDA=OFF.")
endif()
if(axiswise_nvcc AND NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${axiswise_nvcc}" CACHE FILEPATH "CUDA compiler")
endif()

# Before enable_language, which would otherwise cache nvcc's own default.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  axiswise_default_architectures(axiswise_architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${axiswise_architectures}" CACHE STRING "CUDA architectures, chosen by axiswise")
elseif(CMAKE_CUDA_COMPILER_LOADED)
  axiswise_parent_chose_architectures(axiswise_parent_chose)
  if(NOT axiswise_parent_chose)
    axiswise_default_architectures(CMAKE_CUDA_ARCHITECTURES)  # for this directory; the parent's targets keep theirs
  endif()
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12.4 REQUIRED)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)

find_path(axiswise_cccl_dir cub/version.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl NO_CACHE)
set(axiswise_has_cccl OFF)
if(axiswise_cccl_dir)
  set(axiswise_has_cccl ON)
endif()
option(AXISWISE_USE_THRUST "Build the Thrust/CUB backend" ${axiswise_has_cccl})
if(AXISWISE_USE_THRUST AND NOT axiswise_has_cccl)
  message(FATAL_ERROR "axiswise: this CUDA toolkit has no Thrust or CUB. Install its CCCL package, or build the "
                      "hand-written kernels alone with -DAXISWISE_USE_THRUST=OFF.")
endif()

message(STATUS "axiswise: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}, "
               "Thrust backend ${AXISWISE_USE_THRUST}")
