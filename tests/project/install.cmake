# Installs Heddle, moves the prefix, and builds and runs a project that finds it there. If the
# programs are part of the build, they run from there too.
function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/first)
file(RENAME ${WORK}/first ${WORK}/moved)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/build -G ${GENERATOR}
    -DHeddle_ROOT=${WORK}/moved -DKokkos_DIR=${Kokkos_DIR} -DCMAKE_CXX_COMPILER=${COMPILER}
    -DWITH_LIBRARY=${LIBRARY} "-DCMAKE_EXE_LINKER_FLAGS=${LINKER_FLAGS}")
run(${CMAKE_COMMAND} --build ${WORK}/build)
run(${WORK}/build/consumer)

if(NOT PROGRAMS)
  return()
endif()
set(bin ${WORK}/moved/bin)
run(${bin}/heddle-info)
# Open MPI never frees all that it takes.
run(${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0 ${bin}/heddle-poisson --box 2 --lx 4)
file(WRITE ${WORK}/a.mtx "%%MatrixMarket matrix array real general\n1 1\n2\n")
run(${bin}/heddle-eig ${WORK}/a.mtx)
# Only the installed header has this macro.
file(APPEND ${WORK}/moved/include/heddle/blas/microkernel.hpp "#define INSTALLED_BLAS blas\n")
file(APPEND ${WORK}/moved/share/heddle/ukr/probe.hpp "namespace installed = heddle::INSTALLED_BLAS;\n")
file(APPEND ${WORK}/moved/share/heddle/ukr/probe.hpp
  "[[maybe_unused]] static const int said = std::puts(\"the installed probe\");\n")
execute_process(COMMAND ${bin}/heddle-ukr check portable --flag=-O0 OUTPUT_VARIABLE report
  COMMAND_ERROR_IS_FATAL ANY)
if(NOT report MATCHES "the installed probe.* 0 wrong")
  message(FATAL_ERROR "heddle-ukr did not use the installed headers: ${report}")
endif()
