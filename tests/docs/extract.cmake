# Writes OUTPUT, a source file with a function for each block of LANGUAGE in the Markdown files PAGES.
#
# A block's #include lines move to the top of the file, and the rest becomes the function's body. A block that includes
# another library's header is left out, with a note, where that library is missing. Errors point into the page.
cmake_minimum_required(VERSION 3.25)

function(count_lines text result)
  string(REGEX REPLACE "[^\n]" "" ends "${text}")
  string(LENGTH "${ends}" count)
  set(${result} ${count} PARENT_SCOPE)
endfunction()

# Code is always handled as one quoted string: its semicolons and brackets would upset a list.
function(add_sample page line code)
  set(include_line "#include (<[^>\n]+>)[^\n]*")
  string(REGEX MATCHALL "#include <[^>\n]+>" includes "${code}")
  string(REGEX REPLACE "${include_line}" "" body "${code}")
  set(condition 1)
  foreach(include IN LISTS includes)
    if(NOT include MATCHES "<axiswise/")
      string(REGEX REPLACE "${include_line}" " && __has_include(\\1)" test "${include}")
      string(APPEND condition "${test}")
    endif()
  endforeach()
  list(JOIN includes "\n" includes)
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER "${name}_line_${line}" name)
  file(APPEND ${OUTPUT}.new "
#if ${condition}
${includes}
namespace docs {
void ${name}() {
#line ${line} \"${page}\"
${body}}
}
#else
#pragma message \"skipped the sample at ${page}:${line}: a header that it includes is missing\"
#endif
")
endfunction()

file(WRITE ${OUTPUT}.new "#include \"docs/given.hpp\"\n")
foreach(page IN LISTS PAGES)
  file(READ ${page} rest)
  set(line 1)
  while(rest MATCHES "```(${LANGUAGE})\n")
    set(fence "${CMAKE_MATCH_0}")
    string(FIND "${rest}" "${fence}" start)
    string(LENGTH "${fence}" fence_length)
    math(EXPR start "${start} + ${fence_length}")
    string(SUBSTRING "${rest}" 0 ${start} passed)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    count_lines("${passed}" lines)
    math(EXPR line "${line} + ${lines}")
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)
    add_sample(${page} ${line} "${code}")
  endwhile()
endforeach()
file(RENAME ${OUTPUT}.new ${OUTPUT})
