// The kernels of the cut cells. Each gathers over a list, in double whatever the fields hold.
#pragma once

#include <heddle/flow/detail/cut/riemann.hpp>
#include <heddle/flow/detail/cut/tables.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

template <class Item>
using DeviceList = const Item*;

/// Density, velocity and pressure.
using Primitive = State<double>;

struct Slope {
  Triple<State<double>> along;  ///< for a cell's length
  State<double> limiter;
};

/// What passes from the gas to a piece of wall, over the volume of a whole cell.
struct WallFlux {
  State<double> all;
  Point force;
  double heat;
  Values<double, 2> crossed;  ///< the mass and the energy that left through a moving wall in a step
};

enum class CutStep { load, slope, face, wall, update, mean, group_slope, merge, line, pace };

template <Real T>
struct CutJob : CutLists<DeviceList> {
  Gas gas;
  Triple<bool> flat;
  Triple<double> inverse_spacing;
  Values<Boundary::Kind, 6> sides;
  Field<T> q = {}, rates = {};
  double dt = 0, weight = 0;  ///< of this stage in the step, times dt
  bool first_stage = false;

  Primitive* primitives = nullptr;  ///< by node
  State<double>* updated = nullptr;
  Slope* node_slopes = nullptr;
  State<double>* face_fluxes = nullptr;
  WallFlux* wall_fluxes = nullptr;
  double* wall_rates = nullptr;
  State<double>* means = nullptr;  ///< by group
  Triple<State<double>>* group_slopes = nullptr;

  HEDDLE_INLINE void load(int n) const {
    primitives[n] =
        nodes[n].at.block < 0 ? Primitive{} : primitive(as<double>(q.state(nodes[n].at)));
  }

