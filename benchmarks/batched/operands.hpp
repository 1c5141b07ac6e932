// A problem's arrays as views, and the check of whatever a solver left in them.
#pragma once

#include <cmath>
#include <memory>
#include <random>

#include "batched/problem.hpp"
#include "common/dense.hpp"
#include "common/solvers.hpp"
#include "harness/contest.hpp"
#include "harness/spaces.hpp"

namespace bench {

using examples::Dense;

void add_polar_cases();

template <heddle::RealOrComplex S>
class Operands : public std::enable_shared_from_this<Operands<S>> {
  using N = heddle::detail::StdScalar<S>;
  using Matrices = Kokkos::View<S***, Kokkos::LayoutStride, Kokkos::HostSpace>;

 public:
  /// Entries are Gaussian, and B is G G^H / n + I for such a G.
  Operands(Kind kind, bool vectors, int n, Index count)
      : a(matrices(n, count)),
        b(matrices(n, count)),
        u(matrices(n, count)),
        vh(matrices(n, count)),
        w("w", count, n),
        status("status", count),
        problem{kind, vectors, n, count, as_std(a), as_std(b), w.data(), as_std(u), as_std(vh)} {
    std::mt19937 random(1);
    std::normal_distribution<double> part;
    const auto gaussian = [&] {
      Dense x{n, n};
      for (auto& entry : x.entries) entry = {part(random), heddle::Complex<S> ? part(random) : 0};
      return x;
    };
    for (Index k = 0; k < count; ++k) {
      (kind == Kind::svd ? gaussian() : gaussian().hermitian()).copy_to(a, k);
      if (kind != Kind::general) continue;
      const Dense g = gaussian();
      Dense mass = (g * g.adjoint()).hermitian();
      for (Index at = 0; at < n * n; ++at)
        mass.entries[at] = mass.entries[at] / (1.0 * n) + (at % (n + 1) == 0 ? 1.0 : 0.0);
      mass.copy_to(b, k);
    }
  }

  Matrices a, b, u, vh;
  Kokkos::View<RealOf<N>**, Kokkos::LayoutRight, Kokkos::HostSpace> w;
  Kokkos::View<heddle::Status*, Kokkos::HostSpace> status;
  Problem<N> problem;

  Runner runner(const std::string& name, const std::function<void()>& run) {
    return {name, run, [run, self = this->shared_from_this()] {
              if (!self->passes(run)) heddle::detail::fail("it misses LAPACK's ratios");
            }};
  }

  /// Only the ways that pass LAPACK's tests count.
  Peer peer(const std::string& name, const Ways& ways) {
    Peer peer{name, {}};
    for (const auto& [label, run] : ways) {
      if (passes(run)) peer.variants.push_back(runner(label, run));
    }
    return peer;
  }

 private:
  static Matrices matrices(Index n, Index count) {
    return Matrices("matrices", Kokkos::LayoutStride(count, n * n, n, 1, n, n));
  }
  static N* as_std(const Matrices& x) { return reinterpret_cast<N*>(x.data()); }

  /// Without vectors, the squares of the values must add up to those of the entries.
  bool passes(const std::function<void()>& run) const {
    constexpr auto precision = examples::precision_of<S>();
    Kokkos::deep_copy(w, 0);
    run();
    for (Index k = 0; k < problem.count; ++k) {
      const Dense x = Dense::of(a, k), left = Dense::of(u, k);
      const auto values = examples::values_of(w, k);
      long double entries = 0, squares = 0;
      for (const auto entry : x.entries) entries += std::norm(entry);
      for (const double value : values) squares += value * value;
      const examples::Ratios found =
          !problem.vectors ? examples::Ratios{static_cast<double>(std::abs(squares / entries - 1)) /
                                              precision.ulp}
          : problem.kind == Kind::general
              ? pair_ratios(x, Dense::of(b, k), values, left, precision)
              : ratios(x, left, values,
                       problem.kind == Kind::svd ? Dense::of(vh, k) : left.adjoint(), precision);
      if (!found.pass()) return false;
    }
    return true;
  }
};

}  // namespace bench
