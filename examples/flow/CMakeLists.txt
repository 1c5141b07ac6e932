find_package(Boost 1.69 CONFIG QUIET)
if(Boost_FOUND)
  add_library(heddle_flow_case STATIC EXCLUDE_FROM_ALL ini.cpp keys.cpp case.cpp)
  target_link_libraries(heddle_flow_case PUBLIC heddle_program PRIVATE Boost::headers)
  target_compile_options(heddle_flow_case PRIVATE -O0)
endif()

# FindHDF5 needs C, which this project does not enable.
find_package(PkgConfig QUIET)
pkg_search_module(ParallelHDF5 QUIET IMPORTED_TARGET GLOBAL hdf5-openmpi hdf5-mpich hdf5-mpi hdf5)
if(ParallelHDF5_FOUND)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_INCLUDES ${ParallelHDF5_INCLUDE_DIRS})
  check_cxx_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HEDDLE_HDF5_IS_PARALLEL)
endif()
if(NOT TARGET heddle::p4est OR NOT HEDDLE_HDF5_IS_PARALLEL OR NOT Boost_FOUND)
  message(STATUS "heddle-flow is left out: it needs MPI, p4est, parallel HDF5 and Boost's headers")
  return()
endif()

# The solver without its files.
add_library(heddle_flow_solver STATIC solver.cpp start.cpp limits.cpp)
target_link_libraries(heddle_flow_solver PUBLIC heddle_flow_case heddle_residual heddle_ranks heddle::p4est)

add_library(heddle_flow_files STATIC folder.cpp hdf5.cpp restart.cpp snapshots.cpp tables.cpp run.cpp)
target_link_libraries(heddle_flow_files PUBLIC heddle_flow_solver PRIVATE PkgConfig::ParallelHDF5 Boost::headers)
target_compile_options(heddle_flow_files PRIVATE -O1)
set_target_properties(heddle_flow_case heddle_flow_solver heddle_flow_files PROPERTIES UNITY_BUILD ON)

heddle_add_program(flow main.cpp)
target_link_libraries(heddle-flow PRIVATE heddle_flow_files heddle_program_on_ranks)
target_compile_options(heddle-flow PRIVATE -O0)
