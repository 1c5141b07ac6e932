// The formulations on NVIDIA's tensor cores and AMD's matrix cores. A launch shape of 0 is swept.
// An order that is not specialised gets the reference kernel.
#pragma once

#include <concepts>
#include <string_view>

#include <heddle/sem/gpu/matrix_kernel.hpp>
#include <heddle/sem/gpu/policies.hpp>

namespace heddle::sem {

/// Which matrix instruction Mfma uses.
enum class Tile { tuned, m4n4k4, m16n16k4 };

namespace detail {

template <AnyProblem P, simt::MatrixInstruction I, int Warps, Staging How>
struct MatrixKernels {
  template <GeometryKind Kind>
  using For = MatrixKernel<typename P::Form, Kind, I, P::fixed_lx, Warps, How>;
};

/// The forms that differentiate one field at a time.
template <class F>
concept MatrixForm = std::same_as<F, HelmholtzForm<1>> || std::same_as<F, HelmholtzForm<3>> ||
                     std::same_as<F, OpgradForm> || std::same_as<F, DudxyzForm> ||
                     std::same_as<F, Conv1Form> || std::same_as<F, CdtpForm>;

/// Whether some device of the problem's space may have these features.
template <AnyProblem P>
constexpr bool may_have(const simt::Features& features) {
  if constexpr (simt::GpuSpace<typename P::Space>) {
    return simt::Backend<typename P::Space>::features.lack(features) == nullptr;
  } else {
    return false;
  }
}

/// What the three formulations on tensor cores share.
template <int Warps, Staging How>
struct TensorCores {
  static_assert(Warps == 0 || Warps == 2 || Warps == 4 || Warps == 8,
                "Heddle: the Dmma policies take 2, 4 or 8 warps, or 0 to sweep them");
  static constexpr bool bulk = How != Staging::direct;
  static constexpr std::string_view name = !bulk                  ? "DMMA"
                                           : How == Staging::bulk ? "DMMA_TMA"
                                                                  : "DMMA_TMA_BATCH";

  template <AnyProblem P>
  static constexpr const char* unsupported_reason() {
    constexpr int lx = P::fixed_lx;
    if (!may_have<P>({.tensor_cores = true})) return "it needs CUDA";
    if (!may_have<P>({.bulk_copies = bulk})) return "it needs CUDA 12 or later";
    if (!MatrixForm<typename P::Form>) return "it lacks this operator";
    if (How == Staging::bulk_batch && !is_vector_helmholtz<P>) return "it is for vector Helmholtz";
    if (!std::same_as<typename P::Scalar, double>) return "it needs double";
    if (lx == tune::dynamic) return "it needs an order that is fixed at compile time";
    if (bulk && lx != 8) return "it needs lx = 8";
    if (is_vector_helmholtz<P> && (lx < 4 || lx > 8)) return "it needs lx from 4 to 8";
    return lx > 8 ? "it needs lx from 2 to 8" : nullptr;
  }

  template <AnyProblem P>
  static constexpr bool supports =
      unsupported_reason<P>() == nullptr ||
      (P::fixed_lx == tune::dynamic && may_have<P>({.tensor_cores = true}));

  template <AnyProblem P>
  static void offer(const P& problem, Offers<typename P::Scalar>& offers) {
    static_assert(supports<P> || bulk,
                  "Heddle: Dmma needs a CUDA space, double, lx up to 8 (from 4 for vector "
                  "Helmholtz), and Helmholtz, opgrad, dudxyz, conv1 or cdtp");
    static_assert(supports<P> || How != Staging::bulk,
                  "Heddle: DmmaTma needs a CUDA 12 space, double, lx = 8, and Helmholtz, opgrad, "
                  "dudxyz, conv1 or cdtp");
    static_assert(
        supports<P> || How != Staging::bulk_batch,
        "Heddle: DmmaTmaBatch needs a CUDA 12 space, double, lx = 8 and vector Helmholtz");
    if constexpr (unsupported_reason<P>() == nullptr) {
      offer_warps<2>(problem, offers);
      offer_warps<4>(problem, offers);
      offer_warps<8>(problem, offers);
    } else {
      offer_reference<simd::Native>(problem, offers);
    }
  }

