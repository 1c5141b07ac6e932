add_executable(bench-blas main.cpp gemm.cpp batched.cpp batched_peers.cpp)
target_link_libraries(bench-blas PRIVATE blas_peers)
set_target_properties(bench-blas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
# Peers get the optimisation that their own users would give them.
set_source_files_properties(batched_peers.cpp PROPERTIES COMPILE_OPTIONS "-O3;-w")

set(HEDDLE_BLAS_PEERS "" CACHE PATH "A prefix with OpenBLAS, BLIS, MKL, libxsmm 2 and Eigen")
set(lib ${HEDDLE_BLAS_PEERS}/lib)
set(by_clang "")
find_program(HEDDLE_CLANG clang++-19)
if(HEDDLE_CLANG AND NOT HEDDLE_GPU)
  set(by_clang ${CMAKE_CURRENT_BINARY_DIR}/libby-clang.so)
  set(netlib ${PROJECT_SOURCE_DIR}/backends/netlib/gemm.cpp)
  add_custom_command(OUTPUT ${by_clang}
    COMMAND ${HEDDLE_CLANG} -std=c++20 -O2 ${arch_flags} -shared -fPIC -fvisibility=hidden
            -I${PROJECT_SOURCE_DIR}/include -include ${netlib} ${CMAKE_CURRENT_SOURCE_DIR}/by_clang.cpp
            -MD -MF ${by_clang}.d -o ${by_clang}
    DEPFILE ${by_clang}.d)
  target_sources(bench-blas PRIVATE ${by_clang})
endif()

# The peers that the solvers' benchmark has too.
add_library(blas_peers INTERFACE)
target_link_libraries(blas_peers INTERFACE heddle_bench ${CMAKE_DL_LIBS})
target_compile_definitions(blas_peers INTERFACE
  "HEDDLE_BENCH_OPENBLAS=\"${lib}/libopenblas.so\"" "HEDDLE_BENCH_BLIS=\"${lib}/libblis.so\""
  "HEDDLE_BENCH_MKL=\"${lib}/libmkl_rt.so\"" "HEDDLE_BENCH_BY_CLANG=\"${by_clang}\"")
if(TARGET heddle::kokkos_kernels AND NOT HEDDLE_GPU)
  target_link_libraries(blas_peers INTERFACE heddle::kokkos_kernels)
  target_compile_definitions(blas_peers INTERFACE HEDDLE_BENCH_KOKKOS_KERNELS)
endif()
if(HEDDLE_BLAS_PEERS AND EXISTS ${HEDDLE_BLAS_PEERS}/include/eigen3 AND NOT HEDDLE_GPU)
  target_include_directories(blas_peers SYSTEM INTERFACE ${HEDDLE_BLAS_PEERS}/include/eigen3)
  target_compile_definitions(blas_peers INTERFACE HEDDLE_BENCH_EIGEN)
endif()

if(HEDDLE_BLAS_PEERS AND EXISTS ${lib}/libxsmm.so.2 AND NOT HEDDLE_GPU)
  target_compile_options(bench-blas PRIVATE -idirafter${HEDDLE_BLAS_PEERS}/include)
  target_compile_definitions(bench-blas PRIVATE HEDDLE_BENCH_LIBXSMM)
  target_link_libraries(bench-blas PRIVATE ${lib}/libxsmm.so.2)
  # It needs a newer C library than Debian 12's, so the program gets the one beside it.
  file(GLOB loader ${HEDDLE_BLAS_PEERS}/*/sysroot/lib64/ld-linux-*)
  if(loader)
    cmake_path(GET loader PARENT_PATH newer)
    target_link_options(bench-blas PRIVATE
      "LINKER:--allow-shlib-undefined,--dynamic-linker=${loader},--disable-new-dtags"
      "LINKER:-rpath,${newer}:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  endif()
endif()
