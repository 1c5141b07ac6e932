// Checks of an instruction set against scalar arithmetic. They need neither Kokkos nor Catch2, so
// that they can be cross-compiled.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <heddle/sem/basis.hpp>
#include <heddle/sem/cpu/interleave.hpp>
#include <heddle/sem/cpu/stages.hpp>
#include <heddle/simd.hpp>
#include <heddle/simd/detail/root.hpp>
#include <heddle/simd/detail/transpose.hpp>

/// Is called with each check's outcome and name.
using Report = std::function<void(bool, const std::string&)>;

/// The shape of AVX-512, on any CPU.
struct Wide : heddle::simd::Portable<64> {
  static constexpr std::string_view name = "wide";
  static constexpr int registers = 32;
  static constexpr bool folds_broadcasts = true;
};

template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(engine);
  return values;
}

template <class T, int N, class Isa>
void check_arithmetic(const Report& report) {
  namespace simd = heddle::simd;
  using V = simd::Pack<T, N, Isa>;
  auto data = random_values<T>(3 * N + 1, N);
  const T *x = &data[1], *y = x + N, *z = y + N;
  if (N > 1) data[1 + N] = x[0];
  const V a = V::load(x), b = V::load(y), c = V::load(z);
  const auto lanes = [&](const char* name, const auto& found, const auto& expected) {
    bool right = true;
    for (int i = 0; i < N; ++i) right &= found[i] == expected(i);
    report(right, name);
  };

  lanes("broadcast", V(x[0]), [&](int) { return x[0]; });
  lanes("add", a + b, [&](int i) { return x[i] + y[i]; });
  lanes("subtract", a - b, [&](int i) { return x[i] - y[i]; });
  lanes("multiply", a * T(3), [&](int i) { return x[i] * 3; });
  lanes("divide", a / b, [&](int i) { return x[i] / y[i]; });
  lanes("negate", -a, [&](int i) { return -x[i]; });
  lanes("sqrt of abs", sqrt(abs(a)), [&](int i) { return std::sqrt(std::abs(x[i])); });
  lanes("min", min(a, b), [&](int i) { return std::min(x[i], y[i]); });
  lanes("max", max(a, b), [&](int i) { return std::max(x[i], y[i]); });
  lanes("less", a < b, [&](int i) { return x[i] < y[i]; });
  lanes("at most", a <= b, [&](int i) { return x[i] <= y[i]; });
  lanes("equal", a == b, [&](int i) { return x[i] == y[i]; });
  lanes("logic", ((a > b) & !(b >= c)) | (a != -(-a)),
        [&](int i) { return x[i] > y[i] && y[i] < z[i]; });
  lanes("select", select(a < b, c, a), [&](int i) { return x[i] < y[i] ? z[i] : x[i]; });
  if (Isa::fused) {
    lanes("fused", mul_add(a, b, c), [&](int i) { return std::fma(x[i], y[i], z[i]); });
  } else {
    report(all(abs(mul_add(a, b, c) - (a * b + c)) < V(4 * std::numeric_limits<T>::epsilon())),
           "mul_add");
  }
  bool close = true;
  constexpr int range = std::numeric_limits<T>::max_exponent - 2;
  for (const T seed : random_values<T>(500, 5)) {
    const V scaled = (abs(a) * T(0.5) + V(1.5 + seed / 2)) * std::ldexp(T(1), int(seed * range));
    const auto [value, inverse] = simd::detail::root(scaled);
    for (int i = 0; i < N; ++i) {
      const long double exact = std::sqrt(static_cast<long double>(scaled[i]));
      close &= std::max(std::abs(value[i] / exact - 1), std::abs(inverse[i] * exact - 1)) <
               std::numeric_limits<T>::epsilon();
    }
  }
  report(close, "root");
  report(sum(a) == std::accumulate(x + 1, x + N, x[0]), "sum");

  for (int n = 0; n <= N; ++n) {
    const auto first = V::mask_type::first(n);
    report(any(first) == (n > 0) && all(first) == (n == N), "any and all");
    const std::vector<T> exact(x, x + n);  // so that a sanitizer sees any read past the end
    lanes("load_first", V::load_first(exact.data(), n), [&](int i) { return i < n ? x[i] : 0; });
    std::vector<T> to(N, 9);
    a.store_first(to.data(), n);
    lanes("store_first", to, [&](int i) { return i < n ? x[i] : 9; });
  }
  alignas(V) T streamed[N];
  a.stream(streamed);
  simd::stream_fence<Isa>();
  lanes("stream", streamed, [&](int i) { return x[i]; });

  const auto square = random_values<T>(N * N, 1);
  V rows[N];
  for (int r = 0; r < N; ++r) rows[r] = V::load(&square[r * N]);
  simd::detail::transpose_from<1>(rows);
  for (int r = 0; r < N; ++r) lanes("transpose", rows[r], [&](int i) { return square[i * N + r]; });

  if constexpr (N > 1) {
    lanes("part and join",
          simd::detail::join(simd::detail::part<N / 2, 1>(a), simd::detail::part<N / 2, 0>(a)),
          [&](int i) { return x[(i + N / 2) % N]; });
    check_arithmetic<T, N / 2, Isa>(report);
  }
}

