// Eigen with sizes that are known at run time. It is compiled for float and for double, each with
// its complex numbers.
#include <algorithm>

#include "wide/case.hpp"

#ifdef HEDDLE_BENCH_EIGEN
#include <Eigen/Dense>
#endif

namespace bench::wide {

/// It is left out where it takes many times as long as the libraries.
template <class N>
  requires std::is_object_v<N>
std::vector<Way<N>> by_eigen([[maybe_unused]] const Case& c) {
#ifdef HEDDLE_BENCH_EIGEN
  using enum Operation;
  using Matrix = Eigen::Matrix<N, Eigen::Dynamic, Eigen::Dynamic>;
  using Values = Eigen::Map<Eigen::Vector<typename Matrix::RealScalar, Eigen::Dynamic>>;
  using In = Eigen::Map<const Matrix>;
  using Out = Eigen::Map<Matrix>;
  const Shapes s(c);
  const int order = std::min(c.m, c.n);
  const auto way = [&](auto run) {
    return std::vector{Way<N>{"eigen", [=](const Arrays<N>& p) mutable {
                                run(In(p.a, s.a.m, s.a.n), In(p.b, s.b.m, s.b.n),
                                    Out(p.x, s.x.m, s.x.n), p);
                              }}};
  };
  if (c.operation == eigh && order <= 100) {
    return way(
        [=, solver = Eigen::SelfAdjointEigenSolver<Matrix>(c.n)](In a, In, Out x, auto& p) mutable {
          solver.compute(a, c.vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
          Values(p.w, c.k) = solver.eigenvalues().head(c.k);
          if (c.vectors) x = solver.eigenvectors().leftCols(c.k);
        });
  }
  if (c.operation == svd && order <= 16) {
    const auto with = [&](auto solver) {
      return way([=](In a, In, Out x, auto& p) mutable {
        solver.compute(a);
        Values(p.w, order) = solver.singularValues();
        if (!c.vectors) return;
        x = solver.matrixU();
        Out(p.y, order, c.n) = solver.matrixV().adjoint();
      });
    };
    return with(Eigen::JacobiSVD<Matrix>(
        c.m, c.n, c.vectors ? Eigen::ComputeThinU | Eigen::ComputeThinV : 0));
  }
  if (c.operation == gemm) {
    return way([=](In a, In b, Out x, auto&) {
      const auto product = [&](const auto& left, const auto& right) {
        if (!c.adds) x.setZero();
        x.noalias() += left * right;
      };
      if (c.transposes_a) {
        c.transposes_b ? product(a.adjoint(), b.adjoint()) : product(a.adjoint(), b);
      } else {
        c.transposes_b ? product(a, b.adjoint()) : product(a, b);
      }
    });
  }
  if (c.operation == gesv || c.operation == inv || c.operation == getrf) {
    return way([=, lu = Eigen::PartialPivLU<Matrix>(c.n)](In a, In b, Out x, auto&) mutable {
      lu.compute(a);
      if (c.operation == getrf) x = lu.matrixLU();
      if (c.operation == inv) x = lu.inverse();
      if (c.operation == gesv && c.k == 1) x.col(0) = lu.solve(b.col(0));
      if (c.operation == gesv && c.k > 1) x = lu.solve(b);
    });
  }
  if (c.operation == posv || c.operation == potrf) {
    return way([=, llt = Eigen::LLT<Matrix>(c.n)](In a, In b, Out x, auto&) mutable {
      llt.compute(a);
      if (c.operation == potrf) x = llt.matrixLLT();
      if (c.operation == posv && c.k == 1) x.col(0) = llt.solve(b.col(0));
      if (c.operation == posv && c.k > 1) x = llt.solve(b);
    });
  }
  if (c.operation == geqrf ||
      (c.operation == lstsq && c.m >= c.n && c.structure == Structure::random)) {
    return way(
        [=, factors = Eigen::HouseholderQR<Matrix>(c.m, c.n)](In a, In b, Out x, auto&) mutable {
          factors.compute(a);
          if (c.operation == geqrf) x = factors.matrixQR();
          if (c.operation == lstsq) x = factors.solve(b);
        });
  }
#endif
  return {};
}

template std::vector<Way<HEDDLE_REAL>> by_eigen(const Case&);
template std::vector<Way<std::complex<HEDDLE_REAL>>> by_eigen(const Case&);

}  // namespace bench::wide
