// The contents of a file of matrices.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include <heddle/core/error.hpp>

namespace heddle::files {

using Index = std::int64_t;

/// `count` matrices of m x n.
struct Matrices {
  static constexpr Index most_entries = Index{1} << 26, most_matrices = Index{1} << 24;

  Index count = 1, m = 0, n = 0;
  std::vector<Index> batch = {};  ///< the extents before a matrix's, with the last one fastest
  bool complex = false, single_precision = false;  ///< what the file holds
  std::vector<std::complex<double>> entries = {};  ///< matrix after matrix, each by columns

  std::complex<double>& operator()(Index b, Index i, Index j) {
    return entries[(b * n + j) * m + i];
  }
  std::complex<double> operator()(Index b, Index i, Index j) const {
    return entries[(b * n + j) * m + i];
  }
};

/// It is shown the matrices before their entries are allocated, and may throw to refuse them.
using CheckExtents = std::function<void(const Matrices&)>;

namespace detail {

using heddle::detail::fail;
using heddle::detail::join;

inline void check_limits(const Matrices& x, const CheckExtents& check) {
  if (x.m > x.most_entries || x.n > x.most_entries || x.m * x.n > x.most_entries) {
    fail("a matrix is ", x.m, " x ", x.n, ", but the limit is ", x.most_entries, " entries");
  }
  if (check) check(x);
}

}  // namespace detail
}  // namespace heddle::files
