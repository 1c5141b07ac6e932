heddle_add_test(batched support.cpp accuracy.cpp small_values.cpp plans.cpp stages.cpp collection.cpp in_kernel.cpp
  gpu_launches.cpp)
target_link_libraries(test-batched PRIVATE heddle_dense)
target_sources(test-batched PRIVATE knobs.cpp in_chunks.cpp)
target_include_directories(test-batched PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
# The solvers are compiled apart, with full optimisation.
target_compile_options(test-batched PRIVATE -O1)

heddle_add_gpu_test(batched-gpu RACECHECK support.cpp gpu.cpp gpu_plans.cpp accuracy.cpp stages.cpp
  collection.cpp small_values.cpp)
target_compile_definitions(test-batched-gpu PRIVATE HEDDLE_TEST_ON_GPU)
target_link_libraries(test-batched-gpu PRIVATE heddle_dense)
if(HEDDLE_TEST_EVERY_TYPE)
  target_compile_definitions(test-batched-gpu PRIVATE HEDDLE_TEST_EVERY_TYPE)
endif()
