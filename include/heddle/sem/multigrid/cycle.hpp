#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/tune/candidate.hpp>

namespace heddle::sem {

enum class Smoother { schwarz, jacobi };

/// How the order falls from one level to the next.
enum class Coarsening {
  half,       ///< lx = 8, 4, 2
  two_thirds  ///< lx = 8, 5, 3, 2
};

/// The shape of a V-cycle.
struct Cycle {
  static constexpr int max_degree = 8;

  Smoother smoother = Smoother::schwarz;
  Coarsening coarsening = Coarsening::half;
  int degree = 2;  ///< the smoother's steps before the coarser level, and again after it
  /// The Chebyshev polynomial damps from this share of the largest eigenvalue on.
  double lower = 0.2;

  bool operator==(const Cycle&) const = default;
};

namespace detail {

inline void check_cycle(const Cycle& cycle) {
  if (cycle.degree < 1 || cycle.degree > Cycle::max_degree)
    heddle::detail::fail("degree must be from 1 to ", Cycle::max_degree, ", but is ", cycle.degree);
  if (!(cycle.lower > 0 && cycle.lower < 1))
    heddle::detail::fail("lower must be between 0 and 1, but is ", cycle.lower);
}

constexpr int coarser_lx(int lx, Coarsening coarsening) {
  return coarsening == Coarsening::half ? (lx + 1) / 2 : (2 * lx + 1) / 3;
}

/// The polynomial as a product: each of Richardson's steps is one over a root. That needs no vector
/// but x. Large and small roots take turns, so that no error grows far on the way. The range ends a
/// tenth above the largest eigenvalue, whose estimate comes from below.
inline std::vector<float> chebyshev_steps(const Cycle& cycle, double largest) {
  const double high = 1.1 * largest;
  const double low = cycle.lower * largest;
  std::vector<float> steps(cycle.degree);
  for (int n = 0; n < cycle.degree; ++n) {
    const int root = n % 2 == 0 ? n / 2 : cycle.degree - 1 - n / 2;
    const double angle = std::numbers::pi * (root + 0.5) / cycle.degree;
    steps[n] = static_cast<float>(2 / (high + low + (high - low) * std::cos(angle)));
  }
  return steps;
}

inline tune::Candidate candidate_of(const Cycle& cycle) {
  return {cycle.smoother == Smoother::schwarz ? "SCHWARZ" : "JACOBI",
          {{"levels", cycle.coarsening == Coarsening::half ? "HALF" : "TWO_THIRDS"},
           {"degree", std::to_string(cycle.degree)},
           {"lower", heddle::detail::concat(cycle.lower)}}};
}

/// The tuner's candidates. The first suits regular meshes, and the second distorted ones.
inline constexpr Cycle usual_cycles[] = {{Smoother::schwarz, Coarsening::half, 2, 0.2},
                                         {Smoother::schwarz, Coarsening::half, 5, 0.015},
                                         {Smoother::schwarz, Coarsening::half, 1, 0.3},
                                         {Smoother::schwarz, Coarsening::half, 3, 0.1},
                                         {Smoother::schwarz, Coarsening::two_thirds, 3, 0.04},
                                         {Smoother::jacobi, Coarsening::half, 3, 0.1}};

}  // namespace detail
}  // namespace heddle::sem
