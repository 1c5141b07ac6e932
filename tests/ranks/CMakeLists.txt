# Whole jobs, started as a user would: heddle-poisson, and a small program around the scope guard.
add_executable(guarded guarded.cpp)
target_link_libraries(guarded PRIVATE heddle_options heddle_ranks)
target_compile_options(guarded PRIVATE -O0)
set_target_properties(guarded PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

heddle_add_test(ranks poisson.cpp runtime.cpp tune.cpp)
add_dependencies(tests guarded)
target_link_libraries(test-ranks PRIVATE heddle_launch)
target_compile_options(test-ranks PRIVATE -O0)
