# Runs Netlib's test of ?gemm on LIBRARY, with sizes past a tile. It exits with 0 even if it fails.
cmake_path(GET XBLAT3D PARENT_PATH folder)
string(TOUPPER "${TYPE}GEMM" routine)

file(READ ${folder}/${TYPE}blat3.in input)
string(REGEX REPLACE "[0-9]+ +NUMBER OF VALUES OF N\n[^\n]*" "9\n0 1 2 3 5 9 13 31 65" input "${input}")
string(REGEX REPLACE " T PUT F" " F PUT F" input "${input}")
string(REPLACE "${routine}  F" "${routine}  T" input "${input}")
file(WRITE ${TYPE}blat3.in "${input}")
file(REMOVE ${TYPE}blat3.out)

execute_process(
  COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=${LIBRARY} LD_DEBUG=bindings ${folder}/xblat3${TYPE}
  INPUT_FILE ${TYPE}blat3.in ERROR_VARIABLE bindings COMMAND_ERROR_IS_FATAL ANY)
if(NOT bindings MATCHES "libheddle-netlib.so [^\n]*`${TYPE}gemm_'")
  message(FATAL_ERROR "the program did not take ${TYPE}gemm_ from ${LIBRARY}")
endif()

file(READ ${TYPE}blat3.out report)
if(NOT report MATCHES "${routine} +PASSED THE TESTS OF ERROR-EXITS"
   OR NOT report MATCHES "${routine} +PASSED THE COMPUTATIONAL TESTS \\( *59049 CALLS"
   OR report MATCHES "FAIL|FATAL|SUSPECT|ABANDONED")
  message(FATAL_ERROR "${report}")
endif()
