# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The lanes of `./dev check`. Each runs in a subshell, and fails if it cannot run.

# shellcheck disable=SC2034  # read by ./dev
lanes=(lint interface install fuzz clang sanitize threads kokkos5 kokkos5-quick isa python lapack validation mpich network slurm sweeps emulated cuda hip sycl gpu launches)

use_clang() { need clang-19:clang++-19 libomp-19-dev; }

unpack_ruff() { from_pypi "$1" ruff==0.12.0; }

# From version 22 it passes over system headers, which makes it several times as fast as Debian's.
install_clang_tidy() {
  command -v micromamba >/dev/null || die "this needs micromamba, to install conda-forge's clang-tidy"
  say "installing clang-tidy 22 from conda-forge, 1 GB"
  quietly micromamba create -y -p "$1/prefix" --override-channels -c conda-forge \
    clang-tools=22.1.0 clang-22=22.1.0 llvm-openmp=22.1.0
}

install_actionlint() {
  say "installing actionlint from conda-forge"
  quietly micromamba create -y -p "$1/prefix" --override-channels -c conda-forge actionlint=1.7
}

lane_lint() {
  use_toolchain
  need clang-format-19:clang-format-19 python3:python3 shellcheck:shellcheck
  use_clang
  use_kokkos
  use_test_libraries
  use_benchmark
  use_cross_compilers
  need mypy:mypy
  stop_if_lacking
  once ruff unpack_ruff
  once clang-tidy install_clang_tidy
  once actionlint install_actionlint
  "$deps/actionlint/prefix/bin/actionlint" .github/workflows/*.yml
  local tidy=$deps/clang-tidy/prefix/bin
  shellcheck --external-sources dev .ci/run cmake/dev/*.sh tests/*/*.sh benchmarks/*.sh
  "$deps/ruff/bin/ruff" check --no-cache --line-length 100 --select E,F,I,B,UP,ANN --ignore ANN401 \
    --per-file-ignores 'tests/python/*:ANN' tests examples benchmarks cmake backends
  "$deps/ruff/bin/ruff" format --no-cache --line-length 100 --check tests examples benchmarks cmake backends
  mypy --strict --no-site-packages --ignore-missing-imports --cache-dir build/lint/mypy \
    tests/machine_code/*.py tests/pack/{assemble,run}.py examples/flow/plot.py benchmarks/draw.py
  find include backends examples tests benchmarks -type f \( -name '*.[ch]pp' -o -name '*.[ch]' \) -print0 |
    xargs -0 clang-format-19 --dry-run -Werror
  lint_python "$tidy/clang-tidy"
  quietly cmake --preset lint "${cmake_options[@]}"
  # clang-tidy also reports the compiler's warnings, and the preset makes those errors.
  quietly python3 "$tidy/run-clang-tidy" -clang-tidy-binary "$tidy/clang-tidy" -p build/lint -quiet \
    -j "$cores" '^(?!.*/alone/).*\.c(pp|xx)$'
  # The back ends that this CPU's flags leave out.
  local target
  for target in -march=x86-64-v3 -march=x86-64-v4 '--target=riscv64-linux-gnu -march=rv64gcv' \
    '--target=aarch64-linux-gnu -march=armv9-a+sme+sme-f64f64 -DISA=Sme'; do
    echo "$target"
  done | quietly xargs -L 1 -P "$cores" "$tidy/clang-tidy" --quiet tests/isa/main.cpp -- \
    -std=c++20 -Wall -Wextra -Iinclude -Itests -Iexamples
}

# What a user sees: the documented names, the manual's code, the messages for mistakes, and an installed copy.
lane_interface() {
  use_toolchain
  use_kokkos
  write_manual
  run_tests release interface-tests --label-regex interface
}

lane_clang() {
  use_toolchain
  use_clang
  use_kokkos
  cmake_options+=(-DHEDDLE_TEST_EVERY_HEADER=ON)
  run_tests clang
}

lane_sanitize() {
  use_toolchain
  use_kokkos
  # Open MPI's usual address for the OpenSHMEM heap lies in the sanitizer's shadow memory.
  OMPI_MCA_sshmem_base_start_address=0x200000000000 run_tests sanitize
}

lane_threads() {
  use_toolchain
  use_kokkos
  use_test_libraries
  build threads check-threads
  OMP_NUM_THREADS=1 OMP_PROC_BIND=false TSAN_OPTIONS=halt_on_error=1 build/threads/tests/check-threads
}

# Every CPU kernel of every operator at every specialised order, the largest matrices, and more ranks.
lane_sweeps() {
  use_toolchain
  use_kokkos
  use_test_libraries
  build sweeps test-sem-kernels test-batched test-mpi test-mpi-multigrid
  ctest --test-dir build/sweeps --output-on-failure --no-tests=error --parallel "$cores" \
    -R '^(sem-kernels:|batched:|mpi: all|mpi: multigrid)' -E 'need no Kokkos'
}

# Every GPU kernel at every specialised order, and the solvers in every type.
lane_emulated() {
  use_toolchain
  use_kokkos
  use_test_libraries
  build sweeps sweeps test-batched-gpu
  ctest --test-dir build/sweeps --output-on-failure --no-tests=error --parallel "$cores" \
    -R '^(sweep|batched-gpu)'
}