 private:
  template <int Count, AnyProblem P>
  static void offer_warps([[maybe_unused]] const P& problem,
                          [[maybe_unused]] Offers<double>& offers) {
    if constexpr (Warps == 0 || Warps == Count) {
      const int preference = Count != 4 ? 0 : P::fixed_lx == 8 && !bulk ? 5 : 1;
      offer_gpu<MatrixKernels<P, simt::cuda::Dmma8x8x4, Count, How>>(
          problem, {name, bulk ? "tma_warps" : "warps", Count, preference}, offers);
    }
  }
};

template <AnyProblem P>
inline constexpr bool has_small_tile =
    P::Form::signature.stiffness && std::same_as<typename P::Scalar, double>;

}  // namespace detail

/// GPU formulation: contractions on NVIDIA's tensor cores, in double, with `Warps` warps in a
/// block.
template <int Warps = 0>
struct Dmma : detail::TensorCores<Warps, detail::Staging::direct> {};

/// Dmma at lx = 8, with its inputs brought in by bulk asynchronous copies.
template <int Warps = 0>
struct DmmaTma : detail::TensorCores<Warps, detail::Staging::bulk> {};

/// DmmaTma for vector Helmholtz, with all ten input cubes requested at once.
template <int Warps = 0>
struct DmmaTmaBatch : detail::TensorCores<Warps, detail::Staging::bulk_batch> {};

/// GPU formulation: contractions on AMD's matrix cores, with `Wavefronts` wavefronts in a block.
template <int Wavefronts = 0, Tile Which = Tile::tuned>
struct Mfma {
  static_assert(Wavefronts == 0 || Wavefronts == 1 || Wavefronts == 2 || Wavefronts == 4 ||
                    Wavefronts == 8,
                "Heddle: Mfma takes 1, 2, 4 or 8 wavefronts, or 0 to sweep them");
  static constexpr std::string_view name = "MFMA";

  template <detail::AnyProblem P>
  static constexpr const char* unsupported_reason() {
    if (!detail::may_have<P>({.matrix_cores = true})) return "it needs HIP";
    if (!detail::MatrixForm<typename P::Form>) return "it lacks this operator";
    if (Which == Tile::m4n4k4 && !detail::has_small_tile<P>)
      return "its tile is for Helmholtz in double";
    if (P::fixed_lx == tune::dynamic) return "it needs an order that is fixed at compile time";
    return P::fixed_lx < 4 || P::fixed_lx > 12 ? "it needs lx from 4 to 12" : nullptr;
  }

  template <detail::AnyProblem P>
  static constexpr bool supports =
      unsupported_reason<P>() == nullptr ||
      (P::fixed_lx == tune::dynamic && detail::may_have<P>({.matrix_cores = true}));

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    static_assert(supports<P>,
                  "Heddle: Mfma needs a HIP space, lx from 4 to 12, and Helmholtz, opgrad, dudxyz, "
                  "conv1 or cdtp, and its 4x4x4 tile needs Helmholtz in double");
    if constexpr (unsupported_reason<P>() == nullptr) {
      offer_tiles<1>(problem, offers);
      offer_tiles<2>(problem, offers);
      offer_tiles<4>(problem, offers);
      offer_tiles<8>(problem, offers);
    } else {
      detail::offer_reference<simd::Native>(problem, offers);
    }
  }

 private:
  template <int Count, detail::AnyProblem P>
  static void offer_tiles([[maybe_unused]] const P& problem,
                          [[maybe_unused]] detail::Offers<typename P::Scalar>& offers) {
    namespace hip = detail::simt::hip;
    constexpr bool wanted = Wavefronts == 0 || Wavefronts == Count;
    if constexpr (wanted && Which != Tile::m16n16k4 && detail::has_small_tile<P>) {
      offer_tile<hip::Mfma4x4x4, Count>(problem, offers);
    }
    if constexpr (wanted && Which != Tile::m4n4k4) {
      offer_tile<hip::Mfma16x16x4<typename P::Scalar>, Count>(problem, offers);
    }
  }

  template <detail::simt::MatrixInstruction I, int Count, detail::AnyProblem P>
  static void offer_tile(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    detail::offer_gpu<detail::MatrixKernels<P, I, Count, detail::Staging::direct>>(
        problem, {name, "wavefronts", Count, Count == 4, I::m == 4 ? "4x4x4" : "16x16x4"}, offers);
  }
};

}  // namespace heddle::sem
