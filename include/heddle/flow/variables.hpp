// Kernels that map each cell of a field to a cell of another.
#pragma once

#include <heddle/flow/detail/loops.hpp>
#include <heddle/flow/scheme.hpp>

namespace heddle::flow {
namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct Auxiliaries {
  using Number = T;
  Gas gas;
  Field<const T> q;
  Field<T> out;

  template <Lanes V>
  HEDDLE_INLINE void on(const At& at) const {
    const Cell<V> cell = cell_of(gas, q.template state<V>(at));
    HEDDLE_UNROLL
    for (int n = 0; n < auxiliary_variables; ++n)
      store(&out(at, n), value_of(gas, cell, Quantity(variables + n)));
  }
};

template <Real T>
struct Conserve {
  using Number = T;
  Gas gas;
  Field<const T> primitive;
  Field<T> q;

  template <Lanes V>
  HEDDLE_INLINE void on(const At& at) const {
    const State<V> w = primitive.template state<V>(at);
    q.set(at, conserved(gas, w[0], Triple<V>{w[1], w[2], w[3]}, w[4]));
  }
};

template <Real T>
struct Copy {
  using Number = T;
  Field<const T> from;
  Field<T> to;
  int components;

  template <Lanes V>
  HEDDLE_INLINE void on(const At& at) const {
    for (int v = 0; v < components; ++v) store(&to(at, v), from.template get<V>(at, v));
  }
};

/// The cells of the grid, with the ghosts that both views have.
template <ExecutionSpace Space, Real T>
Range shared_cells(const Grid<Space, T>& grid, const ViewRef<Space, const T>& a,
                   const ViewRef<Space, T>& b) {
  Range range = interior(grid);
  for (int d = 0; d < 3; ++d) {
    const auto size = static_cast<int>(std::min(a.extent[4 - d], b.extent[4 - d]));
    range.lower[d] = (range.size[d] - size) / 2, range.size[d] = size;
  }
  return range;
}

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

// These fill the cells that both fields have, ghosts included.

/// The nine auxiliary variables, from Quantity::density on.
template <ExecutionSpace Space, Real T>
void auxiliaries(const Grid<Space, T>& grid, const Gas& gas,
                 const typename Grid<Space, T>::Input& q,
                 const typename Grid<Space, T>::Output& out) {
  const heddle::detail::ProfilingRegion region("flow", "auxiliaries");
  using namespace detail;
  const Auxiliaries<T> body{checked(gas), field_of(grid, q, "q"),
                            field_of(grid, out, "out", auxiliary_variables)};
  for_cells(grid.space(), shared_cells(grid, q, out), access(body.out, body.q), body);
}

/// From the density, the three velocities and the pressure. The two fields may be one.
template <ExecutionSpace Space, Real T>
void conserved(const Grid<Space, T>& grid, const Gas& gas,
               const typename Grid<Space, T>::Input& primitive,
               const typename Grid<Space, T>::Output& q) {
  const heddle::detail::ProfilingRegion region("flow", "conserved");
  using namespace detail;
  const Conserve<T> body{checked(gas), field_of(grid, primitive, "primitive"),
                         field_of(grid, q, "q")};
  for_cells(grid.space(), shared_cells(grid, primitive, q), access(body.q, body.primitive), body);
}

/// Transposes a field into another layout, such as that of a host code. Both are in the space's
/// memory.
template <ExecutionSpace Space, Real T>
void copy(const Grid<Space, T>& grid, const typename Grid<Space, T>::Input& from,
          const typename Grid<Space, T>::Output& to) {
  const heddle::detail::ProfilingRegion region("flow", "copy");
  using namespace detail;
  const auto components = static_cast<int>(from.extent[1]);
  const Copy<T> body{field_of(grid, from, "from", components), field_of(grid, to, "to", components),
                     components};
  heddle::detail::check_apart("to", to, "from", from);
  for_cells(grid.space(), shared_cells(grid, from, to), access(body.to, body.from), body);
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
