// A batch of random matrices, each by columns and one after another, with room for its results.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <heddle/blas/strided.hpp>

namespace bench {

using heddle::blas::Index;

/// The scalars of the peers' interfaces.
template <class N>
concept Number = heddle::Real<N> || std::same_as<N, std::complex<typename N::value_type>>;

template <Number N>
using RealOf = decltype(std::real(N{}));

template <Number N>
inline constexpr char letter_of = "sdcz"[(sizeof(RealOf<N>) == 8) + 2 * !heddle::Real<N>];

enum class Kind { eigh, general, svd };

/// `u` gets the eigenvectors too, and `vh` is B's room in a generalised problem.
template <Number N>
struct Problem {
  Kind kind;
  bool vectors;
  int n;
  Index count;
  const N *a, *b;
  RealOf<N>* w;
  N *u, *vh;

  /// So many matrices, from the k-th on.
  Problem part(Index k, Index matrices) const {
    const Index at = k * n * n;
    return {kind, vectors, n, matrices, a + at, b ? b + at : b, w + k * n, u + at, vh + at};
  }

  Problem operator[](Index k) const { return part(k, 1); }
};

/// A peer's ways to solve the whole batch, each with its name.
using Ways = std::vector<std::pair<std::string, std::function<void()>>>;

/// solve(one) does a matrix.
template <Number N, std::invocable<const Problem<N>&> Solve>
Ways::value_type way(const std::string& name, const Problem<N>& p, Solve solve) {
  return {name, [p, solve = std::move(solve)]() mutable {
            for (Index k = 0; k < p.count; ++k) solve(p[k]);
          }};
}

template <Number N>
Ways eigh_by_eigen(const Problem<N>& p);

/// For real 3 x 3 matrices. It loses digits where values are close.
template <Number N>
Ways eigh_in_closed_form(const Problem<N>& p);
template <Number N>
Ways svd_by_eigen(const Problem<N>& p);

/// R goes to `u` and S to `vh`, for 3 x 3 matrices.
Ways polar_by_eigen(const Problem<double>& p);

}  // namespace bench
