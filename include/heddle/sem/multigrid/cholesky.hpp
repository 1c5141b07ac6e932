// The envelope Cholesky factor in reverse Cuthill-McKee order (George and Liu, 1981).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/sem/detail/vector_pass.hpp>
#include <heddle/sem/multigrid/sparse.hpp>

namespace heddle::sem::detail {

/// An order of the rows, and the first column that each then has.
class Envelope {
 public:
  explicit Envelope(const SparseRows& a) : place(a.rows(), -1) {
    for (std::int64_t seed = 0; seed < a.rows(); ++seed) {
      if (place[seed] >= 0) continue;
      // Two searches end far out in the seed's component, and a third starts from there.
      const std::size_t done = order.size();
      search(a, seed);
      for (int again = 0; again < 2; ++again) {
        const std::int64_t far = order.back();
        for (; order.size() > done; order.pop_back()) place[order.back()] = -1;
        search(a, far);
      }
    }
    std::ranges::reverse(order);
    for (std::int64_t& at : place) at = a.rows() - 1 - at;
    for (std::int64_t i = 0; i < a.rows(); ++i) {
      std::int64_t& left = first.emplace_back(i);
      a.for_each(order[i], [&](std::int64_t j, double) { left = std::min(left, place[j]); });
      const auto width = static_cast<double>(i - left + 1);
      entries += width;
      multiply_adds += width * width / 2;
    }
  }

  std::vector<std::int64_t> order, place, first;
  double entries = 0;
  double multiply_adds = 0;  ///< of the factorisation, at most

 private:
  /// Breadth first.
  void search(const SparseRows& a, std::int64_t root) {
    const auto visit = [&](std::int64_t row, double) {
      if (place[row] >= 0) return;
      place[row] = std::ssize(order);
      order.push_back(row);
    };
    visit(root, 0);
    for (std::size_t n = order.size() - 1; n < order.size(); ++n) a.for_each(order[n], visit);
  }
};

template <simd::InstructionSet Isa>
class Cholesky {
 public:
  /// A pivot that is lost in rounding belongs to a null vector. Its row is then tied to zero.
  Cholesky(const SparseRows& a, Envelope envelope)
      : shape_(std::move(envelope)),
        factor_(static_cast<std::size_t>(shape_.entries)),
        work_(a.rows()) {
    std::int64_t end = 0;
    for (std::int64_t i = 0; i < a.rows(); ++i) {
      const std::int64_t first = shape_.first[i];
      origin_.push_back(end - first);
      end += i + 1 - first;
      a.for_each(shape_.order[i], [&](std::int64_t column, double value) {
        if (const std::int64_t j = shape_.place[column]; j <= i) *at(i, j) += value;
      });
      for (std::int64_t j = first; j < i; ++j) {
        const std::int64_t k = std::max(first, shape_.first[j]);
        *at(i, j) = (*at(i, j) - dot(at(i, k), at(j, k), j - k)) * *at(j, j);
      }
      const double given = *at(i, i);
      const double pivot = given - dot(at(i, first), at(i, first), i - first);
      *at(i, i) = given > 0 ? 1 / std::sqrt(pivot > 1e-13 * given ? pivot : given) : 0;
    }
  }

  void solve(std::span<const double> b, std::span<double> x) {
    const std::int64_t n = std::ssize(work_);
    for (std::int64_t i = 0; i < n; ++i) {
      const std::int64_t first = shape_.first[i];
      work_[i] = (b[shape_.order[i]] - dot(at(i, first), &work_[first], i - first)) * *at(i, i);
    }
    for (std::int64_t i = n - 1; i >= 0; --i) {
      const std::int64_t first = shape_.first[i];
      const V minus(-(x[shape_.order[i]] = work_[i] * *at(i, i)));
      const double* const row = at(i, first);
      double* const rest = &work_[first];
      for_items<V>(0, i - first, [&](const auto& item) HEDDLE_LAMBDA_INLINE {
        item.set(rest, mul_add(minus, item(row), item(rest)));
      });
    }
  }

 private:
  using V = simd::Pack<double, simd::width<double, Isa>, Isa>;

  /// The diagonal holds the inverses.
  double* at(std::int64_t i, std::int64_t j) { return &factor_[origin_[i] + j]; }

  static double dot(const double* x, const double* y, std::int64_t count) {
    V even(0);
    V odd(0);
    for_items<V>(0, count, [&](const auto& item) HEDDLE_LAMBDA_INLINE {
      even = std::exchange(odd, mul_add(item(x), item(y), even));
    });
    return simd::sum(even + odd);
  }

  Envelope shape_;
  std::vector<std::int64_t> origin_;
  std::vector<double> factor_, work_;
};

}  // namespace heddle::sem::detail
