heddle_add_test(batched support.cpp accuracy.cpp small_values.cpp plans.cpp stages.cpp collection.cpp in_kernel.cpp
  gpu_launches.cpp linear.cpp linear_in_kernel.cpp spectrum.cpp shapes.cpp)
heddle_link_first(test-batched heddle_solvers_float heddle_solvers_double heddle_dense)
target_sources(test-batched PRIVATE knobs.cpp in_chunks.cpp)
target_include_directories(test-batched PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
# The solvers are compiled apart, with full optimisation.
target_compile_options(test-batched PRIVATE -O0)
set_source_files_properties(support.cpp PROPERTIES COMPILE_OPTIONS -O1)

heddle_add_gpu_test(batched-gpu RACECHECK support.cpp gpu.cpp gpu_plans.cpp accuracy.cpp stages.cpp
  collection.cpp small_values.cpp linear.cpp spectrum.cpp)
target_compile_definitions(test-batched-gpu PRIVATE HEDDLE_TEST_ON_GPU)
target_link_libraries(test-batched-gpu PRIVATE heddle_dense)

# Neither it nor the solvers that it links are given Kokkos's headers.
add_executable(without-kokkos without_kokkos.cpp)
add_dependencies(tests without-kokkos)
target_compile_features(without-kokkos PRIVATE cxx_std_20)
target_include_directories(without-kokkos PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(without-kokkos PRIVATE $<TARGET_PROPERTY:heddle_options,INTERFACE_COMPILE_OPTIONS> -O0)
target_link_libraries(without-kokkos PRIVATE heddle_solvers_double)
set_target_properties(without-kokkos PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME "batched: the solvers need no Kokkos" COMMAND without-kokkos)
