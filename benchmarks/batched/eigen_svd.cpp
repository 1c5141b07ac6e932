// Eigen's SVDs: Jacobi's with fixed sizes up to 16, and divide and conquer above.
#include "batched/problem.hpp"

#ifdef HEDDLE_BENCH_EIGEN
#include <Eigen/SVD>
#endif

namespace bench {

#ifdef HEDDLE_BENCH_EIGEN
constexpr int both_sides = Eigen::ComputeFullU | Eigen::ComputeFullV;

template <int Size, Number N, int Job = both_sides>
static Ways at_size(const Problem<N>& given) {
  using Matrix = Eigen::Matrix<N, Size, Size>;
  using Solver =
      std::conditional_t<(Size > 0), Eigen::JacobiSVD<Matrix, Job | Eigen::NoQRPreconditioner>,
                         Eigen::BDCSVD<Matrix, Job>>;
  return {way(Size > 0 ? "JacobiSVD" : "BDCSVD", given,
              [solver = Solver(given.n, given.n)](const Problem<N>& p) mutable {
                solver.compute(Eigen::Map<const Matrix>(p.a, p.n, p.n));
                Eigen::Map<Eigen::Vector<N, Size>>(p.w, p.n) = solver.singularValues();
                if (!p.vectors) return;
                Eigen::Map<Matrix>(p.u, p.n, p.n) = solver.matrixU();
                Eigen::Map<Matrix>(p.vh, p.n, p.n) = solver.matrixV().transpose();
              })};
}
#endif

/// Only double has all of them, since each takes long to compile.
template <Number N>
Ways svd_by_eigen([[maybe_unused]] const Problem<N>& p) {
#ifdef HEDDLE_BENCH_EIGEN
  if (p.n == 3) return p.vectors ? at_size<3>(p) : at_size<3, N, 0>(p);
  if (p.n == 8) return p.vectors ? at_size<8>(p) : at_size<8, N, 0>(p);
  if constexpr (std::same_as<N, double>) {
    if (p.vectors)
      return p.n == 4 ? at_size<4>(p) : p.n == 16 ? at_size<16>(p) : at_size<Eigen::Dynamic>(p);
  }
#endif
  return {};
}

template Ways svd_by_eigen(const Problem<float>&);
template Ways svd_by_eigen(const Problem<double>&);

Ways polar_by_eigen([[maybe_unused]] const Problem<double>& given) {
#ifdef HEDDLE_BENCH_EIGEN
  return {way("JacobiSVD", given, [](const Problem<double>& p) {
    using Matrix = Eigen::Matrix3d;
    const Eigen::JacobiSVD<Matrix, both_sides | Eigen::NoQRPreconditioner> svd{
        Eigen::Map<const Matrix>(p.a)};
    Eigen::Map<Matrix>(p.u).noalias() = svd.matrixU() * svd.matrixV().transpose();
    Eigen::Map<Matrix>(p.vh).noalias() =
        svd.matrixV() * svd.singularValues().asDiagonal() * svd.matrixV().transpose();
  })};
#else
  return {};
#endif
}

}  // namespace bench
