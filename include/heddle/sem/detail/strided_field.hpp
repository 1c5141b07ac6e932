#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <heddle/core/view_ref.hpp>
#include <heddle/simd/scalar.hpp>

namespace heddle::sem::detail {

using heddle::detail::Array;
using heddle::detail::check_same_queue;
using heddle::detail::concat;
using heddle::detail::copy_on;
using heddle::detail::download;
using heddle::detail::fail;
using heddle::detail::launch;
using heddle::detail::on_host;
using heddle::detail::ProfilingRegion;
using heddle::detail::threads_of;
using heddle::detail::uninitialised;
using heddle::detail::upload;

template <class T>
concept MaybeConstReal = Real<std::remove_const_t<T>>;

/// A point of an element.
struct Index {
  std::int64_t e;
  int k, j, i;

  /// The point with this number in a dense field.
  KOKKOS_FUNCTION static Index of(std::int64_t point, int lx) {
    const int cube = lx * lx * lx;
    const auto p = static_cast<int>(point % cube);
    return {point / cube, p / (lx * lx), p / lx % lx, p % lx};
  }

  /// Point (p, q) of a face, where p runs along the lower of its two directions.
  KOKKOS_FUNCTION static Index on_face(std::int64_t e, int lx, int face, int p, int q) {
    const int end = face % 2 * (lx - 1);
    return face < 2 ? Index{e, q, p, end} : face < 4 ? Index{e, q, end, p} : Index{e, end, q, p};
  }

  /// Its number in a dense field.
  KOKKOS_FUNCTION std::int64_t number(int lx) const { return i + lx * (j + lx * (k + lx * e)); }

  /// The position along r, s or t.
  KOKKOS_FUNCTION int along(int a) const { return a == 0 ? i : a == 1 ? j : k; }

  KOKKOS_FUNCTION Index moved(int a, int to) const {
    return {e, a == 2 ? to : k, a == 1 ? to : j, a == 0 ? to : i};
  }
};

/// How many elements a field has, of how many points along an edge.
struct Grid {
  std::int64_t elements = 0;
  int lx = 0;

  KOKKOS_FUNCTION int cube() const { return lx * lx * lx; }
  KOKKOS_FUNCTION std::int64_t points() const { return elements * cube(); }
};

/// A field as kernels see it.
template <MaybeConstReal T>
struct StridedField {
  T* data = nullptr;
  std::int64_t e = 0, k = 0, j = 0, i = 0;  // strides

  KOKKOS_FUNCTION static StridedField dense(T* data, int lx) {
    const std::int64_t n = lx;
    return {data, n * n * n, n * n, n, 1};
  }

  KOKKOS_FUNCTION T& operator[](const Index& at) const {
    return data[at.e * e + at.k * k + at.j * j + at.i * i];
  }
  KOKKOS_FUNCTION T* element(std::int64_t index) const { return data + index * e; }
  StridedField from(std::int64_t first) const { return {element(first), e, k, j, i}; }
  template <std::same_as<const T> Const>
  KOKKOS_FUNCTION operator StridedField<Const>() const {
    return {data, e, k, j, i};
  }

  /// Whether each element's points are contiguous, as SIMD kernels need. True of no field at all.
  bool has_dense_elements(int lx) const { return !data || (i == 1 && j == lx && k == j * lx); }
};

template <Real T>
struct CopyField {
  StridedField<const T> from;
  T* to;
  int lx;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    to[point] = from[Index::of(point, lx)];
  }
};

/// Checks a view against the grid. It may be u(e, k, j, i), u(e, point) or flat.
template <ExecutionSpace Space, MaybeConstReal T>
StridedField<T> field_of(const ViewRef<Space, T>& view, std::string_view name, Grid grid) {
  view.check_memory(name);
  const auto& [extent, stride] = std::tie(view.extent, view.stride);
  const std::int64_t n = grid.lx;
  if (view.rank == 1 && extent[0] == grid.points()) {
    return {view.data, n * n * n * stride[0], n * n * stride[0], n * stride[0], stride[0]};
  }
  StridedField<T> field;
  if (view.rank == 2 && extent[0] == grid.elements && extent[1] == grid.cube()) {
    field = {view.data, stride[0], n * n * stride[1], n * stride[1], stride[1]};
  } else if (view.rank == 4 && extent[0] == grid.elements && extent[1] == n && extent[2] == n &&
             extent[3] == n) {
    field = {view.data, stride[0], stride[1], stride[2], stride[3]};
  } else {
    fail(name, " must have extents (", grid.elements, ", ", n, ", ", n, ", ", n, "), (",
         grid.elements, ", ", grid.cube(), ") or (", grid.points(), "), but has ", view.shape());
  }
  if (grid.elements > 0 && (field.i > field.j || (grid.elements > 1 && field.i > field.e))) {
    fail(name, " must have its last index fastest in memory, as in LayoutRight, but that index ",
         "has stride ", field.i);
  }
  return field;
}

/// A field with its extents.
template <Real T>
struct Extended {
  static constexpr int rank = 4;
  const T* data;
  std::array<std::int64_t, rank> extent, stride;

  template <MaybeConstReal U>
  Extended(const StridedField<U>& field, Grid grid)
      : data(field.data),
        extent{grid.elements, grid.lx, grid.lx, grid.lx},
        stride{field.e, field.k, field.j, field.i} {}
};

/// Throws if an output shares memory with another argument.
template <Real T>
void check_apart(const StridedField<T>& out, std::string_view out_name,
                 const StridedField<const T>& other, std::string_view other_name, Grid out_grid,
                 Grid other_grid) {
  if (other.data &&
      heddle::detail::overlap(Extended<T>(out, out_grid), Extended<T>(other, other_grid)))
    fail(out_name, " must not share memory with ", other_name);
}

}  // namespace heddle::sem::detail
