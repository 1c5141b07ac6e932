// Eigen's symmetric solvers: with fixed sizes up to 16, and apart from those its closed form.
#include "batched/problem.hpp"

#ifdef HEDDLE_BENCH_EIGEN
#include <Eigen/Eigenvalues>
#endif

namespace bench {

#ifdef HEDDLE_BENCH_EIGEN
template <int Size, Number N>
static Ways at_size(const Problem<N>& given) {
  using Matrix = Eigen::Matrix<N, Size, Size>;
  using Solver = std::conditional_t<heddle::Real<N>, Eigen::SelfAdjointEigenSolver<Matrix>,
                                    Eigen::GeneralizedSelfAdjointEigenSolver<Matrix>>;
  return {way(Size > 0 ? "fixed" : "dynamic", given,
              [solver = Solver(given.n)](const Problem<N>& p) mutable {
                const Eigen::Map<const Matrix> a(p.a, p.n, p.n), b(p.b, p.n, p.n);
                const int job = p.vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly;
                if constexpr (heddle::Real<N>) {
                  solver.compute(a, job);
                } else {
                  solver.compute(a, b, job);
                }
                Eigen::Map<Eigen::Vector<RealOf<N>, Size>>(p.w, p.n) = solver.eigenvalues();
                if (p.vectors) Eigen::Map<Matrix>(p.u, p.n, p.n) = solver.eigenvectors();
              })};
}
#endif

/// The real cases are standard problems, and the complex one is generalised.
template <Number N>
Ways eigh_by_eigen([[maybe_unused]] const Problem<N>& p) {
#ifdef HEDDLE_BENCH_EIGEN
  if constexpr (heddle::Real<N>) {
    if (p.n == 3) return at_size<3>(p);
    if (p.n == 8) return at_size<8>(p);
  }
  if constexpr (std::same_as<N, double>) {
    if (p.n == 4) return at_size<4>(p);
    if (p.n == 16) return at_size<16>(p);
  }
  return at_size<Eigen::Dynamic>(p);
#else
  return {};
#endif
}

template <Number N>
Ways eigh_in_closed_form([[maybe_unused]] const Problem<N>& given) {
#ifdef HEDDLE_BENCH_EIGEN
  using Matrix = Eigen::Matrix3<N>;
  return {way("computeDirect", given,
              [solver = Eigen::SelfAdjointEigenSolver<Matrix>()](const Problem<N>& p) mutable {
                solver.computeDirect(Eigen::Map<const Matrix>(p.a), p.vectors
                                                                        ? Eigen::ComputeEigenvectors
                                                                        : Eigen::EigenvaluesOnly);
                Eigen::Map<Eigen::Vector3<N>>(p.w) = solver.eigenvalues();
                if (p.vectors) Eigen::Map<Matrix>(p.u) = solver.eigenvectors();
              })};
#else
  return {};
#endif
}

template Ways eigh_in_closed_form(const Problem<float>&);
template Ways eigh_in_closed_form(const Problem<double>&);
template Ways eigh_by_eigen(const Problem<float>&);
template Ways eigh_by_eigen(const Problem<double>&);
template Ways eigh_by_eigen(const Problem<std::complex<double>>&);

}  // namespace bench
