# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The lanes that compile for GPUs without having one.

nvcc_launcher=$PWD/cmake/dev/nvcc.sh

need_nvcc() { command -v nvcc >/dev/null || die "this needs the CUDA toolkit, 12 or later, with nvcc on the PATH"; }

# gpu_headers FOLDER CUDA|HIP|SYCL NAME DEFINITION...: a package of Debian's Kokkos 5 headers, set up for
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

unpack_cuda() { gpu_headers "$1" CUDA Cuda ENABLE_CUDA_LAMBDA ARCH_AMPERE ARCH_AMPERE80 'IMPL_ARCH_NVIDIA_GPU 80'; }

unpack_cuobjdump() { from_pypi "$1" nvidia-cuda-cuobjdump==13.2.86 nvidia-cuda-nvdisasm==13.2.86; }

use_cuobjdump() {
  once cuobjdump unpack_cuobjdump
  PATH=$PATH:$deps/cuobjdump/nvidia/cu13/bin
}

# The device libraries must be no newer than the compiler, and the headers no older than ROCm 6.
unpack_hip() {
  say "unpacking HIP's headers and device libraries from Debian unstable and trixie"
  gpu_headers "$1" HIP HIP ARCH_AMD_GFX942 'ARCH_AMD_GPU "gfx942"'
  unpack unstable "$1/rocm" libamdhip64-dev
  unpack trixie "$1/rocm" rocm-device-libs-17
  # As a real Kokkos does, it gives its flags to all that link it.
  local rocm=$1/rocm/usr
  cat >>"$1/KokkosConfig.cmake" <<TEXT
target_compile_options(Kokkos::kokkos INTERFACE -xhip --offload-arch=gfx90a,gfx942 --rocm-path=$rocm
  -isystem$rocm/include --rocm-device-lib-path=$(find "$rocm" -name bitcode) "SHELL:-Xarch_device -O3")
TEXT
}

# A use_* function here sets `architectures`, and `launcher` to what the compile commands start with.

# Even what needs no Kokkos goes through nvcc, as it does in a user's source file.
use_cuda() {
  need_nvcc
  once cuda-headers unpack_cuda
  use_cuobjdump
  architectures=(sm_80 sm_90)
  launcher="$nvcc_launcher;--Werror;all-warnings;-Xcompiler;-Werror"
  launcher+=";-gencode;arch=compute_80,code=sm_80;-gencode;arch=compute_90,code=sm_90;-ccbin"
  cmake_options+=(-DCMAKE_CXX_FLAGS=-DKOKKOS_DEPENDENCE)
}

use_hip() {
  need clang-19:clang++-19 lld-19:ld.lld-19 clang-tools-19:clang-offload-bundler-19
  once hip-headers unpack_hip
  architectures=(gfx90a gfx942)
  launcher=
  cmake_options+=(-UHEDDLE_ARCH_FLAGS)
}

# nvcc can leave a kernel out of the device code without a word. planted.cpp has one, to prove that
# this is found.
check_no_kernel_is_missing() {
  local planted report
  report=$(python3 -B tests/machine_code/kernels.py check "${@/#/build/cuda/}" 2>&1) || true
  planted=$(grep -c '^build/.*/planted.cpp.o: ' <<<"$report") || die "the planted missing kernel was not found: $report"
  (($(grep -c '^[^ ]' <<<"$report") == planted)) || die "$report"
}

# check_no_test_is_left_out cuda|hip
check_no_test_is_left_out() {
  local absent others=(
    simt/faults simt/queue project/snippets machine_code/shapes # these need the emulator
    project/foreign_space                                       # this one needs a host as the default
    batched/without_kokkos                                      # this one must not have a GPU
    mpi/nccl                                                    # this one pretends to be NCCL
    isa/ fuzz/ threads/ launches/                               # these have lanes of their own
    project/rejected project/consumer/ project/mixed/           # these are compiled when they run
    blas/kokkos_kernels interface/backends)                     # no Kokkos Kernels fits these headers
  absent=$(comm -23 <(find "$PWD/tests" -name '*.cpp' | sort) <(ninja -C "build/$1" -t deps | tr -d ' ' | sort -u) |
    grep -Fv -f <(printf '/tests/%s\n' "${others[@]}")) || return 0
  die "the build for $1 leaves out these tests: $absent"
}

objects_of() { ninja -C "build/$1" -t targets all | sed -n '/CMakeFiles/s/\.o: .*/.o/p'; }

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
  quietly cmake --preset "$vendor" "${cmake_options[@]}" "-DKokkos_DIR=$deps/$vendor-headers" \
    "-DCMAKE_CXX_COMPILER_LAUNCHER=$launcher"
  mapfile -t objects < <(objects_of "$vendor" |
    grep -E "$sources|machine-code-lx($(IFS='|' && echo "$*"))\." | grep -Ev 'without-kokkos|rejected-|/alone/|check-isa|check-threads|heddle-ukr|stand_in')
  ninja -C "build/$vendor" -k 0 -j "$cores" "${objects[@]}"
  if [[ $vendor == cuda ]]; then check_no_kernel_is_missing "${objects[@]}"; fi
  for lx; do
    python3 -B tests/machine_code/report.py \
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
  check_no_test_is_left_out cuda
}

# Nothing is linked, so RCCL's header is enough.
lane_hip() {
  once rccl unpack_rccl
  cmake_options+=("-DRCCL_ROOT=$deps/rccl/usr" "-DHEDDLE_NCCL_LIBRARY=$deps/rccl/none.so")
  check_gpu hip . 4 8 12
  check_no_test_is_left_out hip
}

unpack_sycl() {
  command -v micromamba >/dev/null || die "this needs micromamba, to install conda-forge's DPC++"
  say "installing DPC++ 2025.3 from conda-forge, 2 GB"
  quietly micromamba create -y -p "$1/prefix" --override-channels -c conda-forge dpcpp_linux-64=2025.3
  gpu_headers "$1" SYCL SYCL
  echo 'target_compile_options(Kokkos::kokkos INTERFACE -fsycl -fno-sycl-id-queries-fit-in-int)' \
    >>"$1/KokkosConfig.cmake"
}

# The GPU tests and the programs, for Intel's GPUs. Then the dense kernels again, in sub-groups of 16.
lane_sycl() {
  use_toolchain
  use_kokkos
  use_test_libraries
  once sycl unpack_sycl
  local size objects sources='test-(simt|flow|interface|sweep-lx[0-9]+|[a-z]+-gpu)\.dir|^examples/|gpu_solvers'
  for size in 32 16; do
    quietly cmake --preset sycl "${cmake_options[@]}" "-DKokkos_DIR=$deps/sycl" -UKokkosKernels_ROOT \
      "-DCMAKE_CXX_COMPILER=$deps/sycl/prefix/bin/icpx" "-DCMAKE_CXX_FLAGS=-DHEDDLE_SYCL_SUB_GROUP_SIZE=$size"
    mapfile -t objects < <(objects_of sycl | grep -E "$sources" | grep -v heddle-ukr)
    ninja -C build/sycl -k 0 -j "$cores" "${objects[@]}"
    sources='test-(simt|blas-gpu)\.dir|gpu_solvers'
  done
}

# The part of the lanes cuda and hip that CI has time for.
lane_gpu() {
  (check_gpu cuda 'test-simt|launches-planted' 8)
  (check_gpu hip test-simt 8)
}
