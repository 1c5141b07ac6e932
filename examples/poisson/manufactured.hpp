#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <heddle/comm/communicator.hpp>
#include <heddle/core/error.hpp>
#include <heddle/mesh/mesh.hpp>

#include "jet.hpp"
#include "symmetry.hpp"

namespace poisson {

/// A smooth solution of order 1 that fits a mesh: a product of factors 0.7 + 0.5 sin(phase), one
/// for each Cartesian or, if a periodic map rotates, cylindrical coordinate. A phase goes through
/// one wave in a period, or through less than half a wave across the mesh. On the slab of a
/// plane mesh, it is constant along z.
class Manufactured {
 public:
  /// Collective. Throws if the mesh's maps are neither a lattice nor screws about one axis.
  template <heddle::comm::Communicator Comm = heddle::comm::SingleProcess>
  explicit Manufactured(const heddle::mesh::Mesh& part, const Comm& comm = {}) {
    const Mesh mesh{
        part, [&](std::span<double> values) { comm.all_reduce(values, heddle::comm::Op::max); },
        comm.rank()};
    const auto maps = mesh.part.periodic_maps();
    const auto turn =
        std::find_if_not(maps.begin(), maps.end(), std::mem_fn(&RigidMap::is_translation));
    if (turn == maps.end()) {
      add_cartesian(mesh);
    } else {
      add_cylindrical(mesh, Axis(*turn));
    }
  }

  double solution(double x, double y, double z) const { return evaluate({x, y, z}).value; }

  /// Minus the solution's Laplacian.
  double source(double x, double y, double z) const { return -evaluate({x, y, z}).laplacian; }

 private:
  /// This rank's part, and its way to the others.
  struct Mesh {
    const heddle::mesh::Mesh& part;
    std::function<void(std::span<double>)> take_largest;
    int rank;
  };

  using Function = std::function<Jet(Point)>;
  using Samples = std::array<Point, 27>;
  static constexpr double wave = 2 * std::numbers::pi;

  /// A function's range over the mesh, and its widest range over one element.
  struct Range {
    double low = HUGE_VAL, high = -HUGE_VAL, step = 0;
  };

  static Samples samples(const Mesh& mesh, std::int64_t element) {
    std::array<double, 27> x, y, z;
    mesh.part.coordinates(element, std::array{-1.0, 0.0, 1.0}, x, y, z);
    Samples points;
    for (int n = 0; n < 27; ++n) points[n] = {x[n], y[n], z[n]};
    return points;
  }

  static Range range(const Mesh& mesh, const Function& f) {
    Range all;
    for (std::int64_t e = 0; e < mesh.part.elements(); ++e) {
      std::array<double, 27> values;
      const Samples points = samples(mesh, e);
      for (int n = 0; n < 27; ++n) values[n] = f(points[n]).value;
      const auto [low, high] = std::minmax_element(values.begin(), values.end());
      all = {std::min(all.low, *low), std::max(all.high, *high), std::max(all.step, *high - *low)};
    }
    std::array most{-all.low, all.high, all.step};
    mesh.take_largest(most);
    return {-most[0], most[1], most[2]};
  }

