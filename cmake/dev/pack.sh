# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The pack for a machine that has a GPU, and the lane that runs it without one.

capability=${CUDAARCHS:-90}

# No package has a Kokkos that links for CUDA, so this makes one of the host's 3.4. Its CMake files
# and its nvcc_wrapper know neither C++20 nor today's GPUs.
build_kokkos_for_cuda() {
  local cuda source
  say "building Kokkos for sm_$capability"
  cuda=$(dirname "$(readlink -f "$(command -v nvcc)")")/..
  cd "$1" || return
  cp -r "$deps/kokkos/include" .
  mkdir src
  cp "$deps"/trilinos/kokkos/core/src/{impl,Cuda}/*.cpp src

  sed -i 's/^#define KOKKOS_ENABLE_OPENMP$/#define KOKKOS_ENABLE_CUDA\n#define KOKKOS_ENABLE_CUDA_LAMBDA/' \
    include/KokkosCore_config.h
  sed -i 's/OPENMP/CUDA/' include/KokkosCore_Config_{Declare,Fwd}Backend.hpp
  echo '#include <setup/Kokkos_Setup_Cuda.hpp>' >>include/KokkosCore_Config_SetupBackend.hpp
  # Its half type no longer compiles.
  sed -i '0,/^#ifdef KOKKOS_ENABLE_CUDA/s//#if 0/' include/Cuda/Kokkos_Cuda_Half.hpp
  # It throws on a GPU that is newer than its table.
  sed -i "s/case 86: return 8;/case 86: case 87: case 89: case 90: case 100: case 120: return 8;/" \
    include/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp
  # Later versions no longer give every kernel the smallest L1 cache.
  sed -i '/cudaDeviceSetCacheConfig(cudaFuncCachePreferShared)/d' src/Kokkos_Cuda_Instance.cpp
  # Each launch would allocate, for a handle to the default instance.
  sed -i '/^Cuda::Cuda()$/{n;N;s/: m_space_instance(\(.*\)) {$/: m_space_instance([] { \
    static const auto* usual = new Impl::HostSharedPtr<Impl::CudaInternal>(\1); return *usual; }()) {/}' \
    src/Kokkos_Cuda_Instance.cpp
  if ! nvcc --version | grep -q 'release 12\.'; then  # CUDA 13 changed two calls
    sed -i 's/&cuda_node, 1))/\&cuda_node, nullptr, 1))/' include/Cuda/Kokkos_Cuda_Graph_Impl.hpp
    sed -i 's/bytes, space.cuda_device(),$/bytes, {cudaMemLocationTypeDevice, space.cuda_device()}, 0,/' \
      src/Kokkos_CudaSpace.cpp
  fi

  # As one file, it compiles ten times sooner. Two of its parts must come first for that.
  for source in src/Kokkos_{Error,HostSpace}.cpp src/*.cpp; do
    echo "#include \"$source\""
  done | awk '!seen[$0]++' >all.cpp
  quietly nvcc -x cu -std=c++20 --extended-lambda "-arch=sm_$capability" -ccbin "${CXX:-c++}" -O2 -DNDEBUG -w \
    -Xcompiler -fPIC -Iinclude{,/impl,/Cuda} -c all.cpp
  ar rcs libkokkoscore.a all.o
  rm -r src all.*
  cat >KokkosConfig.cmake <<TEXT
set(Kokkos_ENABLE_CUDA ON)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_compile_definitions(Kokkos::kokkos INTERFACE KOKKOS_DEPENDENCE)
target_include_directories(Kokkos::kokkos INTERFACE \${CMAKE_CURRENT_LIST_DIR}/include)
target_link_libraries(Kokkos::kokkos INTERFACE
  \${CMAKE_CURRENT_LIST_DIR}/libkokkoscore.a $cuda/lib64/libcudart_static.a dl rt pthread)
TEXT
  cd "$OLDPWD" || return
}

# build_pack TARGET...: in build/pack, on the Kokkos of Kokkos_ROOT or else on our own.
build_pack() {
  use_toolchain
  use_kokkos
  use_test_libraries
  use_benchmark
  cmake_options+=(-DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON -DHEDDLE_ENABLE_FORTRAN=OFF)
  # Every host of such a GPU has AVX2, and without it Heddle would warn.
  if [[ $(uname -m) == x86_64 ]]; then cmake_options+=(-DHEDDLE_ARCH_FLAGS=-march=x86-64-v3); fi
  if [[ ! ${Kokkos_ROOT:-} ]]; then
    need_nvcc
    [[ $capability =~ ^[0-9]+$ ]] || die "CUDAARCHS must be one compute capability, such as 80, but is '$capability'"
    stop_if_lacking
    once "kokkos-sm_$capability" build_kokkos_for_cuda
    # Machine code alone, and plain, since xz shrinks that further than nvcc does.
    cmake_options+=("-DKokkos_DIR=$deps/kokkos-sm_$capability" "-DCMAKE_CXX_COMPILER_LAUNCHER=$nvcc_launcher;\
-gencode;arch=compute_$capability,code=sm_$capability;--no-compress;-ccbin")
  fi
  build pack "$@"
}

build_programs_for_cpu() {
  local cmake_options=()
  unset Kokkos_ROOT CXX
  use_kokkos
  use_mpi
  build release heddle-poisson heddle-eig heddle-flow
}

# assemble FOLDER PROGRAM...: with the results that the same programs give on this CPU.
assemble() {
  need python3:python3
  (build_programs_for_cpu)
  rm -rf "$1"
  python3 -B tests/pack/assemble.py "$1" build/release/bin "${@:2}"
}

pack() {
  local archive=build/pack/heddle.tar.xz programs mib
  need xz-utils:xz
  rm -f "$archive"
  build_pack packed
  mapfile -t programs <build/pack/packed.txt
  assemble build/pack/heddle "${programs[@]}"
  say "compressing"
  tar -C build/pack --owner=0 --group=0 -c heddle | xz -6 --threads="$cores" --block-size=96MiB >"$archive.part"
  mib=$(du --apparent-size -m "$archive.part" | cut -f1)
  ((mib <= 48)) || die "the pack has $mib MiB, but may have 48"
  mv "$archive.part" "$archive"
  say "carry $archive ($mib MiB) to the GPU, and there: tar -xf heddle.tar.xz && heddle/run test"
}

# The pack's own cases must fail, since no kernel runs. Only the stand-in's faults count there, and
# a case that crashes or hangs.
lane_launches() {
  local programs verb folder=build/pack/launches
  unset Kokkos_ROOT
  capability=90
  use_cuobjdump
  need python3:python3
  build_pack launches
  ctest --test-dir build/pack/tests/launches --output-on-failure --no-tests=error --parallel "$cores"
  mapfile -t programs <build/pack/packed.txt
  assemble "$folder" "${programs[@]/*\//build/pack/stand-in/}"
  for verb in test programs bench; do
    "$folder/run" "$verb" --out "$folder/results" --minutes 20 >/dev/null || true
    grep -E "^$verb: .* 0 not run" "$folder/results/$verb.log" || die "see $folder/results/$verb.log"
  done
  if grep -E '^=== .*(stand-in: |ended with [A-Z]|stopped after|cannot be started|list of cases|status 127)' \
    "$folder"/results/*.log; then
    die "see the logs in $folder/results"
  fi
}
