cmake_minimum_required(VERSION 3.25)
project(Heddle VERSION 0.1.0 DESCRIPTION "Tuned kernels for Kokkos codes" LANGUAGES CXX)

option(HEDDLE_BUILD_EXAMPLES "Build the heddle-* programs and libheddle-netlib" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_BUILD_TESTS "Build the tests (needs Catch2 3)" OFF)
option(HEDDLE_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(HEDDLE_BUILD_FUZZERS "Build the fuzzers of the parsers (needs clang, and the examples)" OFF)
option(HEDDLE_ENABLE_FORTRAN "Enable Fortran, which the transport CAF needs" OFF)
option(HEDDLE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
if(HEDDLE_ENABLE_FORTRAN)
  enable_language(Fortran)
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()

add_library(heddle INTERFACE)
add_library(heddle::heddle ALIAS heddle)
target_compile_features(heddle INTERFACE cxx_std_20)
target_link_libraries(heddle INTERFACE Kokkos::kokkos)
# include/heddle/backends is a link to backends/, so both trees have one include root.
target_include_directories(heddle INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(heddle_backends ${PROJECT_SOURCE_DIR}/backends)
include(cmake/Components.cmake)
if(HEDDLE_PACK)  # hypre and all that it links would crowd the archive
  list(REMOVE_ITEM heddle_components hypre)
endif()
foreach(component IN LISTS heddle_components)
  heddle_find_component(${component})
endforeach()

if(HEDDLE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(HEDDLE_BUILD_EXAMPLES OR HEDDLE_BUILD_TESTS OR HEDDLE_BUILD_BENCHMARKS)
  include(cmake/Programs.cmake)
endif()
if(HEDDLE_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(backends/netlib)
  add_dependencies(programs heddle-netlib)
endif()
if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HEDDLE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(HEDDLE_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(HEDDLE_BUILD_TESTS AND HEDDLE_BUILD_BENCHMARKS)  # these take programs of both
  add_subdirectory(tests/pack)
endif()
