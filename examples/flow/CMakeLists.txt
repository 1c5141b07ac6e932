find_package(Boost 1.69 CONFIG QUIET)
find_package(PkgConfig QUIET)
pkg_check_modules(muparser QUIET IMPORTED_TARGET GLOBAL muparser)
if(Boost_FOUND AND muparser_FOUND)
  add_library(heddle_flow_case STATIC EXCLUDE_FROM_ALL ini.cpp keys.cpp formula.cpp case.cpp case_scheme.cpp
    case_grid.cpp case_states.cpp case_solids.cpp case_output.cpp)
  target_link_libraries(heddle_flow_case PUBLIC heddle_program PRIVATE Boost::headers PkgConfig::muparser)
  target_compile_options(heddle_flow_case PRIVATE -O0)
  set_target_properties(heddle_flow_case PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

foreach(target heddle::p4est heddle::hdf5 heddle::assimp heddle_flow_case)
  if(NOT TARGET ${target})
    message(STATUS "heddle-flow is left out: it needs MPI, p4est, parallel HDF5, Assimp, muparser and Boost's headers")
    return()
  endif()
endforeach()

# The solver without its files.
add_library(heddle_flow_solver STATIC simulation.cpp start.cpp memory.cpp surface.cpp)
target_link_libraries(heddle_flow_solver PUBLIC heddle_flow_case heddle_residual heddle_ranks heddle::p4est
  PRIVATE heddle::assimp)

add_library(heddle_flow_files STATIC folder.cpp tables.cpp recorder.cpp run.cpp)
target_link_libraries(heddle_flow_files PUBLIC heddle_flow_solver heddle::hdf5)
target_compile_options(heddle_flow_files PRIVATE -O1)
set_target_properties(heddle_flow_solver heddle_flow_files PROPERTIES UNITY_BUILD ON)

heddle_add_program(flow main.cpp)
target_link_libraries(heddle-flow PRIVATE heddle_flow_files heddle_program_on_ranks)
target_compile_options(heddle-flow PRIVATE -O0)
