#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <heddle/sem/conjugate_gradient.hpp>
#include <heddle/sem/multigrid/distortion.hpp>
#include <heddle/sem/multigrid/hierarchy.hpp>

namespace heddle::sem {

struct MultigridOptions {
  bool search = true;  ///< among the levels' kernels and transports, as any plan does
  Settings settings = {};
  std::optional<Cycle> cycle = {};  ///< without it, the profile's or one that suits the mesh
  /// For a coarsest problem that is too large to factorise, such as `hypre::boomer_amg`.
  MakeCoarseSolver large_coarse_solver = {};
};

namespace detail {

/// out = from times a factor that is in the space's memory, or divided by it.
template <Real From, Real To>
struct Rescale {
  static constexpr int sums = 0;
  const From* from;
  To* out;
  const double* unit;
  double back;  // if it is not 0, the factor is this times the unit, and else one over the unit

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(out, back != 0 ? at(from) * V(*unit) * V(back) : at(from) / V(*unit));
  }
};

struct SetUnit {
  double* unit;

  KOKKOS_FUNCTION void operator()(const heddle::detail::Values<double, 1>& largest) const {
    const double power = simd::detail::power_of_two(largest[0]);
    *unit = power > 0 ? power : 1;
  }
};

}  // namespace detail

/// A preconditioner for -div(h1 grad u) + h2 u on a space of scalars: one V-cycle of p-multigrid in
/// float (Ronquist and Patera, 1987), with Chebyshev smoothing. It keeps a copy of the operator as
/// it was, so after a change of the geometry or the coefficients it still serves, but less well.
/// Lx is as for Helmholtz, and the lower orders get kernels too.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes,
          comm::Communicator Comm = comm::SingleProcess, simd::InstructionSet Isa = simd::Native>
class Multigrid {
 public:
  using Functions = FunctionSpace<Space, T, Comm, Isa>;

  /// Collective, as its calls are.
  explicit Multigrid(const FunctionSpace<Space, T, Comm, Isa>& functions,
                     const std::type_identity_t<Coefficients<Space, T>>& h = {},
                     const MultigridOptions& options = {})
      : functions_(functions),
        settings_(options.settings),
        pass_(functions.space(), functions.size()),
        unit_(functions.space()) {
    const heddle::detail::ProfilingRegion region("sem", "multigrid_set_up");
    const SettingsScope scope(settings_);
    const Comm& comm = functions.communicator();
    const detail::Operands<T> all = comm::together(comm, [&] { return bind(h, options); });
    scale_ = detail::scale_of_operator(functions.space(), all, comm);
    const auto factors = comm::together(
        comm, [&] { return detail::finest_factors(functions.space(), all, scale_); });
    detail::LevelKernelsFor<Space, Lx.last> kernels;
    detail::Kernels<decltype(kernels), Cheapest, Isa>::build(kernels, {});
    hierarchy_ = std::make_unique<detail::Hierarchy<Space, Comm, Isa>>(
        functions.gs(), functions.mask(), factors, kernels, options.search,
        options.large_coarse_solver);
    distorted_ = detail::is_distorted(factors, comm);
    choose(options.cycle ? search_among({&*options.cycle, 1}) : search_among(detail::usual_cycles),
           options.cycle);
  }

  /// In: an assembled r. Out: a continuous and masked z that is near the solution of A z = r.
  void operator()(const ViewRef<Space, const T>& r, const ViewRef<Space, T>& z) const {
    r.check_dense("r", functions_.size());
    z.check_dense("z", functions_.size());
    const auto call = one_call_.enter("this multigrid");
    pass_.sum(functions_.communicator(), detail::Largest<T>{r.data}, detail::SetUnit{unit_.data()});
    pass_(detail::Rescale<T, float>{r.data, hierarchy_->r().data(), unit_.data(), 0});
    run();
    pass_(detail::Rescale<float, T>{hierarchy_->z().data(), z.data, unit_.data(), scale_});
  }