/// Each sweep of a formulation, against the matrix applied entry by entry.
template <class T, class Isa, int N, int Lanes, bool Transpose, int Fixed = N>
void check_sweeps(const Report& report) {
  namespace kernels = heddle::sem::detail;
  const heddle::sem::Basis basis(N);
  const std::vector<T> plain(basis.derivative().begin(), basis.derivative().end());
  const std::vector<T> folded = kernels::fold<T, Isa>(basis.derivative(), N);
  const auto stages = kernels::stages_for<T, Isa, Fixed, Lanes, Transpose>();

  const kernels::Sweep<T> sweeps[] = {stages.along_i, stages.along_j, stages.along_k};
  for (int a = 0, stride = Lanes; a < 3; ++a, stride *= N) {
    const int size = (a == 2 ? N : stages.planes) * N * N * Lanes;
    const auto in = random_values<T>(size, 2), addend = random_values<T>(size, 3);
    std::vector<T> out(size);
    kernels::Lookahead idle;
    sweeps[a]({N, plain.data(), folded.data()}, in.data(), a == 1 ? addend.data() : nullptr,
              out.data(), idle);
    bool right = true;
    for (int p = 0; p < size; ++p) {
      const int i = p / stride % N;
      double sum = a == 1 ? addend[p] : 0;
      for (int l = 0; l < N; ++l) sum += basis.derivative()[i + N * l] * in[p + (l - i) * stride];
      right &= std::abs(out[p] - sum) < 8 * N * N * std::numeric_limits<T>::epsilon();
    }
    report(right, heddle::detail::concat("sweep ", a, " at lx ", N, " with ", Lanes, " lanes"));
  }
}

template <class T, class Isa>
void check_interleaving(const Report& report) {
  constexpr int w = heddle::simd::width<T, Isa>;
  for (const int count : {8, 9, 27}) {
    const int elements = count == 8 ? w : w - 1;
    const auto from = random_values<T>(elements * count, 4);
    std::vector<T> across(count * w), back(from.size());
    heddle::sem::detail::interleave<T, Isa>(from.data(), count, elements, count, across.data());
    heddle::sem::detail::deinterleave<T, Isa>(across.data(), count, back.data(), count, elements);
    bool right = back == from;
    for (int n = 0; n < elements * count; ++n)
      right &= across[n % count * w + n / count] == from[n];
    report(right, "interleave");
  }
}

/// The vector operations, and the sweeps at the given orders.
template <class T, class Isa, int... Orders>
void check_instruction_set(const Report& report) {
  constexpr int w = heddle::simd::width<T, Isa>;
  check_arithmetic<T, w, Isa>(report);
  check_interleaving<T, Isa>(report);
  (check_sweeps<T, Isa, Orders, 1, false>(report), ...);
  (check_sweeps<T, Isa, Orders, 1, true>(report), ...);
  (check_sweeps<T, Isa, Orders, w, false>(report), ...);
  check_sweeps<T, Isa, 19, 1, false, heddle::tune::dynamic>(report);
}
