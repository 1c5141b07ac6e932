// What the operators take. Views convert to these types, so users rarely spell them.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <heddle/core/view_ref.hpp>
#include <heddle/simd/scalar.hpp>

namespace heddle::sem {

/// A field as Heddle allocates it: u(e, k, j, i), with i fastest on every space.
template <ExecutionSpace Space, Real T>
using Field = Kokkos::View<T****, Kokkos::LayoutRight, heddle::detail::DeviceOf<Space>>;

/// A vector as Heddle allocates it: u(component, e, k, j, i).
template <ExecutionSpace Space, Real T>
using VectorField = Kokkos::View<T*****, Kokkos::LayoutRight, heddle::detail::DeviceOf<Space>>;

/// Three fields: `{u, v, w}`, one view whose first index is the component, or one flat view that
/// holds the components one after another.
template <ExecutionSpace Space, class T>
  requires Real<std::remove_const_t<T>>
struct VectorRef {
  using Component = ViewRef<Space, T>;
  std::array<Component, 3> component;

  VectorRef(Component x, Component y, Component z) : component{x, y, z} {}

  template <AnyView View>
  VectorRef(const std::array<View, 3>& views) : VectorRef(views[0], views[1], views[2]) {}

  template <AnyView View>
  VectorRef(const View& view) {
    Component whole(view);
    if (whole.rank == 1 && whole.extent[0] % 3 == 0) {
      const std::int64_t points = whole.extent[0] / 3;
      whole.rank = 2;
      whole.extent = {3, points};
      whole.stride = {points * whole.stride[0], whole.stride[0]};
    }
    if (whole.extent[0] != 3) {
      heddle::detail::fail("a vector in one view must have 3 components in its first index, but ",
                           "has extents ", whole.shape());
    }
    for (int c = 0; c < 3; ++c) component[c] = whole.slice(c);
  }
};

/// A constant, or a view with a value for each point. It does not keep the view alive.
template <ExecutionSpace Space, Real T>
struct Coefficient {
  T constant = 0;
  ViewRef<Space, const T> field;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Coefficient(Number value) : constant(static_cast<T>(value)) {}

  template <AnyView View>
  Coefficient(const View& view) : field(view) {}
};

/// Of -div(h1 grad u) + h2 u.
template <ExecutionSpace Space, Real T>
struct Coefficients {
  Coefficient<Space, T> h1 = 1;
  Coefficient<Space, T> h2 = 0;
};

/// A direction in space.
enum class Axis { x, y, z };

}  // namespace heddle::sem
