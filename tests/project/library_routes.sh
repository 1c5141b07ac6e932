#!/usr/bin/env bash
# The same as routes.sh for the compiled library and the Python package, with one instruction set.
# usage: library_routes.sh KOKKOS_PREFIX PYTHON
set -euo pipefail
kokkos=$(realpath "$1")
python=$2
# shellcheck source=tests/project/outside.sh
. "$(dirname "$0")/outside.sh"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-2}

# library PREFIX OPTION...
library() {
  echo "== $1"
  configure heddle "build-$1" -DHEDDLE_LIBRARY_SETS=baseline -DHEDDLE_ENABLE_FORTRAN=ON "${@:2}"
  cmake --build "build-$1" >/dev/null
  cmake --install "build-$1" --prefix first >/dev/null
  mv first "$1"
  rm -r "build-$1"
}

library without-kokkos -DHEDDLE_ENABLE_KOKKOS=OFF
project heddle/examples/c from-c "-DHeddle_ROOT=$work/without-kokkos"
from-c/from-c
read -ra flags < <(PKG_CONFIG_PATH=$work/without-kokkos/lib/pkgconfig pkg-config --cflags --libs heddle)
cc heddle/examples/c/main.c "${flags[@]}" -o by-hand-c
gfortran heddle/tests/fortran/{checks,dense}.f90 "${flags[@]}" -o by-hand-fortran
for program in by-hand-c by-hand-fortran; do LD_LIBRARY_PATH=without-kokkos/lib "./$program"; done
if configure heddle/examples/bands lacking "-DHeddle_ROOT=$work/without-kokkos" 2>lacking.txt; then exit 1; fi
grep "built without Kokkos" lacking.txt

library with-kokkos -DHEDDLE_BUILD_EXAMPLES=OFF -DHEDDLE_BUILD_LIBRARY=ON
project heddle/examples/fortran from-fortran "-DHeddle_ROOT=$work/with-kokkos"
for lx in 5 13; do OMP_NUM_THREADS=1 mpiexec -n 3 from-fortran/from-fortran "$lx"; done

"$python" -m build --no-isolation --sdist --outdir dist heddle >/dev/null
"$python" -m venv fresh
for source in dist/heddle-*.tar.gz "git+file://$work/heddle"; do
  echo "== pip install $source"
  CMAKE_ARGS=-DHEDDLE_LIBRARY_SETS=baseline fresh/bin/pip install --quiet --no-cache-dir "$source"
  fresh/bin/python -I -m doctest heddle/docs/python.md
  fresh/bin/pip uninstall --quiet --yes heddle
done
