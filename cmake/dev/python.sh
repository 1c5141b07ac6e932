# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The Python package: its tools, its checks and its benchmark.

python=$deps/python/bin/python

# python_environment FOLDER PACKAGE...
python_environment() {
  say "installing ${*:2} from PyPI"
  local system=python3
  if on_debian_12; then system=/usr/bin/python3; fi
  quietly "$system" -m venv "$1"
  quietly "$1/bin/python" -m pip install "${@:2}"
}

make_python_environment() {
  python_environment "$1" numpy==2.4.6 nanobind==3.1.0 scikit-build-core==1.2.1 build==1.6.1 \
    pytest==9.2.0 hypothesis==6.179.0 mypy==2.5.0 threadpoolctl==3.8.0
}

use_python() {
  use_toolchain
  need python3:python3 python3-venv python3-dev
  stop_if_lacking
  once python make_python_environment
}

# Its kernels have the commands of the release preset's, so ccache compiles them once for both.
install_python_package() {
  use_python
  say "building and installing the Python package"
  CXX=${CXX:-c++} CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores} \
    quietly "$python" -m pip install --no-build-isolation --no-deps --force-reinstall \
    --config-settings=build-dir=build/python .
}

lane_python() {
  install_python_package
  local set
  export HYPOTHESIS_STORAGE_DIRECTORY=build/python/hypothesis OMP_WAIT_POLICY=passive
  for set in auto avx2 baseline; do
    HEDDLE_MAX_ISA=$set "$python" -B -m pytest -q -p no:cacheprovider --doctest-glob='*.md' tests/python docs/python.md README.md
  done
  (cd build/python && "$python" -m mypy.stubtest --concise heddle.linalg)
}

# lint_python CLANG_TIDY.
lint_python() {
  use_python
  "$python" -m mypy --strict --cache-dir build/lint/mypy-package backends/python/heddle
  MYPYPATH=backends/python "$python" -m mypy --strict --ignore-missing-imports \
    --cache-dir build/lint/mypy-package benchmarks/python/run.py
  local folders
  mapfile -t folders < <("$python" -c 'import nanobind, numpy, sysconfig
print(nanobind.include_dir(), numpy.get_include(), sysconfig.get_path("include"), sep="\n")')
  quietly "$1" --quiet backends/python/native.cpp -- -std=c++20 -Wall -Wextra -Ibackends/c/include \
    "${folders[@]/#/-isystem}"
}

# NumPy's OpenBLAS chooses its best kernels, unless these variables hold it to others.
bench_python() {
  install_python_package
  env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE "$python" benchmarks/python/run.py "$@"
}
