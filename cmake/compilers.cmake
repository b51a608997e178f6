option(AXISWISE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(AXISWISE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

# Sets `result` to compile options that give these flags to g++ or a kind of clang, under nvcc too, and to no other.
function(axiswise_host_options result)
  list(JOIN ARGN "$<SEMICOLON>" flags)
  list(JOIN ARGN "$<COMMA>" forwarded_flags)
  set(${result}
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,IntelLLVM>:${flags}>"
    "$<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>>:-Xcompiler=${forwarded_flags}>"
    PARENT_SCOPE)
endfunction()

function(axiswise_set_warnings target)
  # Code shared between the host and the GPU has `#pragma unroll`, which g++ does not know.
  axiswise_host_options(warnings -Wall -Wextra -Wno-unknown-pragmas)
  target_compile_options(${target} PRIVATE ${warnings})
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # `omp simd` is a hint, and clang warns wherever it does not take it. Under nvcc it finds device functions unused.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-pass-failed>
      $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-unused-function>)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${AXISWISE_WARNINGS_AS_ERRORS})
endfunction()

# Small files spend most of their compile time on the same headers, so they are compiled in batches. Their private names
# must then differ. Tools that read the compile commands get them one by one.
function(axiswise_compile_in_batches)
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
  endif()
endfunction()

# A target opts out with the property AXISWISE_UNSANITIZED.
if(AXISWISE_SANITIZE)
  axiswise_host_options(axiswise_sanitizers -Og -g1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<NOT:$<BOOL:$<TARGET_PROPERTY:AXISWISE_UNSANITIZED>>>:${axiswise_sanitizers}>")
  # The emulator calls the runtime at each switch of fibers, and finding a shared library's thread state is slow.
  add_link_options(-fsanitize=address -fsanitize=undefined
    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:-static-libasan>)
endif()
