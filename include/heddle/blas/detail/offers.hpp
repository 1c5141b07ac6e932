// The candidates behind Auto, Reference and a Microkernel as policies of Gemm.
#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include <heddle/blas/cpu/threads.hpp>
#include <heddle/blas/detail/reference_kernel.hpp>
#include <heddle/blas/gpu/policies.hpp>
#include <heddle/blas/problem.hpp>
#include <heddle/core/one_call.hpp>

namespace heddle::blas::detail {

/// `depth` and `height` are those of `blocking_for`. What cuts this problem as an earlier offer
/// does is left out. A `pinned` kernel always gets packed panels, since it runs on no others.
template <Available Isa, ExecutionSpace Space, Scalar S>
void offer_blocked(const Space& space, const Extents& e, const AnyMicrokernel<RealOf<S>>& kernel,
                   int depth, int height, int preference, experimental::Offers<S>& offers,
                   bool pinned = false) {
  using heddle::detail::concat;
  Blocked<S, Isa> blocked(kernel, depth, height);
  blocked.always_packs = pinned;
  const Index longer = std::max(e.m, e.n);
  const Index mc =
      std::min(blocked.blocking().mc / parts<S>, round_up(longer, blocked.tile_rows()));
  const tune::Candidate candidate{
      .formulation = "BLOCKED",
      .knobs = {{"isa", std::string(kernel.isa)},
                {"operation", std::string(kernel.operation)},
                {"tile", concat(blocked.tile_rows(), 'x', blocked.tile_columns())},
                {"unroll", std::to_string(kernel.unroll)},
                {"mc", std::to_string(mc)},
                {"kc", std::to_string(even_block(e.k, blocked.blocking().kc))}},
      .preference = preference};
  const auto same = [&](const auto& offer) { return offer.candidate.knobs == candidate.knobs; };
  if (std::ranges::any_of(offers, same)) return;
  offers.push_back({candidate, [=]() -> experimental::Kernel<S> {
                      const Product<S> p{e.m, e.n, e.k, {}, {}, {}, {}, {}};
                      const Index size = workspace_for_batches(blocked, p);
                      const auto work =
                          std::make_shared<Workspace<RealOf<S>>>(size * space.concurrency());
                      return [=, one_call = heddle::detail::OneCall()](const Batch<S>& batch) {
                        const auto call = one_call.enter("this plan");
                        run_blocked(heddle::detail::threads_of(space), blocked, batch,
                                    [&](Index, Index) { return work->data(); });
                      };
                    }});
}

/// The usual blocks, shallower ones and lower ones.
template <Available Isa, experimental::AnyProblem P>
void offer_blockings(const P& problem, const AnyMicrokernel<typename P::Real>& kernel,
                     int preference, experimental::Offers<typename P::Scalar>& offers) {
  offer_blocked<Isa>(problem.space, problem.extents, kernel, 100, 100, preference + 1, offers);
  offer_blocked<Isa>(problem.space, problem.extents, kernel, 50, 100, preference, offers);
  offer_blocked<Isa>(problem.space, problem.extents, kernel, 100, 50, preference, offers);
}

/// The default tile, and the widest with a vector less and with one more.
template <Available Isa, experimental::AnyProblem P>
void offer_tiles(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
  using T = typename P::Real;
  using Operation = DefaultOperation<Isa>;
  offer_blockings<isa::Native>(problem, Microkernel<Isa, T>::any(), Operation::traits.outer ? 0 : 2,
                               offers);
  const auto offer_widest = [&]<int Vectors>() {
    constexpr int scalars = [] {
      int widest = 14;
      while (widest > 0 &&
             unsupported_reason(Isa::traits, Operation::traits, sizeof(T), {Vectors, widest})) {
        widest -= 2;
      }
      return widest;
    }();
    if constexpr (Vectors > 1 && scalars > 0 && !Operation::traits.outer) {
      offer_blockings<Isa>(problem, Microkernel<Isa, T, Tile<Vectors, scalars>>::any(), 0, offers);
    }
  };
  offer_widest.template operator()<DefaultTile<Isa, T>::size.vectors - 1>();
  offer_widest.template operator()<DefaultTile<Isa, T>::size.vectors + 1>();
}

template <simd::InstructionSet Build>
struct OnHost {
  template <experimental::AnyProblem P>
  static constexpr bool supports = heddle::detail::on_host<typename P::Space>;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    using S = typename P::Scalar;
    if constexpr (P::m > 0 && Real<S>) {
      experimental::Kernel<S> kernel = [space = problem.space](const Batch<S>& batch) {
        run_fixed<P::m, P::n, P::k, Build>(heddle::detail::threads_of(space), batch);
      };
      offers.push_back({{.formulation = "FIXED", .preference = 10}, [kernel] { return kernel; }});
    }
    offer_tiles<isa::Native>(problem, offers);
    for_each_isa([&]<MicrokernelIsa Isa>(Isa) {
      if constexpr (Available<Isa> && DefaultOperation<Isa>::traits.outer) {
        offer_tiles<Isa>(problem, offers);
      }
    });
  }
};

