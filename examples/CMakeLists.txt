add_executable(axiswise_demo demo.cpp)
target_compile_features(axiswise_demo PRIVATE cxx_std_20)
target_link_libraries(axiswise_demo PRIVATE axiswise::axiswise)
axiswise_set_warnings(axiswise_demo)

add_custom_target(demo COMMAND axiswise_demo USES_TERMINAL)

# For ctest at the top of the build. `check` runs only what is under tests/.
enable_testing()

foreach(example csr detector experts)
  add_executable(axiswise_${example} ${example}.cpp)
  target_compile_features(axiswise_${example} PRIVATE cxx_std_20)
  target_link_libraries(axiswise_${example} PRIVATE axiswise::axiswise)
  axiswise_set_warnings(axiswise_${example})
  add_test(NAME ${example} COMMAND axiswise_${example})
  set_tests_properties(${example} PROPERTIES LABELS example)
endforeach()

if(AXISWISE_USE_CUDA)
  add_executable(axiswise_decode_step decode_step.cpp)
  target_compile_features(axiswise_decode_step PRIVATE cxx_std_20)
  target_link_libraries(axiswise_decode_step PRIVATE axiswise::axiswise CUDA::cudart_static)
  axiswise_set_warnings(axiswise_decode_step)

  add_test(NAME decode_step COMMAND axiswise_decode_step)
  set_tests_properties(decode_step PROPERTIES LABELS example SKIP_RETURN_CODE 77)
endif()
