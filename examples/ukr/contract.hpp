// Holds a microkernel to the contract of <heddle/blas/reference.hpp>. The data are small whole
// numbers, so results are exact. Each array ends at a page that must not be touched.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <span>
#include <string>
#include <vector>

#include <heddle/blas/microkernel.hpp>
#include <heddle/blas/reference.hpp>
#include <heddle/core/integers.hpp>

namespace ukr {

using heddle::blas::AnyMicrokernel;
using heddle::blas::Index;
using heddle::blas::Strided;

template <heddle::Real T>
class Guarded : public std::span<T> {
 public:
  Guarded(Index size, unsigned seed) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    bytes_ = (size * sizeof(T) / page + 2) * page;
    start_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start_ == MAP_FAILED) throw std::bad_alloc();
    T* const end = reinterpret_cast<T*>(static_cast<char*>(start_) + bytes_ - page);
    mprotect(end, page, PROT_NONE);
    std::span<T>::operator=({end - size, end});
    for (Index at = 0; at < size; ++at)
      (*this)[at] = static_cast<T>(heddle::detail::random_bits(seed, at) % 8) - 3;
  }
  Guarded(const Guarded&) = delete;
  ~Guarded() { munmap(start_, bytes_); }

 private:
  void* start_;
  std::size_t bytes_;
};

/// Strides for a matrix of m x n, and the memory that it spans.
struct Layout {
  Index row_stride, column_stride, first, size;

  static constexpr int kinds = 5;

  /// By columns, by padded columns, by padded rows, with no unit stride, and backwards.
  Layout(int kind, Index m, Index n) {
    const Index strides[kinds][2] = {{1, m}, {1, m + 3}, {n + 1, 1}, {2, 2 * m + 1}, {-1, -m}};
    row_stride = strides[kind][0], column_stride = strides[kind][1];
    const Index last = (m - 1) * row_stride + (n - 1) * column_stride;
    size = m * n == 0 ? 0 : std::abs(last) + 1;
    first = size > 0 && last < 0 ? -last : 0;
  }

  template <std::destructible S>
  Strided<S> over(S* data) const {
    return {data + first, row_stride, column_stride};
  }
};

struct Tally {
  int right = 0;
  int wrong = 0;
  std::string first_wrong;

  template <heddle::Real T>
  void compare(std::span<T> found, const std::vector<T>& expected, const char* what,
               std::initializer_list<Index> numbers) {
    const auto same = [](T x, T y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    if (std::ranges::equal(found, expected, same)) {
      ++right;
    } else if (++wrong == 1) {
      first_wrong = what;
      for (const Index number : numbers) first_wrong += ' ' + std::to_string(number);
    }
  }

  std::string text() const {
    return std::to_string(right) + " right, " + std::to_string(wrong) + " wrong" +
           (wrong > 0 ? ", first " + first_wrong : "");
  }
};

template <heddle::Real T>
void check_gemm(const AnyMicrokernel<T>& kernel, Tally& tally) {
  const int mr = kernel.mr, nr = kernel.nr;
  const int sizes[][2] = {{mr, nr}, {mr - 1, nr}, {mr, nr - 1}, {mr / 2 + 1, 1}};
  const T scalars[][2] = {{1, 0}, {1, 1}, {-2, 3}, {0, 2}, {0, 0}};
  const Index depths[] = {0, 1, 5, 19, 2 * 64 + 43};
  int turn = 0;
  for (const auto& [m, n] : sizes) {
    for (int kind = 0; kind < Layout::kinds; ++kind) {
      for (const auto& [alpha, beta] : scalars) {
        // A whole tile meets every depth with each pair of scalars.
        const bool whole = m == mr && n == nr && kind <= 2;
        for (int d = 0; d < (whole ? 5 : 1); ++d) {
          const Index k = depths[whole ? d : ++turn % 4];
          if (k > 19 && (alpha != -2 || kind == 0)) continue;
          const Layout layout(kind, m, n);
          const Guarded<T> a(alpha == 0 ? 0 : mr * k, 1), b(alpha == 0 ? 0 : nr * k, 2);
          const Guarded<T> c(layout.size, 3);
          if (beta == 0) std::ranges::fill(c, std::numeric_limits<T>::quiet_NaN());
          std::vector<T> expected(c.begin(), c.end());
          heddle::blas::reference_gemm(mr, nr, m, n, k, alpha, a.data(), b.data(), beta,
                                       layout.over(expected.data()));
          kernel.gemm(m, n, k, alpha, a.data(), b.data(), beta, layout.over(c.data()));
          tally.compare(c, expected, "gemm at mr nr m n k layout alpha beta",
                        {mr, nr, m, n, k, kind, Index(alpha), Index(beta)});
        }
      }
    }
  }
}

template <heddle::Real T>
void check_packm(const AnyMicrokernel<T>& kernel, Tally& tally) {
  int turn = 0;
  for (const int width : std::array{kernel.mr, kernel.nr}) {
    for (const Index m : std::array{1, width - 1, width, 2 * width + width / 2}) {
      for (int kind = 0; kind < Layout::kinds; ++kind) {
        for (const Index k : {0, 3, 19}) {
          const T kappa = ++turn % 2 == 0 ? 1 : -2;
          const Index length = k + turn / 2 % 2 * 2;
          const Layout layout(kind, m, k);
          const Guarded<T> a(layout.size, 1), panels((m + width - 1) / width * width * length, 2);
          std::vector<T> expected(panels.size());
          const auto from = layout.over<const T>(a.data());
          heddle::blas::reference_packm(m, k, kappa, from, {expected.data(), width, length});
          kernel.packm(m, k, kappa, from, {panels.data(), width, length});
          tally.compare(panels, expected, "packm at width m k length layout",
                        {width, m, k, length, kind});
        }
      }
    }
  }
}

template <heddle::Real T>
void check_contract(const AnyMicrokernel<T>& kernel, Tally& tally) {
  check_gemm(kernel, tally);
  check_packm(kernel, tally);
}

}  // namespace ukr
