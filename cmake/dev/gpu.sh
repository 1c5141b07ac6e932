# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The lanes that compile for GPUs without having one, and the pack for a machine that has.

# gpu_headers FOLDER CUDA|HIP NAME DEFINITION...: a package of Debian's Kokkos 5 headers, set up for
# a GPU. It has no library, so nothing can be linked to it.
gpu_headers() {
  local folder=$1 backend=$2 name=$3 part
  shift 3
  once kokkos5 unpack_kokkos5
  cp -r "$deps/kokkos5/usr/include/kokkos" "$folder/include"
  cd "$folder/include" || return
  sed -i "s/KOKKOS_ENABLE_OPENMP$/KOKKOS_ENABLE_SERIAL$(printf '\\n#define KOKKOS_%s' "ENABLE_$backend" "$@")/" \
    KokkosCore_config.h
  for part in Declare Fwd; do
    sed -i "s/.*_OPENMP.hpp>/&\n&/; s/OPENMP/SERIAL/; s/OPENMP/$backend/" "KokkosCore_Config_${part}Backend.hpp"
  done
  echo "#include <setup/Kokkos_Setup_$name.hpp>" >>KokkosCore_Config_SetupBackend.hpp
  sed -i "s|/\* #undef \(DESUL_ATOMICS_ENABLE_$backend\) \*/|#define \1|" desul/atomics/Config.hpp
  cd "$OLDPWD" || return
  cat >"$folder/KokkosConfig.cmake" <<TEXT
set(Kokkos_ENABLE_$backend ON)
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE \${CMAKE_CURRENT_LIST_DIR}/include)
TEXT
}

unpack_cuda() {
  gpu_headers "$1" CUDA Cuda ENABLE_CUDA_LAMBDA ARCH_AMPERE ARCH_AMPERE80 'IMPL_ARCH_NVIDIA_GPU 80'
  from_pypi "$1/tools" nvidia-cuda-cuobjdump==13.2.86 nvidia-cuda-nvdisasm==13.2.86
}

# The device libraries must be no newer than the compiler, and the headers no older than ROCm 6.
unpack_hip() {
  say "unpacking HIP's headers and device libraries from Debian unstable and trixie"
  gpu_headers "$1" HIP HIP ARCH_AMD_GFX942 'ARCH_AMD_GPU "gfx942"'
  unpack unstable "$1/rocm" libamdhip64-dev
  unpack trixie "$1/rocm" rocm-device-libs-17
}

# A use_* function here sets `architectures`, and `launcher` to what the compile commands start with.

use_cuda() {
  command -v nvcc >/dev/null || die "this lane needs the CUDA toolkit, 12 or later, with nvcc on the PATH"
  once cuda unpack_cuda
  PATH=$PATH:$deps/cuda/tools/nvidia/cu13/bin
  architectures=(sm_80 sm_90)
  launcher="nvcc;-x;cu;--extended-lambda;--forward-unknown-to-host-compiler;--Werror;all-warnings"
  launcher+=";-gencode;arch=compute_80,code=sm_80;-gencode;arch=compute_90,code=sm_90"
  launcher+=";-Xcompiler;-Werror;-ccbin"
}

use_hip() {
  need clang-19:clang++-19 lld-19:ld.lld-19 clang-tools-19:clang-offload-bundler-19
  once hip unpack_hip
  architectures=(gfx90a gfx942)
  local rocm=$deps/hip/rocm/usr
  launcher=
  cmake_options+=("-DHEDDLE_ARCH_FLAGS=-march=native -xhip --offload-arch=gfx90a,gfx942 --rocm-path=$rocm \
    -isystem$rocm/include --rocm-device-lib-path=$(find "$rocm" -name bitcode) -Xarch_device -O3")
}

# check_gpu cuda|hip SOURCES ORDER...: compiles the objects whose paths match SOURCES, and reads the
# kernels of the given orders.
check_gpu() {
  local vendor=$1 sources=$2 lx objects architectures launcher
  shift 2
  use_toolchain
  need python3:python3 llvm-19:llvm-cxxfilt-19
  use_test_libraries
  (
    unset Kokkos_ROOT
    use_kokkos
    build release "${@/#/shapes-lx}"
  )
  use_benchmark
  "use_$vendor"
  quietly cmake --preset "$vendor" "${cmake_options[@]}" "-DKokkos_DIR=$deps/$vendor" \
    "-DCMAKE_CXX_COMPILER_LAUNCHER=$launcher"
  mapfile -t objects < <(ninja -C "build/$vendor" -t targets all | sed -n 's/\.o: .*/.o/p' |
    grep -E "$sources|machine-code-lx($(IFS='|' && echo "$*"))\." | grep -Ev 'rejected-|/alone/|check-isa|check-threads|heddle-ukr')
  ninja -C "build/$vendor" -k 0 -j "$(nproc)" "${objects[@]}"
  for lx; do
    python3 tests/machine_code/report.py \
      "build/$vendor/tests/machine_code/CMakeFiles/machine-code-lx$lx.dir/kernels.cpp.o" \
      "build/release/tests/shapes-lx$lx" "${architectures[@]}"
  done | tee "build/$vendor/kernels.txt"
}

unpack_nvshmem() { from_pypi "$1" nvidia-nvshmem-cu13==3.3.24; }
unpack_rccl() { unpack unstable "$1" librccl-dev; }

lane_cuda() {
  once nvshmem unpack_nvshmem
  cmake_options+=("-DNVSHMEM_ROOT=$deps/nvshmem/nvidia/nvshmem" "-DNCCL_ROOT=$(dirname "$(command -v nvcc)")/..")
  check_gpu cuda . 4 8 12
}

# Nothing is linked, so RCCL's header is enough.
lane_hip() {
  once rccl unpack_rccl
  cmake_options+=("-DRCCL_ROOT=$deps/rccl/usr" "-DHEDDLE_NCCL_LIBRARY=$deps/rccl/none.so")
  check_gpu hip . 4 8 12
}

# The part of those two that CI has time for.
lane_gpu() {
  (check_gpu cuda test-simt 8)
  (check_gpu hip test-simt 8)
}

# Stripped programs, the libraries that a bare machine lacks, and a script that runs them all.
pack() {
  local folder=build/pack/heddle programs=(tests/test-simt tests/test-sem-gpu tests/test-sweep-lx8
    tests/test-blas-gpu tests/test-batched-gpu tests/test-flow benchmarks/bench-sem benchmarks/bench-blas
    benchmarks/bench-batched benchmarks/bench-flow
    bin/heddle-poisson bin/heddle-info bin/heddle-tune)
  cmake_options+=(-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
  build pack "${programs[@]##*/}"
  rm -rf "$folder"
  install -D cmake/dev/run-pack.sh "$folder/run"
  install --strip -t "$folder" "${programs[@]/#/build/pack/}"
  ldd "${programs[@]/#/build/pack/}" |
    awk '$1 ~ /^lib(benchmark|boost|cudart|gomp|kokkos|metis|omp)/ { print $3 }' | sort -u |
    xargs -r install --strip -D -t "$folder/lib"
  say "carry $folder ($(du -sh "$folder" | cut -f1)) to the machine, and start its script 'run'"
}
