heddle_add_test(sem
  kernels_double.cpp kernels_float.cpp kernels_wide.cpp plans.cpp mathematics.cpp convection.cpp
  solver.cpp geometry.cpp levels.cpp basis.cpp)
