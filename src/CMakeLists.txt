set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# A parent project's flags must change neither the arithmetic nor which stream the library means by 0.
get_directory_property(inherited_options COMPILE_OPTIONS)
foreach(flags inherited_options CMAKE_CUDA_FLAGS CMAKE_CUDA_FLAGS_DEBUG CMAKE_CUDA_FLAGS_RELEASE
              CMAKE_CUDA_FLAGS_RELWITHDEBINFO CMAKE_CUDA_FLAGS_MINSIZEREL)
  string(REGEX REPLACE "--?(use_fast_math|ftz[= ;]true|prec-(div|sqrt)[= ;]false)" "" ${flags} "${${flags}}")
endforeach()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")
# A fused multiply-add would give boxes other areas on the host than they have on a GPU.
axiswise_host_options(exact_arithmetic -fno-fast-math -ffp-contract=off)
add_compile_options(${exact_arithmetic} $<$<COMPILE_LANGUAGE:CXX>:-UCUDA_API_PER_THREAD_DEFAULT_STREAM>)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Sources are sorted by what they need, so that the tests can link most of these objects against emulated kernels.
file(GLOB api_sources CONFIGURE_DEPENDS */api.cpp)
file(GLOB thrust_sources CONFIGURE_DEPENDS */thrust*.cu)
file(GLOB gpu_sources CONFIGURE_DEPENDS */*.cu runtime/cuda/*.cpp)
file(GLOB core_sources CONFIGURE_DEPENDS */*.cpp)
foreach(sources api_sources gpu_sources core_sources)
  list(FILTER ${sources} EXCLUDE REGEX "/distributed/[^/]+$")
endforeach()
list(REMOVE_ITEM gpu_sources ${thrust_sources})
list(REMOVE_ITEM core_sources ${api_sources} ${CMAKE_CURRENT_SOURCE_DIR}/runtime/no_cuda.cpp)
set(axiswise_api_sources ${api_sources} PARENT_SCOPE)
set(axiswise_gpu_sources ${gpu_sources} PARENT_SCOPE)

function(axiswise_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(${target} PUBLIC cxx_std_17)
  axiswise_set_warnings(${target})
endfunction()

set(dependencies OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
axiswise_add_objects(axiswise_core ${core_sources})
target_link_libraries(axiswise_core PUBLIC ${dependencies})

axiswise_add_objects(axiswise_api ${api_sources})
target_compile_definitions(axiswise_api PRIVATE AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}>)

axiswise_add_objects(axiswise_gpu thrust_presence.cpp)
set_source_files_properties(thrust_presence.cpp PROPERTIES
  COMPILE_DEFINITIONS AXISWISE_HAS_THRUST=$<BOOL:${AXISWISE_USE_THRUST}>)
if(AXISWISE_USE_CUDA)
  target_sources(axiswise_gpu PRIVATE ${gpu_sources})
  # A program carries the code of every kernel that it links, and compressed that is a quarter of the size.
  target_compile_options(axiswise_gpu PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xfatbin=-compress-all>)
  # As a target, not by CUDA_RUNTIME_LIBRARY, so that it reaches projects that never enable CUDA.
  target_link_libraries(axiswise_gpu PRIVATE CUDA::cudart_static)
  list(APPEND dependencies CUDA::cudart_static)
else()
  target_sources(axiswise_gpu PRIVATE runtime/no_cuda.cpp)
endif()
if(AXISWISE_USE_THRUST)
  target_sources(axiswise_gpu PRIVATE ${thrust_sources})
  # Keeps our instances of CUB apart from the user's, which may be built for other architectures.
  set_source_files_properties(${thrust_sources} PROPERTIES
    COMPILE_DEFINITIONS THRUST_CUB_WRAPPED_NAMESPACE=axiswise_cccl)
endif()

function(axiswise_add_library target)
  add_library(${target} ${ARGN}
    $<TARGET_OBJECTS:axiswise_core> $<TARGET_OBJECTS:axiswise_api> $<TARGET_OBJECTS:axiswise_gpu>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_link_libraries(${target} PRIVATE ${dependencies})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

axiswise_add_library(axiswise)
add_library(axiswise::axiswise ALIAS axiswise)
set_target_properties(axiswise PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# For the tests, which also call what the shared library hides.
if(BUILD_SHARED_LIBS)
  target_link_options(axiswise PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(axiswise PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  axiswise_add_library(axiswise_internal STATIC EXCLUDE_FROM_ALL)
else()
  add_library(axiswise_internal ALIAS axiswise)
endif()

if(AXISWISE_USE_MPI OR AXISWISE_USE_NCCL)
  add_subdirectory(distributed)
endif()
