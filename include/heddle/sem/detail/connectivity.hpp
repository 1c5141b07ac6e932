// What all function spaces on one numbering share, whatever their masks and components.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <heddle/comm/gather_scatter.hpp>
#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/detail/frames.hpp>
#include <heddle/sem/detail/geometry_state.hpp>
#include <heddle/sem/detail/passes.hpp>

namespace heddle::sem::detail {

/// Its calls are collective. Each array is computed when it is first asked for.
template <ExecutionSpace Space, Real T, comm::Communicator Comm, simd::InstructionSet Isa>
class Connectivity {
 public:
  using GatherScatter = comm::GatherScatter<Space, Comm, Isa>;
  using GeometryPointer = std::shared_ptr<GeometryState<Space, T>>;

  /// Without the geometry's, each distinct point has a mass of 1.
  struct Mass {
    Array<Space, T> local, assembled;
    double volume = 0;
    double norm = 0;  ///< of `assembled`, over the distinct points
  };

  Connectivity(const GatherScatter& gather_scatter, GeometryPointer elements,
               std::vector<mesh::PeriodicFrame> periodic)
      : gs(gather_scatter),
        geometry(std::move(elements)),
        turn(gs.space(), std::move(periodic), gs.points()),
        pass(gs.space(), gs.points()),
        sums_(gs.space(), gs.points()) {
    if (!geometry) return;
    check_same_queue(geometry->space(), gs.space(), "gs");
    if (gs.points() != geometry->grid().points())
      fail("gs must have ", geometry->grid().points(), " points, but has ", gs.points());
  }

  /// Of fields that follow one another. Three are a vector.
  void assemble(T* u, int components) const {
    const auto add = [&] { detail::assemble(gs, u, components); };
    if (components != 3) return add();
    in_common_frames({{u, u + gs.points(), u + 2 * gs.points()}}, add);
  }

  void assemble(const Triple<T*>& u) const {
    const auto view = [&](int c) { return Array<Space, T>(u[c], gs.points()); };
    in_common_frames(u, [&] { gs(std::array{view(0), view(1), view(2)}); });
  }

  /// In double, whatever T is.
  template <PassBody Body>
  double sum(const Body& body) const {
    const auto call = one_call_.enter("this function space");
    return sums_.sum(gs.communicator(), body)[0];
  }

  /// One over the number of each point's copies.
  const Array<Space, T>& share() {
    if (std::exchange(has_share_, true)) return share_;
    share_ = allocate();
    pass(Fill<T>{share_.data(), 1});
    assemble(share_.data(), 1);
    pass(Divide<T>{nullptr, share_.data(), share_.data()});
    return share_;
  }

  bool has_mass() const {
    return geometry && (geometry->has_coordinates() || geometry->provides(slot::mass));
  }

  /// It follows the geometry when that is refreshed.
  const Mass& mass() {
    const std::int64_t version = geometry ? geometry->version() : 0;
    if (version == mass_version_) return mass_;
    if (mass_version_ < 0) {
      mass_.local = has_mass() ? allocate() : share();
      mass_.assembled = allocate();
    }
    gs.space().fence();
    if (has_mass()) geometry->template copy_factor<Cheapest, Isa>(slot::mass, mass_.local.data());
    T* const assembled = mass_.assembled.data();
    pass(Scale<T>{assembled, 1, mass_.local.data()});
    assemble(assembled, 1);
    mass_.volume = sum(Moments<T>{mass_.local.data()});
    mass_.norm = std::sqrt(sum(Dot<T>{assembled, mass_.local.data()}));
    mass_version_ = version;
    return mass_;
  }

  double mean(const T* u) { return sum(Dot<T>{u, mass().local.data()}) / mass().volume; }
  void remove_mean(T* u) { pass(Combine<T>{u, 1, u, 0, static_cast<T>(-mean(u))}); }

  /// Takes from an assembled B f the mean of f, and returns the norm of what it took.
  double remove_source_mean(T* r) {
    const double mean = sum(Dot<T>{r, share().data()}) / mass().volume;
    pass(Combine<T>{r, 1, mass().assembled.data(), static_cast<T>(-mean)});
    return std::abs(mean) * mass().norm;
  }

  const GatherScatter gs;
  const GeometryPointer geometry;  ///< may be null
  const Frames<Space> turn;
  const VectorPass<Space, T, Isa> pass;  ///< over one field

 private:
  template <std::invocable Add>
  void in_common_frames(const Triple<T*>& u, const Add& add) const {
    turn(u, Turn::to_common);
    add();
    turn(u, Turn::back);
  }

  Array<Space, T> allocate() const {
    return comm::together(gs.communicator(), [&] {
      return uninitialised<T>(gs.space(), "heddle::sem function space", gs.points());
    });
  }

  VectorPass<Space, double, Isa> sums_;
  Array<Space, T> share_;
  bool has_share_ = false;
  Mass mass_;
  std::int64_t mass_version_ = -1;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem::detail
