# Each part of the library defines one symbol for others, and runs nothing when it is loaded.
foreach(part IN LISTS PARTS)
  execute_process(COMMAND ${NM} --defined-only --extern-only --format=just-symbols ${part}
    OUTPUT_VARIABLE symbols OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET part STEM name)
  if(NOT symbols STREQUAL name)
    message(FATAL_ERROR "${part} shares more than ${name}:\n${symbols}")
  endif()
  execute_process(COMMAND ${READELF} --sections --wide ${part} OUTPUT_VARIABLE sections COMMAND_ERROR_IS_FATAL ANY)
  if(sections MATCHES " GROUP " OR (NOT SANITIZED AND sections MATCHES "init_array|[.]ctors"))
    message(FATAL_ERROR "${part} has a section group or a constructor")
  endif()
endforeach()

execute_process(COMMAND ${NM} --dynamic --defined-only --format=just-symbols ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "heddle_[a-z0-9_]+\n" "" others "${symbols}")
if(others OR NOT symbols MATCHES "heddle_eigh\n" OR NOT PARTS)
  message(FATAL_ERROR "${LIBRARY} exports ${others}")
endif()
