heddle_add_gpu_test(flow formulas.cpp residual.cpp fields.cpp levels.cpp immersed.cpp simulation.cpp
  surface.cpp)
target_link_libraries(test-flow PRIVATE heddle_residual)

if(NOT TARGET heddle-flow)
  heddle_skip_test(solver "it was not built")
  return()
endif()

heddle_add_test(solver solver/cases.cpp solver/physics.cpp solver/output.cpp solver/restarts.cpp
  solver/walls.cpp solver/sides.cpp surface_files.cpp)
add_dependencies(tests heddle-flow heddle-double-mach)
target_link_libraries(test-solver PRIVATE heddle_flow_case heddle_launch heddle::hdf5 heddle::assimp)
target_compile_options(test-solver PRIVATE -O0)
target_compile_definitions(test-solver PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
