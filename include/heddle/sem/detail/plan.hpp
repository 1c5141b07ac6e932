#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <heddle/core/one_call.hpp>
#include <heddle/sem/arguments.hpp>
#include <heddle/sem/detail/candidates.hpp>
#include <heddle/sem/detail/selection.hpp>
#include <heddle/sem/detail/stored_offers.hpp>
#include <heddle/sem/geometry.hpp>

namespace heddle::sem {

/// The orders that get specialised kernels, unless a plan names others.
inline constexpr Sizes usual_sizes{2, 16};

namespace detail {

/// The fields of one argument, and its name in errors.
template <ExecutionSpace Space, MaybeConstReal T>
struct Argument {
  std::string_view name;
  std::span<const ViewRef<Space, T>> fields;

  Argument() = default;
  Argument(std::string_view called, const ViewRef<Space, T>& one) : name(called), fields(&one, 1) {}
  Argument(std::string_view called, const VectorRef<Space, T>& vector)
      : name(called), fields(vector.component) {}
};

/// The arguments of a call. They refer to the caller's own, so they last for one expression.
template <ExecutionSpace Space, Real T>
struct Call {
  Argument<Space, const T> differentiated = {};
  Argument<Space, const T> pointwise = {};
  Argument<Space, T> out = {};
  const Coefficients<Space, T>* coefficients = nullptr;
  Axis axis = Axis::x;
};

/// Checks a call's arguments, and adds them to the geometry's.
template <ExecutionSpace Space, Real T>
Operands<T> bind_call(const GeometryState<Space, T>& geometry, const Signature& form,
                      const Call<Space, T>& call) {
  const Coefficients<Space, T>* h = call.coefficients;
  const bool with_mass = h && (h->h2.field.rank > 0 || h->h2.constant != 0);
  const int axis = static_cast<int>(call.axis);
  if (axis < 0 || axis > 2) fail("axis must be x, y or z, but is number ", axis);
  Operands<T> all = geometry.bind(slots_of(form, with_mass, axis), form.name);
  all.with_mass = with_mass;
  all.axis = axis;

  const auto bind = [&](const auto& argument, auto* to) {
    for (const auto& view : argument.fields) *to++ = field_of(view, argument.name, all.grid);
  };
  bind(call.differentiated, all.differentiated);
  bind(call.pointwise, all.pointwise);
  bind(call.out, all.out);
  constexpr std::string_view h_names[] = {"h1", "h2"};
  for (int n = 0; n < 2 && h; ++n) {
    const Coefficient<Space, T>& given = n == 0 ? h->h1 : h->h2;
    all.constant[n] = given.constant;
    if (given.field.rank > 0) all.pointwise[n] = field_of(given.field, h_names[n], all.grid);
  }

  for (int n = 0; n < form.outputs(); ++n) {
    const auto apart = [&](const StridedField<const T>& other, std::string_view name) {
      check_apart(all.out[n], call.out.name, other, name, all.grid, all.grid);
    };
    for (int m = 0; m < form.gradients; ++m) apart(all.differentiated[m], call.differentiated.name);
    for (int m = 0; m < form.inputs; ++m)
      apart(all.pointwise[m], h ? h_names[m] : call.pointwise.name);
    for (int m = slot::mass; m < slot::count; ++m)
      apart(all.pointwise[m], "the geometry's factors");
    for (int m = 0; m < n; ++m) apart(all.out[m], "another of its own components");
  }
  return all;
}

template <Sizes Lx>
void check_lx(int lx) {
  if (Lx.exclusive && lx != Lx.first) {
    fail("geometry must have lx = ", Lx.first, " for this plan, but has lx = ", lx);
  }
}

/// All that a plan's constructor compiles, apart from it so that `extern template` can name it.
template <class AnyPlan, GeometryPolicy Kinds = Cheapest, simd::InstructionSet Isa = simd::Native>
  requires std::is_class_v<AnyPlan>
struct Kernels {
  static void build(AnyPlan& plan, const PlanOptions& options);
};

template <class AnyPlan, GeometryPolicy Kinds, simd::InstructionSet Isa>
  requires std::is_class_v<AnyPlan>
void Kernels<AnyPlan, Kinds, Isa>::build(AnyPlan& plan, const PlanOptions& options) {
  plan.template build<Kinds, Isa>(options);
}

/// What all operators' plans are made of: a geometry, and the kernel that was chosen for a form.
template <Form F, ExecutionSpace Space, Real T, Sizes Lx, Policy Tag>
class Plan {
  static_assert(Lx.count() == 0 || (Lx.first >= 2 && Lx.last <= 24),
                "Heddle: specialised orders run from 2 to 24; use any_size for others");

