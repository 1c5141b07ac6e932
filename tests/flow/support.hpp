// Fields from formulas, on the host or on a GPU.
#pragma once

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

#include <heddle/flow.hpp>

#include "common/residual.hpp"
#include "support/errors.hpp"
#include "support/gpu.hpp"

namespace flow = heddle::flow;
using flow::Triple;
using Host = Kokkos::DefaultHostExecutionSpace;
using Point = Triple<double>;
using State = flow::State<double>;
using Formula = std::function<State(const Point&)>;

#ifdef HEDDLE_TEST_EMULATED
template <class Space>
inline constexpr int highest = std::same_as<Space, Gpu> ? 5 : 9;
#else
template <class Space>
inline constexpr int highest = std::same_as<Space, Gpu> ? 9 : 5;
#endif

template <class Space>
using Residual = flow::Residual<Space, double, highest<Space>>;
/// The space that has all orders.
using Main = Kokkos::DefaultExecutionSpace;

inline constexpr double pi = std::numbers::pi;
inline constexpr flow::Gas air{};

/// A copy of a field on the host, indexed from the first cell that is no ghost.
template <class View>
struct Copy {
  Copy(const View& field, const flow::BlockShape& shape)
      : view(field), host(Kokkos::create_mirror(field)) {
    Kokkos::fence();
    Kokkos::deep_copy(host, field);
    for (int d = 0; d < 3; ++d)
      ghosts[d] = (static_cast<int>(field.extent(4 - d)) - shape.cells[d]) / 2;
  }

  auto& operator()(int b, const Triple<int>& c, int v = 0) const {
    return host(b, v, c[2] + ghosts[2], c[1] + ghosts[1], c[0] + ghosts[0]);
  }

  State state(int b, const Triple<int>& c) const {
    State q;
    for (int v = 0; v < 5; ++v) q[v] = (*this)(b, c, v);
    return q;
  }

  void store() const { Kokkos::deep_copy(view, host); }

  View view;
  decltype(Kokkos::create_mirror(view)) host;
  Triple<int> ghosts;
};

/// Calls visit(block, cell, centre), with this many layers of ghosts.
template <class Grid>
void for_each_cell(const Grid& grid, int layers,
                   const std::function<void(int, const Triple<int>&, const Point&)>& visit) {
  const flow::BlockShape all{grid.shape().extents(layers)};
  for (int b = 0; b < grid.blocks(); ++b) {
    for (int n = 0; n < all.size(); ++n) {
      Triple<int> c = all.cell(n);
      for (int d = 0; d < 3; ++d) c[d] -= grid.shape().ghosts(d, layers);
      visit(b, c, grid.placement(b).centre(c));
    }
  }
}

/// The formula fills `filled` layers of the ghosts, and NaN the others.
template <class Space, class T>
auto field_from(const flow::Grid<Space, T>& grid, const Formula& formula, int ghosts, int filled,
                int components = 5) {
  const Copy copy(grid.make_field(ghosts, components), grid.shape());
  Kokkos::deep_copy(copy.host, T(NAN));
  for_each_cell(grid, filled, [&](int b, const Triple<int>& c, const Point& x) {
    const State q = formula(x);
    for (int v = 0; v < components; ++v) copy(b, c, v) = static_cast<T>(q[v]);
  });
  copy.store();
  return copy.view;
}

template <class Space, class T>
auto field_from(const flow::Grid<Space, T>& grid, const Formula& formula, int ghosts = 0) {
  return field_from(grid, formula, ghosts, ghosts);
}

/// The largest difference from a formula. NaN gives infinity.
template <class Grid, class View>
double error_of(const Grid& grid, const View& field, const Formula& formula, int layers = 0) {
  const Copy copy(field, grid.shape());
  double most = 0;
  for_each_cell(grid, layers, [&](int b, const Triple<int>& c, const Point& x) {
    const State right = formula(x);
    for (int v = 0; v < 5; ++v) {
      const double error = std::abs(copy(b, c, v) - right[v]);
      most = std::isnan(error) ? INFINITY : std::max(most, error);
    }
  });
  return most;
}

/// A state with jumps between all cells.
inline Formula rough(unsigned seed) {
  return [random = std::mt19937(seed)](const Point&) mutable {
    std::uniform_real_distribution<double> any(-0.5, 0.5);
    return flow::conserved(air, 1 + any(random), Point{any(random), any(random), any(random)},
                           1 + any(random));
  };
}

template <class Space, class T = double>
flow::Grid<Space, T> grid_of(const flow::Octree& tree) {
  return {Space(), tree.domain().block, tree.placements()};
}

/// Equal blocks side by side in the unit cube.
inline flow::Octree uniform(const flow::BlockShape& shape, const Triple<int>& roots = {1, 1, 1},
                            bool periodic = false) {
  std::vector<flow::Leaf> leaves;
  for (int n = 0; n < flow::BlockShape{roots}.size(); ++n)
    leaves.push_back({0, flow::BlockShape{roots}.cell(n)});
  return {{.block = shape, .roots = roots, .periodic = {periodic, periodic, periodic}}, leaves};
}

inline flow::Octree refined(const flow::Octree& tree, const std::vector<int>& which) {
  std::vector<flow::Leaf> leaves;
  for (int n = 0; n < tree.size(); ++n) {
    const int children = std::ranges::count(which, n) > 0 ? tree.domain().children() : 0;
    for (int child = 0; child < children; ++child)
      leaves.push_back(tree.leaves()[n].child(child, tree.domain().halved()));
    if (children == 0) leaves.push_back(tree.leaves()[n]);
  }
  return {tree.domain(), leaves};
}

template <class Space, class View>
State integrals(const flow::Grid<Space, double>& grid, const View& field) {
  const Copy copy(field, grid.shape());
  long double sums[5]{};
  for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point&) {
    for (int v = 0; v < 5; ++v) sums[v] += copy(b, c, v) * grid.placement(b).volume();
  });
  return {double(sums[0]), double(sums[1]), double(sums[2]), double(sums[3]), double(sums[4])};
}

inline double distance(const State& a, const State& b) {
  double sum = 0;
  for (int v = 0; v < 5; ++v) sum += std::abs(a[v] - b[v]);
  return sum;
}

inline State euler_flux(const State& q, int d) {
  const double p = 0.4 * (q[4] - (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) / q[0] / 2),
               u = q[1 + d] / q[0];
  State f{u * q[0], u * q[1], u * q[2], u * q[3], u * (q[4] + p)};
  f[1 + d] += p;
  return f;
}

/// Calls f(std::integral_constant<int, order>) for each order.
template <class F>
void for_each_order(const F& f) {
  [&]<int... Below>(std::integer_sequence<int, Below...>) {
    (f(std::integral_constant<int, Below + 1>{}), ...);
  }(std::make_integer_sequence<int, 9>{});
}
