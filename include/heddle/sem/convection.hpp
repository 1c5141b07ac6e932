#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/detail/passes.hpp>
#include <heddle/sem/detail/plan.hpp>
#include <heddle/sem/interpolation.hpp>

namespace heddle::sem {

/// The number of Gauss points that integrates the convective term exactly on affine elements.
constexpr int dealiased_lx(int lx) { return (3 * lx + 1) / 2; }

namespace detail {

constexpr Sizes dealiased(Sizes lx) {
  if (lx.count() == 0 || dealiased_lx(lx.first) > 24) return any_size;
  return {dealiased_lx(lx.first), std::min(24, dealiased_lx(lx.last))};
}

/// A plan that its owner may run.
template <Form F, ExecutionSpace Space, Real T, Sizes Lx, Policy Tag>
struct OpenPlan : Plan<F, Space, T, Lx, Tag> {
  using Plan<F, Space, T, Lx, Tag>::Plan;
  using Plan<F, Space, T, Lx, Tag>::run;
};

}  // namespace detail

struct ConvectOptions {
  int fine_lx = 0;  ///< 0 takes dealiased_lx(lx)
  bool search = true;
  Settings settings = {};
};

/// Dealiased convection: the continuous field that is the projection of velocity . grad u.
///
/// It forms sum_a c_a Da u on a finer Gauss grid, where c_a = W sum_m C[a, m] velocity_m, applies
/// the transposed interpolation, sums by gather-scatter and divides by the assembled mass.
/// Each input may be on the geometry's grid or already on the fine one.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class ConvectScalar {
 public:
  using In = ViewRef<Space, const T>;

  /// This and set_velocity are collective.
  template <GeometryPolicy Kinds, simd::InstructionSet Isa, comm::Communicator Comm>
  ConvectScalar(const Space& space, const Geometry<Space, T, Kinds, Isa>& geometry,
                const comm::GatherScatter<Space, Comm, Isa>& gs, const ConvectOptions& options = {})
      : space_(space),
        settings_(options.settings),
        coarse_(detail::Inside::state_of(geometry)),
        fine_(std::make_shared<State>(space, fine_basis(geometry.lx(), options.fine_lx),
                                      geometry.elements())),
        interpolate_(space, geometry.elements(), coarse_->basis(), fine_->basis()),
        assemble_([gs](const Array& u) { detail::assemble(gs, u.data()); }),
        pass_(space, geometry.points()),
        inverse_mass_(allocate(*coarse_)),
        weak_(allocate(*coarse_)),
        contravariant_{allocate(*fine_), allocate(*fine_), allocate(*fine_)},
        scratch_{allocate(*fine_), allocate(*fine_), allocate(*fine_)},
        transform_(space, follow_geometry(points_of(gs)), Kinds{}, Isa{},
                   {options.search, options.settings}),
        convect_(space, fine_, Kinds{}, Isa{}, {options.search, options.settings}) {}

  const Basis& fine_basis() const { return fine_->basis(); }
  const tune::Choice& choice() const { return convect_.choice(); }
  std::string describe() const { return convect_.describe(); }

  /// Forms c, for the calls that follow. After the geometry is refreshed, this catches up with it,
  /// and may then allocate.
  void set_velocity(const VectorRef<Space, const T>& velocity) {
    const heddle::detail::ProfilingRegion region("sem", "set_velocity");
    const auto scope = settings_.enter();
    const auto call = one_call_.enter("this plan");
    for (const In& component : velocity.component) is_fine(component, "velocity");
    if (version_ != coarse_->version()) follow_geometry(coarse_->grid().points());
    const auto& [x, y, z] = velocity.component;
    const VectorRef<Space, const T> fine(on_fine_grid(x, 0), on_fine_grid(y, 1),
                                         on_fine_grid(z, 2));
    transform_.run(
        {.pointwise = {"velocity", fine}, .out = {"c", VectorRef<Space, T>(contravariant_)}});
    has_velocity_ = true;
  }