  /// A sample of the first element of the first rank that has one.
  static Point first_sample(const Mesh& mesh, int sample) {
    std::array first{mesh.part.elements() > 0 ? -mesh.rank : -HUGE_VAL};
    mesh.take_largest(first);
    const Point p =
        first[0] == -mesh.rank ? samples(mesh, 0)[sample] : Point{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    std::array all{p.x, p.y, p.z};
    mesh.take_largest(all);
    return {all[0], all[1], all[2]};
  }

  static Function linear(Point slope, Point origin = {}) {
    return [=](Point p) { return Jet::linear(slope, p - origin); };
  }

  [[noreturn]] static void unsupported() {
    throw heddle::Error(
        "the manufactured solution needs periodic maps that are a lattice of translations or turns "
        "about one axis");
  }

  Jet evaluate(Point p) const {
    Jet product{1};
    for (const Function& factor : factors_) product = product * (0.7 + 0.5 * factor(p));
    return product;
  }

  /// Adds a factor that has the given period in a coordinate, if any. A wave that fewer than three
  /// elements must resolve gets a smaller amplitude.
  void add_factor(const Mesh& mesh, const Function& coordinate, std::optional<double> period = {}) {
    const Range r = range(mesh, coordinate);
    const double rate = period ? wave / *period : 2.4 / (r.high - r.low);
    const double amplitude = period ? std::pow(std::min(1.0, *period / r.step / 3), 3) : 1;
    const double middle = (r.low + r.high) / 2;
    const double offset = 0.3 + 0.25 * static_cast<double>(factors_.size());
    factors_.emplace_back(
        [=](Point p) { return amplitude * sin(offset + rate * (-middle + coordinate(p))); });
  }

  void add_cartesian(const Mesh& mesh) {
    std::vector<Point> translations;
    for (const RigidMap& map : mesh.part.periodic_maps()) translations.push_back(map.translation);
    const bool plane = mesh.part.dimension() == 2;
    if (plane) translations.pop_back();  // the slab's own
    const auto periods = lattice_basis(translations);
    if (!periods) unsupported();
    std::vector<Point> basis = *periods;
    if (plane) basis.push_back({0, 0, 1});
    const auto slopes = dual_basis(complete_basis(basis));
    const Point origin = first_sample(mesh, 0);
    for (std::size_t i = 0; i < 3; ++i) {
      if (plane && i == periods->size()) continue;
      add_factor(mesh, linear(slopes[i], origin),
                 i < periods->size() ? std::optional(1.0) : std::nullopt);
    }
  }

  void add_cylindrical(const Mesh& mesh, const Axis& axis) {
    const Function radius_squared = [axis](Point p) {
      const Jet a = Jet::linear(axis.first, p - axis.origin);
      const Jet b = Jet::linear(axis.second, p - axis.origin);
      return a * a + b * b;
    };
    const Range radial = range(mesh, radius_squared);
    add_factor(mesh, radius_squared);

    std::vector<Screw> screws;
    std::vector<Point> shifts;
    for (const RigidMap& map : mesh.part.periodic_maps()) {
      const auto screw = axis.screw(map, std::sqrt(radial.high));
      if (!screw) unsupported();
      screws.push_back(*screw);
      if (screw->shift != 0) shifts.push_back({screw->shift, 0, 0});
    }
    if (const auto periods = lattice_basis(shifts); periods && mesh.part.dimension() == 3) {
      add_factor(mesh, linear(axis.along, axis.origin),
                 periods->empty() ? std::nullopt : std::optional(norm(periods->front())));
    }

    const bool hollow = radial.low > 0.04 * radial.high;
    if (!(hollow && add_sector(mesh, axis, screws))) {
      add_harmonic(axis, screws, std::sqrt(radial.high));
    }
  }

  /// Uses the angle itself as a coordinate, if the mesh is a sector with one plain rotation.
  bool add_sector(const Mesh& mesh, Axis axis, const std::vector<Screw>& screws) {
    const auto turns = [](const Screw& screw) { return screw.angle != 0; };
    const Screw& turn = *std::find_if(screws.begin(), screws.end(), turns);
    if (std::count_if(screws.begin(), screws.end(), turns) > 1 || turn.shift != 0) return false;
    const Point start = first_sample(mesh, 13) - axis.origin;
    axis.face(start);
    const Function angle = [axis](Point p) {
      const Point tangent = cross(axis.along, p - axis.origin);
      return Jet{axis.angle(p - axis.origin), tangent / dot(tangent, tangent)};
    };
    // The angle must not jump inside the mesh, and the map must take the short way round.
    const Range r = range(mesh, angle);
    if (r.high - r.low > 0.45 * wave) return false;
    add_factor(mesh, angle, std::abs(turn.angle));
    return true;
  }

  /// Uses (r / radius)^m sin(m angle + k z), which is smooth on the axis, if a low m fits the maps.
  void add_harmonic(const Axis& axis, const std::vector<Screw>& screws, double radius) {
    const auto shifting =
        std::find_if(screws.begin(), screws.end(), [](const Screw& s) { return s.shift != 0; });
    for (int m = 1; m <= 6; ++m) {
      const double k = shifting == screws.end()
                           ? 0
                           : -std::remainder(m * shifting->angle, wave) / shifting->shift;
      const auto fits = [&](const Screw& s) {
        return std::abs(std::remainder(m * s.angle + k * s.shift, wave)) < slack / 10;
      };
      if (!std::all_of(screws.begin(), screws.end(), fits)) continue;
      factors_.emplace_back([=](Point p) {
        const Jet a = Jet::linear(axis.first / radius, p - axis.origin);
        const Jet b = Jet::linear(axis.second / radius, p - axis.origin);
        const Jet phase = 0.8 + Jet::linear(k * axis.along, p - axis.origin);
        Jet real = sin(wave / 4 + phase), imaginary = sin(phase);
        for (int n = 0; n < m; ++n) {
          imaginary = std::exchange(real, a * real - b * imaginary) * b + a * imaginary;
        }
        return imaginary;
      });
      return;
    }
  }

  std::vector<Function> factors_;
};

}  // namespace poisson
