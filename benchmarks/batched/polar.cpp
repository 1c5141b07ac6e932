// The polar decomposition of 3 x 3 matrices inside a user's kernel, on numbers and on packs.
#include "batched/operands.hpp"

namespace bench {
namespace {

/// Each array holds a matrix by rows, in each lane.
template <heddle::simd::Lanes V>
void decompose(const Problem<double>& p) {
  constexpr int lanes = heddle::simd::lanes_of<V>;
  heddle::detail::launch("polar", OneThread(), p.count / lanes, [=](Index pack) {
    const Problem<double> first = p[pack * lanes];
    V f[3][3], r[3][3], s[3][3];
    HEDDLE_UNROLL
    for (int at = 0; at < 9; ++at) {
      f[at % 3][at / 3] =
          heddle::simd::from_lanes<V>([&](int lane) { return first.a[9 * lane + at]; });
    }
    heddle::batched::SerialPolar<>::invoke(f, r, s);
    for (int lane = 0; lane < lanes; ++lane) {
      HEDDLE_UNROLL
      for (int at = 0; at < 9; ++at) {
        first.u[9 * lane + at] = heddle::simd::lane(r[at % 3][at / 3], lane);
        first.vh[9 * lane + at] = heddle::simd::lane(s[at % 3][at / 3], lane);
      }
    }
  });
}

template <heddle::simd::Lanes V>
Contest contest() {
  const auto x = std::make_shared<Operands<double>>(Kind::svd, true, 3, 4096);
  const auto checked = [=](const std::string& name, const std::function<void()>& run) {
    const auto check = [=] {
      Kokkos::deep_copy(x->u, 0);
      run();
      for (Index k = 0; k < x->problem.count; ++k) {
        const Dense f = Dense::of(x->a, k), r = Dense::of(x->u, k), s = Dense::of(x->vh, k);
        const double error = ((r * s - f).norm() + (s - s.adjoint()).norm()) / f.norm() +
                             (r.adjoint() * r - Dense::identity(3)).norm();
        if (!(error < 3e-14)) heddle::detail::fail("matrix ", k, " is off by ", error);
      }
    };
    return Runner{name, run, check};
  };
  Contest contest{4096, checked("SerialPolar", [=] { decompose<V>(x->problem); }), {{"eigen", {}}}};
  for (const auto& [name, run] : polar_by_eigen(x->problem))
    contest.peers[0].variants.push_back(checked(name, run));
  return contest;
}

}  // namespace

void add_polar_cases() {
  add_case("polar/f64/n3/in-kernel", contest<heddle::simd::Pack<double>>, {{"eigen", 5}});
  add_case("polar/f64/n3/in-kernel/no-pack", contest<double>);
}

}  // namespace bench
