# What a release promises: each name and each flag that the manual shows, in real calls. Such a call
# changes only with an upgrade step in CHANGELOG.md.
add_executable(test-interface core.cpp simd.cpp tune.cpp blas.cpp batched.cpp comm.cpp mesh.cpp sem.cpp flow.cpp
  files.cpp regions.cpp)
add_dependencies(interface-tests test-interface)
target_link_libraries(test-interface PRIVATE heddle_test_main heddle_dense)
target_compile_options(test-interface PRIVATE -O0)
target_compile_definitions(test-interface PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
set_target_properties(test-interface PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME "interface: the library and the programs" COMMAND ${CMAKE_COMMAND} -E env ${test_environment}
  $<TARGET_FILE:test-interface>)

if(HEDDLE_BUILD_EXAMPLES)
  target_sources(test-interface PRIVATE programs.cpp tutorials.cpp)
  target_link_libraries(test-interface PRIVATE heddle_launch)
  add_dependencies(interface-tests programs tutorials)
endif()

# A plan with a route as its policy has the code of that route alone.
add_library(one-route OBJECT one_route.cpp)
add_dependencies(interface-tests one-route)
target_link_libraries(one-route PRIVATE heddle_options)
target_compile_options(one-route PRIVATE -O0)
add_test(NAME "interface: a route compiles no other" COMMAND ${CMAKE_NM} -C $<TARGET_OBJECTS:one-route>)
set_tests_properties("interface: a route compiles no other" PROPERTIES
  PASS_REGULAR_EXPRESSION "solve_in_lanes<3" FAIL_REGULAR_EXPRESSION "solve_in_lanes<0|syevd<|PackedTile")

set(components heddle::mpi heddle::p4est heddle::hdf5 heddle::assimp heddle::hypre heddle::metis heddle::blis heddle::shmem heddle::coarray
  heddle::kokkos_kernels)
heddle_lacks(lacking ${components})
if(lacking)
  heddle_skip_test("interface: the components" "it needs ${components}")
else()
  add_executable(interface-backends backends.cpp)
  add_dependencies(interface-tests interface-backends)
  target_link_libraries(interface-backends PRIVATE heddle_test_options heddle_profiles ${components})
  target_compile_options(interface-backends PRIVATE -O0)
  set_target_properties(interface-backends PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  heddle_add_mpi_test("interface: the components" 2 $<TARGET_FILE:interface-backends>)
endif()

set_property(DIRECTORY PROPERTY LABELS interface)
