// Contractions in float with any small matrix, at sizes that are known at compile time. Each runs
// along the slowest index with vectors across the other two, so that whole vectors are at work at
// every order. Three that also rotate the indices thus apply a tensor product.
#pragma once

#include <concepts>
#include <cstddef>

#include <heddle/sem/cpu/sweeps.hpp>

namespace heddle::sem::detail {

/// The entries of a small matrix: M(i, l) at i Row + l Column.
template <int Row, int Column>
struct SmallMatrix {
  const float* entries;

  /// y = M u, where u(l) returns the l-th of From packs.
  template <int From, int To, simd::Lanes V, std::invocable<int> Input>
  HEDDLE_CPU_INLINE void apply(const Input& u, V (&y)[To]) const {
    const float* m = entries;
    simd::detail::forget(m);
    HEDDLE_UNROLL
    for (int l = 0; l < From; ++l) {
      V x = u(l);
      simd::detail::keep(x);
      HEDDLE_UNROLL
      for (int i = 0; i < To; ++i) {
        const V entry(m[i * Row + l * Column]);
        y[i] = l == 0 ? entry * x : mul_add(entry, x, y[i]);
        simd::detail::keep(y[i]);
      }
    }
  }
};

/// On blocks of Plane lines. Where `ahead` is given, N Plane values from there are requested from
/// memory on the way.
template <simd::InstructionSet Isa, int Plane>
struct Rotating {
  /// Calls body(pack type, position) across the plane.
  template <int N, std::copy_constructible Body>
  HEDDLE_CPU_INLINE static void across(const float* ahead, const Body& body) {
    Cover<float, Isa, Plane>::for_each([&](auto pack, std::ptrdiff_t at) HEDDLE_LAMBDA_INLINE {
      HEDDLE_UNROLL
      for (int p = 0; p < N * decltype(pack)::type::size; p += 16) {
        if (ahead) simd::prefetch(ahead + N * at + p);
      }
      body(pack, at);
    });
  }

  /// From in[From][Plane] to out[Plane][To].
  template <int From, int To, int Row, int Column>
  HEDDLE_CPU_INLINE static void to_fastest(SmallMatrix<Row, Column> m, const float* in, float* out,
                                           const float* ahead = nullptr) {
    across<From>(ahead, [&](auto pack, std::ptrdiff_t at) HEDDLE_LAMBDA_INLINE {
      using V = typename decltype(pack)::type;
      V y[To];
      m.template apply<From>(
          [&](int l) HEDDLE_LAMBDA_INLINE { return V::load(in + l * Plane + at); }, y);
      store_rows(y, out + at * To);
    });
  }

  /// From in[Plane][From] to out[To][Plane].
  template <int From, int To, int Row, int Column>
  HEDDLE_CPU_INLINE static void to_slowest(SmallMatrix<Row, Column> m, const float* in, float* out,
                                           const float* ahead = nullptr) {
    across<To>(ahead, [&](auto pack, std::ptrdiff_t at) HEDDLE_LAMBDA_INLINE {
      using V = typename decltype(pack)::type;
      V y[To];
      m.template apply<From>(
          [&](int l)
              HEDDLE_LAMBDA_INLINE { return load_entry_of_rows<From, V>(in + at * From, l); },
          y);
      HEDDLE_UNROLL
      for (int i = 0; i < To; ++i) y[i].store(out + i * Plane + at);
    });
  }
};

/// As `map_element`. The index is rotated on the coarser side of each contraction.
template <simd::InstructionSet Isa, int From, int To>
[[gnu::flatten]] void map_fixed(const float* matrix, int, int, const float* u, float* out,
                                float* workspace) {
  constexpr int finer = From > To ? From : To;
  const SmallMatrix<1, To> m{matrix};
  float* const a = workspace;
  float* const b = a + finer * finer * finer;
  if constexpr (From > To) {
    Rotating<Isa, From * From>::template to_fastest<From, To>(m, u, a);
    Rotating<Isa, From * To>::template to_fastest<From, To>(m, a, b);
    Rotating<Isa, To * To>::template to_fastest<From, To>(m, b, out);
  } else {
    Rotating<Isa, From * From>::template to_slowest<From, To>(m, u, a);
    Rotating<Isa, From * To>::template to_slowest<From, To>(m, a, b);
    Rotating<Isa, To * To>::template to_slowest<From, To>(m, b, out);
  }
}

}  // namespace heddle::sem::detail
