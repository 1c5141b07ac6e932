# The module `heddle` holds only interfaces. libheddle has what they call, so a program links no more.

# Each Fortran compiler lays its array descriptors out in its own way.
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include
  OUTPUT_VARIABLE own_headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
cmake_path(GET CMAKE_Fortran_COMPILER PARENT_PATH bin)
find_file(HEDDLE_FORTRAN_BINDING ISO_Fortran_binding.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  HINTS ${own_headers} ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${bin}/../include/flang ${bin}/../include)
if(NOT HEDDLE_FORTRAN_BINDING)
  message(STATUS "There is no Fortran module; set HEDDLE_FORTRAN_BINDING to the compiler's ISO_Fortran_binding.h")
  return()
endif()
# Alone, since the headers beside it would hide those of the C++ compiler.
configure_file(${HEDDLE_FORTRAN_BINDING} binding/ISO_Fortran_binding.h COPYONLY)

heddle_library_objects(heddle_fortran_calls descriptors.cpp dense.cpp sem.cpp)
target_include_directories(heddle_fortran_calls SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
target_sources(heddle-c PRIVATE $<TARGET_OBJECTS:heddle_fortran_calls>)

set(modules ${PROJECT_BINARY_DIR}/lib/heddle)
file(MAKE_DIRECTORY ${modules})
add_library(heddle_fortran_module OBJECT heddle.f90)
set_target_properties(heddle_fortran_module PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
add_dependencies(heddle-c heddle_fortran_module)

add_library(heddle-fortran INTERFACE)
add_library(heddle::fortran ALIAS heddle-fortran)
add_dependencies(heddle-fortran heddle_fortran_module)
set_target_properties(heddle-fortran PROPERTIES EXPORT_NAME fortran)
target_link_libraries(heddle-fortran INTERFACE heddle-c)
target_include_directories(heddle-fortran INTERFACE
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/heddle>)

if(HEDDLE_INSTALL)
  install(TARGETS heddle-fortran EXPORT HeddleLibrary)
  install(FILES ${modules}/heddle.mod heddle.f90 DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle OPTIONAL)
endif()
