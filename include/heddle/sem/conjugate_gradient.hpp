#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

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
  /// On the residual's 2-norm, relative to that of the first guess. 0: 100 roundings.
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
    breakdown  ///< a number is not finite, or the operator or the preconditioner is not positive
  };

  Status status = Status::converged;
  int iterations = 0;
  double initial_residual = 0;
  double residual = 0;
  bool removed_mean = false;

  bool converged() const { return status == Status::converged; }
};

constexpr std::string_view to_string(CgResult::Status status) {
  constexpr std::string_view words[] = {"converged", "iteration limit", "breakdown"};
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
    detail::copy_on(space, weight_, T(1));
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
    check(b, x, options);
    // Jacobi is folded into the passes. On a rank without points its array is null all the same.
    constexpr bool folded =
        std::same_as<std::remove_cvref_t<Preconditioner>, Jacobi<Space, T, Isa>>;
    const T* scale = nullptr;
    if constexpr (folded) {
      const ViewRef<Space, const T> inverse(precondition.inverse_diagonal());
      inverse.check_dense("the preconditioner", mask_.size());
      scale = inverse.data;
    }

    CgResult result;
    result.removed_mean = options.null_space == NullSpace::constant ||
                          (options.null_space == NullSpace::detect && annihilates_constants(a));
    a(Vector(x.data, mask_.size()), r_);
    pass_(detail::Combine<T>{r_.data(), -1, b.data, 1});
    assemble(r_);
    mask_(r_);
    if (result.removed_mean) remove_mean(r_.data());
    const double unit = normalise(r_);  // of r, p and w
    detail::copy_on(space_, p_, T(0));

    const double tolerance =
        options.tolerance > 0 ? options.tolerance : 100.0 * std::numeric_limits<T>::epsilon();
    T alpha = 0;
    double mean = 0;  // what rounding has added to the residual along the null space
    double previous_rho = 0;
    for (const Vector* step = &p_;; step = &w_, ++result.iterations) {
      auto [squared, total, rho] = sum(detail::NextResidual<T>{
          r_.data(), step->data(), weight_.data(), scale, alpha, static_cast<T>(mean)});
      mean = result.removed_mean ? total / unknowns_ : 0;
      result.residual = unit * std::sqrt(squared);
      if (result.iterations == 0) result.initial_residual = result.residual;
      if (options.monitor && result.initial_residual > 0) {
        options.monitor(result.iterations, result.residual / result.initial_residual);
      }
      if (!std::isfinite(squared)) {
        result.status = CgResult::Status::breakdown;
        alpha = 0;
        break;
      }
      if (result.residual <=
          std::max(tolerance * result.initial_residual, options.absolute_tolerance))
        break;
      if (result.iterations == options.max_iterations) {
        result.status = CgResult::Status::iteration_limit;
        break;
      }

      if (!folded) {
        precondition(r_, w_);
        mask_(w_);
        rho = sum(detail::Dot<T>{r_.data(), w_.data(), weight_.data()})[0];
      }
      const double beta = result.iterations == 0 ? 0 : rho / previous_rho;
      pass_(detail::NextDirection<T>{x.data, p_.data(), (folded ? r_ : w_).data(), scale,
                                     static_cast<T>(unit * alpha), static_cast<T>(beta)});
      a(p_, w_);
      // p is continuous and masked, so this needs neither the assembled w nor weights.
      const double curvature = sum(detail::Dot<T>{p_.data(), w_.data()})[0];
      if (!(rho > 0 && curvature > 0 && std::isfinite(curvature))) {
        result.status = CgResult::Status::breakdown;
        alpha = 0;
        break;
      }
      assemble(w_);
      mask_(w_);
      alpha = static_cast<T>(rho / curvature);
      previous_rho = rho;
    }
    if (alpha != 0) pass_(detail::Combine<T>{x.data, 1, p_.data(), static_cast<T>(unit * alpha)});
    if (result.removed_mean) remove_mean(x.data);
    space_.fence();
    return result;
  }

 private:
  using Pass = detail::VectorPass<Space, T, Isa>;

  void check(const ViewRef<Space, const T>& b, const ViewRef<Space, T>& x,
             const CgOptions& options) const {
    b.check_dense("b", mask_.size());
    x.check_dense("x", mask_.size());
    if (detail::overlap(x.data, mask_.size(), b.data, mask_.size())) {
      detail::fail("x must not share memory with b");
    }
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

  /// Divides by a power of two near the mean magnitude, and returns that. Squares then neither
  /// underflow nor overflow, whatever the problem's units.
  double normalise(const Vector& u) const {
    const double mean = sum(detail::Moments<T>{u.data(), weight_.data()})[1] / unknowns_;
    if (!std::isnormal(static_cast<T>(mean))) return 1;
    const double unit = std::ldexp(1.0, std::ilogb(mean));
    pass_(detail::Combine<T>{u.data(), static_cast<T>(1 / unit), u.data(), 0});
    return unit;
  }

  /// A 1 is then rounding noise, while a mass term adds up. A matrix-free operator's noise cancels
  /// in its sum. A stored matrix's does not, but is tiny beside what it makes of a rough field.
  template <std::invocable<const Vector&, const Vector&> Operator>
  bool annihilates_constants(Operator& a) const {
    if (!mask_.empty() || mask_.components() > 1 || unknowns_ == 0) return false;
    detail::copy_on(space_, p_, T(1));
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
};

}  // namespace heddle::sem
