if(NOT axiswise_cccl_dir)
  return()
endif()

foreach(object IN ITEMS built_for_the_oldest_gpu built_like_the_library)
  add_library(axiswise_${object} OBJECT object.cu)
  target_include_directories(axiswise_${object} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(axiswise_${object} PRIVATE AXISWISE_TEST_OBJECT=${object})
  axiswise_set_warnings(axiswise_${object})
endforeach()
set_target_properties(axiswise_built_for_the_oldest_gpu PROPERTIES CUDA_ARCHITECTURES ${axiswise_oldest_ptx})

axiswise_add_gpu_program(linking main.cu)
target_link_libraries(axiswise_linking_test PRIVATE axiswise_built_for_the_oldest_gpu axiswise_built_like_the_library)
