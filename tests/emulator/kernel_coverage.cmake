# Fails if PROGRAM holds a kernel that its sanitize suites do not launch. A kernel is a function of the library whose
# name ends in _kernel.
cmake_minimum_required(VERSION 3.25)

set(ENV{AXISWISE_EMULATOR_TRACE} 1)
execute_process(COMMAND ${PROGRAM} --gtest_filter=sanitize_* --gtest_brief=1 ERROR_VARIABLE launches
  COMMAND_ERROR_IS_FATAL ANY)

# Mangled names, because brackets and semicolons would upset CMake's lists. The compiler's clones have a dot in theirs.
execute_process(COMMAND ${NM} --defined-only ${PROGRAM} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9a-f]+ [TtWw] _ZN8axiswise6detail12arch_unknown[0-9]+[a-z0-9_]+_kernel[IE][^.\n]*\n" kernels "${symbols}")
list(LENGTH kernels count)
if(count EQUAL 0)
  message(FATAL_ERROR "found no kernels in ${PROGRAM}")
endif()

set(missed "")
foreach(kernel IN LISTS kernels)
  string(REGEX MATCH "^[0-9a-f]+" address "${kernel}")
  string(FIND "${launches}" "kernel ${address}" position)
  if(position EQUAL -1)
    string(APPEND missed " ${kernel}")
  endif()
endforeach()
if(missed)
  message(FATAL_ERROR "The sanitize suites launch none of these kernels (c++filt reads the names):\n${missed}")
endif()
message(STATUS "The sanitize suites launch all ${count} kernels")
