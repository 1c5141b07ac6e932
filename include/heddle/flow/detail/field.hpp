// A field as kernels see it.
#pragma once

#include <cstdint>
#include <string_view>

#include <heddle/flow/grid.hpp>

namespace heddle::flow::detail {

/// A cell of a block. Ghosts have indices below 0, or past the last.
struct At {
  int block;
  Triple<int> cell;

  HEDDLE_INLINE At moved(int axis, int steps) const {
    return {block,
            {cell[0] + (axis == 0) * steps, cell[1] + (axis == 1) * steps,
             cell[2] + (axis == 2) * steps}};
  }
};

template <Lanes V>
HEDDLE_INLINE V load(const NumberOf<V>* from) {
  if constexpr (Real<V>) {
    return *from;
  } else {
    return V::load(from);
  }
}

template <Lanes V>
HEDDLE_INLINE void store(NumberOf<V>* to, const V& value) {
  if constexpr (Real<V>) {
    *to = value;
  } else {
    value.store(to);
  }
}

/// A pack takes its lanes along i, and needs a dense field.
template <class T>
  requires Real<std::remove_const_t<T>>
struct Field {
  using Number = std::remove_const_t<T>;

  T* origin = nullptr;  ///< null for a field that was not given
  std::int64_t block_stride = 0, variable_stride = 0;
  Triple<std::int64_t> stride = {1, 0, 0};

  HEDDLE_INLINE explicit operator bool() const { return origin != nullptr; }
  HEDDLE_INLINE Field<const T> as_const() const {
    return {origin, block_stride, variable_stride, stride};
  }
  HEDDLE_INLINE bool dense() const { return stride[0] == 1; }
  HEDDLE_INLINE bool blocks_first() const { return block_stride < stride[0]; }

  HEDDLE_INLINE T& operator()(const At& at, int variable = 0) const {
    return origin[at.block * block_stride + variable * variable_stride + at.cell[0] * stride[0] +
                  at.cell[1] * stride[1] + at.cell[2] * stride[2]];
  }

  template <Lanes V = Number>
  HEDDLE_INLINE V get(const At& at, int variable = 0) const {
    return load<V>(&(*this)(at, variable));
  }

  template <Lanes V = Number>
  HEDDLE_INLINE State<V> state(const At& at) const {
    const T* const first = &(*this)(at);
    State<V> q;
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) q[v] = load<V>(first + v * variable_stride);
    return q;
  }

  template <Lanes V, int N>
  HEDDLE_INLINE void set(const At& at, const Values<V, N>& values) const {
    T* const first = &(*this)(at);
    HEDDLE_UNROLL
    for (int v = 0; v < N; ++v) store(first + v * variable_stride, values[v]);
  }
};

/// Values in a row, as blocks of these extents with i or else the block fastest.
template <class T>
  requires Real<std::remove_const_t<T>>
HEDDLE_INLINE Field<T> packed(T* data, const Triple<int>& n, int components,
                              std::int64_t fastest_blocks = 0) {
  const std::int64_t i = fastest_blocks > 0 ? fastest_blocks : 1, j = i * n[0], k = j * n[1],
                     v = k * n[2];
  return {data, fastest_blocks > 0 ? 1 : v * components, v, {i, j, k}};
}

/// Throws unless the view has these blocks and components, and at least these ghost layers.
template <ExecutionSpace Space, class T>
Field<T> field_of(int blocks, const BlockShape& shape, const ViewRef<Space, T>& view,
                  std::string_view name, int components, int ghosts) {
  view.check_memory(name);
  bool right = view.rank == 5 && view.extent[0] == blocks && view.extent[1] == components;
  Field<T> field{view.data, view.stride[0], view.stride[1]};
  std::int64_t offset = 0;
  for (int d = 0; d < 3 && right; ++d) {
    const std::int64_t extra = view.extent[4 - d] - shape.cells[d];
    right = extra >= 2 * shape.ghosts(d, ghosts) && extra % 2 == 0;
    field.stride[d] = view.stride[4 - d];
    offset += extra / 2 * field.stride[d];
  }
  if (!right) {
    const Triple<int> n = shape.extents(ghosts);
    fail(name, " must have extents (", blocks, ", ", components, ", ", n[2], ", ", n[1], ", ", n[0],
         "), or more ghost layers on both sides, but has ", view.shape());
  }
  if (blocks > 0) field.origin += offset;
  return field;
}

template <ExecutionSpace Space, Real T, class U>
  requires std::same_as<const U, const T>
Field<U> field_of(const Grid<Space, T>& grid, const ViewRef<Space, U>& view, std::string_view name,
                  int components = variables, int ghosts = 0) {
  return field_of(grid.blocks(), grid.shape(), view, name, components, ghosts);
}

/// The same for a view that need not be given.
template <ExecutionSpace Space, Real T, class U>
  requires std::same_as<const U, const T>
Field<U> optional_field(const Grid<Space, T>& grid, const ViewRef<Space, U>& view,
                        std::string_view name, int components, int ghosts = 0) {
  return view.rank == 0 ? Field<U>{} : field_of(grid, view, name, components, ghosts);
}

template <ExecutionSpace Space, Real T, class U>
  requires std::same_as<const U, const T>
Field<U> sides_of(const Grid<Space, T>& grid, const ViewRef<Space, U>& view) {
  return field_of(grid.blocks(), {side_extents(grid.shape())}, view, "sides", variables, 0);
}

}  // namespace heddle::flow::detail
