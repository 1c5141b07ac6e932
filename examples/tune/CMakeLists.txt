# The searches themselves, which the tests drive with made-up timings. They hold no arithmetic.
add_library(heddle_tuner STATIC verdict.cpp knob_search.cpp header.cpp)
target_include_directories(heddle_tuner PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(heddle_tuner PRIVATE heddle_options)
target_compile_options(heddle_tuner PRIVATE -O0)
set_target_properties(heddle_tuner PROPERTIES UNITY_BUILD ON)

# A family joins by adding a file with a Registration here. Families run in this order.
heddle_add_program(tune main.cpp sem.cpp multigrid.cpp blas.cpp batched.cpp flow.cpp comm.cpp)
target_link_libraries(heddle-tune PRIVATE heddle_helmholtz heddle_multigrid heddle_operators heddle_residual heddle_tuner heddle_dense
  heddle_program_on_ranks heddle_partitioner)
set_source_files_properties(main.cpp flow.cpp batched.cpp PROPERTIES COMPILE_OPTIONS -O0)
