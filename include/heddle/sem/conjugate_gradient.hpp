#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include <heddle/core/one_call.hpp>
#include <heddle/sem/detail/cg_iteration.hpp>
#include <heddle/sem/detail/prescribed.hpp>

namespace heddle::sem {

/// Whether the operator maps a constant to zero, as Poisson's does without a mask.
enum class NullSpace {
  detect,    ///< with one component and no mask, apply the operator to a constant and see
  constant,  ///< remove the mean from the source and from the solution
  none
};

struct CgOptions {
  /// On the residual's 2-norm, relative to CgResult::reference. 0: 100 times the machine epsilon,
  /// or as close to that as the operator's own rounding allows, and until x no longer changes.
  double tolerance = 0;
  double absolute_tolerance = 0;  ///< the solve ends as soon as either is met
  int max_iterations = 10000;
  NullSpace null_space = NullSpace::detect;
  std::function<void(int iteration, double relative_residual)> monitor = {};
};

struct [[nodiscard]] CgResult {
  enum class Status {
    converged,
    iteration_limit,
    breakdown,  ///< a number is not finite, or the operator or the preconditioner is not positive
    stagnated   ///< rounding keeps the residual above the tolerance
  };

  Status status = Status::converged;
  int iterations = 0;
  double initial_residual = 0;
  double residual = 0;  ///< computed anew from x, unless the solve broke down
  bool removed_mean = false;
  double reference = 0;  ///< the residual with the free points at zero

  bool converged() const { return status == Status::converged; }
};

constexpr std::string_view to_string(CgResult::Status status) {
  constexpr std::string_view words[] = {"converged", "iteration limit", "breakdown", "stagnated"};
  return words[static_cast<int>(status)];
}

/// Solves mask(assemble(A x)) = mask(assemble(b)) for a symmetric positive (semi-)definite A.
/// With build and kernels fixed, it gives the same bits for any number of threads.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class ConjugateGradient {
 public:
  /// What the operator and the preconditioner are called with: all components, flat.
  using Vector = detail::Array<Space, T>;

  /// Collective, as its calls are.
  explicit ConjugateGradient(const FunctionSpace<Space, T, Comm, Isa>& functions)
      : ConjugateGradient(functions, false) {}

  /// The mask gives the number of components. The ids must not be negative.
  ConjugateGradient(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs,
                    const Mask<Space>& mask)
      : ConjugateGradient(FunctionSpace<Space, T, Comm, Isa>(gs, mask)) {
    comm::together(gs.communicator(), [&] { detail::check_same_queue(space, gs.space(), "gs"); });
  }

  ConjugateGradient(ConjugateGradient&&) noexcept = default;
  ConjugateGradient& operator=(ConjugateGradient&&) noexcept = default;

  const FunctionSpace<Space, T, Comm, Isa>& functions() const { return cg_.functions; }

  /// a(u, out) applies the elements' matrices, and neither assembles nor masks.
  /// precondition(r, z) gets an assembled residual, and must give a continuous z.
  /// b is the elements' weak right-hand side, such as B f, not assembled.
  /// x holds a first guess, whose masked points keep their values. Copies of those that the mask
  /// did not list take the values of the copies that it did.
  template <detail::VectorMap<Space, T> Operator, detail::VectorMap<Space, T> Preconditioner>
  CgResult operator()(Operator&& a, Preconditioner&& precondition, const ViewRef<Space, const T>& b,
                      const ViewRef<Space, T>& x, const CgOptions& options = {}) const {
    const heddle::detail::ProfilingRegion region("sem", "conjugate_gradient");
    const auto call = one_call_.enter("this solver");
    check(b, x, options);
    const Map apply = std::ref(a);
    return solve({apply, b.data, x.data, options}, cg_.with(apply, precondition));
  }

  /// Throws what a call with these arguments would.
  void check(const ViewRef<Space, const T>& b, const ViewRef<Space, T>& x,
             const CgOptions& options) const {
    b.check_dense("b", functions().size());
    x.check_dense("x", functions().size());
    if (heddle::detail::overlap(x, b)) detail::fail("x must not share memory with b");
    if (!(options.tolerance >= 0 && options.absolute_tolerance >= 0) ||
        options.max_iterations < 0) {
      detail::fail("tolerance, absolute_tolerance and max_iterations must not be negative");
    }
    if (options.null_space == NullSpace::constant && !may_be_singular())
      detail::fail("null_space = constant needs one component and an empty mask");
  }