  /// Times whole solves of A x = b from zero with each of the usual cycles, and keeps the fastest.
  /// The arguments are those of conjugate gradients.
  template <detail::VectorMap<Space, T> Operator>
  const tune::Choice& tune(Operator&& a, const ViewRef<Space, const T>& b,
                           const CgOptions& options = {}) {
    const SettingsScope scope(settings_);

    const ConjugateGradient<Space, T, Comm, Isa> cg(functions_);
    const detail::Array<Space, T> x("heddle::sem trial", functions_.size());
    const auto solve = [&](std::size_t n) {
      hierarchy_->use(detail::usual_cycles[n]);
      pass_(detail::Fill<T>{x.data(), 0});
      return cg(a, *this, b, x, options).status;
    };
    // The levels are built first, since their kernels should follow the profile.
    for (const Cycle& one : detail::usual_cycles) hierarchy_->use(one);
    const tune::ProfileScope no_profile({});
    tune::Search search = search_among(detail::usual_cycles);
    search.check = [&](std::size_t n) -> std::optional<std::string> {
      const CgResult::Status status = solve(n);
      if (status == CgResult::Status::converged) return std::nullopt;
      return detail::concat("its solve ended as ", to_string(status));
    };
    search.time = [&](std::size_t n, int calls) {
      return tune::detail::seconds_on(functions_.space(), calls, [&] { solve(n); });
    };
    search.agree = [&](std::span<double> values) {
      functions_.communicator().all_reduce(values, comm::Op::max);
    };
    try {
      choose(search, {});
    } catch (...) {
      hierarchy_->use(cycle_);
      throw;
    }
    return choice_;
  }

  const Cycle& cycle() const { return cycle_; }

  /// Of the cycle, and of all the levels' kernels. A profile can record each.
  const tune::Choice& choice() const { return choice_; }
  std::vector<tune::Choice> kernel_choices() const { return hierarchy_->choices(); }

  std::string describe() const { return choice_.describe() + hierarchy_->describe(); }

  /// For conjugate gradients, whose passes then convert the vectors on their way.
  detail::FloatPreconditioner in_float(const Functions& functions) const {
    if (functions.size() != functions_.size()) {
      detail::fail("the preconditioner must be for ", functions.size(), " values, but is for ",
                   functions_.size());
    }
    detail::check_same_queue(functions.space(), functions_.space(), "the preconditioner");
    return {hierarchy_->r().data(), hierarchy_->z().data(), [this] { run(); },
            one_call_.enter("this multigrid")};
  }

 private:
  detail::Operands<T> bind(const Coefficients<Space, T>& h, const MultigridOptions& options) const {
    const auto& geometry = detail::Inside::connectivity_of(functions_).geometry;
    if (!geometry) detail::fail("multigrid needs a function space with a geometry");
    if (functions_.components() != 1) detail::fail("multigrid needs a space of scalars");
    if (options.cycle) detail::check_cycle(*options.cycle);
    detail::check_lx<Lx>(geometry->grid().lx);
    constexpr detail::Signature form{
        .name = "multigrid", .inputs = 2, .coefficients = true, .stiffness = true};
    geometry->template require<Isa>(detail::slots_of(form, true, -1));
    return detail::bind_call<Space, T>(*geometry, form, {.coefficients = &h});
  }

  tune::Search search_among(std::span<const Cycle> cycles) const {
    const auto points = static_cast<std::int64_t>(hierarchy_->points_per_rank());
    tune::Search search = tune::detail::search_on(
        functions_.space(),
        detail::concat(detail::key_of<T>("multigrid", hierarchy_->factors().geometry->grid().lx),
                       distorted_ ? "/distorted" : "/regular", "/points",
                       tune::size_bucket(points)));
    for (const Cycle& one : cycles) search.candidates.push_back(detail::candidate_of(one));
    if (cycles.size() > 1) search.candidates[distorted_ ? 1 : 0].preference = 1;
    return search;
  }

  /// The first rank's choice holds, since the ranks' profiles may differ.
  void choose(const tune::Search& search, const std::optional<Cycle>& given) {
    const Comm& comm = functions_.communicator();
    choice_ = tune::choose(search);
    const auto own = static_cast<double>(comm.rank() == 0 ? choice_.index : 0);
    choice_.index = static_cast<std::size_t>(comm::all_reduce(comm, own, comm::Op::max));
    choice_.name = search.candidates[choice_.index].name();
    cycle_ = given.value_or(detail::usual_cycles[choice_.index]);
    hierarchy_->use(cycle_);
    hierarchy_->trim();
  }

  void run() const {
    const heddle::detail::ProfilingRegion region("sem", "multigrid");
    hierarchy_->cycle();
  }

  Functions functions_;
  Settings settings_;
  detail::VectorPass<Space, double, Isa> pass_;
  detail::Resident<Space, double> unit_;
  double scale_ = 1;  // of the levels' operators
  bool distorted_ = false;
  std::unique_ptr<detail::Hierarchy<Space, Comm, Isa>> hierarchy_;
  Cycle cycle_;
  tune::Choice choice_;
  heddle::detail::OneCall one_call_;
};

namespace detail {

template <ExecutionSpace Space, Real T, Sizes Lx, comm::Communicator Comm, simd::InstructionSet Isa>
struct CompiledPart<Multigrid<Space, T, Lx, Comm, Isa>> {
  using type = LevelKernelsFor<Space, Lx.last>;
};

}  // namespace detail
}  // namespace heddle::sem
