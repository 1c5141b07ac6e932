find_package(CLI11 2 REQUIRED)

# What the programs share, compiled once.
add_library(heddle_program STATIC common/program.cpp)
target_include_directories(heddle_program PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle_program PUBLIC heddle_options heddle_profiles CLI11::CLI11)

# The same for those that run on several ranks.
add_library(heddle_program_on_ranks STATIC common/ranks.cpp)
target_link_libraries(heddle_program_on_ranks PUBLIC heddle_program)
if(TARGET heddle_ranks)
  target_link_libraries(heddle_program_on_ranks PUBLIC heddle_ranks)
  target_compile_definitions(heddle_program_on_ranks PUBLIC HEDDLE_WITH_MPI)
endif()

# They hold no arithmetic.
target_compile_options(heddle_program PRIVATE -O0)
target_compile_options(heddle_program_on_ranks PRIVATE -O0)

add_custom_target(programs)

# heddle_add_program(NAME SOURCE...): the program heddle-NAME.
function(heddle_add_program name)
  add_executable(heddle-${name} ${ARGN})
  target_link_libraries(heddle-${name} PRIVATE heddle_program)
  add_dependencies(programs heddle-${name})
endfunction()

add_library(heddle_residual STATIC common/residual.cpp)
target_link_libraries(heddle_residual PUBLIC heddle_program)

heddle_add_program(poisson poisson/solve.cpp poisson/main.cpp)
target_link_libraries(heddle-poisson PRIVATE heddle_helmholtz heddle_multigrid heddle_program_on_ranks
  heddle_partitioner heddle_coarse_solver)
heddle_add_program(navier-stokes navier_stokes/stepper.cpp navier_stokes/main.cpp)
target_link_libraries(heddle-navier-stokes PRIVATE heddle_helmholtz heddle_multigrid
  heddle_program_on_ranks heddle_partitioner heddle_coarse_solver)
add_subdirectory(flow)
add_subdirectory(tune)
heddle_add_program(info info/main.cpp)
heddle_add_program(quickstart quickstart/main.cpp)
heddle_add_program(double-mach double_mach/main.cpp)
heddle_add_program(custom-policy custom_policy/main.cpp)
if(TARGET heddle::mpi)
  heddle_add_program(custom-transport custom_transport/main.cpp)
  target_link_libraries(heddle-custom-transport PRIVATE heddle::mpi)
endif()
# These are projects of their own, which `./dev check install` builds. Here the other lanes see them.
add_library(heddle-projects OBJECT EXCLUDE_FROM_ALL bands/main.cpp)
target_link_libraries(heddle-projects PRIVATE heddle_options)
# So are the manual's, which `./dev check interface` runs.
add_custom_target(tutorials)
foreach(name eigenvalues deformation duct ellipse)
  add_executable(tutorial-${name} EXCLUDE_FROM_ALL ${name}/main.cpp)
  target_link_libraries(tutorial-${name} PRIVATE heddle_options)
  add_dependencies(tutorials tutorial-${name})
endforeach()
heddle_add_program(eig eig/solve.cpp eig/main.cpp)
target_link_libraries(heddle-eig PRIVATE heddle_dense)
heddle_add_program(ukr ukr/main.cpp)
find_package(yaml-cpp REQUIRED)
find_package(Threads REQUIRED)
# Its target has a namespace from version 0.8 on.
add_library(heddle_yaml INTERFACE)
target_link_libraries(heddle_yaml INTERFACE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_link_libraries(heddle-ukr PRIVATE heddle_yaml Threads::Threads)
if(TARGET heddle::kokkos_kernels)
  heddle_add_program(with-kokkos-kernels with_kokkos_kernels/main.cpp)
  target_link_libraries(heddle-with-kokkos-kernels PRIVATE heddle::kokkos_kernels)
endif()

# These only read files and report, and compile sooner so.
set_source_files_properties(poisson/main.cpp eig/main.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_compile_options(heddle-info PRIVATE -O0)

# It has no arithmetic of its own, and compiles kernels when it is asked for them. It finds the headers
# from its own place, so links give the build folder the shape of an installed prefix.
target_compile_options(heddle-ukr PRIVATE -O0)
set(heddle_data ${CMAKE_INSTALL_DATADIR}/heddle)
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/heddle)
target_compile_definitions(heddle-ukr PRIVATE
  "HEDDLE_TO_HEADERS=\"${to_headers}\"" "HEDDLE_TO_DATA=\"${to_data}\"")
set(bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(MAKE_DIRECTORY ${bin}/${to_headers} ${bin}/${to_data})
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/heddle ${bin}/${to_headers}/heddle SYMBOLIC)
endif()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ukr ${bin}/${to_data}/ukr SYMBOLIC)

# Those that have been built.
if(HEDDLE_INSTALL)
  foreach(name poisson navier-stokes flow tune info eig ukr)
    if(TARGET heddle-${name})
      set_target_properties(heddle-${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS heddle-${name} OPTIONAL)
    endif()
  endforeach()
  install(FILES ukr/contract.hpp ukr/probe.hpp ukr/sme_stub.hpp DESTINATION ${heddle_data}/ukr)
  install(DIRECTORY ukr/descriptions DESTINATION ${heddle_data}/ukr)
  install(DIRECTORY flow/cases DESTINATION ${heddle_data}/flow)
endif()

foreach(component metis assimp backtrace mpi p4est hdf5 hypre ${heddle_transports})
  if(TARGET heddle::${component})
    string(APPEND found_components " ${component} ")
  endif()
endforeach()
target_compile_definitions(heddle-info PRIVATE
  "HEDDLE_BUILD_COMPONENTS=\"${found_components}\""
  "HEDDLE_BUILD_MPI=\"${MPI_CXX_VERSION}\""
  "HEDDLE_BUILD_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\""
  "HEDDLE_BUILD_FLAGS=\"$<CONFIG> ${HEDDLE_ARCH_FLAGS}\"")
