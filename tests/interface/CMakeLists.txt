# What a release promises: each public name and each flag, used as a user would. Add to these tests, and
# change nothing in them. coverage.py, in the lane lint, finds a name that they lack.
heddle_add_test(interface core.cpp simd.cpp tune.cpp blas.cpp batched.cpp comm.cpp mesh.cpp sem.cpp flow.cpp)
set_target_properties(test-interface PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(test-interface PRIVATE heddle_dense)
target_compile_options(test-interface PRIVATE -O0)
target_compile_definitions(test-interface PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

if(HEDDLE_BUILD_EXAMPLES)
  target_sources(test-interface PRIVATE programs.cpp)
  target_link_libraries(test-interface PRIVATE heddle_launch)
endif()

set(components heddle::mpi heddle::p4est heddle::metis heddle::blis heddle::shmem heddle::coarray
  heddle::kokkos_kernels)
heddle_lacks(lacking ${components})
if(lacking OR HEDDLE_GPU)
  heddle_skip_test("interface: the components" "it needs a build for the host, with ${components}")
else()
  add_executable(interface-backends backends.cpp)
  add_dependencies(tests interface-backends)
  target_link_libraries(interface-backends PRIVATE heddle_test_options heddle_profiles ${components})
  target_compile_options(interface-backends PRIVATE -O0)
  set_target_properties(interface-backends PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  heddle_add_mpi_test("interface: the components" 2 $<TARGET_FILE:interface-backends>)
endif()
