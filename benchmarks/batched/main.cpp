// The eigen and SVD solvers beside LAPACK's, Eigen's and Kokkos Kernels'.
#include <set>

#include "batched/lapack.hpp"
#include "batched/linear.hpp"
#include "batched/operands.hpp"

#ifdef HEDDLE_BENCH_KOKKOS_KERNELS
#if __has_include(<KokkosBatched_SVD_Decl.hpp>)
#define HEDDLE_BENCH_THEIR_SVD
#include <KokkosBatched_SVD_Decl.hpp>
#endif
#endif

namespace bench {
namespace {

namespace batched = heddle::batched;
using Threads = Kokkos::DefaultHostExecutionSpace;

/// Some milliseconds of work, in whole packs wherever lanes are used.
Index usual_count(Index n) {
  return n <= 4     ? 4096
         : n <= 8   ? 2048
         : n <= 16  ? 512
         : n <= 32  ? 128
         : n <= 112 ? 32
         : n <= 250 ? 16
                    : 1;
}

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
Runner planned(Operands<S>& x, int times = 1) {
  const auto p = x.problem;
  const auto runner = [&](const auto& plan, const auto&... views) {
    const std::string text = plan.describe();
    const auto from = text.find(": ") + 2;
    return x.runner(text.substr(from, text.find(';') - from), [=] {
      for (int time = 0; time < times; ++time) plan(views...);
    });
  };
  if (p.kind == Kind::svd) {
    const batched::Gesvd<Space, S> plan(
        Space(), p.n, p.n, p.count, {p.vectors ? heddle::Factors::thin : heddle::Factors::none});
    return p.vectors ? runner(plan, x.a, x.u, x.w, x.vh, x.status)
                     : runner(plan, x.a, x.w, x.status);
  }
  if (p.kind == Kind::general)
    return runner(batched::Sygv<Space, S>(Space(), p.n, p.count), x.a, x.b, x.w, x.u, x.status);
  const batched::Syev<Space, S> plan(Space(), p.n, p.count,
                                     {p.vectors ? heddle::Job::vectors : heddle::Job::values});
  return p.vectors ? runner(plan, x.a, x.w, x.u, x.status) : runner(plan, x.a, x.w, x.status);
}

Ways by_kokkos_kernels([[maybe_unused]] const Problem<double>& given) {
#ifdef HEDDLE_BENCH_THEIR_SVD
  return {way(
      "SerialSVD", given,
      [room = std::vector<double>(given.n * (given.n + 1))](const Problem<double>& p) mutable {
        using Matrix =
            Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
        using Vector = Kokkos::View<double*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
        std::copy_n(p.a, p.n * p.n, room.data());
        KokkosBatched::SerialSVD::invoke(
            KokkosBatched::SVD_USV_Tag(), Matrix(room.data(), p.n, p.n), Matrix(p.u, p.n, p.n),
            Vector(p.w, p.n), Matrix(p.vh, p.n, p.n), Vector(room.data() + p.n * p.n, p.n));
      })};
#else
  return {};
#endif
}

Ways repeated(Ways ways, int times) {
  for (auto& [name, run] : ways) {
    run = [times, once = run] {
      for (int time = 0; time < times; ++time) once();
    };
  }
  return ways;
}

struct Variation {
  const char* suffix = "";
  bool vectors = true;
  Index count = 0;  ///< 0 for the usual one
  int threads = 1;  ///< of Heddle, and inside the libraries
};

template <heddle::RealOrComplex S>
Contest contest(Kind kind, int n, const Variation& how) {
  const Index count = how.count > 0 ? how.count : usual_count(n);
  const int times = static_cast<int>(std::max<Index>(1, usual_count(n) / count / 4));
  const auto x = std::make_shared<Operands<S>>(kind, how.vectors, n, count);
  Contest contest{static_cast<double>(count * times),
                  how.threads > 1 ? planned<Threads>(*x, times) : planned<OneThread>(*x, times),
                  {}};
  const auto add = [&](const std::string& name, const Ways& ways) {
    contest.peers.push_back(x->peer(name, repeated(ways, times)));
  };
  for (const Library& library : libraries()) {
    library.set_threads(how.threads);
    if (library.name == "openblas" || library.name == "mkl")
      add(library.name, by_lapack(library, x->problem));
  }
  if (how.threads > 1) {
    contest.peers.push_back({"1 thread", {planned<OneThread>(*x, times)}});
  } else if (kind != Kind::svd) {
    add("eigen", eigh_by_eigen(x->problem));
    if constexpr (heddle::Real<S>) {
      if (n == 3) add("closed", eigh_in_closed_form(x->problem));
    }
  } else if constexpr (heddle::Real<S>) {
    add("eigen", svd_by_eigen(x->problem));
    if constexpr (std::same_as<S, double>) {
      if (how.vectors && n <= 64) add("kk", by_kokkos_kernels(x->problem));
    }
  }
  return contest;
}

template <heddle::RealOrComplex S>
std::string name_of(Kind kind, int n) {
  return concat(std::array{"eigh/", "hegv/", "svd/"}[static_cast<int>(kind)],
                heddle::Complex<S> ? 'c' : 'f', 8 * sizeof(S), "/n", n);
}

template <heddle::RealOrComplex S>
void add(Kind kind, int n, const Variation& how = {}, double target = 0) {
  add_case(name_of<S>(kind, n) + how.suffix, [=] { return contest<S>(kind, n, how); },
           {{"openblas", target}, {"mkl", target}, {"eigen", target}});
}

/// The one-line call allocates its results each time. Both sides have Kokkos's default layout.
Contest one_line(Kind kind, int n) {
  const Index count = usual_count(n);
  const auto x = std::make_shared<Operands<double>>(kind, true, n, count);
  using Matrices = Kokkos::View<double***, Kokkos::HostSpace>;
  const Matrices a("a", count, n, n), u("u", count, n, n), vh("vh", count, n, n);
  for (Index k = 0; k < count; ++k) Dense::of(x->a, k).copy_to(a, k);
  const auto side = [=](const char* name, const auto& solve) {
    const auto keep = [=] {
      const heddle::SingularTriplets found = solve();
      for (Index k = 0; k < count; ++k)
        Dense::of(found.u, k).copy_to(x->u, k), Dense::of(found.vh, k).copy_to(x->vh, k);
      Kokkos::deep_copy(OneThread(), x->w, found.s);
    };
    return Runner{name, solve, x->runner(name, keep).check};
  };
  using Found = heddle::SingularTriplets<decltype(x->w), Matrices, heddle::Status>;
  const batched::Syev<OneThread, double> syev(OneThread(), n, count);
  const batched::Gesvd<OneThread, double> gesvd(OneThread(), n, n, count);
  const auto called = [=] {
    if (kind == Kind::svd) {
      const auto found = heddle::svd(OneThread(), a);
      return Found{found.u, found.s, found.vh, {}};
    }
    const auto found = heddle::eigh(OneThread(), a);
    return Found{found.v, found.w, found.v, {}};
  };
  const auto plan = [=, w = decltype(x->w)("w", count, n)] {
    kind == Kind::svd ? gesvd(a, u, w, vh, x->status) : syev(a, w, u, x->status);
    return Found{u, w, vh, {}};
  };
  return {static_cast<double>(count), side("one line", called), {{"plan", {side("plan", plan)}}}};
}

/// One tiny matrix. The peer is a plan's call with the allocation of the same results.
Contest lone_line(Kind kind, int n) {
  using Device = Kokkos::HostSpace::device_type;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutRight, Device>;
  using Vector = Kokkos::View<double*, Kokkos::LayoutRight, Device>;
  constexpr int times = 200;
  const auto x = std::make_shared<Operands<double>>(kind, true, n, 1);
  const Matrix a("a", n, n);
  for (int at = 0; at < n * n; ++at) a(at % n, at / n) = x->a(0, at % n, at / n);
  const auto side = [=](const char* name, const auto& solve) {
    const auto keep = [=] {
      const auto [u, w, vh] = solve();
      for (int at = 0; at < n * n; ++at) {
        x->u(0, at % n, at / n) = u(at % n, at / n);
        x->vh(0, at % n, at / n) = kind == Kind::svd ? vh(at % n, at / n) : 0;
        x->w(0, at % n) = w(at % n);
      }
    };
    return Runner{name,
                  [=] {
                    for (int time = 0; time < times; ++time) solve();
                  },
                  x->runner(name, keep).check};
  };
  const auto called = [=]() -> std::tuple<Matrix, Vector, Matrix> {
    if (kind == Kind::svd) {
      auto found = heddle::svd(OneThread(), a);
      return std::tuple(std::move(found.u), std::move(found.s), std::move(found.vh));
    }
    auto found = heddle::eigh(OneThread(), a);
    return std::tuple(std::move(found.v), std::move(found.w), Matrix());
  };
  const auto plan = [=, syev = batched::Syev<OneThread, double>(OneThread(), n, 1),
                     gesvd = batched::Gesvd<OneThread, double>(OneThread(), n, n, 1)] {
    const auto fresh = [] { return Kokkos::view_alloc(Kokkos::WithoutInitializing, "x"); };
    std::tuple found(Matrix(fresh(), n, n), Vector(fresh(), n),
                     kind == Kind::svd ? Matrix(fresh(), n, n) : Matrix());
    const auto& [u, w, vh] = found;
    kind == Kind::svd ? gesvd(a, u, w, vh, x->status) : syev(a, w, u, x->status);
    return found;
  };
  return {times, side("one line", called), {{"plan", {side("plan and results", plan)}}}};
}

/// The peer is Heddle at n + 1, on as many n^3. So the ratio is the step in time per n^3.
template <heddle::RealOrComplex S>
void add_step(Kind kind, int n, bool vectors) {
  add_case("step/" + name_of<S>(kind, n) + (vectors ? "" : "/values"), [=] {
    const Index count = usual_count(n);
    const auto fewer = std::lround(static_cast<double>(count) * std::pow(n / (n + 1.0), 3));
    const auto below = std::make_shared<Operands<S>>(kind, vectors, n, count),
               above = std::make_shared<Operands<S>>(kind, vectors, n + 1, fewer);
    return Contest{static_cast<double>(count),
                   planned<OneThread>(*below),
                   {{"n + 1", {planned<OneThread>(*above)}}}};
  });
}

template <heddle::RealOrComplex S>
void add_steps(Kind kind) {
  const auto knobs =
      batched::detail::Tuning(sizeof(batched::detail::RealFor<S>), heddle::Complex<S>).at(1);
  const bool svd = kind == Kind::svd;
  std::set<int> sizes{svd ? batched::detail::one_sided_up_to<batched::detail::EntryFor<S>>
                          : batched::detail::two_sided_up_to,
                      svd ? knobs.svd_lanes_up_to : knobs.eigh_lanes_up_to};
  if (std::same_as<S, double>) sizes.insert({16, 31, 32, 64, 127, 128, 256, 512});
  for (const int n : sizes) add_step<S>(kind, n, true);
  add_step<S>(kind, svd ? knobs.svd_values_lanes_up_to : knobs.eigh_values_lanes_up_to, false);
}

void add_cases(Kind kind, const std::array<double, 6>& targets) {
  const int sizes[] = {3, 4, 8, 16, 32, 64, 128, 256, 512};
  for (int k = 0; k < 9; ++k) add<double>(kind, sizes[k], {}, targets[std::clamp(k - 1, 0, 5)]);
  for (const int n : {3, 8, 32, 128}) add<float>(kind, n);
  for (const int n : {3, 8, 32, 128, 512}) add<double>(kind, n, {"/values", false});
  for (const int n : {3, 8, 32, 64}) add<double>(kind, n, {"/batch1", true, 1});
  for (const int n : {8, 64, 512}) {
    if (!std::same_as<OneThread, Threads>)
      add<double>(kind, n, {.suffix = "/2threads", .threads = 2});
  }
  for (const int n : {3, 8, 32, 128})
    add_case(name_of<double>(kind, n) + "/one-line", [=] { return one_line(kind, n); },
             {{"plan", 0.8}});
  for (const int n : {2, 3, 6})
    add_case(name_of<double>(kind, n) + "/lone-line", [=] { return lone_line(kind, n); },
             {{"plan", 0.84}});
  add_steps<double>(kind), add_steps<float>(kind), add_steps<Kokkos::complex<double>>(kind),
      add_steps<Kokkos::complex<float>>(kind);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::add_cases(bench::Kind::eigh, {7, 5, 3.5, 2.3, 1.3, 1});
  bench::add_cases(bench::Kind::svd, {8, 8, 4.5, 2.5, 1.4, 1});
  bench::add<Kokkos::complex<double>>(bench::Kind::general, 60, {}, 1.2);
  bench::add_polar_cases();
  bench::add_linear_cases();
  return bench::run_cases(argc, argv, std::same_as<bench::OneThread, bench::Threads> ? 1 : 2,
                          {.name = "microseconds a matrix", .size = 1e-6, .time = true});
}
