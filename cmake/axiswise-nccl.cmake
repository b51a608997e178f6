# Defines the target axiswise::nccl if NCCL is found, for the build and for the installed package. NCCL_ROOT names a
# folder with its include/ and lib/.
find_path(AXISWISE_NCCL_INCLUDE_DIR nccl.h HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_INCLUDE_DIRS}
  PATH_SUFFIXES include)
find_library(AXISWISE_NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_LIBRARY_DIR}
  PATH_SUFFIXES lib)
if(AXISWISE_NCCL_INCLUDE_DIR AND AXISWISE_NCCL_LIBRARY AND NOT TARGET axiswise::nccl)
  add_library(axiswise::nccl SHARED IMPORTED)
  set_target_properties(axiswise::nccl PROPERTIES
    IMPORTED_LOCATION ${AXISWISE_NCCL_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES "${AXISWISE_NCCL_INCLUDE_DIR};${CUDAToolkit_INCLUDE_DIRS}")
endif()
