# axiswise::distributed. It is a library of its own, so that other programs link neither NCCL nor MPI.

# As for the main library, the tests link the first set of objects against an emulated GPU.
file(GLOB portable_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER portable_sources EXCLUDE REGEX "/(mpi|nccl|no_nccl)\\.cpp$")
axiswise_add_objects(axiswise_distributed_core ${portable_sources})
axiswise_add_objects(axiswise_distributed_gpu)

add_library(axiswise_distributed $<TARGET_OBJECTS:axiswise_distributed_core> $<TARGET_OBJECTS:axiswise_distributed_gpu>)
add_library(axiswise::distributed ALIAS axiswise_distributed)
target_link_libraries(axiswise_distributed PUBLIC axiswise PRIVATE OpenMP::OpenMP_CXX)
set_target_properties(axiswise_distributed PROPERTIES
  EXPORT_NAME distributed
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN)
if(BUILD_SHARED_LIBS)
  target_link_options(axiswise_distributed PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map)
endif()

foreach(objects axiswise_distributed_core axiswise_distributed_gpu)
  target_include_directories(${objects} PUBLIC ${PROJECT_SOURCE_DIR}/src)
endforeach()
target_link_libraries(axiswise_distributed_core PUBLIC OpenMP::OpenMP_CXX)

if(AXISWISE_USE_MPI)
  target_sources(axiswise_distributed_core PRIVATE mpi.cpp)
  foreach(target axiswise_distributed axiswise_distributed_core axiswise_distributed_gpu)
    target_compile_definitions(${target} PUBLIC AXISWISE_HAS_MPI)
    target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
  endforeach()
endif()

if(AXISWISE_USE_NCCL)
  target_sources(axiswise_distributed_gpu PRIVATE gpu.cu nccl.cpp)
  target_link_libraries(axiswise_distributed_gpu PUBLIC axiswise::nccl CUDA::cudart_static)
  target_link_libraries(axiswise_distributed PUBLIC axiswise::nccl PRIVATE CUDA::cudart_static)
else()
  target_sources(axiswise_distributed_gpu PRIVATE no_nccl.cpp)
endif()