 protected:
  ConjugateGradient(const FunctionSpace<Space, T, Comm, Isa>& functions, bool flexible)
      : cg_(functions, flexible) {}

 private:
  using Iteration = detail::CgIteration<Space, T, Comm, Isa>;
  using Map = typename Iteration::Map;
  static constexpr double ulp = std::numeric_limits<T>::epsilon();

  struct Problem {
    const Map& a;
    const T* b;
    T* x;
    const CgOptions& options;
    bool singular = false;
  };

  /// Of a residual that has been divided by `unit`.
  struct Size {
    double unit, norm;
    double removed = 0;  ///< the norm of the source's mean
  };

  CgResult solve(Problem problem, const typename Iteration::Method& method) const {
    using Status = CgResult::Status;
    const CgOptions& options = problem.options;
    CgResult result;
    result.removed_mean = problem.singular =
        options.null_space == NullSpace::constant ||
        (options.null_space == NullSpace::detect && annihilates_constants(problem.a));
    const auto report = [&](int iteration, double residual) {
      if (options.monitor && result.reference > 0)
        options.monitor(iteration, residual / result.reference);
    };

    T* const p = cg_.p.data();
    const detail::SplitGuess<T> split{problem.x, cg_.role.data(), p};
    const auto [free, prescribed] = cg_.sum(split);
    if (prescribed != 0 && functions().mask().implies_copies()) {
      detail::spread_prescribed(functions(), problem.x, cg_.w.data());
      cg_.sum(split);
    }
    Size size = residual_of(problem, prescribed != 0 ? p : nullptr);
    result.reference = size.norm;
    const double rounding = 16 * ulp * size.removed;  // all that is left of a constant source
    if (free != 0 && size.norm <= rounding) {
      cg_.pass(detail::Scale<T>{problem.x, 1, p});
    } else if (free != 0) {
      make_continuous(problem.x);
      size = residual_of_solution(problem);
    }
    result.initial_residual = size.norm;
    report(0, size.norm);

    // The iteration's own residual goes on falling where the true one cannot. So each round ends
    // with the true one, and another round starts from that as long as it falls.
    const bool to_rounding = options.tolerance == 0;
    const double enough = std::max(options.absolute_tolerance, rounding);
    const double asked =
        std::max((to_rounding ? 100 * ulp : options.tolerance) * result.reference, enough);
    bool reached_aim = size.norm < std::cbrt(ulp) * result.reference;
    bool in_doubt = to_rounding;
    int confirmations = 0;
    for (double before = std::numeric_limits<double>::infinity();;) {
      result.residual = size.norm;
      const bool first = result.iterations == 0;
      const bool finite = std::isfinite(size.norm + result.reference);
      double goal = asked;
      if (to_rounding && size.norm > goal && reached_aim)
        goal = std::max(goal, 16 * noise(problem, size.unit));
      // A few stiff rows can hide all others from a norm, so only a step shows that x is settled.
      const bool met = finite && size.norm <= goal;
      if (met && !(in_doubt && size.norm > enough && result.iterations < options.max_iterations))
        break;
      result.status = !finite                                       ? Status::breakdown
                      : result.iterations == options.max_iterations ? Status::iteration_limit
                      : !met && size.norm > before / 2              ? Status::stagnated
                                                                    : Status::converged;
      if (!result.converged()) break;
      before = met ? before : size.norm;
      const double aim =
          std::max(first ? goal : goal / 4, std::min(ulp * result.reference, size.norm) / 4);
      const auto squared = [&](double norm) { return std::pow(norm / size.unit, 2); };
      const auto end = cg_.iterate(method, problem.x,
                                   {.unit = size.unit,
                                    .aim = met ? std::numeric_limits<double>::max() : squared(aim),
                                    .settle_above = to_rounding ? squared(enough) : HUGE_VAL,
                                    .singular = problem.singular,
                                    .iterations = result.iterations,
                                    .limit = options.max_iterations,
                                    .squared = squared(size.norm)},
                                   options.monitor ? report : typename Iteration::Report());
      if (met && end.iterations == result.iterations) break;
      confirmations += met ? 1 : 0;
      in_doubt = to_rounding && confirmations < 3 && end.squared < squared(aim / 1000);
      result.iterations = end.iterations;
      result.residual = size.unit * std::sqrt(end.squared);
      if (end.stop == detail::CgStop::breakdown) {
        result.status = Status::breakdown;
        break;
      }
      reached_aim = end.squared <= end.aim;
      size = residual_of_solution(problem);
      if (end.unsettled) {
        result.status = Status::iteration_limit;
        result.residual = size.norm;
        break;
      }
    }
    functions().space().fence();
    return result;
  }

