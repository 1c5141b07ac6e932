// LAPACK's families of test matrices, and what the tests of the solvers share.
#pragma once

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "common/dense.hpp"
#include "common/solvers.hpp"

#if defined(HEDDLE_TEST_ON_GPU)
#include "support/gpu.hpp"
#endif

using examples::Dense;
using examples::Precision;
using examples::precision_of;
using examples::values_of;
using heddle::Status;
using Index = Dense::Index;
using Host = Kokkos::DefaultHostExecutionSpace;
namespace batched = heddle::batched;
namespace settings = heddle::settings;

#if defined(KOKKOS_ENABLE_SERIAL)
using OneThread = Kokkos::Serial;
#else
using OneThread = Host;
#endif

// The emulator is slow, so only its lane has all four types.
#if defined(HEDDLE_TEST_EMULATED) && !defined(HEDDLE_TEST_SWEEPS)
#define EACH_REAL double
#define EACH_SCALAR double, Kokkos::complex<float>
#else
#define EACH_REAL float, double
#define EACH_SCALAR float, double, Kokkos::complex<float>, Kokkos::complex<double>
#endif

// The tests of accuracy and of the stages are built twice: for the host, and for the GPU.
#if defined(HEDDLE_TEST_ON_GPU)
/// Outside its lane, the emulator has warps of 32 for real numbers and of 64 for complex ones.
inline std::vector<Gpu> gpus_of_this_test() {
#if defined(HEDDLE_TEST_EMULATED) && !defined(HEDDLE_TEST_SWEEPS)
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  return {name.find("complex") == std::string::npos ? gpus().front() : gpus().back()};
#else
  return gpus();
#endif
}
#define EACH_SPACE() GENERATE(from_range(gpus_of_this_test()))
using TestSpace = Gpu;
inline constexpr bool on_gpu = true;
#else
#define EACH_SPACE() Host()
using TestSpace = Host;
inline constexpr bool on_gpu = false;
#endif

#if defined(HEDDLE_TEST_ON_GPU)
using CommonMemory = UnifiedSpace;
#else
using CommonMemory = Kokkos::HostSpace;
#endif

#if defined(HEDDLE_TEST_EMULATED)
inline constexpr bool emulated = true;
#else
inline constexpr bool emulated = false;
#endif

#if defined(HEDDLE_TEST_SWEEPS)
inline constexpr bool sweeps = true;
#else
inline constexpr bool sweeps = false;
#endif

/// Whether a matrix is too large to emulate in every family and on every route. gpu.cpp has some
/// larger ones.
inline bool too_slow(Index m, Index n) { return emulated && m * n > (sweeps ? 47 * 47 : 18 * 18); }

/// The host and the space under test can both reach it.
template <class Data, class Layout = Kokkos::LayoutRight>
using HostView = Kokkos::View<Data, Layout, CommonMemory>;

template <class S>
using RealFor = batched::detail::RealFor<S>;

struct Sample {
  std::string name;
  Dense a;
  std::vector<double> values = {};  ///< in rising order, if they are known
};

class Samples {
 public:
  Samples(bool complex, Precision precision) : complex_(complex), precision_(precision) {}

  template <class S>
  static Samples of() {
    return {heddle::Complex<S>, precision_of<S>()};
  }

  Dense random(Index m, Index n);
  Dense unitary(Index n);
  Dense positive_definite(Index n);  ///< with a condition of 4

  /// Every family, as it is and scaled towards both ends of the range.
  std::vector<Sample> families(Index m, Index n, bool hermitian);

 private:
  bool complex_;
  Precision precision_;
  std::mt19937 random_{7};
  int turn_ = 0;
};

/// Settings that force each route, with blocks so small that all their edges are met.
struct NamedRoute {
  const char* name;
  heddle::Settings settings;
};
std::vector<NamedRoute> routes(bool two_stages);

void check_ratios(const examples::Ratios& ratios);

/// They agree to LAPACK's tolerance, in units of n roundings of the largest.
void check_values(const std::vector<double>& found, const std::vector<double>& right, Index n,
                  Precision precision);

/// |x - y| / (|y| n ulp) is within LAPACK's limit.
void check_close(const Dense& x, const Dense& y, Precision precision);

double determinant(Dense a);
bool all_nan(const Dense& a);

template <class S, class Layout = Kokkos::LayoutRight>
HostView<S***, Layout> batch_of(const std::vector<Sample>& samples) {
  const HostView<S***, Layout> a("a", samples.size(), samples[0].a.m, samples[0].a.n);
  for (std::size_t b = 0; b < samples.size(); ++b) samples[b].a.copy_to(a, static_cast<Index>(b));
  return a;
}

template <class S>
HostView<S***> batch_of(const Dense& a) {
  return batch_of<S>(std::vector<Sample>{{"", a}});
}

inline bool same_bits(const Dense& x, const Dense& y) {
  return x.m == y.m && x.n == y.n &&
         std::memcmp(x.entries.data(), y.entries.data(), x.entries.size() * sizeof(x.entries[0])) ==
             0;
}
