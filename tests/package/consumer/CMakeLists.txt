# A user's project whose only language is C++. ../run builds it in each way that axiswise can be obtained.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(DEFINED CHECKOUT)
  add_subdirectory(${CHECKOUT} axiswise)
elseif(DEFINED GIT_URL)
  include(FetchContent)
  FetchContent_Declare(axiswise GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(axiswise)
else()
  find_package(axiswise REQUIRED)
  # Another minor version has another soname, so it is no match.
  set(found ${axiswise_VERSION_MAJOR}.${axiswise_VERSION_MINOR})
  set(found_in ${axiswise_DIR})
  find_package(axiswise 0.1 QUIET)
  if(axiswise_FOUND)
    message(FATAL_ERROR "axiswise ${found} passed for 0.1")
  endif()
  find_package(axiswise ${found} REQUIRED PATHS ${found_in})
  add_compile_definitions(FOUND_MINOR_VERSION=${axiswise_VERSION_MINOR})
endif()

foreach(ours IN ITEMS check demo axiswise_bench)
  if(TARGET ${ours})
    message(FATAL_ERROR "axiswise added its target ${ours} to a project that only uses the library")
  endif()
endforeach()

set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wall$<SEMICOLON>-Wextra>)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE axiswise::axiswise)

# The static library must also link into a shared one, such as a Python extension.
add_library(plugin SHARED consumer.cpp)
target_link_libraries(plugin PRIVATE axiswise::axiswise)
target_link_options(plugin PRIVATE LINKER:--no-undefined)

if(WITH_COMPARATOR)
  enable_language(CUDA)
  add_executable(comparator comparator.cu)
  target_link_libraries(comparator PRIVATE axiswise::axiswise)
  add_executable(device_lambda device_lambda.cu)
  target_compile_options(device_lambda PRIVATE --extended-lambda)
  target_link_libraries(device_lambda PRIVATE axiswise::axiswise)
endif()
