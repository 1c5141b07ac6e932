# What `./dev pack` carries to a machine with a GPU. packed.txt lists their files.
if(HEDDLE_PACK)
  if(NOT HEDDLE_GPU OR NOT TARGET heddle-flow)
    message(FATAL_ERROR "The pack needs a Kokkos for CUDA or HIP, and all that heddle-flow needs")
  endif()
  set(heddle_packed
    test-simt test-sem-gpu test-sweep-lx8 test-blas-gpu test-batched-gpu test-flow
    bench-sem bench-blas bench-batched bench-flow
    heddle-poisson heddle-eig heddle-flow heddle-info heddle-tune)
  add_custom_target(packed DEPENDS ${heddle_packed})
  list(TRANSFORM heddle_packed REPLACE ".+" "$<TARGET_FILE:\\0>\n" OUTPUT_VARIABLE files)
  string(JOIN "" files ${files})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/packed.txt CONTENT "${files}")
endif()

add_subdirectory(../launches ${PROJECT_BINARY_DIR}/tests/launches)
