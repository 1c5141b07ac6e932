#include "blas/common.hpp"

int main(int argc, char** argv) {
  if (!bench::on_gpu) bench::add_gemm_cases();
  bench::add_batched_cases();
  return bench::run_cases(argc, argv, bench::has_two_threads ? 2 : 1, {"GFLOP/s", 1e9});
}
