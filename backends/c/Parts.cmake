# The parts of the compiled library that exist once for each instruction set.

# What a set is compiled with is also what a CPU must have to run it.
set(features_baseline "")
set(features_avx2 avx2 fma bmi bmi2)
set(features_avx512 ${features_avx2} avx512f avx512vl avx512bw avx512dq)

# Arm's baseline has NEON. Only ELF objects can be sealed.
set(known_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  list(APPEND known_sets avx2 avx512)
endif()
set(HEDDLE_LIBRARY_SETS ${known_sets} CACHE STRING "The instruction sets of the compiled library")
set(sets "")
foreach(set IN LISTS known_sets)
  if(set IN_LIST HEDDLE_LIBRARY_SETS)
    list(APPEND sets ${set})
  endif()
endforeach()
list(LENGTH sets set_count)
list(LENGTH HEDDLE_LIBRARY_SETS asked_count)
if(set_count EQUAL 0 OR NOT set_count EQUAL asked_count)
  message(FATAL_ERROR "HEDDLE_LIBRARY_SETS is '${HEDDLE_LIBRARY_SETS}', but must list some of: ${known_sets}")
endif()

# heddle_library_objects(TARGET SOURCE...)
function(heddle_library_objects target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/backends/c/include)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${HEDDLE_WERROR}>:-Werror>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# heddle_add_part(NAME SET SOURCE LIST [OBJCOPY_OPTION...]): compiles the target NAME, and puts
# its object first in LIST.
#
# The linker keeps one copy of each inline function, which might be that of a set which the CPU lacks.
# So the object is sealed: it loses its section groups, and all its symbols but NAME become local.
# The highest set is linked first, where a flaw in that would show on an old CPU.
function(heddle_add_part name set source list)
  heddle_library_objects(${name} ${source})
  list(TRANSFORM features_${set} PREPEND -m OUTPUT_VARIABLE flags)
  target_compile_options(${name} PRIVATE ${flags} -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  target_compile_definitions(${name} PRIVATE HEDDLE_START=${name} HEDDLE_DETAIL_DISPATCHED)
  set(object $<TARGET_OBJECTS:${name}>)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${sealed} DEPENDS ${name} ${object} VERBATIM
      COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${name} ${ARGN}
        ${object} ${sealed})
    set(object ${sealed})
  endif()
  set(${list} ${object} ${${list}} PARENT_SCOPE)
endfunction()
