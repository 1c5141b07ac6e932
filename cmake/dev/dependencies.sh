# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# What each verb of ./dev needs. A use_* function adds to `cmake_options`.

cmake_options=()

use_toolchain() {
  need "g++:${CXX:-c++}" cmake:cmake ninja-build:ninja ccache:ccache
  need 'libcli11-dev:<CLI/Version.hpp>' 'nlohmann-json3-dev:<nlohmann/json_fwd.hpp>'
  need 'libyaml-cpp-dev:<yaml-cpp/dll.h>'
}

# Open MPI brings OpenSHMEM. Elsewhere than on Debian 12, CMake takes what it finds.
use_mpi() {
  on_debian_12 || return 0
  need libopenmpi-dev openmpi-bin gfortran libcoarrays-openmpi-dev libmetis-dev libboost-stacktrace-dev
  need libhypre-dev libp4est-dev libhdf5-openmpi-dev libassimp-dev libmuparser-dev pkgconf
  cmake_options+=(-DHEDDLE_ENABLE_FORTRAN=ON)
}

# Debian 12 packages Kokkos without threads, so build it from the source of that package.
unpack_trilinos() {
  need xz-utils:xz
  say "fetching Kokkos and Kokkos Kernels in Debian's trilinos source, a 166 MB download"
  (cd "$1" && quietly suite_apt deb-src bookworm source --download-only trilinos)
  tar -xf "$1"/trilinos_*.orig.tar.* -C "$1" --strip-components=2 --wildcards \
    --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'
  rm "$1"/trilinos_*
}

# from_trilinos PREFIX OPTION...: installs the package that has the name of the prefix.
from_trilinos() {
  once trilinos unpack_trilinos
  say "building ${1##*/}"
  quietly cmake -S "$deps/trilinos/${1##*/}" -B "$1/work" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$1" "${@:2}"
  quietly cmake --build "$1/work" --target install
  rm -r "$1/work"
}

build_kokkos() { from_trilinos "$1" -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON; }

build_kokkos_kernels() {
  from_trilinos "$1" "-DKokkos_ROOT=$deps/kokkos" -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
    -DKokkosKernels_INST_DOUBLE=OFF
}

use_kokkos() {
  if [[ ! ${Kokkos_ROOT:-} ]]; then
    on_debian_12 || { lacking+=("libkokkos-dev (3.4 or later; set Kokkos_ROOT to its prefix)"); return; }
    once kokkos build_kokkos
  fi
  local kokkos=${Kokkos_ROOT:-$deps/kokkos}
  cmake_options+=("-DKokkos_ROOT=$kokkos" -UKokkos_DIR)
  # A Kokkos for CUDA slips nvcc in before the compiler, unless it finds ccache there.
  if grep -Eiqs '^set\(Kokkos_DEVICES .*CUDA' "$kokkos"/lib*/cmake/Kokkos/KokkosConfigCommon.cmake; then
    cmake_options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=)
  fi
}

# It must have been built on the same Kokkos, so with one of your own set KokkosKernels_ROOT too.
use_kokkos_kernels() {
  local root=${KokkosKernels_ROOT:-}
  if [[ ! $root && " ${cmake_options[*]} " == *" -DKokkos_ROOT=$deps/kokkos "* ]]; then
    once kokkos-kernels build_kokkos_kernels
    root=$deps/kokkos-kernels
  fi
  cmake_options+=("-DKokkosKernels_ROOT=$root" -UKokkosKernels_DIR)
}

unpack_catch2() {
  say "unpacking Catch2 3 from bookworm-backports"
  unpack bookworm-backports "$1" libcatch2-dev
}

use_test_libraries() {
  need libboost-context-dev  # its headers prove nothing: libboost-dev has them too
  need 'libblis-serial-dev:<blis.h>' libblas-test
  if on_debian_12; then need gdb:gdb; fi
  use_kokkos_kernels
  use_mpi
  cmake_options+=(-DHEDDLE_BUILD_TESTS=ON)
  if [[ ${Catch2_ROOT:-} ]] || have_header catch2/catch_version_macros.hpp; then return; fi
  on_debian_12 || { lacking+=("libcatch2-dev (version 3; or set Catch2_ROOT to its prefix)"); return; }
  once catch2 unpack_catch2
  cmake_options+=("-DCatch2_ROOT=$deps/catch2/usr")
}

use_benchmark() {
  need 'libbenchmark-dev:<benchmark/benchmark.h>'
  cmake_options+=(-DHEDDLE_BUILD_BENCHMARKS=ON)
}

# libCEED's wheels hold its C library and headers, each compiled for the CPU that built it:
# 0.12.0 needs AVX-512 and 0.11.0 needs AVX2. A peer that cannot be had is reported as missing.
use_sem_peers() {
  local version=0.11.0 folder
  if grep -qsw avx512vl /proc/cpuinfo; then version=0.12.0; fi
  folder=$deps/libceed-$version
  if [[ ! ${libceed_ROOT:-} && ! -e $folder ]] && grep -qsw avx2 /proc/cpuinfo; then
    (from_pypi "$folder" "libceed==$version") || say "going on without libCEED"
  fi
  cmake_options+=("-Dlibceed_ROOT=${libceed_ROOT:-$folder/libceed}" '-ULIBCEED_*')
}

install_blas_peers() {
  say "installing OpenBLAS, BLIS, MKL, libxsmm and Eigen from conda-forge, 1.3 GB"
  quietly micromamba create -y -p "$1/prefix" --override-channels -c conda-forge openblas=0.3.34 \
    blis=2.0 mkl-devel=2025.3 libxsmm=2.0 eigen=5.0 sysroot_linux-64=2.39
}

# The peers start threads of their own, which must not inherit a binding to one core.
use_blas_peers() {
  need clang-19:clang++-19
  use_kokkos_kernels
  if [[ ! ${BlasPeers_ROOT:-} ]] && ! (once blas-peers install_blas_peers); then
    say "going on without most peers; they need micromamba and x86-64, or BlasPeers_ROOT"
  fi
  cmake_options+=("-DHEDDLE_BLAS_PEERS=${BlasPeers_ROOT:-$deps/blas-peers/prefix}")
  export OMP_PROC_BIND=false
}

# Its peers are Heddle's own plans, and it needs Fortran.
use_library_peers() { use_mpi; }

use_batched_peers() { use_blas_peers; }
use_wide_peers() { use_blas_peers; }

# Its peers are Heddle's own transports. Open MPI binds each of two ranks to a core.
use_comm_peers() {
  use_mpi
  # shellcheck disable=SC2034  # read by ./dev
  runner=(env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpiexec -n 2)
}

# Its first rank has two threads.
use_flow_peers() {
  use_comm_peers
  runner+=(--bind-to none)
  export OMP_PROC_BIND=false
}
