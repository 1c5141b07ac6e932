#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include <heddle/core/one_call.hpp>
#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/detail/cg_passes.hpp>
#include <heddle/sem/jacobi.hpp>
#include <heddle/sem/mask.hpp>

namespace heddle::sem {

/// Whether the operator maps a constant to zero, as Poisson's does without a mask.
enum class NullSpace {
  detect,    ///< with one component and no mask, apply the operator to a constant and see
  constant,  ///< remove the mean from the right-hand side and from the solution
  none
};

struct CgOptions {
  /// On the residual's 2-norm, relative to CgResult::reference. 0: 100 times the machine epsilon,
  /// or as close to that as the operator's own rounding allows.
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

/// Solves mask(gs(A x)) = mask(gs(b)) for a symmetric positive (semi-)definite A.
/// With build and kernels fixed, it gives the same bits for any number of threads.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class ConjugateGradient {
 public:
  /// What the operator and the preconditioner are called with: all components, flat.
  using Vector = detail::Array<Space, T>;

  /// Collective. The mask gives the number of components. The ids must not be negative.
  ConjugateGradient(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs,
                    const Mask<Space>& mask)
      : space_(space),
        gs_(gs),
        mask_(mask),
        pass_(comm::together(gs.communicator(), [&] { return Pass(space, mask.size()); })) {
    comm::together(gs.communicator(), [&] {
      detail::check_same_queue(space, gs.space(), "gs");
      detail::check_same_queue(space, mask.space(), "mask");
      if (mask.size() != mask.components() * gs.points()) {
        detail::fail("mask must be for ", gs.points(), " points, but is for ",
                     mask.size() / mask.components());
      }
      for (Vector* vector : {&weight_, &r_, &p_, &w_})
        *vector = Vector("heddle::sem cg", mask.size());
    });
    fill(weight_, 1);
    assemble(weight_);
    pass_(detail::Invert<T>{weight_.data()});
    unknowns_ = sum(detail::Moments<T>{weight_.data(), weight_.data()})[2];
  }

  ConjugateGradient(ConjugateGradient&&) noexcept = default;
  ConjugateGradient& operator=(ConjugateGradient&&) noexcept = default;

  /// a(u, out) applies the elements' matrices, and neither assembles nor masks.
  /// precondition(r, z) gets an assembled residual, and must give a continuous z.
  /// b is the elements' weak right-hand side, such as B f, not assembled.
  /// x holds a continuous first guess, whose masked points keep their values.
  template <std::invocable<const Vector&, const Vector&> Operator,
            std::invocable<const Vector&, const Vector&> Preconditioner>
  CgResult operator()(Operator&& a, Preconditioner&& precondition, const ViewRef<Space, const T>& b,
                      const ViewRef<Space, T>& x, const CgOptions& options = {}) const {
    const heddle::detail::ProfilingRegion region("sem", "conjugate_gradient");
    using Status = CgResult::Status;
    const auto call = one_call_.enter("this solver");
    check(b, x, options);
    if constexpr (is_folded<Preconditioner>) {
      ViewRef<Space, const T>(precondition.inverse_diagonal())
          .check_dense("the preconditioner", mask_.size());
    }
    const Vector guess(x.data, mask_.size());
    CgResult result;
    result.removed_mean = options.null_space == NullSpace::constant ||
                          (options.null_space == NullSpace::detect && annihilates_constants(a));
    const auto residual_of = [&](const Vector& u) {
      find_residual(a, u, b.data, 1, r_, result.removed_mean);
      return normalise(r_);
    };

    fill(p_, 0);
    mask_.copy(guess, p_);
    Size size = residual_of(p_);
    result.reference = size.norm;
    if (size.norm == 0) pass_(detail::Scale<T>{x.data, 1, p_.data()});
    if (result.removed_mean) remove_mean(x.data);
    pass_(detail::Combine<T>{p_.data(), -1, x.data, 1});
    if (sum(detail::Moments<T>{p_.data(), weight_.data()})[1] != 0) size = residual_of(guess);
    result.initial_residual = size.norm;
    report(options, result, size.norm);

    // The iteration's own residual goes on falling where the true one cannot. So each round ends
    // with the true one, and another round starts from that as long as it falls.
    const double asked =
        std::max((options.tolerance > 0 ? options.tolerance : 100 * ulp) * result.reference,
                 options.absolute_tolerance);
    for (double before = std::numeric_limits<double>::infinity();; size = residual_of(guess)) {
      result.residual = size.norm;
      const bool first = result.iterations == 0;
      double goal = asked;
      if (options.tolerance == 0 && size.norm > goal &&
          (!first || size.norm < std::cbrt(ulp) * result.reference))
        goal = std::max(goal, 16 * noise(a, x.data, b.data, size.unit, result.removed_mean));
      if (std::isfinite(size.norm + result.reference) && size.norm <= goal) break;
      result.status = !std::isfinite(size.norm + result.reference)  ? Status::breakdown
                      : result.iterations == options.max_iterations ? Status::iteration_limit
                      : size.norm > before / 2                      ? Status::stagnated
                                                                    : Status::converged;
      if (!result.converged()) break;
      before = size.norm;
      const double aim =
          std::max(first ? goal : goal / 4, std::min(ulp * result.reference, before) / 4);
      if (!iterate(a, precondition, x.data, size.unit, aim, options, result)) {
        result.status = Status::breakdown;
        break;
      }
      if (result.removed_mean) remove_mean(x.data);
    }
    space_.fence();
    return result;
  }

