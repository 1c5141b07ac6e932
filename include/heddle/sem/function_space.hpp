#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <heddle/sem/detail/connectivity.hpp>
#include <heddle/sem/geometry.hpp>
#include <heddle/sem/mask.hpp>

namespace heddle::sem {

/// All components of a function: one contiguous view that holds them in turn, or three contiguous
/// fields as `{u, v, w}` or a `std::array`.
template <ExecutionSpace Space, detail::MaybeConstReal T>
struct FunctionRef {
  std::array<ViewRef<Space, T>, 3> views;

  template <AnyView View>
  FunctionRef(const View& view) : views{view} {}
  FunctionRef(ViewRef<Space, T> x, ViewRef<Space, T> y, ViewRef<Space, T> z) : views{x, y, z} {}
  template <AnyView View>
  FunctionRef(const std::array<View, 3>& three) : views{three[0], three[1], three[2]} {}

  bool is_one_view() const { return views[1].rank == 0; }
};

/// The continuous functions on a geometry: which points are copies of one another, and which are
/// prescribed. Its constructors and calls are collective. Calls that return nothing do not fence.
/// Its copies, and the spaces that are made from it, share its tables.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class FunctionSpace {
 public:
  using GatherScatter = comm::GatherScatter<Space, Comm, Isa>;
  using In = FunctionRef<Space, const T>;
  using InOut = FunctionRef<Space, T>;

  /// Scalar functions, with nothing prescribed. The geometry is that of this rank's `mesh`.
  template <std::derived_from<mesh::Mesh> Mesh, GeometryPolicy Kinds>
  FunctionSpace(const Mesh& mesh, const Geometry<Space, T, Kinds, Isa>& geometry,
                const Comm& comm = {}, const comm::ExchangeOptions<Comm>& options = {})
      : FunctionSpace(
            geometry,
            GatherScatter(
                geometry.space(),
                comm::together(comm,
                               [&] { return ids_of(mesh, geometry.elements(), geometry.lx()); }),
                comm, options),
            mesh.periodic_frames(geometry.lx())) {}

  /// The same with your own numbering, which must have no negative ids.
  template <GeometryPolicy Kinds>
  FunctionSpace(const Geometry<Space, T, Kinds, Isa>& geometry, const GatherScatter& gs,
                const std::vector<mesh::PeriodicFrame>& frames = {})
      : FunctionSpace(connect(gs, detail::Inside::state_of(geometry), frames),
                      Mask<Space>(gs.space(), gs)) {}

  /// Without a geometry, and so without integrals.
  FunctionSpace(const GatherScatter& gs, const Mask<Space>& mask)
      : FunctionSpace(connect(gs, nullptr, {}), mask) {}

  /// Vectors, with nothing prescribed. They turn across rotational periodicity.
  [[nodiscard]] FunctionSpace vectors() const { return with(Mask<Space>(space(), gs(), 3)); }

  /// This space, with all components or one also prescribed on these faces.
  [[nodiscard]] FunctionSpace with_dirichlet(std::span<const mesh::BoundaryFace> faces,
                                             std::optional<Axis> component = {}) const {
    const auto list = comm::together(communicator(), [&] {
      if (!shared_->geometry) detail::fail("with_dirichlet needs a space with a geometry");
      if (component && components() != 3)
        detail::fail("a component can be prescribed only in a space of vectors");
      auto all = detail::points_on(faces, shared_->geometry->grid().lx, points(),
                                   component ? 1 : components());
      for (std::int64_t& p : all) p += component ? static_cast<int>(*component) * points() : 0;
      const auto before = detail::download(space(), mask_.points());
      const auto sources = detail::download(space(), mask_.sources());
      for (std::size_t n = 0; n < before.size(); ++n) {
        if (sources(n) == 0) all.push_back(before(n));
      }
      return all;
    });
    return with(Mask<Space>(space(), gs(), list, components()));
  }

  /// This space, with another mask and that mask's components.
  [[nodiscard]] FunctionSpace with(const Mask<Space>& mask) const { return {shared_, mask}; }

  const Space& space() const { return gs().space(); }
  const Comm& communicator() const { return gs().communicator(); }
  const GatherScatter& gs() const { return shared_->gs; }
  const Mask<Space>& mask() const { return mask_; }
  int components() const { return mask_.components(); }
  /// This rank's points in one component, and in all.
  std::int64_t points() const { return gs().points(); }
  std::int64_t size() const { return mask_.size(); }

  /// Replaces each copy of a point by the sum of all.
  void assemble(const InOut& u) const {
    const heddle::detail::ProfilingRegion region("sem", "assemble");
    check(u, "u");
    if (u.is_one_view()) return shared_->assemble(part(u, 0), components());
    shared_->assemble({{part(u, 0), part(u, 1), part(u, 2)}});
  }