# Debian unstable's Kokkos needs a newer C library, so its programs get that suite's loader.
unpack_kokkos5() {
  on_debian_12 || die "the kokkos5 lane needs Debian 12; elsewhere, run ./dev test with Kokkos_ROOT"
  say "unpacking Kokkos 5 and its C library from Debian unstable"
  unpack unstable "$1" libkokkos-dev libc6 libstdc++6 libgcc-s1 libgomp1 '?name(^libkokkos[0-9.]+$)'
  # Its CMake files hold an absolute path, and name two empty archives that it leaves out.
  local name libraries
  libraries=$1/usr/lib/$(c++ -dumpmachine)
  sed -i "s|\"/usr/include|\"$1/usr/include|" "$libraries/cmake/Kokkos/KokkosTargets.cmake"
  for name in algorithms simd; do ar rc "$libraries/libkokkos$name.a"; done
}

use_kokkos5() {
  use_toolchain
  once kokkos5 unpack_kokkos5
  local libraries
  libraries=$deps/kokkos5/usr/lib/$(c++ -dumpmachine)
  cmake_options+=("-DKokkos_ROOT=$deps/kokkos5/usr" "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined \
    -Wl,--dynamic-linker=$(echo "$libraries"/ld-linux-*) -Wl,--disable-new-dtags,-rpath,$libraries")
}

lane_kokkos5() {
  use_kokkos5
  run_tests kokkos5
}

# The part of that lane that CI has time for: the calls that the manual shows, of every family.
lane_kokkos5-quick() {
  use_kokkos5
  run_tests kokkos5-quick 'test-interface test-core test-comm' -R '^(interface: the library|core:|comm:)'
}

unpack_simde() {
  say "unpacking SIMDe from Debian trixie"
  unpack trixie "$1" libsimde-dev
}

use_cross_compilers() {
  use_clang
  need g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ g++-riscv64-linux-gnu:riscv64-linux-gnu-g++ \
    lld-19:ld.lld-19
}

# All that needs no Kokkos, on each instruction set. SIMDe's AVX-512 runs even on a CPU that has it.
lane_isa() {
  use_toolchain
  use_kokkos
  use_test_libraries
  use_cross_compilers
  need qemu-user:qemu-aarch64
  build release check-isa from-c fortran-dense fortran-sem
  if [[ $(uname -m) == x86_64 ]]; then tests/c/old_cpus.sh build/release/tests; fi
  if on_debian_12; then once simde unpack_simde; fi
  { if grep -qw avx512vl /proc/cpuinfo; then echo avx512 emulate; fi; build/release/tests/check-isa; } |
    CPLUS_INCLUDE_PATH=$deps/simde/usr/include xargs -L 1 -P "$cores" build/release/tests/check-isa
  aarch64-linux-gnu-g++ -std=c++20 -O2 -Iinclude -S -o - tests/isa/one_sided.cpp | grep -w dmb >/dev/null ||
    die "on Arm, no barrier stands between a one-sided transport's wait and its loads"
}

# LAPACK's own test programs, with Heddle's routines preloaded. Their reports stay in build/lapack.
lane_lapack() {
  use_toolchain
  use_kokkos
  need liblapack-test libblas3
  build release heddle-netlib
  local root=$PWD folder
  folder=/usr/lib/$(c++ -dumpmachine)/lapack
  mkdir -p build/lapack
  cd build/lapack || exit
  printf '%s\n' z c d s | xargs -I {} -P "$cores" cmake -DTYPE={} "-DFOLDER=$folder" \
    "-DLIBRARY=$root/build/release/lib/libheddle-netlib.so" -P "$root/tests/batched/lapack.cmake"
}

# The flow solver against known solutions. Its figures and plots stay in build/validation.
lane_validation() {
  use_toolchain
  use_kokkos
  use_mpi
  need python3-matplotlib
  build release heddle-flow
  /usr/bin/python3 tests/flow/validate.py build/release/bin/heddle-flow build/validation
}

lane_mpich() {
  use_toolchain
  use_kokkos
  use_mpi  # first, so that Open MPI stays the system's default
  need mpich libmpich-dev
  # Its ranks spin while they wait, so five on fewer cores take many minutes.
  local counts=12
  if ((cores >= 5)); then counts=125; fi
  run_tests mpich 'test-mpi test-mpi-multigrid' -R "^mpi: (all cases|multigrid) on [$counts] "
}

# use_cluster TARGET...: for tests that make hosts of their own, as root.
use_cluster() {
  use_toolchain
  use_kokkos
  use_test_libraries
  need iproute2:ip python3:python3
  build release "$@"
}

lane_network() {
  use_cluster test-mpi heddle-poisson
  as_root tests/cluster/two_hosts.sh build/release
}

lane_slurm() {
  need slurmctld slurmd slurm-client
  use_cluster heddle-poisson heddle-flow
  as_root tests/cluster/slurm.sh build/release
}

lane_install() {
  use_toolchain
  use_kokkos
  use_mpi
  need git:git
  use_python
  tests/project/routes.sh "${Kokkos_ROOT:-$deps/kokkos}"
  tests/project/library_routes.sh "${Kokkos_ROOT:-$deps/kokkos}" "$python"
}

# Each parser for FUZZ_SECONDS. Inputs that fail stay in build/fuzz.
lane_fuzz() {
  use_toolchain
  use_clang
  use_kokkos
  need libclang-rt-19-dev libboost-dev libmuparser-dev libassimp-dev pkgconf
  build fuzz fuzzers
  tests/fuzz/run.sh build/fuzz "${FUZZ_SECONDS:-600}"
}