 private:
  using Pass = detail::VectorPass<Space, T, Isa>;
  static constexpr double ulp = std::numeric_limits<T>::epsilon();

  /// Jacobi is folded into the passes.
  template <std::destructible Preconditioner>
  static constexpr bool is_folded =
      std::same_as<std::remove_cvref_t<Preconditioner>, Jacobi<Space, T, Isa>>;

  /// Of a vector that has been divided by `unit`.
  struct Size {
    double unit, norm;
  };

  /// From the residual in r, until that has fallen to `aim` or the iterations run out. Returns
  /// false if it breaks down.
  template <std::invocable<const Vector&, const Vector&> Operator,
            std::invocable<const Vector&, const Vector&> Preconditioner>
  bool iterate(Operator& a, Preconditioner& precondition, T* x, double unit, double aim,
               const CgOptions& options, CgResult& result) const {
    constexpr bool folded = is_folded<Preconditioner>;
    const T* scale = nullptr;  // on a rank without points, it is null all the same
    if constexpr (folded) scale = precondition.inverse_diagonal().data();
    fill(p_, 0);
    T alpha = 0;
    double mean = 0;  // what rounding has added to the residual along the null space
    double previous_rho = 0;
    for (bool first = true;; first = false, ++result.iterations) {
      auto [squared, total, rho] = sum(detail::NextResidual<T>{
          r_.data(), (first ? p_ : w_).data(), weight_.data(), scale, alpha, static_cast<T>(mean)});
      mean = result.removed_mean ? total / unknowns_ : 0;
      result.residual = unit * std::sqrt(squared);
      if (!first) report(options, result, result.residual);
      if (!std::isfinite(squared)) return false;
      if (!first && (result.residual <= aim || result.iterations == options.max_iterations)) break;

      if (!folded) {
        precondition(r_, w_);
        mask_(w_);
        rho = sum(detail::Dot<T>{r_.data(), w_.data(), weight_.data()})[0];
      }
      const double beta = first ? 0 : rho / previous_rho;
      pass_(detail::NextDirection<T>{x, p_.data(), (folded ? r_ : w_).data(), scale,
                                     static_cast<T>(unit * alpha), static_cast<T>(beta)});
      a(p_, w_);
      // p is continuous and masked, so this needs neither the assembled w nor weights.
      const double curvature = sum(detail::Dot<T>{p_.data(), w_.data()})[0];
      if (!(rho > 0 && curvature > 0 && std::isfinite(curvature))) return false;
      assemble(w_);
      mask_(w_);
      alpha = static_cast<T>(rho / curvature);
      previous_rho = rho;
    }
    pass_(detail::Combine<T>{x, 1, p_.data(), static_cast<T>(unit * alpha)});
    return true;
  }

