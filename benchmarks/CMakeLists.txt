find_package(benchmark REQUIRED)
find_package(CLI11 2 REQUIRED)

add_library(heddle_bench STATIC harness/contest.cpp)
target_include_directories(heddle_bench PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle_bench
  PUBLIC heddle_options PRIVATE benchmark::benchmark CLI11::CLI11 heddle_profiles)

add_executable(bench-sem sem/main.cpp sem/helmholtz.cpp sem/operators.cpp sem/solver.cpp sem/solve.cpp)
target_include_directories(bench-sem PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(bench-sem PRIVATE heddle_bench)
set_target_properties(bench-sem PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)

add_executable(bench-comm-model comm/model.cpp)
target_link_libraries(bench-comm-model PRIVATE heddle_options heddle_partitioner CLI11::CLI11)
set_target_properties(bench-comm-model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)

find_path(LIBCEED_INCLUDE_DIR ceed.h HINTS ${libceed_ROOT} PATH_SUFFIXES include)
find_library(LIBCEED_LIBRARY ceed HINTS ${libceed_ROOT} PATH_SUFFIXES lib)
if(LIBCEED_INCLUDE_DIR AND LIBCEED_LIBRARY)
  add_library(libceed SHARED IMPORTED)
  set_target_properties(libceed PROPERTIES IMPORTED_LOCATION ${LIBCEED_LIBRARY} IMPORTED_NO_SONAME ON
    INTERFACE_INCLUDE_DIRECTORIES ${LIBCEED_INCLUDE_DIR})
  target_sources(bench-sem PRIVATE sem/libceed.cpp)
  target_link_libraries(bench-sem PRIVATE libceed)
  target_compile_definitions(bench-sem PRIVATE HEDDLE_BENCH_LIBCEED)
endif()

# Peers get the optimisation that their own users would give them.
set_source_files_properties(sem/libceed.cpp sem/plain_kokkos.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_sources(bench-sem PRIVATE sem/plain_kokkos.cpp)

add_subdirectory(blas)
add_subdirectory(batched)
if(NOT HEDDLE_GPU)
  add_subdirectory(wide)
endif()

if(TARGET heddle::fortran AND NOT HEDDLE_GPU)
  add_library(bench_from_fortran OBJECT library/calls.f90)
  target_link_libraries(bench_from_fortran PUBLIC heddle::fortran)
  add_executable(bench-library library/main.cpp)
  target_link_libraries(bench-library PRIVATE heddle_bench heddle_dense bench_from_fortran)
  set_target_properties(bench-library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
endif()

if(TARGET heddle::mpi)
  add_executable(bench-comm comm/main.cpp)
  target_link_libraries(bench-comm PRIVATE heddle_bench heddle::mpi)
  set_target_properties(bench-comm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
endif()

# The pack has the kernels' cases alone, since the solver's need two ranks.
add_executable(bench-flow flow/kernels.cpp)
target_link_libraries(bench-flow PRIVATE heddle_bench)
target_compile_options(bench-flow PRIVATE -fno-math-errno)
set_target_properties(bench-flow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
if(TARGET heddle-flow AND NOT HEDDLE_PACK)
  target_sources(bench-flow PRIVATE flow/solver.cpp)
  target_link_libraries(bench-flow PRIVATE heddle_flow_solver)
  target_compile_definitions(bench-flow PRIVATE HEDDLE_BENCH_SOLVER "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
endif()
