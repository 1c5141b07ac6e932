// Eigen's LU and Cholesky: with fixed sizes up to 16, and without its closed forms.
#include "batched/linear.hpp"

#ifdef HEDDLE_BENCH_EIGEN
#include <Eigen/Cholesky>
#include <Eigen/LU>
#endif

namespace bench {

#ifdef HEDDLE_BENCH_EIGEN
template <int Size>
static std::vector<wide::Way<double>> at_size(const wide::Case& c) {
  using Matrix = Eigen::Matrix<double, Size, Size>;
  using Vector = Eigen::Vector<double, Size>;
  const auto way = [&](auto solver, auto finish) {
    return std::vector{wide::Way<double>{
        Size > 0 ? "fixed" : "dynamic", [=](const wide::Arrays<double>& p) mutable {
          finish(solver.compute(Eigen::Map<const Matrix>(p.a, c.n, c.n)), p);
        }}};
  };
  const auto solve = [n = c.n](const auto& solver, const wide::Arrays<double>& p) {
    Eigen::Map<Vector>(p.x, n) = solver.solve(Eigen::Map<const Vector>(p.b, n));
  };
  if (c.operation == wide::Operation::posv) return way(Eigen::LLT<Matrix>(c.n), solve);
  if (c.operation == wide::Operation::gesv) return way(Eigen::PartialPivLU<Matrix>(c.n), solve);
  return way(Eigen::PartialPivLU<Matrix>(c.n),
             [n = c.n](const auto& solver, const wide::Arrays<double>& p) {
               Eigen::Map<Matrix>(p.x, n, n) = solver.inverse();
             });
}
#endif

std::vector<wide::Way<double>> linear_by_eigen([[maybe_unused]] const wide::Case& c) {
#ifdef HEDDLE_BENCH_EIGEN
  return c.n == 3    ? at_size<3>(c)
         : c.n == 4  ? at_size<4>(c)
         : c.n == 8  ? at_size<8>(c)
         : c.n == 16 ? at_size<16>(c)
                     : at_size<Eigen::Dynamic>(c);
#else
  return {};
#endif
}

}  // namespace bench
