// From a GPU kernel to a plan's offer.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/gpu/point.hpp>

namespace heddle::sem::detail {

/// A simt kernel that is built from a call's operands and the derivative matrix, on the host.
/// `count` is the number in its launch shape.
template <class K, class T>
concept OperatorKernel = simt::Kernel<K> && requires(Operands<T> all, const double* d, int count) {
  K(all, d);
  { K::plan(all.grid.lx, count) } -> std::same_as<BlockPlan>;
};

/// A candidate's name, and the one number in its launch shape.
struct GpuCandidate {
  std::string_view formulation;
  const char* knob;
  int count;
  int preference;
  const char* tile = nullptr;
  const char* unsupported_reason = nullptr;

  tune::Candidate spelt_out() const {
    tune::Candidate candidate{
        std::string(formulation), {{knob, std::to_string(count)}}, preference};
    if (tile) candidate.knobs.push_back({"tile", tile});
    if (unsupported_reason) candidate.unsupported_reason = unsupported_reason;
    return candidate;
  }
};

/// All that depends on a kernel's type. Keeping the rest free of it saves most of the compile time.
template <simt::GpuSpace Space, Real T>
struct GpuKernel {
  using Launcher = simt::detail::AnyLauncher<Space>;

  typename Launcher::Entry entry{};
  simt::Features features;
  BlockPlan plan;
  void (*launch)(const Launcher&, std::int64_t blocks, const Operands<T>&, const double*) = nullptr;
  bool (*accepts)(const Operands<T>&) = nullptr;

  template <OperatorKernel<T> K>
  void set(int lx, int count) {
    entry = simt::Backend<Space>::template entry<K>();
    features = simt::needs<K>;
    plan = K::plan(lx, count);
    launch = &launch_as<K>;
    if constexpr (simt::needs<K>.bulk_copies) accepts = &K::Feed::accepts;
  }

  template <OperatorKernel<T> K>
  static void launch_as(const Launcher& launcher, std::int64_t blocks, const Operands<T>& all,
                        const double* derivative) {
    const K kernel(all, derivative);
    launcher.launch(blocks, &kernel);
  }
};

/// A candidate has a kernel for each kind of geometry, since a refresh may change the kind.
template <simt::GpuSpace Space, Real T>
[[gnu::noinline]] void offer_kernels(const Space& space, const Basis& basis, Grid grid,
                                     const Signature& form, const GpuCandidate& candidate,
                                     const std::array<GpuKernel<Space, T>, 3>& kernels,
                                     Offers<T>& offers) {
  KernelFactory<T>& offer = offers.emplace_back(KernelFactory<T>{candidate.spelt_out(), {}});
  std::array<std::optional<simt::detail::AnyLauncher<Space>>, 3> launchers;
  for (int k = 0; k < 3; ++k) {
    const GpuKernel<Space, T>& kernel = kernels[k];
    if (!kernel.launch) continue;
    const auto& launcher =
        launchers[k].emplace(space, kernel.entry, kernel.features, kernel.plan.shape);
    if (!offer.candidate.unsupported_reason)
      offer.candidate.unsupported_reason = launcher.unsupported_reason(kernel.plan.blocks(grid));
    if (!kernel.accepts) continue;
    offer.accepts = [=](const Operands<T>& all) {
      return kernels[static_cast<int>(all.kind)].accepts(with_axis_first(form, all));
    };
  }
  const std::vector derivative(basis.derivative().begin(), basis.derivative().end());
  Kernel<T> run = [=](const Operands<T>& all) {
    const GpuKernel<Space, T>& kernel = kernels[static_cast<int>(all.kind)];
    kernel.launch(launchers[static_cast<int>(all.kind)].value(), kernel.plan.blocks(all.grid),
                  with_axis_first(form, all), derivative.data());
  };
  offer.build = [run = std::move(run)] { return run; };
}

/// Family::For<Kind>, if the policy allows that kind. A form that reads no geometry has one kernel.
template <class Family, GeometryKind Kind, AnyProblem P>
GpuKernel<typename P::Space, typename P::Scalar> kernel_for([[maybe_unused]] const P& problem,
                                                            [[maybe_unused]] int count) {
  constexpr Signature form = P::Form::signature;
  constexpr GeometryKind read =
      form.mass || form.stiffness || form.cofactors ? Kind : GeometryKind::stored;
  GpuKernel<typename P::Space, typename P::Scalar> kernel;
  if constexpr (P::Kinds::allows(Kind)) {
    kernel.template set<typename Family::template For<read>>(problem.grid.lx, count);
  }
  return kernel;
}

template <class Family, AnyProblem P>
void offer_gpu(const P& problem, const GpuCandidate& candidate,
               Offers<typename P::Scalar>& offers) {
  offer_kernels(problem.space, problem.basis, problem.grid, P::Form::signature, candidate,
                std::array{kernel_for<Family, GeometryKind::affine>(problem, candidate.count),
                           kernel_for<Family, GeometryKind::trilinear>(problem, candidate.count),
                           kernel_for<Family, GeometryKind::stored>(problem, candidate.count)},
                offers);
}

}  // namespace heddle::sem::detail
