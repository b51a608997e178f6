# Peers whose headers come from Python wheels. Each is built only if its variable names the unpacked wheel.
set(AXISWISE_BENCH_CCCL_WHEEL "" CACHE PATH "The unpacked wheel cuda-cccl, for a newer CUB as a peer")
set(AXISWISE_BENCH_FLASHINFER_WHEEL "" CACHE PATH "The unpacked wheel flashinfer-python, for FlashInfer as a peer")
set(AXISWISE_BENCH_WHEEL_ARCHITECTURES 90-real CACHE STRING "The CUDA architectures of those peers, from 90 up")

function(axiswise_add_optional_peer name wheel_variable include_folder header)
  set(headers "${${wheel_variable}}/${include_folder}")
  if(NOT EXISTS "${headers}/${header}")
    message(FATAL_ERROR "axiswise: ${wheel_variable} should name an unpacked wheel that has ${include_folder}/${header}")
  endif()
  set(target axiswise_bench_${name})
  add_library(${target} OBJECT ${ARGN})
  # Not as system headers, which would come after the toolkit's own CUB.
  target_include_directories(${target} PRIVATE ${headers} ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE -Xfatbin=-compress-all)
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${AXISWISE_BENCH_WHEEL_ARCHITECTURES}")
  target_link_libraries(axiswise_bench PRIVATE ${target})
  string(TOUPPER ${name} upper_name)
  target_compile_definitions(axiswise_bench PRIVATE AXISWISE_BENCH_HAS_${upper_name})
endfunction()

if(AXISWISE_BENCH_CCCL_WHEEL)
  axiswise_add_optional_peer(newer_cub AXISWISE_BENCH_CCCL_WHEEL cuda/cccl/headers/include
    cub/device/device_batched_topk.cuh cub_topk.cu cub_row_reduce.cu)
  # The other peers have the toolkit's CUB and libcu++, with which this one must share no symbol.
  target_compile_definitions(axiswise_bench_newer_cub PRIVATE THRUST_CUB_WRAPPED_NAMESPACE=axiswise_optional_cccl
    _LIBCUDACXX_ABI_NAMESPACE=axiswise_optional CCCL_DISABLE_NVTX)
endif()

if(AXISWISE_BENCH_FLASHINFER_WHEEL)
  axiswise_add_optional_peer(flashinfer AXISWISE_BENCH_FLASHINFER_WHEEL flashinfer/data/include flashinfer/sampling.cuh
    flashinfer.cu)
  # As FlashInfer builds itself. Its kernels have unused variables.
  target_compile_options(axiswise_bench_flashinfer PRIVATE --use_fast_math --expt-relaxed-constexpr -diag-suppress=177)
endif()
