# The cases, their checks and Heddle's side, which bench-batched has too.
add_library(bench_cases STATIC EXCLUDE_FROM_ALL case.cpp checks.cpp)
target_link_libraries(bench_cases PUBLIC blas_peers heddle_dense)

add_executable(bench-wide main.cpp)
set_target_properties(bench-wide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
target_compile_definitions(bench-wide PRIVATE "HEDDLE_BENCH_NETLIB=\"$<TARGET_FILE:heddle-netlib>\"")
add_dependencies(bench-wide heddle-netlib)
foreach(real float double)
  foreach(side heddle eigen)
    add_library(bench_${side}_${real} STATIC EXCLUDE_FROM_ALL by_${side}.cpp)
    target_compile_definitions(bench_${side}_${real} PRIVATE HEDDLE_REAL=${real})
    target_link_libraries(bench_${side}_${real} PUBLIC bench_cases)
    target_link_libraries(bench-wide PRIVATE bench_${side}_${real})
  endforeach()
endforeach()
# Peers get the optimisation that their own users would give them.
set_source_files_properties(by_eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-w;-DEIGEN_DONT_PARALLELIZE")