  auto& connectivity() const { return detail::Inside::connectivity_of(functions()); }

  /// Gives each free point its owner's value. The prescribed ones are in p.
  void make_continuous(T* x) const {
    cg_.pass(detail::KeepOwned<T>{x, cg_.role.data()});
    cg_.assemble(Vector(x, cg_.p.size()));
    cg_.pass(detail::Combine<T>{x, 1, cg_.p.data(), 1});
  }

  /// to = factor b - A u, assembled. Returns the norm of the mean that it removes.
  double find_residual(const Problem& problem, T* u, T factor, const Vector& to) const {
    if (u) {
      problem.a(Vector(u, to.size()), to);
      cg_.pass(detail::Combine<T>{to.data(), -1, problem.b, factor});
    } else {
      cg_.pass(detail::Scale<T>{to.data(), factor, problem.b});
    }
    cg_.assemble(to);
    return problem.singular ? connectivity().remove_source_mean(to.data()) : 0;
  }

  /// Into r. No u stands for zero.
  Size residual_of(const Problem& problem, T* u) const {
    const double removed = find_residual(problem, u, 1, cg_.r);
    Size size = normalise(cg_.r);
    size.removed = removed;
    return size;
  }

  Size residual_of_solution(const Problem& problem) const {
    if (problem.singular) connectivity().remove_mean(problem.x);
    return residual_of(problem, problem.x);
  }

  /// What rounding alone puts into the residual in r: its distance from that of the same problem in
  /// other units.
  double noise(const Problem& problem, double unit) const {
    constexpr T factor = T(10) / 11;
    cg_.pass(detail::Scale<T>{cg_.p.data(), factor, problem.x});
    find_residual(problem, cg_.p.data(), factor, cg_.w);
    cg_.pass(detail::Combine<T>{cg_.w.data(), 1 / factor, cg_.r.data(), static_cast<T>(-unit)});
    return normalise(cg_.w).norm;
  }

  /// Masks. If the mean magnitude is far from 1, it also divides by a power of two near that.
  /// Squares then neither underflow nor overflow, whatever the problem's units.
  Size normalise(const Vector& u) const {
    const auto measure = [&](double unit) {
      return cg_.sum(
          detail::MeasureResidual<T>{u.data(), cg_.role.data(), static_cast<T>(1 / unit)});
    };
    const auto [magnitude, squared] = measure(1);
    const double mean = magnitude / cg_.unknowns;
    if (!std::isnormal(static_cast<T>(mean)) ||
        std::abs(std::ilogb(mean)) < std::numeric_limits<T>::max_exponent / 16)
      return {1, std::sqrt(squared)};
    const double unit = std::ldexp(1.0, std::ilogb(mean));
    return {unit, unit * std::sqrt(measure(unit)[1])};
  }

  bool may_be_singular() const {
    return functions().mask().empty() && functions().components() == 1;
  }

  /// A 1 is then rounding noise, while a mass term adds up. A matrix-free operator's noise cancels
  /// in its sum. A stored matrix's does not, but is tiny beside what it makes of a rough field.
  /// So is a tiny mass term, and therefore a space with a geometry expects a matrix-free operator.
  bool annihilates_constants(const Map& a) const {
    if (!may_be_singular() || cg_.unknowns == 0) return false;
    cg_.pass(detail::Fill<T>{cg_.p.data(), 1});
    a(cg_.p, cg_.w);
    const auto [total, magnitude] = cg_.sum(detail::Moments<T>{cg_.w.data()});
    if (connectivity().geometry) return std::abs(total) <= 1000 * ulp * magnitude;
    if (std::abs(total) <= 0.01 * magnitude) return true;
    a(connectivity().share(), cg_.w);
    const double rough = cg_.sum(detail::Moments<T>{cg_.w.data()})[1];
    return std::abs(total) <= 8 * std::numeric_limits<double>::epsilon() * rough;
  }

  Iteration cg_;
  heddle::detail::OneCall one_call_;
};

/// The same for a preconditioner that is not quite linear or symmetric, such as an inner iteration.
/// It keeps one more vector.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class FlexibleConjugateGradient : public ConjugateGradient<Space, T, Comm, Isa> {
 public:
  explicit FlexibleConjugateGradient(const FunctionSpace<Space, T, Comm, Isa>& functions)
      : ConjugateGradient<Space, T, Comm, Isa>(functions, true) {}
};

}  // namespace heddle::sem
