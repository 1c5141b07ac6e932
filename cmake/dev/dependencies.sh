# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# What each verb of ./dev needs. A use_* function adds to `cmake_options`.

cmake_options=()

use_toolchain() {
  need "g++:${CXX:-c++}" cmake:cmake ninja-build:ninja ccache:ccache
  need 'libcli11-dev:<CLI/Version.hpp>' 'nlohmann-json3-dev:<nlohmann/json_fwd.hpp>'
}

# Debian 12 packages Kokkos without threads, so build it from the source of that package.
build_kokkos() {
  local work=$1/work
  need xz-utils:xz
  say "building Kokkos (Serial and OpenMP) from Debian's trilinos source, a 166 MB download"
  mkdir "$work"
  (cd "$work" && quietly suite_apt deb-src bookworm source --download-only trilinos)
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work" --strip-components=2 --wildcards \
    --no-wildcards-match-slash '*/packages/kokkos'
  quietly cmake -S "$work/kokkos" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_STANDARD=17 -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$1"
  quietly cmake --build "$work/build" --target install
  rm -r "$work"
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

unpack_catch2() {
  say "unpacking Catch2 3 from bookworm-backports"
  unpack bookworm-backports "$1" libcatch2-dev
}

use_test_libraries() {
  need 'libboost-context-dev:<boost/context/fiber.hpp>'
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
