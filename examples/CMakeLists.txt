add_executable(axiswise_demo demo.cpp)
target_compile_features(axiswise_demo PRIVATE cxx_std_20)
target_link_libraries(axiswise_demo PRIVATE axiswise::axiswise)
axiswise_set_warnings(axiswise_demo)

add_custom_target(demo COMMAND axiswise_demo USES_TERMINAL)
