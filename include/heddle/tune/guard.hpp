// Catches the mistakes that a program makes around its plans, and not in a call.
#pragma once

#include <atomic>

#include <heddle/core/kokkos.hpp>
#include <heddle/core/log.hpp>
#include <heddle/simd/target.hpp>

namespace heddle::tune::detail {

inline std::atomic<long> living_plans = 0;

inline void warn_of_living_plans() {
  if (living_plans == 0) return;
  logging::warn(
      "a plan, a geometry or a grid outlives Kokkos; declare it after the "
      "Kokkos::ScopeGuard, or in a block that ends before Kokkos::finalize");
}

inline void check_kokkos() {
  if (!Kokkos::is_initialized())
    heddle::detail::fail(
        "Kokkos is not running; start main with a Kokkos::ScopeGuard, and build plans after it");
  [[maybe_unused]] static const bool hooked =
      (Kokkos::push_finalize_hook(warn_of_living_plans), true);
}

/// The first member of whatever keeps memory of Kokkos's.
template <ExecutionSpace Space, simd::InstructionSet Isa = simd::Native>
class Guard {
 public:
  Guard() {
    check_kokkos();
    [[maybe_unused]] static const bool advised = (advise(), true);
    ++living_plans;
  }
  Guard(const Guard&) noexcept { ++living_plans; }
  Guard& operator=(const Guard&) = default;
  ~Guard() { --living_plans; }

 private:
  static void advise() {
    if (!heddle::detail::on_host<Space>) return;
    if (!HEDDLE_DETAIL_IS_OPTIMISED)
      logging::warn(
          "the program was compiled without optimisation; add -O2, or in CMake "
          "-DCMAKE_BUILD_TYPE=Release, for many times the speed");
    if (HEDDLE_DETAIL_CPU_IS_UNDERUSED)
      logging::warn(
          "this CPU has AVX2, but the program was compiled without it; add -march=native for "
          "several times the speed");
  }
};

}  // namespace heddle::tune::detail
