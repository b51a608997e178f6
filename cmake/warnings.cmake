option(AXISWISE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

function(axiswise_set_warnings target)
  # Code shared between the host and the GPU has `#pragma unroll`, which g++ does not know.
  set(host_flags -Wall -Wextra -Wno-unknown-pragmas)
  list(JOIN host_flags "," forwarded_flags)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${forwarded_flags}>")
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${AXISWISE_WARNINGS_AS_ERRORS})
endfunction()
