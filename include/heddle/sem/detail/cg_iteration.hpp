// The recurrences of conjugate gradients (Hestenes and Stiefel, 1952), with their vectors.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <type_traits>

#include <heddle/sem/detail/cg_passes.hpp>
#include <heddle/sem/function_space.hpp>
#include <heddle/sem/jacobi.hpp>

namespace heddle::sem::detail {

/// An operator or a preconditioner.
template <class F, class Space, class T>
concept VectorMap = std::invocable<F, const Array<Space, T>&, const Array<Space, T>&>;

/// A preconditioner in float, with vectors of its own that the iteration's passes write and read.
/// It takes an r near 1, and gives any positive multiple of a continuous z.
struct FloatPreconditioner {
  float* r = nullptr;
  const float* z = nullptr;

  std::function<void()> apply = {};
  heddle::detail::OneCall::Call call = {};
};

template <ExecutionSpace Space, Real T, comm::Communicator Comm, simd::InstructionSet Isa>
class CgIteration {
 public:
  using Vector = Array<Space, T>;
  using Map = std::function<void(const Vector&, const Vector&)>;
  using Report = std::function<void(int iteration, double residual)>;

  /// The operator, and a preconditioner in one of three forms. Jacobi is folded into the passes.
  struct Method {
    const Map& a;
    enum { jacobi, in_float, general } form;
    const T* inverse_diagonal = nullptr;
    FloatPreconditioner low = {};
    Map precondition = {};
  };

  CgIteration(const FunctionSpace<Space, T, Comm, Isa>& given, bool flexible)
      : functions(given),
        pass(comm::together(given.communicator(), [&] { return Pass(space(), given.size()); })),
        scalars_(space()),
        flexible_(flexible) {
    comm::together(given.communicator(), [&] {
      for (Vector* vector : {&r, &p, &w}) *vector = Vector("heddle::sem cg", given.size());
      z_ = flexible ? Vector("heddle::sem cg", given.size()) : w;
      role = uninitialised<float>(space(), "heddle::sem roles", given.size());
    });
    find_owners(given.gs(), given.components(), role.data());
    given.mask()(role);
    pass(Fill<T>{r.data(), 1});
    unknowns = sum(MeasureResidual<T>{r.data(), role.data(), 1})[0];
  }

  /// It refers to both arguments.
  template <VectorMap<Space, T> Preconditioner>
  Method with(const Map& a, Preconditioner& precondition) const {
    if constexpr (std::same_as<std::remove_const_t<Preconditioner>, Jacobi<Space, T, Isa>>) {
      ViewRef<Space, const T>(precondition.inverse_diagonal())
          .check_dense("the preconditioner", functions.size());
      return {a, Method::jacobi, precondition.inverse_diagonal().data()};
    } else if constexpr (requires { precondition.in_float(functions); }) {
      return {a, Method::in_float, nullptr, precondition.in_float(functions)};
    } else {
      return {a, Method::general, nullptr, {}, std::ref(precondition)};
    }
  }

  /// From the residual in r, until the scalars' aim or limit is reached.
  CgScalars<T> iterate(const Method& method, T* x, CgScalars<T> state, const Report& report) const {
    state.unknowns = unknowns;
    state.flexible =
        method.form == Method::in_float || (flexible_ && method.form == Method::general);
    state.set_squared(state.squared);
    scalars_.write(state);
    CgScalars<T>* const scalars = scalars_.data();
    const Comm& comm = functions.communicator();
    // A look makes the host wait for a device, which matters only where an iteration is short.
    const bool seldom =
        !on_host<Space> && comm.size() == 1 && method.form == Method::jacobi && !report;
    const bool only_confirms = state.aim == state.largest;
    const int earlier = state.iterations;
    bool settling = false;
    for (int n = 0;; ++n) {
      const NextResidual<T> residual{scalars,
                                     r.data(),
                                     w.data(),
                                     role.data(),
                                     method.inverse_diagonal,
                                     method.low.r,
                                     n == 0,
                                     method.form == Method::jacobi};
      pass.sum(comm, residual, residual);
      if (n > 0 && (!seldom || n % 8 == 0 || settling)) {
        const int before = state.iterations;
        state = scalars_.read();
        const bool resumed = state.stop == CgStop::finished && resume_if_moving(state, x);
        settling |= resumed;
        // A first step that only confirmed the guess is not taken.
        if (only_confirms && !settling && !state.unsettled) {
          state.iterations = earlier;
          return state;
        }
        if (report && state.iterations > before)
          report(state.iterations, state.unit * std::sqrt(state.squared));
        if (!state.runs()) break;
      }
      next_direction(method, x, n == 0, state.flexible);
      method.a(p, w);
      // p is continuous and masked, so this needs neither the assembled w nor the roles.
      pass.sum(comm, Dot<T>{p.data(), w.data()}, NextStep<T>{scalars});
      assemble(w);
    }
    if (settling && state.stop == CgStop::breakdown && state.squared <= state.largest) {
      state.stop = CgStop::finished;  // the residual has left the type's range
      state.aim = state.squared;
    } else if (state.stop == CgStop::finished) {
      pass(Combine<T>{x, 1, p.data(), state.step});
    }
    return state;
  }

  template <PassBody Body>
  std::array<double, Body::sums> sum(const Body& body) const {
    return pass.sum(functions.communicator(), body);
  }

  void assemble(const Vector& u) const {
    Inside::connectivity_of(functions).assemble(u.data(), functions.components());
  }

  using Pass = VectorPass<Space, T, Isa>;
  FunctionSpace<Space, T, Comm, Isa> functions;
  Pass pass;
  Vector r, p, w;
  Array<Space, float> role;
  double unknowns = 0;

 private:
  const Space& space() const { return functions.space(); }

  /// If the last step still changed x, it lowers the aim and lets the iteration go on.
  bool resume_if_moving(CgScalars<T>& state, const T* x) const {
    if (state.squared > state.aim || state.squared <= state.settle_above) return false;
    const auto [change, size] = sum(MeasureStep<T>{p.data(), x, state.step});
    const double allowed = 1000 * std::numeric_limits<T>::epsilon() * size;
    if (!(change > allowed)) return false;
    state.unsettled = state.iterations == state.limit;
    if (state.unsettled) return false;
    state.aim = state.squared * std::pow(std::clamp(allowed / change, 1e-3, 0.5), 2);
    state.stop = CgStop::not_yet;
    scalars_.write(state);
    return true;
  }

  void next_direction(const Method& method, T* x, bool first, bool flexible) const {
    CgScalars<T>* const scalars = scalars_.data();
    T* const moving = first ? nullptr : x;
    const auto from = [&]<Real Z>(const Z* z) {
      const NextRho<T, Z> rho{scalars,     z,    r.data(), flexible && !first ? w.data() : nullptr,
                              role.data(), first};
      pass.sum(functions.communicator(), rho, rho);
      pass(NextDirection<T, Z>{scalars, moving, p.data(), z, nullptr, role.data()});
    };
    if (method.form == Method::jacobi) {
      pass(NextDirection<T, T>{scalars, moving, p.data(), r.data(), method.inverse_diagonal,
                               nullptr});
    } else if (method.form == Method::in_float) {
      method.low.apply();
      from(method.low.z);
    } else {
      method.precondition(r, z_);
      from(z_.data());
    }
  }

  Vector z_;
  Resident<Space, CgScalars<T>> scalars_;
  bool flexible_;
};

}  // namespace heddle::sem::detail
