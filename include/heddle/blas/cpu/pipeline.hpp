// Software pipelining (Lam, 1988) of a tile's steps, for cores that issue in order.
#pragma once

#include <utility>

#include <heddle/blas/cpu/registers.hpp>
#include <heddle/blas/operations.hpp>

namespace heddle::blas::detail {

/// Each load is issued `Distance` multiply-adds before its first use, if need be in the step
/// before. A step goes by groups of scalars, and in each by vectors, so every sum keeps its order.
template <VectorOperations Ops, TileOperation Operation, int NV, int NS, int Unroll, int Distance>
class Pipeline {
  using T = typename Ops::Scalar;
  static constexpr int lanes = Operation::traits.group(sizeof(T)), groups = NS / lanes;
  static constexpr int length = NV * NS;  ///< of a step, in multiply-adds
  static constexpr bool plain_scalars = Real<decltype(Operation::template load<Ops>(nullptr))>;

 public:
  /// Does k steps, a multiple of the unroll, and reads a part of one more.
  template <Registers R, TileSource Source>
  HEDDLE_CPU_INLINE static void run(R& r, Index k, Source& source) {
    with_registers<Ops, NV>([&](auto& next_vectors) HEDDLE_LAMBDA_INLINE {
      with_registers<Ops, groups, plain_scalars>([&](auto& scalars) HEDDLE_LAMBDA_INLINE {
        with_registers<Ops, groups, plain_scalars>([&](auto& next_scalars) HEDDLE_LAMBDA_INLINE {
          each<Distance>([&]<int Use>() HEDDLE_LAMBDA_INLINE { load<Use>(r, scalars, source); });
          HEDDLE_NO_UNROLL
          for (; k > 0; k -= Unroll) {
            source.look_ahead();
            HEDDLE_UNROLL
            for (int u = 0; u < Unroll; ++u) step(r, scalars, next_vectors, next_scalars, source);
          }
        });
      });
    });
  }

 private:
  template <int Count, std::copy_constructible F>
  HEDDLE_CPU_INLINE static void each(const F& f) {
    [&]<int... N>(std::integer_sequence<int, N...>) HEDDLE_LAMBDA_INLINE {
      (f.template operator()<N>(), ...);
    }(std::make_integer_sequence<int, Count>{});
  }

  static constexpr bool starts_vector(int use) { return use < NV * lanes && use % lanes == 0; }
  static constexpr bool starts_group(int use) { return use % (NV * lanes) == 0; }

  /// What multiply-add `Use` is the first to need. `keep` pins each load in its place.
  template <int Use, Registers V, Registers X, TileSource Source>
  HEDDLE_CPU_INLINE static void load(V& vectors, X& scalars, const Source& source) {
    if constexpr (starts_vector(Use)) {
      vectors[Use / lanes] = source.vector(Use / lanes);
      keep<Ops>(vectors[Use / lanes]);
    }
    if constexpr (starts_group(Use)) {
      scalars[Use / NV / lanes] = Operation::template load<Ops>(source.scalar(Use / NV));
      if constexpr (!plain_scalars) keep<Ops>(scalars[Use / NV / lanes]);
    }
  }

  template <Registers R, Registers X, Registers V, TileSource Source>
  HEDDLE_CPU_INLINE static void step(R& r, X& scalars, V& next_vectors, X& next_scalars,
                                     Source& source) {
    const Source now = source;
    source.advance();
    each<length>([&]<int N>() HEDDLE_LAMBDA_INLINE {
      if constexpr (N + Distance < length) {
        load<N + Distance>(r, scalars, now);
      } else {
        load<N + Distance - length>(next_vectors, next_scalars, source);
      }
      constexpr int group = N / lanes / NV, v = N / lanes % NV, lane = N % lanes;
      // Or g++ broadcasts a lane once for its several uses, with one more instruction.
      if constexpr (lanes > 1) keep<Ops>(scalars[group]);
      auto& sum = r[NV * (1 + group * lanes + lane) + v];
      sum = Operation::template multiply<Ops, lane>(r[v], scalars[group], sum);
      keep<Ops>(sum);
    });
    each<Distance>([&]<int Use>() HEDDLE_LAMBDA_INLINE {
      if constexpr (starts_vector(Use)) r[Use / lanes] = next_vectors[Use / lanes];
      if constexpr (starts_group(Use)) scalars[Use / NV / lanes] = next_scalars[Use / NV / lanes];
    });
  }
};

}  // namespace heddle::blas::detail
