#pragma once

#include <algorithm>
#include <cstdint>

#include <heddle/sem/conjugate_gradient.hpp>
#include <heddle/sem/detail/projection_passes.hpp>

namespace heddle::sem {

/// For a sequence of solves with one operator, as in time stepping. It improves each first guess by
/// the best combination of what the last solves added to theirs (Fischer, 1998). That costs two
/// more calls of the operator, and `depth` + 2 vectors.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class Projection {
 public:
  static constexpr int max_depth = detail::max_basis - 1;

  /// Collective, as its calls are.
  explicit Projection(const FunctionSpace<Space, T, Comm, Isa>& functions, int depth = 8)
      : functions_(functions),
        depth_(depth),
        stride_(heddle::detail::round_up(functions.size(), 1024) + 80),
        pass_(functions.space(), functions.size()),
        scalars_(functions.space()) {
    comm::together(functions.communicator(), [&] {
      if (depth < 1 || depth > max_depth)
        detail::fail("depth must be from 1 to ", max_depth, ", but is ", depth);
      basis_ = Vector("heddle::sem projection", (depth + 1) * stride_);
      work_ = Vector("heddle::sem projection", functions.size());
    });
  }

  Projection(Projection&&) noexcept = default;
  Projection& operator=(Projection&&) noexcept = default;

  /// How many vectors it holds.
  int size() const { return count_; }

  /// Forgets them. After the operator has changed they give poorer guesses, but no wrong solution.
  void reset() { count_ = 0; }

  /// solve(a, precondition, b, x, options), from the better guess.
  template <detail::VectorMap<Space, T> Operator, detail::VectorMap<Space, T> Preconditioner>
  CgResult operator()(const ConjugateGradient<Space, T, Comm, Isa>& solve, Operator&& a,
                      Preconditioner&& precondition, const ViewRef<Space, const T>& b,
                      const ViewRef<Space, T>& x, const CgOptions& options = {}) {
    const heddle::detail::ProfilingRegion region("sem", "projection");
    const std::int64_t n = functions_.size();
    solve.check(b, x, options);
    x.check_dense("x", n);
    const Vector next(basis_.data() + count_ * stride_, n);
    if (count_ > 0) {
      detail::spread_prescribed(functions_, x.data, work_.data());
      a(Vector(x.data, n), work_);
      pass_(detail::Combine<T>{work_.data(), -1, b.data, 1});
      find_products(count_, &scalars_.data()->guess);
    }
    pass_(detail::AddCombination<T>{basis(count_), &scalars_.data()->guess, x.data, next.data()});

    const CgResult result = solve(a, precondition, b, x, options);
    if (!result.converged() || result.iterations == 0) return result;

    pass_(detail::Combine<T>{next.data(), -1, x.data, 1});
    functions_.mask()(next);
    if (result.removed_mean) detail::Inside::connectivity_of(functions_).remove_mean(next.data());
    a(next, work_);
    find_products(count_ + 1, &scalars_.data()->fresh);
    detail::launch("heddle::basis", functions_.space(), 1,
                   detail::PlanUpdate<T>{scalars_.data(), count_});
    pass_(detail::UpdateBasis<T>{basis(count_), scalars_.data()});
    functions_.space().fence();
    count_ = std::min(count_ + 1, depth_);
    return result;
  }

 private:
  using Vector = detail::Array<Space, T>;

  detail::Vectors<T> basis(int count) const { return {basis_.data(), stride_, count}; }

  /// Of the first vectors with the work vector. They are continuous and masked, so that needs no
  /// assembly.
  void find_products(int count, detail::PerVector<double>* to) const {
    for (int first = 0; first < count; first += detail::max_sums) {
      const detail::Products<T> products{basis(count), first, work_.data(), to};
      pass_.sum(functions_.communicator(), products, products);
    }
  }

  FunctionSpace<Space, T, Comm, Isa> functions_;
  int depth_;
  std::int64_t stride_;  // no multiple of a page, so that the vectors do not meet in a cache
  int count_ = 0;
  detail::VectorPass<Space, double, Isa> pass_;
  detail::Resident<Space, detail::ProjectionScalars> scalars_;
  Vector basis_, work_;
};

}  // namespace heddle::sem
