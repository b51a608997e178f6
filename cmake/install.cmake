include(CMakePackageConfigHelpers)

set(axiswise_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/axiswise)
get_target_property(axiswise_library_type axiswise TYPE)

install(TARGETS axiswise EXPORT axiswise-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/axiswise TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT axiswise-targets NAMESPACE axiswise:: DESTINATION ${axiswise_package_dir})

configure_package_config_file(cmake/axiswise-config.cmake.in package/axiswise-config.cmake
  INSTALL_DESTINATION ${axiswise_package_dir})
write_basic_package_version_file(package/axiswise-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/axiswise-config.cmake
  ${PROJECT_BINARY_DIR}/package/axiswise-config-version.cmake
  DESTINATION ${axiswise_package_dir})