  static void report(const CgOptions& options, const CgResult& result, double residual) {
    if (options.monitor && result.reference > 0)
      options.monitor(result.iterations, residual / result.reference);
  }

  /// Of factor b - A u.
  template <std::invocable<const Vector&, const Vector&> Operator>
  void find_residual(Operator& a, const Vector& u, const T* b, T factor, const Vector& to,
                     bool without_mean) const {
    a(u, to);
    pass_(detail::Combine<T>{to.data(), -1, b, factor});
    assemble(to);
    mask_(to);
    if (without_mean) remove_mean(to.data());
  }

  /// What rounding alone puts into the residual in r: its distance from that of the same problem in
  /// other units.
  template <std::invocable<const Vector&, const Vector&> Operator>
  double noise(Operator& a, const T* x, const T* b, double unit, bool without_mean) const {
    constexpr T factor = T(10) / 11;
    pass_(detail::Scale<T>{p_.data(), factor, x});
    find_residual(a, p_, b, factor, w_, without_mean);
    pass_(detail::Combine<T>{w_.data(), 1 / factor, r_.data(), static_cast<T>(-unit)});
    return normalise(w_).norm;
  }

  void fill(const Vector& u, T value) const { pass_(detail::Fill<T>{u.data(), value}); }

  void check(const ViewRef<Space, const T>& b, const ViewRef<Space, T>& x,
             const CgOptions& options) const {
    b.check_dense("b", mask_.size());
    x.check_dense("x", mask_.size());
    if (heddle::detail::overlap(x, b)) detail::fail("x must not share memory with b");
    if (!(options.tolerance >= 0 && options.absolute_tolerance >= 0) ||
        options.max_iterations < 0) {
      detail::fail("tolerance, absolute_tolerance and max_iterations must not be negative");
    }
    if (options.null_space == NullSpace::constant && (!mask_.empty() || mask_.components() > 1)) {
      detail::fail("null_space = constant needs one component and an empty mask");
    }
  }

  template <detail::PassBody Body>
  std::array<double, Body::sums> sum(const Body& body) const {
    auto sums = pass_(body);
    gs_.communicator().all_reduce(sums, comm::Op::add);
    return sums;
  }

  void assemble(const Vector& u) const { detail::assemble(gs_, u.data(), mask_.components()); }

  void remove_mean(T* u) const {
    const double mean = sum(detail::Dot<T>{u, weight_.data()})[0] / unknowns_;
    pass_(detail::Combine<T>{u, 1, u, 0, static_cast<T>(-mean)});
  }

  /// Divides by a power of two near the mean magnitude. Squares then neither underflow nor
  /// overflow, whatever the problem's units.
  Size normalise(const Vector& u) const {
    const double mean = sum(detail::Moments<T>{u.data(), weight_.data()})[1] / unknowns_;
    const double unit = std::isnormal(static_cast<T>(mean)) ? std::ldexp(1.0, std::ilogb(mean)) : 1;
    pass_(detail::Scale<T>{u.data(), static_cast<T>(1 / unit), u.data()});
    return {unit, unit * std::sqrt(sum(detail::Dot<T>{u.data(), u.data(), weight_.data()})[0])};
  }

  /// A 1 is then rounding noise, while a mass term adds up. A matrix-free operator's noise cancels
  /// in its sum. A stored matrix's does not, but is tiny beside what it makes of a rough field.
  template <std::invocable<const Vector&, const Vector&> Operator>
  bool annihilates_constants(Operator& a) const {
    if (!mask_.empty() || mask_.components() > 1 || unknowns_ == 0) return false;
    fill(p_, 1);
    a(p_, w_);
    const auto [total, magnitude, count] = sum(detail::Moments<T>{w_.data(), p_.data()});
    if (std::abs(total) <= 0.01 * magnitude) return true;
    a(weight_, w_);
    const double rough = sum(detail::Moments<T>{w_.data(), p_.data()})[1];
    return std::abs(total) <= 8 * std::numeric_limits<double>::epsilon() * rough;
  }

  Space space_;
  comm::GatherScatter<Space, Comm, Isa> gs_;
  Mask<Space> mask_;
  Pass pass_;
  Vector weight_, r_, p_, w_;
  double unknowns_ = 0;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem
