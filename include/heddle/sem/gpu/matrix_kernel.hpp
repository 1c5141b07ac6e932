#pragma once

#include <type_traits>

#include <heddle/sem/gpu/feeds.hpp>

namespace heddle::sem::detail {

enum class Staging { direct, bulk, bulk_batch };

/// DMMA and MFMA: every contraction runs on matrix instruction I. A lane owns points of lines
/// along t, so that direction stays in registers, and only r and s pass through shared memory.
/// Vector Helmholtz runs as three scalar ones on factors that are fetched once.
template <Form Whole, GeometryKind Kind, simt::MatrixInstruction I, int Lx, int Warps, Staging How>
struct MatrixKernel {
  using T = typename I::Scalar;
  using L = Tiling<I, Lx, Warps>;
  static constexpr int components = std::same_as<Whole, HelmholtzForm<3>> ? 3 : 1;
  using F = std::conditional_t<components == 3, HelmholtzForm<1>, Whole>;
  using Feed = std::conditional_t<How == Staging::direct, DirectFeed<F, Kind, L>,
                                  BulkFeed<F, Kind, L, components, How == Staging::bulk_batch>>;

  static constexpr int max_threads = Warps * I::lanes;
  static constexpr simt::Features features{.tensor_cores = I::features.tensor_cores,
                                           .bulk_copies = How != Staging::direct,
                                           .matrix_cores = I::features.matrix_cores};
  static constexpr bool has_gradient = F::signature.gradients > 0;
  static constexpr bool has_divergence = F::signature.divergences > 0;
  static constexpr int results = F::signature.results;
  static constexpr int held = L::held;

  Operands<T> all;

  MatrixKernel(const Operands<T>& operands, const double*) : all(operands) {}

  static BlockPlan plan(int, int) {
    return {{max_threads, 2 * simt::shared_bytes<T>(L::size) + Feed::shared_bytes}, L::elements};
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const L tiling{block.warp(), block.lane()};
    const simt::Shared<B, T> cubes[] = {block.template shared<T>(L::size),
                                        block.template shared<T>(L::size)};
    typename Feed::template Reader<B> feed(block, all, tiling);
    const typename L::Product d(block.lane(), all.tables.data, 1, Lx);
    const typename L::Product transposed(block.lane(), all.tables.data, Lx, 1);

    const auto index = [&](int tile) {
      return block.index() * L::elements + tiling.line(tile).member;
    };
    const Element<Kind, T> first(all, index(0));

    simt::unrolled<components>([&](int component) HEDDLE_LAMBDA_INLINE {
      T column[L::tiles][held] = {};  // the field, and later the output's part along t
      if constexpr (has_gradient) {
        feed.await_field(block, component);
        for_points(tiling, [&](int tile, int n, int at) {
          column[tile][n] = feed.field(component, tile, n);
          cubes[0].store(at, column[tile][n]);
          cubes[1].store(at, column[tile][n]);
        });
        tiling.sweep(block, d, cubes);
        if (component + 1 < components) feed.request_field(block, component + 1);
      }

      if (component == 0) feed.await_values(block);
      HEDDLE_DEVICE_UNROLL
      for (int tile = 0; tile < L::tiles; ++tile) {
        if (!tiling.has(tile)) continue;
        T along_t[held] = {};
        if constexpr (has_gradient) d.add(block, column[tile], along_t);
        evaluate<B>(tiling, tile,
                    tile == 0 || L::elements == 1 ? first : Element<Kind, T>(all, index(tile)),
                    feed, cubes, column[tile], along_t);
        if constexpr (has_divergence) transposed.add(block, along_t, column[tile]);
      }

      if constexpr (has_divergence) {
        tiling.sweep(block, transposed, cubes);
        for_points(tiling, [&](int tile, int n, int at) {
          if (L::elements > 1 && index(tile) >= all.grid.elements) return;
          all.out[component].element(index(tile))[tiling.point(tile, n)] =
              cubes[0].load(at) + cubes[1].load(at) + column[tile][n];
        });
      }
    });
  }

 private:
  /// Calls visit(tile, n, its place in shared memory) for each point that the lane owns.
  template <std::invocable<int, int, int> Visit>
  HEDDLE_SIMT static void for_points(const L& tiling, const Visit& visit) {
    HEDDLE_DEVICE_UNROLL
    for (int m = 0; m < L::tiles * held; ++m) {
      const int tile = m / held, n = m % held;
      const auto line = tiling.line(tile);
      if (tiling.holds(line, n)) visit(tile, n, line.at(2, tiling.position(n)));
    }
  }

  /// The form on one line. It turns the field into the term, and the derivatives, in `cubes` and
  /// `along_t`, into the fluxes.
  template <simt::Block B>
  HEDDLE_SIMT void evaluate(const L& tiling, int tile, const Element<Kind, T>& element,
                            const typename Feed::template Reader<B>& feed,
                            const simt::Shared<B, T> (&cubes)[2], T (&field)[held],
                            T (&along_t)[held]) const {
    const auto line = tiling.line(tile);
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < held; ++n) {
      const bool mine = tiling.holds(line, n);
      const int k = tiling.position(n);
      const int at = line.at(2, k);
      const Streamed<F, Kind, T> streamed = feed.values(tile, n);
      ThreadPoint<F, Kind, T> point{all, element, streamed, Lx, line.number, k};
      point.field[0] = field[n];
      if (has_gradient && mine) {
        point.derivative[0] = {{cubes[0].load(at), cubes[1].load(at), along_t[n]}};
      }
      point.evaluate();
      field[n] = point.term[0];
      along_t[n] = mine ? point.flux[0][2] : 0;
      if (has_divergence && mine) {
        cubes[0].store(at, point.flux[0][0]);
        cubes[1].store(at, point.flux[0][1]);
      }
      HEDDLE_DEVICE_UNROLL
      for (int m = 0; m < results; ++m) {
        if (mine && element.exists)
          all.out[m].element(element.e)[tiling.point(tile, n)] = point.term[m];
      }
    }
  }
};

}  // namespace heddle::sem::detail
