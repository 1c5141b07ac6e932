// The operands and the checks that the BLAS cases share. Every case is C += A B.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/detail/product.hpp>

#include "harness/contest.hpp"
#include "harness/spaces.hpp"

namespace bench {

namespace blas = heddle::blas;
using blas::Index;

void add_gemm_cases();
void add_batched_cases();

/// Calls that add A B to C for a batch of dense n x n matrices, each with its name.
using BatchCall = std::function<void(Index count, const double* a, const double* b, double* c)>;
using BatchCalls = std::vector<std::pair<std::string, BatchCall>>;
BatchCalls libxsmm_calls(int n);
BatchCalls eigen_calls(int n);
BatchCalls kokkos_kernels_calls(int n);

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
class Operands {
 public:
  using N = heddle::detail::StdScalar<S>;
  using T = decltype(std::real(N{}));
  using View = Kokkos::View<S***, Kokkos::LayoutStride, heddle::detail::DeviceOf<Space>>;

  /// Matrices are by columns: one after another, or interleaved as in Kokkos's default for GPUs.
  explicit Operands(const blas::Extents& extents, bool batch_fastest = false)
      : e(extents),
        batch_fastest_(batch_fastest),
        a(filled(e.m, e.k)),
        b(filled(e.k, e.n)),
        c(filled(e.m, e.n)) {}

  /// A turn makes enough calls to last some milliseconds.
  int calls() const { return static_cast<int>(std::clamp(2e8 / flops(1), 1.0, 2e4)); }

  double flops(int times) const {
    const int each = heddle::Complex<S> ? 8 : 2;
    return static_cast<double>(each * e.m * e.n * e.k * e.batch * times);
  }

  /// It holds `self`, and checks C x against A (B x) for each matrix.
  static Runner runner(const std::shared_ptr<Operands>& self, const std::string& name,
                       const std::function<void()>& call) {
    const auto run = [call, calls = self->calls()] {
      for (int n = 0; n < calls; ++n) call();
      Space().fence();
    };
    return {name, run, [self, call] { self->check(call); }};
  }

  blas::Extents e;

 private:
  using Array = heddle::detail::Array<Space, T>;
  static constexpr int parts = heddle::Complex<S> ? 2 : 1;
  bool batch_fastest_;
  std::mt19937 random_{1};
  std::vector<Array> arrays_;

 public:
  View a, b, c;

 private:
  View filled(Index rows, Index columns) {
    std::vector<T> values(parts * e.batch * rows * columns);
    for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random_);
    const Array& array =
        arrays_.emplace_back(heddle::detail::upload<T>(Space(), "operand", values));
    const Index step = batch_fastest_ ? 1 : rows * columns, down = batch_fastest_ ? e.batch : 1;
    return View(reinterpret_cast<S*>(array.data()),
                Kokkos::LayoutStride(e.batch, step, rows, down, columns, down * rows));
  }

  void check(const std::function<void()>& call) const {
    Kokkos::deep_copy(arrays_[2], T(1));
    call();
    using Vector = std::vector<std::complex<double>>;
    const auto times = [&](int operand, Index rows, Index columns, const Vector& x) {
      const auto host = heddle::detail::download(Space(), arrays_[operand]);
      const N* entry = reinterpret_cast<const N*>(host.data());
      const N start = operand < 2 ? N(0) : entry_of_ones();
      Vector y(e.batch * rows);
      const Index inner = batch_fastest_ ? e.batch : 1;  // in the order of memory
      for (Index first = 0; first < e.batch; first += inner) {
        for (Index j = 0; j < columns; ++j) {
          for (Index i = 0; i < rows; ++i) {
            for (Index k = first; k < first + inner; ++k)
              y[k * rows + i] += std::complex<double>(*entry++ - start) * x[k * columns + j];
          }
        }
      }
      return y;
    };
    Vector x(e.batch * e.n);
    for (std::size_t j = 0; j < x.size(); ++j) x[j] = std::cos(static_cast<double>(j)) + 0.1;
    const Vector found = times(2, e.m, e.n, x), right = times(0, e.m, e.k, times(1, e.k, e.n, x));
    const double limit = 16 * std::numeric_limits<T>::epsilon() * static_cast<double>(e.k + 1) *
                         std::sqrt(static_cast<double>(e.n));
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!(std::abs(found[i] - right[i]) <= limit)) heddle::detail::fail("in row ", i);
    }
  }

  static N entry_of_ones() {
    if constexpr (parts == 2) return {1, 1};
    return 1;
  }
};

}  // namespace bench
