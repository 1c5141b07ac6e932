// The contents of a file of matrices, and the formats that hold them.
#pragma once

#include <complex>
#include <cstdint>
#include <ostream>
#include <span>
#include <string_view>
#include <vector>

#include <heddle/core/error.hpp>

#include "common/memory.hpp"

namespace eig {

using heddle::detail::fail;
using Index = std::int64_t;

struct Matrices {
  static constexpr Index most_entries = Index{1} << 26, most_matrices = Index{1} << 24;

  Index count = 1, m = 0, n = 0;
  std::vector<Index> batch = {};  ///< the extents before a matrix's, with the last one fastest
  bool complex = false, single_precision = false;
  std::vector<std::complex<double>> entries = {};

  std::complex<double>& operator()(Index b, Index i, Index j) {
    return entries[(b * n + j) * m + i];
  }

  void check_limits() const {
    if (m > most_entries || n > most_entries || m * n > most_entries) {
      fail("a matrix is ", m, " x ", n, ", but the limit is ", most_entries, " entries");
    }
    // These entries, the solver's input and results, and for one matrix its workspace and checks.
    const double entries_each = static_cast<double>(m * n),
                 values = static_cast<double>(std::min(m, n));
    const double bytes =
        static_cast<double>(count) * (entries_each * (complex ? 64 : 40) + 40 * values + 400) +
        160 * entries_each;
    examples::check_fit(bytes, "its matrices");
    examples::check_fit(bytes, "its matrices", examples::process_bytes(), "this process may have");
  }
};

/// Each throws an Error that says what is wrong with the bytes.
Matrices read_npy(std::string_view bytes);
Matrices read_matrix_market(std::string_view text);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// `bytes` are little-endian, with the last index fastest. `type` is NumPy's, as "c16" is.
void write_npy(std::ostream& out, std::string_view type, std::span<const Index> shape,
               std::span<const std::byte> bytes);

}  // namespace eig
