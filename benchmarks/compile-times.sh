#!/usr/bin/env bash
# The seconds that small programs take to compile at -O2 for this CPU: the best of three turns each.
# usage: compile-times.sh KOKKOS_PREFIX
set -euo pipefail
compile=("${CXX:-c++}" -std=c++20 -O2 -march=native -fopenmp "-I$(dirname "$0")/../include" -isystem "$1/include" -x c++ -c - -o /dev/null)
TIMEFORMAT=%R

# program NAME HEADER DECLARATION BODY
program() {
  local best
  best=$(for _ in 1 2 3; do
    time "${compile[@]}" ${DEFINE:+"$DEFINE"} <<CODE
#include <$2>
using Space = Kokkos::DefaultExecutionSpace;
$3;
int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  Kokkos::View<double**> a("a", 512, 512), b("b", 512, 512);
  $4;
}
CODE
  done 2>&1 | sort -n | sed -n 1p)
  printf '%6.1f  %s\n' "$best" "$1"
}

operator() { echo "heddle::sem::Helmholtz<Space, double, $1>(Space(), heddle::sem::Geometry<Space, double>(Space(), 8, a, a, a))(a, b)"; }

program "Kokkos alone" Kokkos_Core.hpp "" ""
program "eigh" heddle/batched.hpp "" "heddle::eigh(a)"
program "eigh, compiled elsewhere" heddle/batched.hpp "HEDDLE_BATCHED_EXTERN(double)" "heddle::eigh(a)"
DEFINE=-DHEDDLE_WITH_LIBRARY program "eigh, from the compiled library" heddle/batched.hpp "" "heddle::eigh(a)"
program "gemm" heddle/blas.hpp "" "heddle::gemm(a, a, b)"
program "Helmholtz, one kernel" heddle/sem.hpp "using namespace heddle::sem" "$(operator "8, AlongI<Rows::transpose, Prefetch::on>")"
program "Helmholtz, one order" heddle/sem.hpp "" "$(operator 8)"
program "Helmholtz, 15 orders" heddle/sem.hpp "" "$(operator heddle::sem::usual_sizes)"
program "Helmholtz, compiled elsewhere" heddle/sem.hpp "HEDDLE_SEM_EXTERN(heddle::sem::Helmholtz<Space, double>)" "$(operator heddle::sem::usual_sizes)"
program "Residual, up to order 5" heddle/flow.hpp "" "heddle::flow::Residual<Space, double, 5>({Space(), {{8, 8, 8}}, {}}, {})"
