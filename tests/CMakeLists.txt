find_package(Catch2 3 REQUIRED)
include(Catch)

add_library(heddle_test_options INTERFACE)
target_include_directories(heddle_test_options INTERFACE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(heddle_test_options INTERFACE heddle_options Catch2::Catch2)
option(HEDDLE_TEST_SWEEPS "Test at every order, type and size, which takes much longer" OFF)
target_compile_definitions(heddle_test_options INTERFACE $<$<BOOL:${HEDDLE_TEST_SWEEPS}>:HEDDLE_TEST_SWEEPS>)
if(Kokkos_ENABLE_CUDA)
  target_compile_options(heddle_test_options INTERFACE
    "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/support/catch_for_nvcc.hpp")
endif()

add_custom_target(tests)
# The tests with the label `interface`, which mostly compile. `./dev check interface` runs them.
add_custom_target(interface-tests)

# Waiting threads sleep, because several tests share the cores.
set(test_environment OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
  KOKKOS_DISABLE_WARNINGS=1)

add_library(heddle_test_main OBJECT support/main.cpp)
target_link_libraries(heddle_test_main PUBLIC heddle_test_options)

# heddle_add_test(NAME SOURCE...): the program test-NAME, each of whose cases is a CTest test.
# Its sources are compiled as one, since most of the time goes into the templates that they share.
function(heddle_add_test name)
  add_executable(test-${name} ${ARGN})
  add_dependencies(tests test-${name})
  target_link_libraries(test-${name} PRIVATE heddle_test_main)
  set_target_properties(test-${name} PROPERTIES
    UNITY_BUILD ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
    CROSSCOMPILING_EMULATOR "${CMAKE_COMMAND};-E;env;${test_environment}")
  catch_discover_tests(test-${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
    PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 600)
endfunction()

# heddle_link_first(TARGET LIBRARY...): of two copies of a template, the linker keeps the first. This
# makes it the library's, which is optimised, and not the test's own.
function(heddle_link_first target)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  target_link_options(${target} PRIVATE LINKER:--whole-archive ${files} LINKER:--no-whole-archive)
  target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# heddle_skip_test(NAME WHY)
function(heddle_skip_test name why)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${why}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# heddle_lacks(RESULT TARGET...): whether any of them is missing.
function(heddle_lacks result)
  set(${result} OFF PARENT_SCOPE)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      set(${result} ON PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

if(NOT HEDDLE_GPU AND NOT TARGET heddle::emulated)
  message(FATAL_ERROR "Without a GPU build of Kokkos, the tests need Boost.Context")
endif()

# heddle_add_gpu_test(NAME [RACECHECK] SOURCE...): the same, for the GPU that Kokkos has or else the
# emulator. RACECHECK is for kernels that reach shared memory through pointers; it cannot be had
# beside a sanitizer.
function(heddle_add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 with RACECHECK "" "")
  heddle_add_test(${name} ${with_UNPARSED_ARGUMENTS})
  if(HEDDLE_GPU)
    return()
  endif()
  target_link_libraries(test-${name} PRIVATE heddle::emulated)
  target_compile_options(test-${name} PRIVATE -O1)
  if(with_RACECHECK AND NOT CMAKE_CXX_FLAGS_RELEASE MATCHES sanitize)
    target_link_libraries(test-${name} PRIVATE heddle::racecheck)
    target_compile_definitions(test-${name} PRIVATE HEDDLE_TEST_RACECHECK)
  endif()
endfunction()

# Open MPI on one machine, as any user, with more ranks than cores. Its OpenSHMEM crashes at the end
# with the memory patcher, and it never frees all that it takes.
set(mpi_environment ${test_environment} OMP_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl=self,vader
  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_memory=^patcher UCX_TLS=self,sm)

# heddle_add_mpi_test(NAME RANKS COMMAND...)
function(heddle_add_mpi_test name ranks)
  add_test(NAME "${name}" COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${ARGN})
  set_tests_properties("${name}" PROPERTIES
    ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks} SKIP_RETURN_CODE 4 TIMEOUT 600)
endfunction()

# For ranks/launch.hpp.
list(JOIN mpi_environment " " environment)
add_library(heddle_launch INTERFACE)
target_link_libraries(heddle_launch INTERFACE nlohmann_json::nlohmann_json)
target_compile_definitions(heddle_launch INTERFACE "HEDDLE_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}/bin\""
  "HEDDLE_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"" "HEDDLE_MPI_ENVIRONMENT=\"${environment}\"")

# The slowest to compile comes first.
add_subdirectory(sem)
add_subdirectory(blas)
add_subdirectory(batched)
heddle_add_test(core core/settings.cpp core/log.cpp core/host_memory.cpp core/guards.cpp)
heddle_add_test(simd simd/pack.cpp)
heddle_add_gpu_test(simt RACECHECK simt/vocabulary.cpp simt/layouts.cpp)
if(NOT HEDDLE_GPU)
  target_sources(test-simt PRIVATE simt/faults.cpp simt/queue.cpp)
endif()
heddle_add_test(tune tune/search.cpp tune/profile.cpp tune/json.cpp)
target_link_libraries(test-tune PRIVATE heddle_profiles)
target_compile_options(test-tune PRIVATE -O0)
target_compile_definitions(test-tune PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
heddle_add_test(comm comm/gather_scatter.cpp)
target_compile_options(test-comm PRIVATE -O0)
if(TARGET heddle::mpi)
  add_subdirectory(mpi)
else()
  heddle_skip_test(mpi "no MPI was found")
endif()
add_subdirectory(mesh)
if(TARGET heddle::c)
  add_subdirectory(c)
else()
  heddle_skip_test(c "it needs HEDDLE_BUILD_LIBRARY")
endif()
if(TARGET heddle::fortran AND NOT HEDDLE_GPU)
  add_subdirectory(fortran)
else()
  heddle_skip_test(fortran "it needs the library and HEDDLE_ENABLE_FORTRAN, in a build for the host")
endif()
add_subdirectory(machine_code)
heddle_add_test(project project/layers.cpp project/docs.cpp)
target_compile_definitions(test-project PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
if(NOT HEDDLE_GPU)
  heddle_add_test(foreign-space project/foreign_space.cpp)
  target_compile_options(test-foreign-space PRIVATE -O0)
endif()
add_subdirectory(project)
add_subdirectory(interface)
if(HEDDLE_BUILD_EXAMPLES)
  add_subdirectory(flow)
  add_subdirectory(programs)
  if(TARGET heddle::mpi)
    add_subdirectory(ranks)
  endif()
endif()

# These tests use vectors that are wider than this CPU's, whose calling convention g++ remarks on.
target_compile_options(test-simd PRIVATE -Wno-psabi)
target_compile_options(test-sem-kernels PRIVATE -Wno-psabi)

# For `./dev check threads`.
add_executable(check-threads EXCLUDE_FROM_ALL threads/plans.cpp)
target_link_libraries(check-threads PRIVATE heddle_test_main)
set_target_properties(check-threads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# For `./dev check isa`.
add_executable(check-isa EXCLUDE_FROM_ALL isa/driver.cpp)
target_link_libraries(check-isa PRIVATE heddle_test_options)
target_compile_options(check-isa PRIVATE -O0)
target_compile_definitions(check-isa PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
set_target_properties(check-isa PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
