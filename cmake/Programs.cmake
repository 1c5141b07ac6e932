# What Heddle's own programs, tests and benchmarks share. None of it reaches a user's targets.

set(HEDDLE_ARCH_FLAGS "-march=native" CACHE STRING "Instruction-set flags of Heddle's own programs")
option(HEDDLE_WERROR "Treat warnings in Heddle's own programs as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  set(HEDDLE_GPU ON)
endif()

separate_arguments(arch_flags NATIVE_COMMAND "${HEDDLE_ARCH_FLAGS}")
# -march=native means another thing on another CPU, which neither Ninja nor ccache would notice. So a
# digest of what it means goes on the command line, in a flag that has no other effect here.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${arch_flags} -dM -E -x c++ /dev/null
  OUTPUT_VARIABLE cpu_macros ERROR_QUIET)
string(MD5 cpu "${cpu_macros}")
add_library(heddle_options INTERFACE)
target_link_libraries(heddle_options INTERFACE heddle::heddle)
target_compile_options(heddle_options INTERFACE
  ${arch_flags} -frandom-seed=${cpu} -Wall -Wextra $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
target_compile_definitions(heddle_options INTERFACE $<$<NOT:$<CONFIG:Debug>>:HEDDLE_DETAIL_OPTIMISED_ELSEWHERE>)

# heddle::json, compiled once for all that link heddle_profiles. It needs no Kokkos.
find_package(nlohmann_json 3 REQUIRED)
add_library(heddle_json OBJECT EXCLUDE_FROM_ALL $<TARGET_PROPERTY:heddle::json,INTERFACE_SOURCES>)
target_compile_features(heddle_json PRIVATE cxx_std_20)
target_include_directories(heddle_json PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(heddle_json PRIVATE $<TARGET_PROPERTY:heddle_options,INTERFACE_COMPILE_OPTIONS>)
target_link_libraries(heddle_json PUBLIC nlohmann_json::nlohmann_json)
set_target_properties(heddle_json PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
add_library(heddle_profiles INTERFACE)
target_link_libraries(heddle_profiles INTERFACE heddle_json $<TARGET_OBJECTS:heddle_json>)

# The eigen and SVD solvers, compiled once for all that use them. They need no Kokkos.
foreach(real float double)
  add_library(heddle_solvers_${real} STATIC EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/common/solvers.cpp)
  target_compile_features(heddle_solvers_${real} PRIVATE cxx_std_20)
  target_include_directories(heddle_solvers_${real} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(heddle_solvers_${real} PRIVATE $<TARGET_PROPERTY:heddle_options,INTERFACE_COMPILE_OPTIONS>)
  target_compile_definitions(heddle_solvers_${real} PRIVATE HEDDLE_REAL=${real})
  set_target_properties(heddle_solvers_${real} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endforeach()

# The same, with the checks of their results.
add_library(heddle_dense STATIC EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/common/dense.cpp)
target_include_directories(heddle_dense PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(heddle_dense PUBLIC heddle_options heddle_solvers_float heddle_solvers_double)
if(HEDDLE_GPU)
  target_sources(heddle_dense PRIVATE ${PROJECT_SOURCE_DIR}/examples/common/gpu_solvers.cpp)
  target_compile_definitions(heddle_dense PUBLIC HEDDLE_SOLVERS_ON_GPU)
endif()

# The Helmholtz operator and multigrid at the usual orders, and every operator at one, likewise.
set(HEDDLE_TUNER_LX 8 CACHE STRING "The order at which heddle-tune searches all of the operators")
foreach(name helmholtz multigrid operators)
  add_library(heddle_${name} STATIC EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/common/${name}.cpp)
  target_include_directories(heddle_${name} PUBLIC ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(heddle_${name} PUBLIC heddle_options)
endforeach()
target_compile_definitions(heddle_operators PUBLIC HEDDLE_TUNER_LX=${HEDDLE_TUNER_LX})

# MPI with every transport that was found, if there is an MPI.
if(TARGET heddle::mpi)
  add_library(heddle_ranks INTERFACE)
  foreach(component mpi backtrace ${heddle_transports})
    target_link_libraries(heddle_ranks INTERFACE $<TARGET_NAME_IF_EXISTS:heddle::${component}>)
  endforeach()
endif()

# For common/partitioner.hpp.
add_library(heddle_partitioner INTERFACE)
target_include_directories(heddle_partitioner INTERFACE ${PROJECT_SOURCE_DIR}/examples)
if(TARGET heddle::metis)
  target_link_libraries(heddle_partitioner INTERFACE heddle::metis)
  target_compile_definitions(heddle_partitioner INTERFACE HEDDLE_WITH_METIS)
endif()

# For common/coarse_solver.hpp.
add_library(heddle_coarse_solver INTERFACE)
if(TARGET heddle::hypre)
  target_link_libraries(heddle_coarse_solver INTERFACE heddle::hypre)
  target_compile_definitions(heddle_coarse_solver INTERFACE HEDDLE_WITH_HYPRE)
endif()