 public:
  using In = ViewRef<Space, const T>;
  using Out = ViewRef<Space, T>;
  using VectorIn = VectorRef<Space, const T>;
  using VectorOut = VectorRef<Space, T>;

  /// Chooses the kernel. Calls run on `space`, allocate nothing and do not fence.
  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  Plan(const Space& space, const Geometry<Space, T, Kinds, Isa>& geometry,
       const PlanOptions& options = {})
      : Plan(space, detail::Inside::state_of(geometry), Kinds{}, Isa{}, options) {}

  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  Plan(const Space& space, std::shared_ptr<GeometryState<Space, T>> geometry, Kinds, Isa,
       const PlanOptions& options)
      : space_(space), geometry_(std::move(geometry)), settings_(options.settings) {
    Kernels<Plan, Kinds, Isa>::build(*this, options);
  }

  // A copy would share the workspace.
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  Plan(Plan&&) noexcept = default;
  Plan& operator=(Plan&&) noexcept = default;
  ~Plan() = default;

  const tune::Choice& choice() const { return selection_.choice; }

  /// Which kernel runs, and why.
  std::string describe() const { return choice().describe(); }

 protected:
  void check_output(const Out& out) const {
    const auto scope = settings_.enter();
    field_of(out, "out", geometry_->grid());
  }

  void check(const Call<Space, T>& call) const { bind(F::signature, call); }

  void run(const Call<Space, T>& call) const {
    const ProfilingRegion region("sem", F::signature.name);
    const Operands<T> all = bind(F::signature, call);
    if (all.grid.elements == 0) return;
    const auto alone = one_call_.enter("this plan");
    (all.has_dense_elements() ? selection_.kernel : reference_)(all);
  }

  /// Runs a form that is needed too seldom to be tuned or to have workspace kept for it.
  template <Form Other>
  void run_once(const Call<Space, T>& call) const {
    const ProfilingRegion region("sem", Other::signature.name);
    const Operands<T> all = bind(Other::signature, call);
    reference_kernel<Other, Cheapest, T, simd::Native>(space_, all.grid)(all);
    space_.fence();
  }

 private:
  template <class AnyPlan, GeometryPolicy, simd::InstructionSet>
    requires std::is_class_v<AnyPlan>
  friend struct Kernels;

  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  void build(const PlanOptions& options) {
    const SettingsScope scope(options.settings);
    const Grid grid = geometry_->grid();
    check_lx<Lx>(grid.lx);
    geometry_->template require<Isa>(slots_of(F::signature, F::signature.coefficients, -1));
    reference_ = reference_kernel<F, Kinds, T, Isa>(space_, grid);
    Offers<T> offers;
    tune::with_size<Lx>(grid.lx, [&](auto lx) {
      const Problem<F, Space, T, Kinds, decltype(lx)::value> problem{
          space_, geometry_->basis(), grid, geometry_->kind(), geometry_->is_rectangular()};
      offers = tune::experimental::offers_of<Tag>(problem);
    });
    if constexpr (is_single<Tag>) {
      selection_ = take(space_, *geometry_, F::signature, offers.front(), reference_);
    } else {
      if constexpr (Kinds::allows(GeometryKind::stored) && Kinds::allows(GeometryKind::trilinear)) {
        const bool pinned =
            !std::same_as<Tag, AutoFor<Isa>> ||
            !pinned_formulation(F::signature, tune::detail::search_among(space_, "", offers))
                 .empty();
        offer_stored_factors<Isa>(F::signature, geometry_, pinned, offers);
      }
      selection_ = select(space_, *geometry_, F::signature, offers, reference_, options.search);
    }
  }

  Operands<T> bind(const Signature& form, const Call<Space, T>& call) const {
    const auto scope = settings_.enter();
    return bind_call(*geometry_, form, call);
  }

  Space space_;
  std::shared_ptr<GeometryState<Space, T>> geometry_;
  heddle::detail::CallSettings settings_;
  Kernel<T> reference_;  // also serves fields whose elements are not contiguous
  Selection<T> selection_;
  heddle::detail::OneCall one_call_;
};

/// Only its type is used: that of an operator's base.
template <Form F, ExecutionSpace Space, Real T, Sizes Lx, Policy Tag>
Plan<F, Space, T, Lx, Tag> plan_of(const Plan<F, Space, T, Lx, Tag>&);

/// What `Kernels` builds for one of the public classes.
template <std::movable Operator>
struct CompiledPart {
  using type = decltype(plan_of(std::declval<Operator>()));
};

template <std::movable Operator>
using PlanOf = typename CompiledPart<Operator>::type;

}  // namespace detail
}  // namespace heddle::sem
