// From a GPU kernel to a plan's offer.
#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <string>
#include <utility>

#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/gpu/point.hpp>

namespace heddle::sem::detail {

/// A simt kernel that holds its operands in `all`. `count` is the number in its launch shape.
template <class K>
concept OperatorKernel = simt::Kernel<K> && requires(const Basis& basis, int lx, int count) {
  K(basis).all;
  { K::plan(lx, count) } -> std::same_as<BlockPlan>;
};

/// A candidate's kernels for each kind of geometry, since a refresh may change the kind.
template <Real T>
class KernelsByKind {
 public:
  KernelsByKind(tune::Candidate candidate, const Signature& form)
      : candidate_(std::move(candidate)), form_(form) {}

  template <OperatorKernel K, simt::GpuSpace Space>
  void add(GeometryKind kind, const Space& space, const Basis& basis, Grid grid, int count) {
    const BlockPlan plan = K::plan(basis.size(), count);
    const simt::Launcher<Space, K> launcher(space, plan.shape);
    if (!candidate_.obstacle) candidate_.obstacle = launcher.obstacle(plan.blocks(grid));
    if constexpr (K::features.bulk_copies) accepts_[static_cast<int>(kind)] = &K::Feed::accepts;
    kernels_[static_cast<int>(kind)] = [=, blank = K(basis)](const Operands<T>& all) {
      K kernel = blank;
      kernel.all = all;
      launcher(plan.blocks(all.grid), kernel);
    };
  }

  Offer<T> offer() const {
    Offer<T> made{candidate_, [kernels = kernels_, form = form_]() -> Kernel<T> {
                    return [=](const Operands<T>& all) {
                      kernels[static_cast<int>(all.kind)](with_axis_first(form, all));
                    };
                  }};
    if (accepts_ != decltype(accepts_){}) {
      made.accepts = [accepts = accepts_, form = form_](const Operands<T>& all) {
        return accepts[static_cast<int>(all.kind)](with_axis_first(form, all));
      };
    }
    return made;
  }

 private:
  tune::Candidate candidate_;
  Signature form_;
  std::array<Kernel<T>, 3> kernels_;
  std::array<bool (*)(const Operands<T>&), 3> accepts_{};
};

/// Offers Family::For<Kind>. A form that reads no geometry gets one kernel for all kinds.
template <class Family, AnyProblem P>
void offer_gpu(const P& problem, tune::Candidate candidate, int count,
               Offers<typename P::Scalar>& offers) {
  constexpr Signature form = P::Form::signature;
  constexpr bool reads_geometry = form.mass || form.stiffness || form.cofactors;
  KernelsByKind<typename P::Scalar> kernels(std::move(candidate), form);
  for (int k = 0; k < 3; ++k) {
    with_kind<typename P::Kinds>(static_cast<GeometryKind>(k), [&](auto kind) {
      constexpr GeometryKind read = reads_geometry ? decltype(kind)::value : GeometryKind::stored;
      kernels.template add<typename Family::template For<read>>(kind, problem.space, problem.basis,
                                                                problem.grid, count);
    });
  }
  offers.push_back(kernels.offer());
}

}  // namespace heddle::sem::detail
