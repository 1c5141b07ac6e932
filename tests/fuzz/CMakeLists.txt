add_custom_target(fuzzers)

# heddle_add_fuzzer(NAME SOURCE...)
function(heddle_add_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp ${ARGN})
  add_dependencies(fuzzers fuzz-${name})
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz-${name} PRIVATE heddle_options)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

heddle_add_fuzzer(mesh)
heddle_add_fuzzer(npy ${PROJECT_SOURCE_DIR}/examples/eig/npy.cpp)
heddle_add_fuzzer(matrix_market ${PROJECT_SOURCE_DIR}/examples/eig/matrix_market.cpp)
heddle_add_fuzzer(settings)
heddle_add_fuzzer(case)
target_link_libraries(fuzz-case PRIVATE heddle_flow_case)
# The programs' own copies of these are linted.
set_target_properties(fuzz-npy fuzz-matrix_market PROPERTIES UNITY_BUILD ON)
