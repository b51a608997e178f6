# Compiles the samples in the README and the manual: ```cpp blocks as C++20, and ```cuda blocks with nvcc. Each is the
# body of a function, and may use the names in given.hpp. They are neither linked nor run.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

function(axiswise_add_samples target language source)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DLANGUAGE=${language} "-DPAGES=${pages}" -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
    DEPENDS extract.cmake ${pages}
    VERBATIM)
  add_library(${target} OBJECT ${source})
  target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  axiswise_set_warnings(${target})
endfunction()

axiswise_add_samples(axiswise_cpp_samples "cpp|c[+][+]" samples.cpp)
target_compile_options(axiswise_cpp_samples PRIVATE -O0 -Wno-unused-variable -Wno-unused-but-set-variable)
find_package(dlpack QUIET)
target_link_libraries(axiswise_cpp_samples PRIVATE $<TARGET_NAME_IF_EXISTS:dlpack::dlpack>)

if(axiswise_cccl_dir)
  target_include_directories(axiswise_cpp_samples SYSTEM PRIVATE ${axiswise_cccl_dir} ${CUDAToolkit_INCLUDE_DIRS})
  axiswise_add_samples(axiswise_cuda_samples cuda samples.cu)
  target_compile_options(axiswise_cuda_samples PRIVATE -fdevice-syntax-only)
  set_target_properties(axiswise_cuda_samples PROPERTIES CUDA_ARCHITECTURES ${axiswise_oldest_ptx})
else()
  axiswise_add_skipped_test(cuda_samples unit "the CUDA toolkit")
endif()
