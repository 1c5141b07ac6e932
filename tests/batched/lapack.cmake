# Runs LAPACK's own test programs for the letter TYPE on LIBRARY. They exit with 0 even if they fail.
if(TYPE MATCHES "[sd]")
  set(sy sy)
  set(orm orm)
else()
  set(sy he)
  set(orm unm)
endif()
string(TOUPPER ${TYPE} letter)

# run(NAME PROGRAM INPUT PASSES ROUTINE...): at least PASSES groups must pass, on these routines of ours.
# The rest is the reference LAPACK and BLAS, whose rounding does not depend on the CPU as a tuned one's does.
function(run name program input passes)
  file(WRITE ${TYPE}-${name}.in "${input}")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=${LIBRARY} LD_LIBRARY_PATH=${FOLDER}:${FOLDER}/../blas
      LD_DEBUG=bindings ${knobs} ${FOLDER}/${program}${TYPE}
    INPUT_FILE ${TYPE}-${name}.in OUTPUT_VARIABLE report ERROR_VARIABLE bindings COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE ${TYPE}-${name}.out "${report}")
  foreach(routine IN LISTS ARGN)
    if(NOT bindings MATCHES "to [^\n]*libheddle-netlib.so [^\n]*`${TYPE}${routine}_'")
      message(FATAL_ERROR "${TYPE}-${name} did not take ${TYPE}${routine}_ from ${LIBRARY}")
    endif()
  endforeach()
  string(REGEX MATCHALL "passed" passed "${report}")
  list(LENGTH passed count)
  if(report MATCHES "fail|\\*\\*\\*" OR count LESS passes)
    message(SEND_ERROR "${TYPE}-${name} passed ${count} of ${passes} groups:\n${report}")
  else()
    message(STATUS "${TYPE}-${name}: ${count} groups passed")
  endif()
endfunction()

file(READ ${FOLDER}/sep.in sep)
file(READ ${FOLDER}/svd.in svd)
file(READ ${FOLDER}/${TYPE}sg.in sg)
file(STRINGS ${FOLDER}/${TYPE}test.in linear LIMIT_COUNT 16)
list(JOIN linear "\n" linear)

# The same inputs with sizes that reach the blocks and the merges, and one set of LAPACK's own widths.
function(enlarge name count sizes)
  string(REGEX REPLACE "\n[0-9]+ +Number of values of [MN]\n([0-9 ]+Values of [MN][ \n(][^\n]*\n|[0-9 ]+Values of [MN]\n)+"
    "\n${count}\n${sizes}\n" text "${${name}}")
  string(REGEX REPLACE "\n[0-9]+ +Number of (values of NB|parameter values)" "\n1 " text "${text}")
  if(NOT text MATCHES "${sizes}")
    message(FATAL_ERROR "the sizes in ${name} were not found")
  endif()
  set(large_${name} "${text}" PARENT_SCOPE)
endfunction()
# At 65 to 67, reference LAPACK fails these itself.
enlarge(sep 3 "26 33 70")
# LAPACK compares two of its own drivers to a limit that does not grow with n, and alone fails that at 68, 69, 71 and 72.
enlarge(sg 3 "26 33 40")
enlarge(svd 4 "33 65 70 20\n33 65 18 66")
string(REGEX REPLACE "\n[0-9]+ +Number of values of ([MN])\n[0-9 ]+Values of [MN][^\n]*" "\n3\n17 70 132" large_linear "${linear}")
if(large_linear STREQUAL linear)
  message(FATAL_ERROR "the sizes in ${TYPE}test.in were not found")
endif()
set(paths "${letter}GE   11\n${letter}PO    9\n${letter}QR    8\n")

run(sep xeigtst "${sep}" 11 ${sy}ev ${sy}evd ${sy}evr ${sy}trd stedc)
run(sep-large xeigtst "${large_sep}" 3 ${sy}ev ${sy}evd ${sy}evr ${sy}trd stedc)
run(sg xeigtst "${sg}" 3 ${sy}gvd)
run(sg-large xeigtst "${large_sg}" 1 ${sy}gvd)
run(svd xeigtst "${svd}" 16 gebrd gesvd gesdd)
run(svd-large xeigtst "${large_svd}" 4 gebrd gesvd gesdd)
run(linear xlintst "${linear}\n${paths}" 10 gesv getrf getrs potrf potrs geqrf ${orm}qr)
run(linear-large xlintst "${large_linear}\n${paths}" 10 gesv getrf getrs potrf potrs geqrf ${orm}qr)

set(knobs HEDDLE_TUNE_EIGH_LANES_UP_TO=0 HEDDLE_TUNE_SVD_LANES_UP_TO=0 HEDDLE_TUNE_EIGH_VALUES_LANES_UP_TO=0
  HEDDLE_TUNE_SVD_VALUES_LANES_UP_TO=0 HEDDLE_TUNE_TWO_STAGE_FROM=4 HEDDLE_TUNE_TWO_STAGE_VALUES_FROM=4
  HEDDLE_TUNE_SY2SB_BANDWIDTH=3 HEDDLE_TUNE_STEDC_RECURSION_THRESHOLD=4 HEDDLE_TUNE_SYTRD_BLOCK_SIZE=3
  HEDDLE_TUNE_GEBRD_BLOCK_SIZE=3 HEDDLE_TUNE_ORMQR_BLOCK_SIZE=3)
run(sep-small-blocks xeigtst "${sep}" 11 ${sy}ev ${sy}evd ${sy}evr ${sy}trd stedc)
run(svd-small-blocks xeigtst "${large_svd}" 4 gebrd gesvd gesdd)
