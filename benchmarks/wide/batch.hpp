// A case's batch as the peers get it, and the runners of all its sides.
#pragma once

#include <algorithm>
#include <vector>

#include "batched/problem.hpp"
#include "common/solvers.hpp"
#include "harness/contest.hpp"
#include "harness/spaces.hpp"
#include "wide/checks.hpp"

namespace bench::wide {

/// A batch in the peers' layout, with space for their results.
template <Number N>
class Batch {
  using S = heddle::detail::KokkosScalar<N>;
  using View = Kokkos::View<S***, Kokkos::LayoutStride, Kokkos::HostSpace>;

 public:
  explicit Batch(const Case& c)
      : c_(c),
        s_(c),
        a_(allocate(s_.a)),
        b_(allocate(s_.b)),
        x_(allocate(s_.x)),
        y_(allocate(s_.y)),
        w_("w", c.batch, s_.values) {
    for (int number = 0; number < c.batch; ++number) {
      const Inputs in = inputs_of(c, number, examples::precision_of<S>());
      in.a.copy_to(a_, number);
      (c.operation == Operation::ormqr ? in.a : in.b).copy_to(b_, number);
    }
    if (c.operation == Operation::ormqr) {
      heddle::batched::geqrf(OneThread(),
                             Kokkos::subview(b_, Kokkos::ALL, std::pair{0, c.m}, Kokkos::ALL),
                             Kokkos::subview(b_, Kokkos::ALL, c.m, Kokkos::ALL));
    }
  }

  Arrays<N> operator[](Index number) const {
    const auto at = [&](const View& x, Extents e) {
      return reinterpret_cast<N*>(x.data()) + number * e.size();
    };
    return {at(a_, s_.a), at(b_, s_.b), at(x_, s_.x), at(y_, s_.y), w_.data() + number * s_.values};
  }

  /// ways[t] serves thread t.
  Side side(const std::vector<Way<N>>& ways) const {
    const auto run = [all = *this, ways] {
      const auto share = [&](Index thread) {
        const Index count = all.c_.batch, threads = std::ssize(ways);
        for (Index number = count * thread / threads; number < count * (thread + 1) / threads;
             ++number)
          ways[thread].run(all[number]);
      };
      if (ways.size() == 1) return share(0);
      heddle::detail::launch("peers", Kokkos::DefaultHostExecutionSpace(), std::ssize(ways), share);
    };
    return {ways[0].name, run, [x = x_] { std::fill_n(x.data(), x.span(), S(0)); },
            [*this](int number) {
              return Outputs{Dense::of(x_, number), Dense::of(y_, number),
                             examples::values_of(w_, number)};
            }};
  }

  /// Its first and last matrices are checked.
  Runner runner(const Side& side, int times) const {
    return {side.name,
            [=] {
              for (int time = 0; time < times; ++time) side.run();
            },
            [*this, side] {
              side.clear();
              side.run();
              for (int number = 0; number < c_.batch; number += std::max(1, c_.batch - 1)) {
                check(c_, {Dense::of(a_, number), Dense::of(b_, number)}, side.read(number),
                      examples::precision_of<S>());
              }
            }};
  }

 private:
  View allocate(Extents e) const {
    return View("wide", Kokkos::LayoutStride(c_.batch, e.size(), e.m, 1, e.n, e.m));
  }

  Case c_;
  Shapes s_;
  View a_, b_, x_, y_;
  Kokkos::View<RealOf<N>**, Kokkos::HostSpace> w_;
};

}  // namespace bench::wide
