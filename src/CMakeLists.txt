set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# A parent project's flags must change neither the arithmetic nor which stream the library means by 0.
get_directory_property(inherited_options COMPILE_OPTIONS)
foreach(flags inherited_options CMAKE_CUDA_FLAGS CMAKE_CUDA_FLAGS_DEBUG CMAKE_CUDA_FLAGS_RELEASE
              CMAKE_CUDA_FLAGS_RELWITHDEBINFO CMAKE_CUDA_FLAGS_MINSIZEREL)
  string(REGEX REPLACE "--?(use_fast_math|ftz[= ;]true|prec-(div|sqrt)[= ;]false)" "" ${flags} "${${flags}}")
endforeach()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-UCUDA_API_PER_THREAD_DEFAULT_STREAM>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-fast-math>")

# Everything that needs no CUDA header. The tests link these same objects against emulated kernels.
file(GLOB core_sources CONFIGURE_DEPENDS api/*.cpp dispatch/*.cpp host/*.cpp runtime/allocator_memory.cpp
  runtime/gpu_address.cpp)
add_library(axiswise_core OBJECT ${core_sources})
target_include_directories(axiswise_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(axiswise_core PUBLIC cxx_std_17)
target_link_libraries(axiswise_core PUBLIC OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
# A fused multiply-add would give boxes other areas than they have on a GPU.
target_compile_options(axiswise_core PRIVATE -ffp-contract=off)
axiswise_set_warnings(axiswise_core)

add_library(axiswise $<TARGET_OBJECTS:axiswise_core>)
add_library(axiswise::axiswise ALIAS axiswise)
target_include_directories(axiswise
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(axiswise PUBLIC cxx_std_17)
target_compile_definitions(axiswise PRIVATE
  AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}>
  AXISWISE_HAS_THRUST=$<BOOL:${AXISWISE_USE_THRUST}>)
target_link_libraries(axiswise PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(axiswise PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
axiswise_set_warnings(axiswise)

if(AXISWISE_USE_CUDA)
  file(GLOB gpu_sources CONFIGURE_DEPENDS native/*.cu runtime/cuda/*.cpp)
  target_sources(axiswise PRIVATE ${gpu_sources})
  # As a target, not by CUDA_RUNTIME_LIBRARY, so that it reaches projects that never enable CUDA.
  target_link_libraries(axiswise PRIVATE CUDA::cudart_static)
else()
  target_sources(axiswise PRIVATE runtime/no_cuda.cpp)
endif()

if(AXISWISE_USE_THRUST)
  file(GLOB thrust_sources CONFIGURE_DEPENDS thrust/*.cu)
  target_sources(axiswise PRIVATE ${thrust_sources})
  # Keeps our instances of CUB apart from the user's, which may be built for other architectures.
  set_source_files_properties(${thrust_sources} PROPERTIES
    COMPILE_DEFINITIONS THRUST_CUB_WRAPPED_NAMESPACE=axiswise_cccl)
endif()
