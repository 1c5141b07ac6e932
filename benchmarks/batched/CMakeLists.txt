if(HEDDLE_GPU)
  add_executable(bench-batched gpu.cpp)
else()
  add_executable(bench-batched eigen_svd.cpp eigen_eigh.cpp eigen_linear.cpp linear.cpp main.cpp polar.cpp)
  target_link_libraries(bench-batched PRIVATE bench_heddle_double)
  # So that the lint lane sees it.
  add_library(bench-batched-gpu OBJECT EXCLUDE_FROM_ALL gpu.cpp)
  target_link_libraries(bench-batched-gpu PRIVATE blas_peers heddle_dense)
endif()
target_link_libraries(bench-batched PRIVATE blas_peers heddle_dense)
set_target_properties(bench-batched PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
# Peers get the optimisation that their own users would give them.
set_source_files_properties(eigen_svd.cpp eigen_eigh.cpp eigen_linear.cpp PROPERTIES COMPILE_OPTIONS "-O3;-w")
