heddle_add_test(blas microkernels.cpp gemm.cpp plan.cpp)
heddle_add_gpu_test(blas-gpu gpu.cpp in_kernel.cpp gemv_syrk.cpp)

if(TARGET heddle::kokkos_kernels)
  heddle_add_test(kokkos-kernels kokkos_kernels.cpp)
  target_link_libraries(test-kokkos-kernels PRIVATE heddle::kokkos_kernels)
  target_compile_options(test-kokkos-kernels PRIVATE -O0)
else()
  heddle_skip_test(kokkos-kernels "Kokkos Kernels was not found")
endif()

if(TARGET heddle::blis)
  heddle_add_test(blis blis.cpp)
  target_link_libraries(test-blis PRIVATE heddle::blis)
else()
  heddle_skip_test(blis "BLIS was not found")
endif()

find_program(HEDDLE_XBLAT3 xblat3d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
if(HEDDLE_XBLAT3 AND TARGET heddle-netlib AND NOT CMAKE_CXX_FLAGS_RELEASE MATCHES sanitize)
  add_dependencies(tests heddle-netlib)
  foreach(type s d c z)
    add_test(NAME "netlib: xblat3${type} passes"
      COMMAND ${CMAKE_COMMAND} -DTYPE=${type} -DXBLAT3D=${HEDDLE_XBLAT3}
              -DLIBRARY=$<TARGET_FILE:heddle-netlib> -P ${CMAKE_CURRENT_SOURCE_DIR}/xblat3.cmake)
  endforeach()
else()
  heddle_skip_test(netlib "it needs Netlib's xblat3 programs, and a library without sanitizers")
endif()
