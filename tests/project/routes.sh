#!/usr/bin/env bash
# Brings Heddle into projects outside the checkout in each usual way, and runs what they build.
# usage: routes.sh KOKKOS_PREFIX
set -euo pipefail
kokkos=$(realpath "$1")
# shellcheck source=tests/project/outside.sh
. "$(dirname "$0")/outside.sh"

configure heddle library -DHEDDLE_BUILD_EXAMPLES=OFF
cmake --install library --prefix first >/dev/null
mv first moved
(cd library && cpack >/dev/null)
mkdir archive
tar -xf library/heddle-*.tar.gz -C archive --strip-components=1
rm -r library

project heddle/examples/bands installed "-DHeddle_ROOT=$work/moved"
for n in 1 3 17 70; do installed/bands "$n"; done
project heddle/examples/deformation from-archive "-DHeddle_ROOT=$work/archive"
from-archive/deformation
project heddle/examples/custom_policy own-kernel "-DHeddle_ROOT=$work/moved"
own-kernel/custom_policy | grep POINT_BY_POINT

echo "== a missing component"
if configure heddle/tests/project/consumer lacking "-DHeddle_ROOT=$work/moved" -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON 2>lacking.txt; then exit 1; fi
grep "component 'json' needs nlohmann" lacking.txt

echo "== a machine without MPI"
mkdir with-mpi
printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(WithMpi CXX)' 'find_package(Heddle REQUIRED COMPONENTS mpi)' >with-mpi/CMakeLists.txt
# FindMPI has three ways to look, and all must fail.
hidden=(-DMPI_SKIP_COMPILER_WRAPPER=ON -DMPI_SKIP_GUESSING=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)
if configure with-mpi no-mpi "-DHeddle_ROOT=$work/moved" "${hidden[@]}" 2>lacking.txt; then
  echo "Heddle's component 'mpi' was found with MPI hidden" >&2
  exit 1
fi
grep "component 'mpi' needs MPI" lacking.txt

project heddle/tests/project/parent fetched "-DURL=file://$work/heddle"
fetched/solve
project heddle/tests/project/parent as-subdirectory "-DFOLDER=$work/heddle"
as-subdirectory/solve
if find fetched as-subdirectory -name '*.o' ! -path '*/solve.dir/*' | grep .; then
  echo "Heddle has compiled these for a parent that wants only its headers" >&2
  exit 1
fi

echo "== the archive's manual, and copies of include/"
ls archive/share/doc/Heddle/{README.md,docs/getting-started.md}
cp -r heddle/include alone
cp -rL heddle/include vendored
for header in alone/heddle/{batched,blas,comm,core,flow,sem,simd,simt,tune}.hpp; do
  preprocess=("${CXX:-c++}" -std=c++20 -fopenmp -isystem "$kokkos/include" -Wfatal-errors -E -x c++ -o /dev/null)
  "${preprocess[@]}" -Ivendored - <<<"#include <${header#alone/}>"
  if "${preprocess[@]}" -Ialone - <<<"#include <${header#alone/}>" 2>lacking.txt; then exit 1; fi
  grep -m1 'error: .*use cp -rL' lacking.txt
done

echo "== a plain -I, and two instruction sets in one program"
compile=("${CXX:-c++}" -std=c++20 -O2 -fopenmp -Imoved/include -isystem "$kokkos/include")
"${compile[@]}" -c heddle/tests/project/mixed/part.cpp -DPART=baseline -o baseline.o &
"${compile[@]}" -c heddle/tests/project/mixed/part.cpp -DPART=native -march=native -o native.o
wait $!
# The linker keeps the first copy of what both have, such as the standard library's functions.
"${compile[@]}" heddle/tests/project/mixed/main.cpp baseline.o native.o "-L$kokkos/lib" -lkokkoscore -ldl -o mixed
./mixed both
