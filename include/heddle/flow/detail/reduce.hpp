// Sums and maxima over each block, in an order that depends on nothing but the block's shape.
#pragma once

#include <vector>

#include <heddle/flow/detail/loops.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// `template <Lanes V> Values<V, count> of(At)` gives a cell's values. The first `sums` are added,
/// and the others give their maximum.
template <class M>
concept Measure = Real<typename M::Number> && M::sums <= M::count;

template <Measure M, Lanes V>
HEDDLE_INLINE V fold(int n, const V& a, const V& b) {
  return n < M::sums ? a + b : simd::max(a, b);
}

template <Measure M>
struct AlongJ {
  using Number = typename M::Number;
  M measure;
  int rows;
  Field<Number> columns;

  template <Lanes V>
  HEDDLE_INLINE void on(const At& at) const {
    Values<V, M::count> all = measure.template of<V>(at);
    for (int j = 1; j < rows; ++j) {
      const Values<V, M::count> more = measure.template of<V>(at.moved(1, j));
      HEDDLE_UNROLL
      for (int n = 0; n < M::count; ++n) all[n] = fold<M>(n, all[n], more[n]);
    }
    columns.set(at, all);
  }
};

template <Measure M>
struct AlongRow {
  const typename M::Number* columns;
  int width, planes;
  double* results;

  HEDDLE_INLINE void operator()(std::int64_t row) const {
    double all = columns[row * width];
    for (int i = 1; i < width; ++i)
      all =
          fold<M, double>(static_cast<int>(row / planes % M::count), all, columns[row * width + i]);
    results[row] = all;
  }
};

template <ExecutionSpace Space, Real T, Measure M>
std::vector<Values<double, M::count>> reduce(const Grid<Space, T>& grid, const Access& access,
                                             const M& measure) {
  using Work = Workspace<Space, T>;
  static_assert(M::count <= Work::values);
  const auto call = Work::enter(grid);
  const Triple<int> n = grid.shape().cells, columns{n[0], 1, n[2]};
  const std::int64_t rows = std::int64_t{grid.blocks()} * M::count * n[2];
  const auto planes =
      Kokkos::subview(Work::planes(grid), Kokkos::pair<std::int64_t, std::int64_t>(0, rows));
  for_cells(grid.space(), {columns, grid.blocks()}, access,
            AlongJ<M>{measure, n[1], packed(Work::columns(grid), columns, M::count)});
  launch("heddle::flow", grid.space(), rows,
         AlongRow<M>{Work::columns(grid), n[0], n[2], planes.data()});
  const auto found = heddle::detail::download(grid.space(), planes);
  std::vector<Values<double, M::count>> results(grid.blocks());
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto value = static_cast<int>(row / n[2] % M::count);
    double& all = results[row / n[2] / M::count][value];
    all = row % n[2] == 0 ? found(row) : fold<M>(value, all, found(row));
  }
  return results;
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
