# Stands in for tests whose dependency is missing, so that CTest lists them as skipped.
function(axiswise_add_skipped_test name label dependency)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: this needs ${dependency}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# The test `name`, a program of its own on tests/harness/gpu_program.hpp.
function(axiswise_add_gpu_program name source)
  set(program axiswise_${name}_test)
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE axiswise)
  set_target_properties(${program} PROPERTIES CUDA_ARCHITECTURES ${axiswise_oldest_ptx})
  axiswise_set_warnings(${program})
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endfunction()
