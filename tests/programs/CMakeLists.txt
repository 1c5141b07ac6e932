heddle_add_test(programs programs.cpp ukr.cpp ukrgen.cpp eig.cpp tune.cpp knob_search.cpp limits.cpp
  navier_stokes.cpp)
add_dependencies(tests heddle-poisson heddle-navier-stokes heddle-eig heddle-tune heddle-info heddle-ukr)
target_link_libraries(test-programs PRIVATE heddle_profiles heddle_tuner)
target_compile_options(test-programs PRIVATE -O0)
target_compile_definitions(test-programs PRIVATE
  "HEDDLE_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}/bin\"" "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