  /// Barth and Jespersen's limiter comes in as the range of density or pressure goes from 10% to
  /// 20%.
  HEDDLE_INLINE void slope(int n) const {
    const SlopeOf& of = slopes[n];
    const Primitive own = primitives[of.node];
    Slope s{};
    State<double> least{}, most{};
    for (int m = of.terms.first; m < of.terms.end; ++m) {
      const Term term = terms[m];
      const Primitive other = primitives[term.source];
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) {
        const double change = other[v] - own[v];
        least[v] = simd::min(least[v], change);
        most[v] = simd::max(most[v], change);
        HEDDLE_UNROLL
        for (int d = 0; d < 3; ++d) s.along[d][v] = mad(term.weight[d], change, s.along[d][v]);
      }
    }
    const double range = simd::max((most[0] - least[0]) / own[0], (most[4] - least[4]) / own[4]);
    const double blend = simd::min(10 * range - 1, 1.0);
    for (int v = 0; v < variables; ++v) {
      double up = 0, down = 0;
      for (int m = 0; m < 7 && blend > 0; ++m) {
        const Triple<float>& x = of.places[m];
        const double change = x[0] * s.along[0][v] + x[1] * s.along[1][v] + x[2] * s.along[2][v];
        up = simd::max(up, change);
        down = simd::min(down, change);
      }
      const double kept =
          simd::min(up > most[v] ? most[v] / up : 1, down < least[v] ? least[v] / down : 1);
      s.limiter[v] = blend > 0 ? 1 - blend * (1 - kept) : 1;
    }
    node_slopes[n] = s;
  }

  HEDDLE_INLINE void face(int n) const {
    const FaceOf& of = faces[n];
    const int axis = of.axis, outside = of.slopes[0] < 0 ? 0 : of.slopes[1] < 0 ? 1 : -1;
    Primitive middle[2], edge[2];
    for (int side = 0; side < 2; ++side) {
      if (side == outside) continue;
      middle[side] = primitives[slopes[of.slopes[side]].node];
      edge[side] = reconstruct(of.slopes[side], of.offsets[side]);
    }
    Primitive ghost{};
    if (outside >= 0) {
      const Boundary::Kind kind = sides[2 * axis + outside];
      ghost = middle[outside] = edge[outside] = primitive(as<double>(q.state(of.ghost)));
      if (kind == Boundary::Kind::mirror) edge[!outside] = middle[!outside];
      if (kind == Boundary::Kind::wall || kind == Boundary::Kind::no_slip) {
        middle[outside] = middle[!outside];
        edge[outside] = edge[!outside];
        middle[outside][1 + axis] *= -1;
        edge[outside][1 + axis] *= -1;
      }
    }
    State<double> flux = hllc(cell(edge[0], axis), cell(edge[1], axis));
    flux = turned_back(limit(gas, cell(middle[0], axis), cell(middle[1], axis), flux), axis);
    if (gas.diffuses()) {
      if (outside >= 0) {
        middle[outside] = edge[outside] = ghost;
        edge[!outside] = middle[!outside];
      }
      add_diffusion(of, middle, edge, outside < 0, flux);
    }
    for (int v = 0; v < variables; ++v)
      face_fluxes[n][v] = of.aperture * inverse_spacing[axis] * flux[v];
  }

  /// The gas crosses a moving wall, which stands still for a step, at the wall's speed.
  HEDDLE_INLINE void wall(int n) const {
    const WallOf& of = walls[n];

    const Primitive own = primitives[slopes[of.slope].node], at = reconstruct(of.slope, of.offset);
    const double area = length(of.area), swept = dot(of.translation, of.area);
    const double pressure =
        wall_pressure(gas.gamma, at[0], at[4], (dot(velocity(at), of.area) - swept) / area);
    Point shear = shifted({}, -1, of.turning);
    double warming = 0;
    for (int m = of.fit.first; m < of.fit.end; ++m) {
      const Primitive other = primitives[shares[m].source];
      shear = shifted(shear, shares[m].weight, shifted(velocity(other), -1, of.velocity));
      warming += shares[m].weight * (temperature(other) - of.temperature);
    }
    const double size = area * factor(of.temperature > 0 ? of.temperature : temperature(at));
    const Point stress = shifted({}, of.slip ? 0 : gas.viscosity * size,
                                 shifted(shear, dot(shear, of.area) / (3 * area * area), of.area));
    WallFlux& flux = wall_fluxes[n];
    flux.force = shifted(stress, pressure, of.area);
    flux.heat = of.temperature > 0 ? gas.conductivity * size * warming : 0;
    const State<double> state = conserved(gas, own[0], velocity(own), own[4]);
    flux.all = combined(swept, state,
                        {0, flux.force[0], flux.force[1], flux.force[2],
                         pressure * swept + dot(stress, of.velocity) + flux.heat});
    for (int m = 0; m < 2; ++m)
      flux.crossed[m] = (first_stage ? 0 : flux.crossed[m]) + weight * swept * state[4 * m];
  }

  /// The rates come in for a whole cell's volume, and without the faces that are done again.
  HEDDLE_INLINE void update(int n) const {
    const Node& node = nodes[n];
    updated[n] = {};
    if (node.at.block < 0) return;
    State<double> rate = as<double>(rates.state(node.at));
    for (int side = 0; side < 6; ++side) {
      if (node.faces[side] >= 0)
        rate = combined(side % 2 ? -1.0 : 1.0, face_fluxes[node.faces[side]], rate);
    }
    if (node.wall >= 0) rate = combined(-1.0, wall_fluxes[node.wall].all, rate);
    rate = combined(1 / node.volume, rate, {});
    set_rates(node.at, rate);
    updated[n] = combined(dt, rate, as<double>(q.state(node.at)));
  }

  HEDDLE_INLINE void mean(int n) const {
    State<double> sum{};
    for (int m = groups[n].members.first; m < groups[n].members.end; ++m)
      sum = combined(shares[m].weight, updated[shares[m].source], sum);
    means[n] = sum;
  }

  /// A slope is dropped if it would move a member's density or pressure by a quarter.
  HEDDLE_INLINE void group_slope(int n) const {
    const GroupOf& of = groups[n];
    Triple<State<double>> along{};
    for (int m = of.terms.first; m < of.terms.end; ++m) {
      const State<double> change = combined(-1.0, means[n], means[terms[m].source]);
      for (int d = 0; d < 3; ++d) along[d] = combined(terms[m].weight[d], change, along[d]);
    }
    bool mild = of.terms.end > 0;
    for (int m = of.members.first; m < of.members.end && mild; ++m) {
      const State<double> there = extended(means[n], along, shares[m].offset);
      mild = std::fabs(there[0] / means[n][0] - 1) < 0.25 &&
             std::fabs(inner_energy(there) / inner_energy(means[n]) - 1) < 0.25;
    }
    group_slopes[n] = mild ? along : Triple<State<double>>{};
  }

  /// Gives the rates with which Euler's step ends in the redistributed state.
  HEDDLE_INLINE void merge(int n) const {
    const State<double> own = as<double>(q.state(merged[n].at));
    State<double> rate{};
    for (int m = merged[n].shares.first; m < merged[n].shares.end; ++m) {
      const Share& share = shares[m];
      rate = combined(share.weight / dt,
                      extended(combined(-1.0, own, means[share.source]), group_slopes[share.source],
                               share.offset),
                      rate);
    }
    set_rates(merged[n].at, rate);
  }

  HEDDLE_INLINE void line(int n) const {
    Primitive w{};
    for (int m = lining[n].shares.first; m < lining[n].shares.end; ++m)
      w = combined(shares[m].weight, primitives[shares[m].source], w);
    q.set(lining[n].at, as<T>(conserved(gas, w[0], velocity(w), w[4])));
  }

  /// As step_rate. At a CFL number of 1.5, the step times the stiffest rate of diffusion is 2.4.
  HEDDLE_INLINE void pace(int n) const {
    const WallOf& of = walls[n];
    const Primitive w = primitive(as<double>(q.state(nodes[slopes[of.slope].node].at)));
    const double diffusion =
        simd::max(of.slip ? 0 : gas.viscosity * 4 / 3,
                  of.temperature > 0 ? gas.conductivity * (gas.gamma - 1) / gas.constant : 0);
    double rate =
        0.625 * of.stiffness * diffusion / w[0] * factor(simd::max(temperature(w), of.temperature));
    for (int d = 0; d < 3; ++d)
      rate += flat[d] ? 0
                      : 2 * inverse_spacing[d] *
                            (std::fabs(w[1 + d]) + std::sqrt(gas.gamma * w[4] / w[0]));
    wall_rates[n] = rate;
  }

 private:
  HEDDLE_INLINE static Point velocity(const Primitive& w) { return {w[1], w[2], w[3]}; }
  HEDDLE_INLINE double temperature(const Primitive& w) const {
    return w[4] / (gas.constant * w[0]);
  }
  HEDDLE_INLINE double factor(double warmth) const {
    return transport_factor(gas, gas.gamma * gas.constant * warmth);
  }

  HEDDLE_INLINE Primitive primitive(const State<double>& s) const {
    const double volume = 1 / s[0];
    return {s[0], s[1] * volume, s[2] * volume, s[3] * volume, (gas.gamma - 1) * inner_energy(s)};
  }

  /// Turned, and without the root of its density.
  HEDDLE_INLINE Cell<double> cell(const Primitive& w, int axis) const {
    const Point u = turned(velocity(w), axis);
    return {conserved(gas, w[0], u, w[4]), u, w[4], std::sqrt(gas.gamma * w[4] / w[0]), 0};
  }

  HEDDLE_INLINE static State<double> extended(const State<double>& mean,
                                              const Triple<State<double>>& along,
                                              const Point& offset) {
    return combined(offset[2], along[2],
                    combined(offset[1], along[1], combined(offset[0], along[0], mean)));
  }

  HEDDLE_INLINE Primitive reconstruct(int n, const Point& offset) const {
    const Primitive own = primitives[slopes[n].node];
    Primitive w = extended({}, node_slopes[n].along, offset);
    for (int v = 0; v < variables; ++v) w[v] = mad(node_slopes[n].limiter[v], w[v], own[v]);
    return w[0] > own[0] / 10 && w[4] > own[4] / 10 ? w : own;
  }

  HEDDLE_INLINE void set_rates(const At& at, State<double>& rate) const {
    for (int d = 0; d < 3; ++d) rate[1 + d] = flat[d] ? 0 : rate[1 + d];
    rates.set(at, as<T>(rate));
  }

  /// Of the velocities and the temperature.
  HEDDLE_INLINE Values<Point, 4> gradients(int slope, const Primitive& w) const {
    Values<Point, 4> all;
    for (int d = 0; d < 3; ++d) {
      const State<double>& s = node_slopes[slope].along[d];
      for (int m = 0; m < 3; ++m) all[m][d] = s[1 + m] * inverse_spacing[d];
      all[3][d] = (s[4] - s[0] * w[4] / w[0]) / (gas.constant * w[0]) * inverse_spacing[d];
    }
    return all;
  }

  /// From the mean gradient of the two cells, corrected along the line of their centroids, and then
  /// carried from the middle of that line to the face.
  HEDDLE_INLINE void add_diffusion(const FaceOf& of, const Primitive* middle, const Primitive* edge,
                                   bool inside, State<double>& flux) const {
    Point line, offset;
    for (int d = 0; d < 3; ++d) {
      line[d] = (of.offsets[0][d] - of.offsets[1][d]) / inverse_spacing[d];
      offset[d] = (of.offsets[0][d] + of.offsets[1][d]) / 2 / inverse_spacing[d];
    }
    const int axis = of.axis;
    const double squared =
        simd::max(dot(line, line), 0.25 / (inverse_spacing[axis] * inverse_spacing[axis]));
    const double low = temperature(middle[0]), high = temperature(middle[1]);
    Values<Point, 4> gradient{}, above{};
    if (inside) {
      gradient = gradients(of.slopes[0], middle[0]);
      above = gradients(of.slopes[1], middle[1]);
    }
    for (int m = 0; m < 4; ++m) {
      const double jump = m < 3 ? middle[1][1 + m] - middle[0][1 + m] : high - low;
      const Point change = shifted(above[m], -1, gradient[m]),
                  mean = shifted(gradient[m], 0.5, change);
      gradient[m] = shifted(shifted(mean, dot(offset, line) / squared, change),
                            (jump - dot(mean, line)) / squared, line);
    }
    const double size = factor((low + high) / 2),
                 dilatation = gradient[0][0] + gradient[1][1] + gradient[2][2];
    flux[4] -= size * gas.conductivity * gradient[3][axis];
    for (int d = 0; d < 3; ++d) {
      const double stress =
          size * gas.viscosity *
          (gradient[d][axis] + gradient[axis][d] - (d == axis ? 2 * dilatation / 3 : 0));
      flux[1 + d] -= stress;
      flux[4] -= stress * (edge[0][1 + d] + edge[1][1 + d]) / 2;
    }
  }
};

template <Real T, CutStep Step>
struct CutKernel {
  CutJob<T> job;

  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const auto n = static_cast<int>(index);
    if constexpr (Step == CutStep::load) job.load(n);
    if constexpr (Step == CutStep::slope) job.slope(n);
    if constexpr (Step == CutStep::face) job.face(n);
    if constexpr (Step == CutStep::wall) job.wall(n);
    if constexpr (Step == CutStep::update) job.update(n);
    if constexpr (Step == CutStep::mean) job.mean(n);
    if constexpr (Step == CutStep::group_slope) job.group_slope(n);
    if constexpr (Step == CutStep::merge) job.merge(n);
    if constexpr (Step == CutStep::line) job.line(n);
    if constexpr (Step == CutStep::pace) job.pace(n);
  }
};

/// Reads or writes some cells for the host.
template <Real T>
struct Pick {
  Field<T> q;
  const At* cells;
  State<double>* states;
  bool writes;

  HEDDLE_INLINE void operator()(std::int64_t n) const {
    if (writes) return q.set(cells[n], as<T>(states[n]));
    states[n] = as<double>(q.state(cells[n]));
  }
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
