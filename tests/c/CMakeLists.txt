heddle_add_test(c dense.cpp threads.cpp compiled.cpp)
target_link_libraries(test-c PRIVATE heddle::compiled)
target_compile_options(test-c PRIVATE -O0)

enable_language(C)
add_executable(from-c ${PROJECT_SOURCE_DIR}/examples/c/main.c)
add_dependencies(tests from-c)
target_link_libraries(from-c PRIVATE heddle::c)
target_compile_options(from-c PRIVATE -std=c99 -Wall -Wextra -Wpedantic -Werror)
set_target_properties(from-c PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests LINKER_LANGUAGE CXX)

# heddle_add_choice(VALUE OUTPUT): what the example prints with that HEDDLE_MAX_ISA.
function(heddle_add_choice value output)
  add_test(NAME "c: HEDDLE_MAX_ISA=${value}" COMMAND from-c)
  set_tests_properties("c: HEDDLE_MAX_ISA=${value}" PROPERTIES
    ENVIRONMENT "HEDDLE_MAX_ISA=${value}" PASS_REGULAR_EXPRESSION "${output}")
endfunction()
heddle_add_choice(auto "^1 3 and 4 5, with [a-z]")
heddle_add_choice(Avx2 "^1 3 and 4 5, with (avx2|portable|neon)")
heddle_add_choice(baseline "^1 3 and 4 5, with (portable|neon)")
heddle_add_choice(sse9 "HEDDLE_MAX_ISA is \"sse9\", but must be one of")

if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  get_directory_property(parts DIRECTORY ${PROJECT_SOURCE_DIR}/backends/c DEFINITION all_parts)
  string(REGEX MATCH sanitize sanitized "${CMAKE_CXX_FLAGS_RELEASE}")
  add_test(NAME "c: the instruction sets share no code" COMMAND ${CMAKE_COMMAND} "-DPARTS=${parts}"
    -DLIBRARY=$<TARGET_FILE:heddle-c> -DNM=${CMAKE_NM} -DREADELF=${CMAKE_READELF} -DSANITIZED=${sanitized}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/sealed.cmake)
endif()
