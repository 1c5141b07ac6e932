#include "wide/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <heddle/core/error.hpp>
#include <heddle/core/integers.hpp>

namespace bench::wide {
namespace {

using enum Operation;
using Index = Dense::Index;

template <std::invocable<Index, Index> Entry>
Dense tabulate(Index m, Index n, const Entry& entry) {
  Dense x{m, n};
  for (Index at = 0; at < m * n; ++at) x.entries[at] = entry(at % m, at / m);
  return x;
}

Dense part_of(const Dense& x, Index lowest, Index highest) {
  return tabulate(x.m, x.n, [&](Index i, Index j) {
    return i - j >= lowest && i - j <= highest ? x(i, j) : 0.0;
  });
}

double squares(const Dense& x) {
  return std::transform_reduce(x.entries.begin(), x.entries.end(), 0.0, std::plus{},
                               [](auto entry) { return std::norm(entry); });
}

}  // namespace

Inputs inputs_of(const Case& c, int number, examples::Precision precision) {
  std::uint64_t next = 0;
  const auto uniform = [&] { return 2.0 * heddle::detail::random_fraction(number, next++) - 1; };
  const auto random = [&](Extents e) {
    return tabulate(e.m, e.n, [&](Index, Index) {
      const double re = uniform();
      return std::complex(re, c.type >= Type::c64 ? uniform() : 0);
    });
  };
  const auto definite = [&](const Dense& x) {
    return tabulate(x.m, x.n, [h = x.hermitian()](Index i, Index j) {
      return h(i, j) + (i == j ? 3 * std::sqrt(static_cast<double>(h.n)) : 0);
    });
  };
  const Shapes shapes(c);
  const int order = std::min(c.m, c.n);
  const bool hermitian = c.operation == eigh || c.operation == hegv;
  Dense a = random(shapes.a);
  if (c.structure == Structure::low_rank || c.structure == Structure::clustered) {
    const int rank = c.structure == Structure::low_rank ? (order + 1) / 2 : 1 + order / 8;
    const Dense u = random({c.m, rank});
    a = u * (hermitian ? u.adjoint() : random({rank, c.n}));
    for (int j = 0; j < order && c.structure == Structure::clustered; ++j) a(j, j) += 1;
  } else if (c.structure == Structure::graded) {
    const auto scale = [&](Index j, Index n) {
      return std::pow(precision.ulp, static_cast<double>(j) / static_cast<double>(n) / 2);
    };
    a = tabulate(c.m, c.n, [&](Index i, Index j) {
      return a(i, j) * scale(j, c.n) * (hermitian ? scale(i, c.m) : 1);
    });
  } else if (c.structure == Structure::banded) {
    a = part_of(a, -3, 3);
  }
  if (hermitian) a = a.hermitian();
  if (c.operation == posv || c.operation == potrf) a = definite(a);
  if (c.operation == trsm) a = part_of(definite(a), 0, c.n);
  const Dense b = c.operation == ormqr ? Dense{shapes.b.m, shapes.b.n} : random(shapes.b);
  return {a, c.operation == hegv ? definite(b) : b};
}

void check(const Case& c, const Inputs& in, const Outputs& out, examples::Precision precision) {
  const Dense &a = in.a, &b = in.b, &x = out.x;
  const auto longest = static_cast<double>(std::max({c.m, c.n, c.k}));
  const auto expect = [&](double error, double size) {
    if (!(error <= examples::Ratios::limit * longest * precision.ulp * size))
      heddle::detail::fail("its error is ", error / (size * precision.ulp), " roundings");
  };
  const auto same = [&](const Dense& found, const Dense& right) {
    expect((found - right).norm(), right.norm());
  };
  const auto solves = [&](const Dense& right) {
    expect((a * x - right).norm(), a.norm() * x.norm());
  };
  const Index far = std::max(c.m, c.n);
  const double values = std::inner_product(out.w.begin(), out.w.end(), out.w.begin(), 0.0);
  switch (c.operation) {
    case eigh:
    case hegv:
    case svd:
      if (!c.vectors) {  // of a pencil's values alone, only the order is checked
        if (c.operation != hegv) expect(std::abs(values - squares(a)), squares(a));
        expect(c.operation == svd || std::ranges::is_sorted(out.w) ? 0 * values : 1, 0);
      } else {
        const examples::Ratios ratios =
            c.operation == svd ? examples::ratios(a, x, out.w, out.y, precision)
                               : pair_ratios(a, c.operation == hegv ? b : Dense::identity(c.n),
                                             out.w, x, precision);
        // The vectors of syevr are less orthogonal than the others'.
        if (!(std::max(ratios.residual, ratios.orthogonality) < 10 * examples::Ratios::limit))
          heddle::detail::fail("its ratios are ", ratios.residual, " and ", ratios.orthogonality);
      }
      return;
    case gemm: {
      const Dense left = c.transposes_a ? a.adjoint() : a, right = c.transposes_b ? b.adjoint() : b;
      return expect((x - left * right).norm(), left.norm() * right.norm());
    }
    case syrk:
      return same(x.hermitian(), a * a.adjoint());
    case trsm:
    case gesv:
    case posv:
      return solves(b);
    case inv:
      return solves(Dense::identity(c.n));
    case getrf: {  // the columns' sums do not depend on the order of the rows
      const Dense ones = tabulate(1, c.m, [](Index, Index) { return 1.0; }),
                  u = part_of(x, -far, 0);
      const Dense sums = ones * part_of(x, 1, far) * u;
      return expect((sums - (ones * a - ones * u)).norm(), a.norm());
    }
    case potrf:
      return same(part_of(x, 0, far) * part_of(x, 0, far).adjoint(), a);
    case qr:
      return same(x * part_of(out.y, -far, 0), a);
    case geqrf:
    case ormqr:
      return same(part_of(x, -far, 0).adjoint() * part_of(x, -far, 0), a.adjoint() * a);
    case lstsq:
      return expect((a.adjoint() * (a * x - b)).norm(),
                    a.adjoint().norm() * (a.norm() * x.norm() + b.norm()));
  }
}

}  // namespace bench::wide