  /// In: u(e, k, j, i). Out: a field of the same shape.
  void operator()(const In& u, const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "convect");
    check_velocity();
    (*this)(contravariant_, u, out);
  }

  /// With the caller's own c on the fine grid.
  void operator()(const VectorRef<Space, const T>& c, const In& u,
                  const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "convect");
    const auto scope = settings_.enter();
    const auto call = one_call_.enter("this plan");
    if (version_ != coarse_->version()) follow_geometry(coarse_->grid().points());
    detail::field_of(out, "out", coarse_->grid());
    out.check_dense("out", coarse_->grid().points());
    integrate(c, u, weak_);
    assemble_(weak_);
    pass_(detail::Multiply<T>{weak_.data(), inverse_mass_.data(), out.data});
  }

  /// The weak form, which is neither assembled nor divided by the mass. The components of a vector
  /// need this where they turn across periodic faces; `FunctionSpace::apply_inverse_mass` ends it.
  void weak(const In& u, const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "convect");
    const auto scope = settings_.enter();
    const auto call = one_call_.enter("this plan");
    check_velocity();
    integrate(contravariant_, u, out);
  }

 private:
  using State = detail::GeometryState<Space, T>;
  using Array = detail::Array<Space, T>;

  void check_velocity() const {
    if (has_velocity_ && version_ == coarse_->version()) return;
    detail::fail("set_velocity must be called first, and again after the geometry is refreshed");
  }

  void integrate(const VectorRef<Space, const T>& c, const In& u,
                 const ViewRef<Space, T>& out) const {
    is_fine(u, "u");
    convect_.run({.differentiated = {"u", on_fine_grid(u, 0)},
                  .pointwise = {"c", c},
                  .out = {"out", ViewRef<Space, T>(scratch_[1])}});
    interpolate_.transpose(scratch_[1], out);
  }

  static Basis fine_basis(int lx, int fine_lx) {
    detail::check_lx<Lx>(lx);
    if (fine_lx != 0 && fine_lx <= lx) {
      detail::fail("fine_lx must be above lx = ", lx, ", but is ", fine_lx);
    }
    return Basis(fine_lx == 0 ? dealiased_lx(lx) : fine_lx, Nodes::gauss);
  }

  template <comm::Communicator Comm, simd::InstructionSet Isa>
  std::int64_t points_of(const comm::GatherScatter<Space, Comm, Isa>& gs) const {
    detail::check_same_queue(space_, gs.space(), "gs");
    return gs.points();
  }

  /// The geometry writes on its own instance, so this plan's must be done with the array.
  void copy_factor(int slot, const Array& to) const {
    space_.fence();
    coarse_->template copy_factor<Cheapest, simd::Native>(slot, to.data());
  }

  Array allocate(const State& on) const {
    return detail::uninitialised<T>(space_, "heddle::sem convection", on.grid().points());
  }

  /// Throws unless the field is on one of the two grids.
  bool is_fine(const In& field, std::string_view name) const {
    const bool fine = field.size() == fine_->grid().points() &&
                      (field.rank == 1 || field.size() > 0 || field.extent[1] > coarse_->grid().lx);
    detail::field_of(field, name, (fine ? fine_ : coarse_)->grid());
    return fine;
  }

  In on_fine_grid(const In& field, int scratch) const {
    if (is_fine(field, "u")) return field;
    interpolate_(field, scratch_[scratch]);
    return scratch_[scratch];
  }

  /// Straight elements are evaluated on the fine grid. Stored cofactors are interpolated to it.
  const std::shared_ptr<State>& follow_geometry(std::int64_t assembled_points) const {
    if (assembled_points != coarse_->grid().points()) {
      detail::fail("gs must have ", coarse_->grid().points(), " points, but has ",
                   assembled_points);
    }
    if (coarse_->kind() == GeometryKind::stored) {
      typename State::Arrays arrays;
      for (int n = detail::slot::cofactor; n < detail::slot::count; ++n) {
        const auto array = std::make_shared<Array>(allocate(*fine_));
        copy_factor(n, weak_);
        interpolate_(weak_, *array);
        arrays[n] = {detail::StridedField<const T>::dense(array->data(), fine_->grid().lx), array};
      }
      fine_->set_arrays(arrays, false);
    } else {
      fine_->share_elements(*coarse_);
    }
    copy_factor(detail::slot::mass, inverse_mass_);
    assemble_(inverse_mass_);
    pass_(detail::Divide<T>{nullptr, inverse_mass_.data(), inverse_mass_.data()});
    version_ = coarse_->version();
    has_velocity_ = false;
    return fine_;
  }

  heddle::detail::OneCall one_call_;
  Space space_;
  heddle::detail::CallSettings settings_;
  std::shared_ptr<State> coarse_, fine_;
  Interpolation<Space, T, std::conditional_t<std::same_as<Tag, Reference>, Reference, Auto>>
      interpolate_;
  std::function<void(const Array&)> assemble_;
  detail::VectorPass<Space, T, simd::Native> pass_;
  Array inverse_mass_, weak_;
  std::array<Array, 3> contravariant_, scratch_;
  mutable std::int64_t version_ = 0;  // of the geometry that the fine one was made from
  mutable bool has_velocity_ = false;
  detail::OpenPlan<detail::ContravariantForm, Space, T, any_size, Tag> transform_;
  detail::OpenPlan<detail::ConvectForm, Space, T, detail::dealiased(Lx), Tag> convect_;
};

}  // namespace heddle::sem
