heddle_add_test(sem-kernels kernels.cpp)
heddle_link_first(test-sem-kernels heddle_helmholtz heddle_operators)
target_compile_options(test-sem-kernels PRIVATE -O1)

# Those have the kernels at full optimisation.
heddle_add_test(sem plans.cpp mathematics.cpp convection.cpp solver.cpp geometry.cpp levels.cpp basis.cpp)
target_compile_options(test-sem PRIVATE -O0)

heddle_add_test(sem-solvers function_space.cpp multigrid.cpp time_step.cpp)
heddle_link_first(test-sem-solvers heddle_helmholtz heddle_multigrid)
target_compile_options(test-sem-solvers PRIVATE -O1)

heddle_add_gpu_test(sem-gpu gpu/formulations.cpp gpu/plans.cpp gpu/solver.cpp gpu/multigrid.cpp)

set(HEDDLE_TEST_ORDERS "" CACHE STRING "The orders at which every GPU kernel is tested")
foreach(lx IN LISTS HEDDLE_TEST_ORDERS)
  heddle_add_gpu_test(sweep-lx${lx} gpu/sweep.cpp)
  target_compile_definitions(test-sweep-lx${lx} PRIVATE HEDDLE_TEST_LX=${lx})
  list(APPEND sweeps test-sweep-lx${lx})
endforeach()
add_custom_target(sweeps DEPENDS ${sweeps})
