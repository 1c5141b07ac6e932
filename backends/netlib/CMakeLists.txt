# LAPACK's and the BLAS's symbols. It holds libheddle's dense part itself, so that preloading it
# brings neither MPI nor Kokkos into a program.
heddle_library_objects(heddle_netlib_symbols gemm.cpp eigen.cpp linear.cpp)
add_library(heddle-netlib SHARED $<TARGET_OBJECTS:heddle_netlib_symbols>)
add_library(heddle::netlib ALIAS heddle-netlib)
heddle_hold_dense(heddle-netlib "[sdcz]*_")
set_target_properties(heddle-netlib PROPERTIES LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(HEDDLE_INSTALL)
  install(TARGETS heddle-netlib OPTIONAL)
endif()
