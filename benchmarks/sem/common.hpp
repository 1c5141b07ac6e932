// The meshes, fields and checks that the spectral-element cases share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <heddle/comm.hpp>
#include <heddle/mesh/box.hpp>
#include <heddle/sem.hpp>

#include "harness/contest.hpp"
#include "harness/roof.hpp"
#include "harness/spaces.hpp"

namespace bench {

namespace sem = heddle::sem;

void add_helmholtz_cases();
void add_operator_cases();
void add_solver_cases();
void add_solve_cases();

/// A box of about 3 million points, or of 20 million at least for a GPU.
inline heddle::mesh::Mesh box(int lx, sem::GeometryKind kind) {
  const std::int64_t side =
      std::lround(on_gpu ? std::ceil(std::cbrt(2e7) / lx) : std::cbrt(3e6) / lx);
  return heddle::mesh::box({.elements = {side, side, side},
                            .deformation = kind == sem::GeometryKind::affine ? 0 : 0.1,
                            .curved = kind == sem::GeometryKind::stored});
}

template <heddle::ExecutionSpace Space, heddle::Real T>
sem::Field<Space, T> random_field(std::int64_t elements, int lx, unsigned seed) {
  const sem::Field<Space, T> field("random", elements, lx, lx, lx);
  std::minstd_rand engine(seed);
  std::uniform_real_distribution<T> uniform(0.5, 1.5);
  const auto host = Kokkos::create_mirror_view(field);
  std::generate_n(host.data(), host.size(), [&] { return uniform(engine); });
  Kokkos::deep_copy(field, host);
  return field;
}

/// The arrays that the operators themselves read, so that the roof moves the same memory.
template <std::size_t Count, sem::AnyGeometry G>
auto stored_arrays(const G& geometry, int first_slot) {
  const auto slots = sem::detail::slot_range(first_slot, Count);
  heddle::sem::detail::Inside::state_of(geometry)->template require<heddle::simd::Native>(slots);
  const auto all = heddle::sem::detail::Inside::state_of(geometry)->bind(slots, "the roof");
  std::array<const typename G::value_type*, Count> arrays{};
  for (std::size_t n = 0; n < Count; ++n) arrays[n] = all.pointwise[first_slot + n].data;
  return arrays;
}

template <heddle::AnyView View>
auto snapshot(const View& view) {
  const auto host = heddle::detail::download(typename View::execution_space{}, view);
  return std::make_shared<const std::vector<typename View::value_type>>(host.data(),
                                                                        host.data() + host.size());
}

/// A runner that must write `expected` to `out`, to within a few hundred roundings of its largest.
template <heddle::AnyView View, heddle::Real T>
Runner checked(const std::string& name, const std::function<void()>& work, const View& out,
               const std::shared_ptr<const std::vector<T>>& expected) {
  const auto run = [work] {
    work();
    typename View::execution_space().fence();
  };
  const auto check = [=] {
    Kokkos::deep_copy(out, std::numeric_limits<T>::quiet_NaN());
    run();
    const auto found = snapshot(out);
    const auto [low, high] = std::ranges::minmax(*expected);
    const T tolerance = 500 * std::numeric_limits<T>::epsilon() * std::max(-low, high);
    for (std::size_t p = 0; p < out.size(); ++p) {
      if (std::abs((*found)[p] - (*expected)[p]) <= tolerance) continue;
      heddle::detail::fail("value ", p, " is ", (*found)[p], ", not ", (*expected)[p]);
    }
  };
  return {name, run, check};
}

}  // namespace bench
