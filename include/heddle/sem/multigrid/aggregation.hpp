// Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina, 1996), on one thread.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <heddle/sem/multigrid/cholesky.hpp>

namespace heddle::sem::detail {

/// The matrix with its weak entries moved to the diagonal, which comes first in each row.
inline SparseRows strong_part(const SparseRows& a) {
  RowBuilder strong(a.rows());
  for (std::int64_t i = 0; i < a.rows(); ++i) {
    double most = 0;
    a.for_each(i, [&](std::int64_t, double value) { most = std::max(most, -value); });
    strong.add(i, 0);
    a.for_each(i,
               [&](std::int64_t j, double value) { strong.add(-value > most / 4 ? j : i, value); });
    strong.end_row();
  }
  return std::move(strong).finish();
}

struct Aggregates {
  std::vector<std::int64_t> of;  ///< or -1 for a row that is coupled to no other
  std::int64_t count = 0;

  /// Whole neighbourhoods first. The other rows then join the one that they are most coupled to.
  explicit Aggregates(const SparseRows& strong) : of(strong.rows(), -1) {
    for (std::int64_t i = 0; i < strong.rows(); ++i) {
      bool free = strong.start[i + 1] - strong.start[i] > 1;
      strong.for_each(i, [&](std::int64_t j, double) { free &= of[j] < 0; });
      if (!free) continue;
      strong.for_each(i, [&](std::int64_t j, double) { of[j] = count; });
      ++count;
    }
    const std::vector<std::int64_t> cores = of;
    for (std::int64_t i = 0; i < strong.rows(); ++i) {
      double least = 0;
      strong.for_each(i, [&](std::int64_t j, double value) {
        if (cores[i] >= 0 || cores[j] < 0 || value >= least) return;
        least = value;
        of[i] = cores[j];
      });
    }
  }
};

/// A constant on each aggregate, after a step of Jacobi's method.
inline SparseRows prolongator(const SparseRows& strong, const Aggregates& aggregates) {
  RowBuilder p(aggregates.count);
  for (std::int64_t i = 0; i < strong.rows(); ++i) {
    double bound = 0;  // Gershgorin's
    strong.for_each(i, [&](std::int64_t, double value) { bound += std::abs(value); });
    strong.for_each(i, [&](std::int64_t j, double value) {
      if (aggregates.of[j] < 0) return;
      p.add(aggregates.of[j], (i == j ? 1 : 0) - (bound > 0 ? 1.5 * value / bound : 0));
    });
    p.end_row();
  }
  return std::move(p).finish();
}

/// A W-cycle with symmetric Gauss-Seidel, down to a level that can be factorised.
template <simd::InstructionSet Isa>
class Aggregation {
 public:
  explicit Aggregation(SparseRows a) : a_(std::move(a)) {
    constexpr std::int64_t few = 400;
    if (a_.rows() <= few) {
      direct_.emplace(a_, Envelope(a_));
      return;
    }
    inverse_diagonal_ = diagonal_of(a_);
    for (double& value : inverse_diagonal_) value = value > 0 ? 1 / value : 0;
    const SparseRows strong = strong_part(a_);
    const Aggregates aggregates(strong);
    const std::int64_t n = aggregates.count;
    p_ = prolongator(strong, aggregates);
    coarser_ = std::make_unique<Aggregation>(product(transposed(p_, n), product(a_, p_, n), n));
    visits_ = 3 * std::ssize(coarser_->a_.values) < std::ssize(a_.values) ? 2 : 1;
    coarse_b_.resize(n);
    coarse_x_.resize(n);
  }

  void solve(std::span<const double> b, std::span<double> x) {
    if (direct_) return direct_->solve(b, x);
    std::ranges::fill(x, 0);
    smooth(b, x);
    for (int visit = 0; visit < visits_; ++visit) {
      std::ranges::fill(coarse_b_, 0);
      for (std::int64_t i = 0; i < a_.rows(); ++i) {
        const double residual = b[i] - a_.times(i, x);
        p_.for_each(i, [&](std::int64_t j, double value) { coarse_b_[j] += value * residual; });
      }
      coarser_->solve(coarse_b_, coarse_x_);
      for (std::int64_t i = 0; i < a_.rows(); ++i) x[i] += p_.times(i, coarse_x_);
      smooth(b, x);
    }
  }

 private:
  void smooth(std::span<const double> b, std::span<double> x) const {
    const auto relax = [&](std::int64_t i) {
      x[i] += (b[i] - a_.times(i, x)) * inverse_diagonal_[i];
    };
    for (std::int64_t i = 0; i < a_.rows(); ++i) relax(i);
    for (std::int64_t i = a_.rows() - 1; i >= 0; --i) relax(i);
  }

  SparseRows a_, p_;
  std::vector<double> inverse_diagonal_, coarse_b_, coarse_x_;
  std::optional<Cholesky<Isa>> direct_;
  std::unique_ptr<Aggregation> coarser_;
  int visits_ = 1;  ///< two only where the coarser level is cheap enough for that
};

}  // namespace heddle::sem::detail
