add_library(fortran_checks OBJECT checks.f90)
target_link_libraries(fortran_checks PUBLIC heddle::fortran)
target_compile_options(fortran_checks PUBLIC
  "$<$<Fortran_COMPILER_ID:GNU>:-O0;-std=f2018;-Wall;-Werror;-Wno-surprising;-Wno-maybe-uninitialized;-fcheck=bounds>")

function(heddle_add_fortran name source)
  add_executable(${name} ${source})
  add_dependencies(tests ${name})
  target_link_libraries(${name} PRIVATE fortran_checks)
  # A sanitizer's flags are among those of C++.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
    LINKER_LANGUAGE CXX)
endfunction()

set(parts dense)
if(HEDDLE_LIBRARY_SEM)
  list(APPEND parts sem)
else()
  heddle_skip_test("fortran: sem" "the library has no spectral elements")
endif()
foreach(part IN LISTS parts)
  heddle_add_fortran(fortran-${part} ${part}.f90)
  foreach(set IN LISTS HEDDLE_LIBRARY_SETS)
    add_test(NAME "fortran: ${part}, up to ${set}" COMMAND fortran-${part})
    set_tests_properties("fortran: ${part}, up to ${set}" PROPERTIES
      ENVIRONMENT "${mpi_environment};OMP_NUM_THREADS=3;HEDDLE_MAX_ISA=${set}")
  endforeach()
endforeach()

add_test(NAME "fortran: an error without stat ends the program" COMMAND fortran-dense mistake)
set_tests_properties("fortran: an error without stat ends the program" PROPERTIES
  PASS_REGULAR_EXPRESSION "heddle_cholesky: matrix 1 failed: not positive definite"
  FAIL_REGULAR_EXPRESSION "checks passed")

find_package(MPI QUIET COMPONENTS Fortran)
if(HEDDLE_LIBRARY_SEM AND TARGET heddle::mpi AND MPI_Fortran_FOUND)
  heddle_add_fortran(from-fortran ${PROJECT_SOURCE_DIR}/examples/fortran/main.f90)
  target_link_libraries(from-fortran PRIVATE MPI::MPI_Fortran)
  heddle_add_mpi_test("fortran: the example on two ranks" 2 $<TARGET_FILE:from-fortran>)
  heddle_add_fortran(fortran-ranks ranks.f90)
  target_link_libraries(fortran-ranks PRIVATE MPI::MPI_Fortran)
  heddle_add_mpi_test("fortran: a mistake on one rank" 2 $<TARGET_FILE:fortran-ranks>)
else()
  heddle_skip_test("fortran: the example on two ranks" "it needs spectral elements, and MPI for Fortran")
endif()