  /// Replaces each copy of a point by the mean of all. A continuous function stays as it is.
  void average(const InOut& u) const {
    const T* const share = shared_->share().data();
    assemble(u);
    for (int c = 0; c < components(); ++c)
      shared_->pass(detail::Multiply<T>{part(u, c), share, part(u, c)});
  }

  /// Takes a weak form such as B f to a continuous f: assembles, and divides by the assembled mass.
  void apply_inverse_mass(const InOut& u) const {
    const T* const assembled = mass().assembled.data();
    assemble(u);
    for (int c = 0; c < components(); ++c)
      shared_->pass(detail::Divide<T>{part(u, c), assembled, part(u, c)});
  }

  /// A new flat view of the number of each point's copies.
  detail::Array<Space, T> multiplicity() const {
    const detail::Array<Space, T> copies("multiplicity", points());
    shared_->pass(detail::Fill<T>{copies.data(), 1});
    shared_->assemble(copies.data(), 1);
    space().fence();
    return copies;
  }

  /// A new flat view of one over the assembled mass.
  detail::Array<Space, T> inverse_mass() const {
    const detail::Array<Space, T> inverse("inverse mass", points());
    shared_->pass(detail::Divide<T>{nullptr, mass().assembled.data(), inverse.data()});
    space().fence();
    return inverse;
  }

  // Sums over all ranks and components, taken in double.

  /// Of continuous functions, with each distinct point counted once.
  double dot(const In& u, const In& v) const { return weighted(u, v, shared_->share().data()); }
  double norm(const In& u) const { return std::sqrt(dot(u, u)); }

  /// The integral of u . v.
  double l2_dot(const In& u, const In& v) const { return weighted(u, v, mass().local.data()); }
  double l2_norm(const In& u) const { return std::sqrt(l2_dot(u, u)); }

  /// The largest magnitude, or infinity if there is a NaN.
  double max_norm(const In& u) const {
    check(u, "u");
    double most = 0;
    for (int c = 0; c < components(); ++c)
      most = std::max(most, shared_->sum(detail::Largest<T>{part(u, c)}));
    return most;
  }

  double volume() const { return mass().volume; }

  // These take one contiguous field, in a space of vectors too.

  double integral(const ViewRef<Space, const T>& u) const {
    u.check_dense("u", points());
    return shared_->sum(detail::Dot<T>{u.data, mass().local.data()});
  }

  double mean(const ViewRef<Space, const T>& u) const { return integral(u) / volume(); }

  void remove_mean(const ViewRef<Space, T>& u) const {
    u.check_dense("u", points());
    mass();
    shared_->remove_mean(u.data);
  }

 private:
  friend struct detail::Inside;
  using Shared = detail::Connectivity<Space, T, Comm, Isa>;

  FunctionSpace(std::shared_ptr<Shared> shared, const Mask<Space>& mask)
      : shared_(std::move(shared)), mask_(mask) {
    comm::together(communicator(), [&] {
      detail::check_same_queue(space(), mask.space(), "mask");
      if (size() != components() * points())
        detail::fail("mask must be for ", points(), " points, but is for ", size() / components());
      if (components() != 3) return;
      const auto masked = detail::download(space(), mask.points());
      shared_->turn.check_mask({masked.data(), masked.size()}, points());
    });
  }

  template <std::derived_from<mesh::Mesh> Mesh>
  static std::vector<std::int64_t> ids_of(const Mesh& mesh, std::int64_t elements, int lx) {
    if (mesh.elements() != elements)
      detail::fail("mesh must have the geometry's ", elements, " elements, but has ",
                   mesh.elements());
    return mesh.global_ids(lx);
  }

  static std::shared_ptr<Shared> connect(const GatherScatter& gs,
                                         const typename Shared::GeometryPointer& geometry,
                                         const std::vector<mesh::PeriodicFrame>& frames) {
    return comm::together(gs.communicator(),
                          [&] { return std::make_shared<Shared>(gs, geometry, frames); });
  }

  const typename Shared::Mass& mass() const {
    if (!shared_->has_mass()) detail::fail("this call needs a geometry with its mass");
    return shared_->mass();
  }

  template <detail::MaybeConstReal U>
  void check(const FunctionRef<Space, U>& u, std::string_view name) const {
    if (u.is_one_view()) return u.views[0].check_dense(name, size());
    if (components() != 3)
      detail::fail(name, " has three components, and so needs the space's vectors()");
    for (const auto& view : u.views) view.check_dense(name, points());
  }

  template <detail::MaybeConstReal U>
  U* part(const FunctionRef<Space, U>& u, int c) const {
    return u.is_one_view() ? u.views[0].data + c * points() : u.views[c].data;
  }

  double weighted(const In& u, const In& v, const T* weight) const {
    check(u, "u");
    check(v, "v");
    double total = 0;
    for (int c = 0; c < components(); ++c)
      total += shared_->sum(detail::Dot<T>{part(u, c), part(v, c), weight});
    return total;
  }

  std::shared_ptr<Shared> shared_;
  Mask<Space> mask_;
};

}  // namespace heddle::sem
