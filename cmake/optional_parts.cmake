# Stands in for a target whose dependency is missing, so that only those who ask for that target are stopped.
function(axiswise_add_unavailable_target target dependency debian_packages)
  string(CONCAT advice "axiswise: the target ${target} needs ${dependency}, which was not found. "
                       "Install it (Debian and Ubuntu: apt install ${debian_packages}), then run cmake again.")
  message(STATUS "${advice}")
  add_custom_target(${target}
    COMMAND ${CMAKE_COMMAND} -E echo "${advice}"
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endfunction()

function(axiswise_compiled_targets_below directory result)
  set(found "")
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(on_request ${target} EXCLUDE_FROM_ALL)
    if(type MATCHES "^(EXECUTABLE|OBJECT_LIBRARY)$" AND NOT on_request)
      list(APPEND found ${target})
    endif()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    axiswise_compiled_targets_below(${child} below)
    list(APPEND found ${below})
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# `check` builds the programs and objects below `directory`, and nothing else, then runs their tests.
function(axiswise_add_check_target directory)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  add_custom_target(check
    COMMAND ${CMAKE_CTEST_COMMAND} --build-config $<CONFIG> --parallel ${cores} --output-on-failure --no-tests=error
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/${directory}
    USES_TERMINAL VERBATIM)
  axiswise_compiled_targets_below(${directory} targets)
  add_dependencies(check ${targets})
endfunction()
