# A project of its own, since it calls several compilers and needs no Kokkos.
cmake_minimum_required(VERSION 3.25)
project(HeddleIsa LANGUAGES NONE)
enable_testing()

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../..)

# compile(NAME COMPILER FLAG...)
function(compile name compiler)
  add_custom_command(OUTPUT ${name}
    COMMAND ${compiler} -std=c++20 -O2 -Wall -Wextra -Werror ${ARGN} -I${root}/include -I${root}/tests
            -MD -MF ${name}.d ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp -o ${name}
    DEPFILE ${name}.d COMMENT "Compiling for ${name}")
  add_custom_target(build-${name} ALL DEPENDS ${name})
endfunction()

# check(NAME COMMAND...): the program must say that it ran the instruction set NAME.
function(check name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${name}: [0-9]+ right, 0 wrong")
endfunction()

compile(portable c++ -march=x86-64)
check(portable ./portable)

compile(avx2 c++ -march=x86-64-v3)
check(avx2 ./avx2)

compile(neon aarch64-linux-gnu-g++ -static)
check(neon qemu-aarch64 ./neon)

compile(avx512 c++ -march=x86-64-v4)
file(STRINGS /proc/cpuinfo has_avx512 REGEX " avx512vl ")
if(has_avx512)
  check(avx512 ./avx512)
else()
  add_test(NAME avx512 COMMAND ${CMAKE_COMMAND} -E echo "only compiled: this CPU lacks AVX-512")
  set_tests_properties(avx512 PROPERTIES SKIP_REGULAR_EXPRESSION "only compiled")
endif()
