# The library behind the Python package, which is also the C ABI. pyproject.toml asks for it.
find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m tvm_ffi.config --cmakedir
  OUTPUT_VARIABLE tvm_ffi_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(tvm_ffi CONFIG REQUIRED)

add_library(axiswise_ffi SHARED ffi/arguments.cpp ffi/calls.cpp ffi/tools.cpp)
target_link_libraries(axiswise_ffi PRIVATE axiswise tvm_ffi::shared $<$<BOOL:${AXISWISE_USE_CUDA}>:CUDA::cudart_static>)
target_compile_definitions(axiswise_ffi PRIVATE AXISWISE_HAS_CUDA=$<BOOL:${AXISWISE_USE_CUDA}>)
target_link_options(axiswise_ffi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/ffi/exports.map)
axiswise_set_warnings(axiswise_ffi)

python_add_library(_shortcut MODULE USE_SABI 3.11 WITH_SOABI ffi/shortcut.cpp)
target_link_libraries(_shortcut PRIVATE tvm_ffi::shared)
set_target_properties(_shortcut PROPERTIES CXX_VISIBILITY_PRESET hidden)
axiswise_set_warnings(_shortcut)

set_target_properties(axiswise_ffi _shortcut PROPERTIES INSTALL_RPATH $ORIGIN/../tvm_ffi/lib)
install(TARGETS axiswise_ffi _shortcut DESTINATION axiswise COMPONENT python)
