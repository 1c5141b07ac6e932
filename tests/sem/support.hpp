#pragma once

#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <limits>
#include <random>
#include <span>

#include <heddle/comm.hpp>
#include <heddle/mesh/box.hpp>
#include <heddle/sem.hpp>

#include "support/errors.hpp"

namespace sem = heddle::sem;
using heddle::any_size;
using heddle::Reference;
using sem::Axis;
using Kind = sem::GeometryKind;
using Space = Kokkos::DefaultHostExecutionSpace;
using Geometry = sem::Geometry<Space, double>;
using Field = sem::Field<Space, double>;
using Vector = std::array<Field, 3>;

/// The reference plan of an operator.
template <template <class, class, heddle::Sizes, class> class Operator, class G>
auto reference(const G& geometry) {
  return Operator<typename G::execution_space, typename G::value_type, any_size, Reference>(
      geometry.space(), geometry);
}

/// A contiguous view or range, where the host can read it.
template <class Values>
auto on_host(const Values& values) {
  if constexpr (heddle::AnyView<Values>) {
    Kokkos::fence();
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, values);
  } else {
    return std::span(values);
  }
}

/// A new field of value(point).
template <class G, class F>
auto field_of(const G& geometry, F value) {
  auto field = geometry.make_field();
  const auto host = Kokkos::create_mirror_view(field);
  for (std::size_t p = 0; p < field.size(); ++p) {
    host.data()[p] = static_cast<typename G::value_type>(value(p));
  }
  Kokkos::deep_copy(field, host);
  return field;
}

/// The unit cube, in elements of the given kind.
inline heddle::mesh::Mesh cube(Kind kind, std::array<std::int64_t, 3> elements = {2, 3, 2}) {
  return heddle::mesh::box({.elements = elements,
                            .deformation = kind == Kind::affine ? 0 : 0.1,
                            .curved = kind == Kind::stored});
}

template <class G>
auto coordinates(const G& geometry) {
  return std::array{geometry.coordinate(Axis::x), geometry.coordinate(Axis::y),
                    geometry.coordinate(Axis::z)};
}

/// A cube that is then sheared without a change of volume, so that no factor is zero and no two
/// are equal. Elements differ in size too.
template <class T = double>
sem::Geometry<Space, T> skewed(Kind kind, int lx,
                               std::array<std::int64_t, 3> elements = {2, 3, 2}) {
  const Geometry straight(Space{}, cube(kind, elements), lx);
  const auto from = coordinates(straight);
  std::array<sem::Field<Space, T>, 3> to;
  for (auto& field : to) field = sem::Field<Space, T>("xyz", straight.elements(), lx, lx, lx);
  for (std::int64_t p = 0; p < straight.points(); ++p) {
    double x = from[0].data()[p], y = from[1].data()[p], z = from[2].data()[p];
    if (kind == Kind::affine && elements[0] == 2) x = x < 0.5 ? 0.6 * x : 1.4 * x - 0.4;
    x += 0.3 * y + 0.1 * z;
    y += 0.2 * z + 0.15 * x;
    z += 0.25 * x - 0.05 * y;
    to[0].data()[p] = static_cast<T>(x);
    to[1].data()[p] = static_cast<T>(y);
    to[2].data()[p] = static_cast<T>(z);
  }
  return {Space{}, lx, to[0], to[1], to[2]};
}

/// f(x, y, z) at the nodes.
template <class G, class F>
auto sample(const G& geometry, const F& f) {
  const auto xyz = coordinates(geometry);
  const auto x = on_host(xyz[0]), y = on_host(xyz[1]), z = on_host(xyz[2]);
  return field_of(geometry,
                  [&](std::size_t p) { return f(x.data()[p], y.data()[p], z.data()[p]); });
}

template <class G>
auto random_field(const G& geometry, unsigned seed, double low = -1, double high = 1) {
  std::minstd_rand engine(seed * 7919);
  std::uniform_real_distribution<> uniform(low, high);
  return field_of(geometry, [&](std::size_t) { return uniform(engine); });
}

template <class G>
auto random_vector(const G& geometry, unsigned seed) {
  return std::array{random_field(geometry, seed), random_field(geometry, seed + 10),
                    random_field(geometry, seed + 20)};
}

template <class View>
double dot(const View& a, const View& b) {
  long double sum = 0;
  for (std::size_t p = 0; p < a.size(); ++p)
    sum += static_cast<long double>(a.data()[p]) * b.data()[p];
  return static_cast<double>(sum);
}

inline double dot(const Vector& a, const Vector& b) {
  return dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]);
}

/// The largest magnitude, or infinity if there is a NaN.
template <class View>
double largest(const View& a) {
  double most = 0;
  for (std::size_t p = 0; p < a.size(); ++p) {
    most = std::isnan(a.data()[p]) ? HUGE_VAL : std::max<double>(most, std::abs(a.data()[p]));
  }
  return most;
}

/// The largest difference, relative to the largest expected value.
template <class A, class B>
  requires std::is_class_v<A>
double difference(const A& found, const B& expected) {
  REQUIRE(found.size() == expected.size());
  const auto a = on_host(found);
  const auto b = on_host(expected);
  std::vector<double> errors(a.size());
  for (std::size_t p = 0; p < errors.size(); ++p) errors[p] = double{a.data()[p]} - b.data()[p];
  return largest(errors) / largest(b);
}

inline double difference(double found, double expected) { return std::abs(found / expected - 1); }
