// The one loop of every CPU kernel: a tile of sums stays in registers while k goes by.
#pragma once

#include <utility>

#include <heddle/blas/cpu/pipeline.hpp>

HEDDLE_BEGIN_SHARED
namespace heddle::blas::detail {

template <class Ops>
concept HasWideVectors = FixedWidth<Ops> && sizeof(typename Ops::V) == 64;

/// The first lead() steps or so run singly, each after on_lead(step). Then look_ahead() comes
/// before each group of unrolled steps. With any other source, the unroll must divide k.
template <class S>
concept Prefetching = requires(const S& source) { source.on_lead(source.lead()); };

template <class S>
concept TileSink = requires(const S& sink) { sink.has(0); };

/// A masked store may reach over the next column. A load from there would wait until it is done.
template <class S>
concept Overreaching = TileSink<S> && S::overreaches;

/// Calls put(j, v, sum) for each vector of the tile.
template <VectorOperations Ops, TileOperation Operation, int NV, int NS, Registers R,
          std::copy_constructible Put>
HEDDLE_CPU_INLINE void each_sum(R& r, const Put& put) HEDDLE_STREAMABLE {
  int first = 0;
  if constexpr (Operation::traits.outer) {
    const int width = Ops::width();
    for (int i = 0; i < width; ++i) {
      [&]<int... N>(std::integer_sequence<int, N...>) HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
        (put(N / NV * width + i, N % NV, Ops::template row<N>(i)), ...);
      }(std::make_integer_sequence<int, NV * NS>{});
    }
    first = NS * width;
  }
  constexpr int sums = NV * Operation::traits.in_registers({NV, NS});
  HEDDLE_UNROLL
  for (int n = 0; n < sums; ++n) put(first + n / NV, n % NV, r[NV + n]);
}

/// C = alpha A B + beta C on one tile of NV vectors by NS scalars.
///
///   source.vector(v), source.scalar(j)       this step's operands
///   source.advance()                         on to the next step
///   sink.has(j)                              whether C has column j
///   sink.load(j, v), sink.store(j, v, x)     vectors of C
///
/// `Seeded` promises that alpha is 1 and beta is 0 or 1. The sums then start from C, which saves
/// arithmetic where k is small. With a `Distance`, a Prefetching source is read by a Pipeline.
template <VectorOperations Ops, TileOperation Operation, int NV, int NS, int Unroll,
          bool Seeded = false, int Distance = 0>
struct TileLoop {
  using T = typename Ops::Scalar;
  using V = typename Ops::V;
  static constexpr int sums = NV * Operation::traits.in_registers({NV, NS});

  template <TileSource Source, TileSink Sink>
  HEDDLE_CPU_INLINE static void run(Index k, const T& alpha, const Source& source, const T& beta,
                                    const Sink& sink) HEDDLE_STREAMABLE {
    with_registers<Ops, NV + sums>([&](auto& r) HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
      run_in(r, k, alpha, source, beta, sink);
    });
  }

 private:
  template <Registers R, TileSource Source>
  HEDDLE_CPU_INLINE static void step(R& r, Source& source) HEDDLE_STREAMABLE {
    HEDDLE_UNROLL
    for (int v = 0; v < NV; ++v) {
      V x = source.vector(v);
      keep<Ops>(x);
      r[v] = x;
    }
    Operation::template step<Ops, NV, NS>(r, source);
    if constexpr (HasWideVectors<Ops> && Prefetching<Source>) {
      // Otherwise g++ moves sums into the registers of vectors that it has done with. Keeping the
      // sums themselves makes it spill them when it tunes for Zen.
      HEDDLE_UNROLL
      for (int v = 0; v < NV; ++v) keep<Ops>(r[v]);
    }
    source.advance();
  }

  template <Registers R, TileSource Source, TileSink Sink>
  HEDDLE_CPU_INLINE static void run_in(R& r, Index k, const T& alpha, Source source, const T& beta,
                                       const Sink& sink) HEDDLE_STREAMABLE {
    if (Seeded && beta != 0) {
      HEDDLE_UNROLL
      for (int n = 0; n < sums; ++n) r[NV + n] = sink.load(n / NV, n % NV);
    } else {
      HEDDLE_UNROLL
      for (int n = 0; n < sums; ++n) r[NV + n] = Ops::splat(0);
    }

    if constexpr (Prefetching<Source>) {
      if (Distance > 0 && k == 0) return finish(r, alpha, beta, sink);
      k -= Distance > 0;  // a pipeline would read beyond the last step
      const Index lead = k < source.lead() ? k : source.lead() + (k - source.lead()) % Unroll;
      HEDDLE_NO_UNROLL
      for (unsigned n = 0; n < lead; ++n) {
        source.on_lead(n);
        step(r, source);
      }
      k -= lead;
    }
    if constexpr (Distance > 0) {
      Pipeline<Ops, Operation, NV, NS, Unroll, Distance>::run(r, k, source);
      step(r, source);
    } else {
      HEDDLE_NO_UNROLL
      for (; k > 0; k -= Unroll) {
        if constexpr (Prefetching<Source>) source.look_ahead();
        HEDDLE_UNROLL
        for (int u = 0; u < Unroll; ++u) step(r, source);
      }
    }
    finish(r, alpha, beta, sink);
  }

  template <Registers R, TileSink Sink>
  HEDDLE_CPU_INLINE static void finish(R& r, const T& alpha, const T& beta,
                                       const Sink& sink) HEDDLE_STREAMABLE {
    const auto store = [&](const auto& result) HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
      each_sum<Ops, Operation, NV, NS>(
          r, [&](int j, int v, V sum) HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
            if (sink.has(j)) sink.store(j, v, result(j, v, sum));
          });
    };
    const auto as_it_is = [](int, int, V sum)
                              HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE { return sum; };
    if constexpr (Seeded) {
      store(as_it_is);
      return;
    }
    const V scale = Ops::splat(alpha);
    if (beta == 0) {
      store([&](int, int, V sum)
                HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE { return Ops::mul(scale, sum); });
    } else {
      const V old = Ops::splat(beta);
      const auto updated = [&](int j, int v, V sum) HEDDLE_LAMBDA_INLINE HEDDLE_STREAMABLE {
        return Ops::mul_add(scale, sum, Ops::mul(old, sink.load(j, v)));
      };
      if constexpr (Overreaching<Sink>) {
        HEDDLE_UNROLL
        for (int n = 0; n < sums; ++n) {
          if (sink.has(n / NV)) r[NV + n] = updated(n / NV, n % NV, r[NV + n]);
        }
        store(as_it_is);
      } else {
        store(updated);
      }
    }
  }
};

}  // namespace heddle::blas::detail
HEDDLE_END_SHARED