/// Whichever wins on matrices that lie one after another, an interleaved batch goes to the kernel
/// with a matrix in each lane, whose accesses alone coalesce.
struct ByLayout {
  using Candidates = OneOf<Fma<1>, Fma<2>, Fma<4>, Dmma<1>, Dmma<2>, Dmma<4>, Mfma<1, 4>,
                           Mfma<2, 4>, Mfma<1>, Mfma<2>, Staged>;

  template <experimental::AnyProblem P>
  static constexpr bool supports = simt::GpuSpace<typename P::Space>;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    using S = typename P::Scalar;
    const Index side = std::min(problem.extents.m, problem.extents.n);
    experimental::Offers<S> all = tune::experimental::offers_of<Candidates>(problem);
    const experimental::Kernel<S> lanes = all[side < 2 ? 0 : side < 7 ? 1 : 2].build();
    for (auto& each : all) {
      each.build = [lanes, build = each.build]() -> experimental::Kernel<S> {
        return [lanes, own = build()](const Batch<S>& batch) {
          (batch.is_interleaved() ? lanes : own)(batch);
        };
      };
      offers.push_back(each);
    }
  }
};

struct GemmFamily {
  template <simd::InstructionSet Build>
  using Tuned = OneOf<OnHost<Build>, ByLayout>;

  template <simd::InstructionSet, experimental::AnyProblem P>
  static void offer_reference(const P& problem, experimental::Offers<typename P::Scalar>& offers,
                              bool fallback) {
    using S = typename P::Scalar;
    experimental::Kernel<S> kernel = [space = problem.space](const Batch<S>& batch) {
      run_reference(space, batch);
    };
    offers.push_back({{.formulation = "REFERENCE", .preference = -1, .fallback = fallback},
                      [kernel] { return kernel; }});
  }
};

}  // namespace heddle::blas::detail

template <heddle::blas::Available Isa, heddle::Real T, heddle::blas::TileShape Shape,
          heddle::blas::TileOperation Operation, int Unroll>
struct heddle::tune::experimental::PolicyTraits<
    heddle::blas::Microkernel<Isa, T, Shape, Operation, Unroll>> {
  template <blas::experimental::AnyProblem P>
  static constexpr bool supports =
      heddle::detail::on_host<typename P::Space> && std::same_as<typename P::Real, T> &&
      (Real<typename P::Scalar> || Operation::traits.outer || Shape::size.scalars % 2 == 0);

  template <blas::experimental::AnyProblem P>
  static void offer(const P& problem, OffersFor<P>& offers) {
    blas::detail::offer_blocked<blas::isa::Native>(
        problem.space, problem.extents, blas::Microkernel<Isa, T, Shape, Operation, Unroll>::any(),
        100, 100, 0, offers, true);
  }
};
