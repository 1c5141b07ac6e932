// Sparse matrices on the host, for the coarsest level.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace heddle::sem {

/// Compressed rows. Row i has the entries from start[i] to start[i + 1], in any order.
struct SparseRows {
  std::vector<std::int64_t> start{0};
  std::vector<std::int64_t> columns;
  std::vector<double> values;

  std::int64_t rows() const { return std::ssize(start) - 1; }

  /// Calls f(column, value).
  template <std::invocable<std::int64_t, double> F>
  void for_each(std::int64_t row, const F& f) const {
    for (std::int64_t n = start[row]; n < start[row + 1]; ++n) f(columns[n], values[n]);
  }

  double times(std::int64_t row, std::span<const double> x) const {
    double sum = 0;
    for_each(row, [&](std::int64_t j, double value) { sum += value * x[j]; });
    return sum;
  }
};

/// One rank's rows of a symmetric positive definite matrix. The ranks' rows follow one another.
struct CoarseMatrix {
  std::int64_t size = 0;  ///< of the whole matrix
  std::int64_t first_row = 0;
  SparseRows own;
};

/// Collective. Takes this rank's rows of b to those of an approximate solution x. It must be
/// linear, symmetric and positive definite.
using CoarseSolver = std::function<void(std::span<const double> b, std::span<double> x)>;

/// Collective.
using MakeCoarseSolver = std::function<CoarseSolver(const CoarseMatrix&)>;

namespace detail {

/// Builds a matrix row by row, and adds up the entries that meet.
class RowBuilder {
 public:
  explicit RowBuilder(std::int64_t columns) : place_(columns, -1) {}

  void add(std::int64_t column, double value) {
    if (place_[column] >= matrix_.start.back()) {
      matrix_.values[place_[column]] += value;
      return;
    }
    place_[column] = std::ssize(matrix_.columns);
    matrix_.columns.push_back(column);
    matrix_.values.push_back(value);
  }

  void end_row() { matrix_.start.push_back(std::ssize(matrix_.columns)); }
  SparseRows finish() && { return std::move(matrix_); }

 private:
  SparseRows matrix_;
  std::vector<std::int64_t> place_;
};

inline SparseRows product(const SparseRows& a, const SparseRows& b, std::int64_t columns) {
  RowBuilder c(columns);
  for (std::int64_t i = 0; i < a.rows(); ++i) {
    a.for_each(i, [&](std::int64_t k, double left) {
      b.for_each(k, [&](std::int64_t j, double right) { c.add(j, left * right); });
    });
    c.end_row();
  }
  return std::move(c).finish();
}

inline SparseRows transposed(const SparseRows& a, std::int64_t columns) {
  SparseRows t{std::vector<std::int64_t>(columns + 1), a.columns, a.values};
  for (const std::int64_t j : a.columns) ++t.start[j + 1];
  std::partial_sum(t.start.begin(), t.start.end(), t.start.begin());
  std::vector<std::int64_t> next = t.start;
  for (std::int64_t i = 0; i < a.rows(); ++i) {
    a.for_each(i, [&](std::int64_t j, double value) {
      t.columns[next[j]] = i;
      t.values[next[j]++] = value;
    });
  }
  return t;
}

inline std::vector<double> diagonal_of(const SparseRows& a) {
  std::vector<double> diagonal(a.rows());
  for (std::int64_t i = 0; i < a.rows(); ++i)
    a.for_each(i, [&](std::int64_t j, double value) { diagonal[i] += i == j ? value : 0; });
  return diagonal;
}

}  // namespace detail
}  // namespace heddle::sem
