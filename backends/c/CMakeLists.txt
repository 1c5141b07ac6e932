# libheddle: the kernels once for each instruction set, behind a C interface.
include(Parts.cmake)

find_package(OpenMP COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3 QUIET)

# ---- The dense part, which libheddle, libheddle-netlib and the Python module each hold ----

set(dense_symbols "")
foreach(set IN LISTS sets)
  foreach(real double float)
    heddle_add_part(heddle_${set}_${real} ${set} kernels.cpp dense_parts)
    target_compile_definitions(heddle_${set}_${real} PRIVATE HEDDLE_REAL=${real})
    list(APPEND dense_symbols heddle_${set}_${real})
  endforeach()
  list(TRANSFORM features_${set} REPLACE ".+" " && __builtin_cpu_supports(\"\\0\")" OUTPUT_VARIABLE tests)
  string(JOIN "" tests ${tests})
  string(TOUPPER ${set} name)
  string(APPEND rows "\n      {\"${name}\", [] { return true${tests}; }, heddle_${set}_float, heddle_${set}_double},")
endforeach()
list(JOIN dense_symbols ", " dense_symbols)
configure_file(sets.cpp.in generated/sets.cpp @ONLY)

heddle_library_objects(heddle_c_front dense.cpp call.cpp batch.cpp dispatch.cpp errors.cpp threads.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/generated/sets.cpp)
target_link_libraries(heddle_c_front PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
if(TARGET nlohmann_json::nlohmann_json)
  target_sources(heddle_c_front PRIVATE ../json/reader.cpp)
  target_link_libraries(heddle_c_front PRIVATE nlohmann_json::nlohmann_json)
endif()

add_library(heddle_c_dense STATIC EXCLUDE_FROM_ALL ${dense_parts} $<TARGET_OBJECTS:heddle_c_front>)
set_target_properties(heddle_c_dense PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(heddle_c_dense INTERFACE Threads::Threads $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_include_directories(heddle_c_dense INTERFACE ${PROJECT_SOURCE_DIR}/include include)

# heddle_hold_dense(TARGET PATTERN): puts it into a shared library, which exports only the pattern.
function(heddle_hold_dense target pattern)
  target_link_libraries(${target} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,heddle_c_dense>)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()

if(NOT HEDDLE_BUILD_LIBRARY)
  return()
endif()

# ---- Spectral elements ----

set(HEDDLE_LIBRARY_ORDERS "4;12" CACHE STRING "The first and last lx with kernels of their own in libheddle")
if(TARGET Kokkos::kokkos AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF
   AND NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP AND NOT Kokkos_ENABLE_SYCL)
  include(CheckCXXSourceCompiles)
  block()
    set(CMAKE_REQUIRED_FLAGS -fPIC)
    set(CMAKE_REQUIRED_LINK_OPTIONS -shared)
    set(CMAKE_REQUIRED_LIBRARIES Kokkos::kokkos)
    check_cxx_source_compiles("#include <Kokkos_Core.hpp>\nint main() { Kokkos::initialize(); }" HEDDLE_LIBRARY_SEM)
  endblock()
  if(NOT HEDDLE_LIBRARY_SEM)
    message(STATUS "libheddle gets no spectral elements; those need a Kokkos with position-independent code")
  endif()
endif()

set(sem_symbols "")
if(HEDDLE_LIBRARY_SEM)
  add_library(heddle_c_sem INTERFACE)
  target_link_libraries(heddle_c_sem INTERFACE heddle::heddle)
  foreach(component mpi hypre)
    if(TARGET heddle::${component})
      string(TOUPPER ${component} name)
      target_link_libraries(heddle_c_sem INTERFACE heddle::${component})
      target_compile_definitions(heddle_c_sem INTERFACE HEDDLE_WITH_${name})
    endif()
  endforeach()
  list(JOIN HEDDLE_LIBRARY_ORDERS "," orders)
  foreach(set IN LISTS sets)
    heddle_add_part(heddle_${set}_sem ${set} sem_kernels.cpp sem_parts
      --rename-section .init_array=heddle_${set}_sem_init)
    target_compile_definitions(heddle_${set}_sem PRIVATE HEDDLE_ORDERS=${orders})
    target_link_libraries(heddle_${set}_sem PRIVATE heddle_c_sem)
    list(APPEND sem_symbols start_heddle_${set}_sem)
    string(APPEND sem_declarations "HEDDLE_PART(heddle_${set}_sem)\n")
  endforeach()
endif()
list(LENGTH sem_symbols sem_count)
list(JOIN sem_symbols ", " sem_symbols)
configure_file(sem_parts.cpp.in generated/sem_parts.cpp @ONLY)
heddle_library_objects(heddle_c_sem_front sem.cpp ${CMAKE_CURRENT_BINARY_DIR}/generated/sem_parts.cpp)

# ---- The library ----

add_library(heddle-c SHARED ${sem_parts} $<TARGET_OBJECTS:heddle_c_sem_front>)
add_library(heddle::c ALIAS heddle-c)
set(all_parts ${sem_parts} ${dense_parts})
heddle_hold_dense(heddle-c "heddle_*")
target_link_libraries(heddle-c PRIVATE $<TARGET_NAME_IF_EXISTS:heddle_c_sem>)
target_include_directories(heddle-c INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# SOVERSION rises only when heddle.h breaks a program that was built with an earlier one.
set_target_properties(heddle-c PROPERTIES OUTPUT_NAME heddle EXPORT_NAME c LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(TARGET heddle::heddle)
  heddle_add_compiled()
endif()

if(HEDDLE_INSTALL)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(heddle.pc.in heddle.pc @ONLY)
  install(TARGETS heddle-c EXPORT HeddleLibrary OPTIONAL)
  install(EXPORT HeddleLibrary NAMESPACE heddle:: DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/Heddle)
  install(FILES include/heddle.h TYPE INCLUDE)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heddle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
