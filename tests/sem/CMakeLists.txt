set(kernels kernels_double.cpp kernels_float.cpp kernels_wide.cpp)
set(others
  plans.cpp mathematics.cpp convection.cpp solver.cpp geometry.cpp levels.cpp basis.cpp)
heddle_add_test(sem ${kernels} ${others})

# Two translation units, one for each core.
set_target_properties(test-sem PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${kernels} PROPERTIES UNITY_GROUP kernels)
set_source_files_properties(${others} PROPERTIES UNITY_GROUP others)
