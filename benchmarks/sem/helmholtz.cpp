#include <map>

#include "sem/common.hpp"
#include "sem/peers.hpp"

namespace bench {
namespace {

using Kind = sem::GeometryKind;

/// An affine box is sheared, so that none of its factors is zero.
template <heddle::ExecutionSpace Space, heddle::Real T>
auto coordinates(int lx, Kind kind, bool sheared) {
  const sem::Geometry<Space, T> geometry(Space{}, box(lx, kind), lx);
  std::array xyz{geometry.coordinate(sem::Axis::x), geometry.coordinate(sem::Axis::y),
                 geometry.coordinate(sem::Axis::z)};
  if (kind != Kind::affine || !sheared) return xyz;
  const auto x = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, xyz[0]);
  const auto y = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, xyz[1]);
  const auto z = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, xyz[2]);
  for (std::int64_t p = 0; p < geometry.points(); ++p) {
    x.data()[p] += y.data()[p] / 3 + z.data()[p] / 5;
    y.data()[p] += z.data()[p] / 7;
  }
  Kokkos::deep_copy(xyz[0], x);
  Kokkos::deep_copy(xyz[1], y);
  return xyz;
}

template <heddle::ExecutionSpace Space, heddle::Real T, heddle::Sizes Lx>
Contest helmholtz(int lx, Kind kind, bool sheared = true) {
  const Space space;
  const auto [x, y, z] = coordinates<Space, T>(lx, kind, sheared);
  const sem::Geometry<Space, T> geometry(space, lx, x, y, z);
  if (geometry.kind() != kind) heddle::detail::fail("the geometry is ", to_string(geometry.kind()));
  const auto u = random_field<Space, T>(geometry.elements(), lx, 1);
  const auto out = geometry.make_field();

  const sem::Helmholtz<Space, T, heddle::any_size, heddle::Reference> reference(space, geometry);
  reference(u, out);
  const auto expected = snapshot(out);
  const auto tuned = [&](const heddle::Settings& settings) {
    const auto plan = std::make_shared<sem::Helmholtz<Space, T, Lx>>(
        space, geometry, heddle::PlanOptions{.settings = settings});
    for (const auto& score : plan->choice().scores) {
      if (score.fault) heddle::detail::fail(score.describe());
    }
    return checked(plan->choice().name, [=] { (*plan)(u, out, {.h1 = 1.0}); }, out, expected);
  };
  Contest contest{static_cast<double>(geometry.points()), tuned({}), {}};

  // Every kind of geometry meets the same roof: that of the stored factors.
  const auto copy = kind == Kind::stored ? nullptr
                                         : std::make_shared<sem::Geometry<Space, T, sem::Stored>>(
                                               space, lx, x, y, z);
  constexpr int slot = sem::detail::slot::stiffness;
  const auto g = copy ? stored_arrays<6>(*copy, slot) : stored_arrays<6>(geometry, slot);
  const Streams<T, 7, 1> streams{
      {u.data(), g[0], g[1], g[2], g[3], g[4], g[5]}, {out.data()}, geometry.points()};
  contest.peers.push_back(roof<Space>(streams, copy));

  if constexpr (on_gpu) {
    // Each formulation at its best shape, and what plain Kokkos gives.
    for (const char* name : {"1D", "KSTEP", "DMMA", "DMMA_TMA", "MFMA", "REFERENCE"}) {
      const Runner runner = tuned({{heddle::settings::autotune, name}});
      if (runner.name.substr(0, runner.name.find('(')) == name)
        contest.peers.push_back({name, {runner}});
    }
  } else if constexpr (std::same_as<Space, Main> && std::same_as<T, double>) {
    if (kind != Kind::stored) return contest;
    const PoissonData data{geometry.elements(), lx, geometry.basis().derivative(), g, u.data(),
                           out.data()};
    const auto add_peer = [&](const char* name, const NamedCalls& calls) {
      Peer& peer = contest.peers.emplace_back(Peer{name, {}});
      for (const auto& [variant, call] : calls)
        peer.variants.push_back(checked(variant, call, out, expected));
    };
#ifdef HEDDLE_BENCH_LIBCEED
    add_peer("libceed", libceed_calls(data));
#else
    add_peer("libceed", {});
#endif
    add_peer("kokkos", plain_kokkos_calls(data));
  }
  return contest;
}

std::map<std::string, double> targets(int lx, Kind kind) {
  if (lx < 6 || kind == Kind::trilinear || (on_gpu && lx != 8)) return {};
  if (on_gpu) return {{"roof", kind == Kind::affine ? 1.5 : 0.85}};
  if (kind == Kind::affine) return {{"roof", lx <= 8 ? 0.9 : 0.8}};
  return {{"roof", lx <= 8 ? 0.6 : 0.55}, {"libceed", 1.5}};
}

}  // namespace

void add_helmholtz_cases() {
  for (const Kind kind : {Kind::stored, Kind::affine, Kind::trilinear}) {
    const auto name = [kind](int lx) { return concat("helmholtz/", to_string(kind), "/lx", lx); };
    for (const int lx : {4, 6, 8, 10, 12}) {
      add_case(
          name(lx), [=] { return helmholtz<Main, double, heddle::Sizes{4, 12}>(lx, kind); },
          targets(lx, kind));
    }
    if (kind != Kind::trilinear)
      add_case(name(8) + "/f32", [=] { return helmholtz<Main, float, 8>(8, kind); });
    if (has_two_threads)
      add_case(name(8) + "/2threads", [=] { return helmholtz<TwoThreads, double, 8>(8, kind); });
  }
  for (const int lx : {6, 8, 10, 12}) {
    if (on_gpu) break;
    add_case(concat("helmholtz/rectangular/lx", lx), [=] {
      return helmholtz<Main, double, heddle::Sizes{4, 12}>(lx, Kind::affine, false);
    });
  }
}

}  // namespace bench
