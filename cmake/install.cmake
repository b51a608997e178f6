include(CMakePackageConfigHelpers)

set(axiswise_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/axiswise)
get_target_property(axiswise_library_type axiswise TYPE)

install(TARGETS axiswise EXPORT axiswise-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/axiswise TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT axiswise-targets NAMESPACE axiswise:: DESTINATION ${axiswise_package_dir})

if(TARGET axiswise_distributed)
  # Optional, so that building the target `axiswise` is enough to install the rest.
  install(TARGETS axiswise_distributed EXPORT axiswise-distributed-targets OPTIONAL)
  install(EXPORT axiswise-distributed-targets NAMESPACE axiswise:: DESTINATION ${axiswise_package_dir})
  install(FILES cmake/axiswise-nccl.cmake DESTINATION ${axiswise_package_dir})
endif()

configure_package_config_file(cmake/axiswise-config.cmake.in package/axiswise-config.cmake
  INSTALL_DESTINATION ${axiswise_package_dir})
# As the soname has it.
write_basic_package_version_file(package/axiswise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/axiswise-config.cmake
  ${PROJECT_BINARY_DIR}/package/axiswise-config-version.cmake
  DESTINATION ${axiswise_package_dir})

# Its paths are relative to the file itself, so that an installation can be moved.
file(RELATIVE_PATH axiswise_pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(axiswise_pc_libs "")
if(axiswise_library_type STREQUAL "STATIC_LIBRARY")
  if(AXISWISE_USE_CUDA)
    set(axiswise_pc_libs "-L\${cudalibdir} -lcudart_static -lrt ")
  endif()
  string(APPEND axiswise_pc_libs "${OpenMP_CXX_FLAGS} -pthread -ldl")
endif()
configure_file(cmake/axiswise.pc.in package/axiswise.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/axiswise.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET axiswise_distributed)
  if(AXISWISE_USE_MPI)
    set(axiswise_pc_mpi_flags -DAXISWISE_HAS_MPI)
  endif()
  if(AXISWISE_USE_NCCL)
    set(axiswise_pc_nccl_libs ${AXISWISE_NCCL_LIBRARY})
  endif()
  configure_file(cmake/axiswise-distributed.pc.in package/axiswise-distributed.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/axiswise-distributed.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME axiswise-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  if(AXISWISE_USE_CUDA)
    string(APPEND CPACK_PACKAGE_FILE_NAME -cuda${CUDAToolkit_VERSION_MAJOR})
  endif()
  include(CPack)
endif()
