#include "sem/common.hpp"

int main(int argc, char** argv) {
  bench::add_helmholtz_cases();
  bench::add_operator_cases();
  bench::add_solver_cases();
  bench::add_solve_cases();
  return bench::run_cases(argc, argv, bench::has_two_threads ? 2 : 1);
}
