// The serial and team routines inside a GPU kernel.
#include "support/gpu.hpp"

#include "batched/support.hpp"

namespace {

constexpr int order = 7, narrow = 4;

template <class S>
struct Problem {
  using T = RealFor<S>;
  S v[order][order], general[order][order], b[order][order], x[order][narrow], u[order][narrow],
      vh[narrow][narrow], f[3][3], r[3][3], stretch[3][3];
  T w[order], other[order], s[narrow];
  T work[batched::TeamSygv<>::workspace<S>(order) +
         batched::TeamGesvd<>::workspace<S>(order, narrow)];
  Status statuses[4];
};

template <class S>
struct Solve {
  Problem<S>* all;
  static constexpr int max_threads = 64;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const heddle::blas::detail::gpu::Cta team(block);
    Problem<S>& p = all[block.index()];
    const Status first = batched::TeamSyev<>::invoke(team, p.v, p.w, p.work);
    const Status second = batched::TeamSygv<>::invoke(team, p.general, p.b, p.other, p.work);
    const Status third = batched::TeamGesvd<>::invoke(team, p.x, p.u, p.s, p.vh, p.work);
    if (team.rank() != max_threads - 1) return;
    p.statuses[0] = first, p.statuses[1] = second, p.statuses[2] = third;
    p.statuses[3] = batched::SerialPolar<>::invoke(p.f, p.r, p.stretch);
  }
};

template <class S, int M, int N>
auto as_batch(S (&x)[M][N]) {
  return HostView<S***>(&x[0][0], 1, M, N);
}

template <class T, int N>
std::vector<double> listed(const T (&x)[N]) {
  return {x, x + N};
}

}  // namespace

TEMPLATE_TEST_CASE("a block and a thread solve inside a GPU kernel", "", float,
                   Kokkos::complex<double>) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const Gpu gpu = EACH_GPU();
  auto samples = Samples::of<S>();
  const auto square = samples.families(order, order, true),
             tall = samples.families(order, narrow, false), small = samples.families(3, 3, false);
  std::vector<Problem<S>> given(square.size());
  for (std::size_t k = 0; k < given.size(); ++k) {
    Problem<S>& p = given[k];
    square[k].a.copy_to(as_batch(p.v), 0), square[k].a.copy_to(as_batch(p.general), 0);
    samples.positive_definite(order).copy_to(as_batch(p.b), 0);
    tall[k % tall.size()].a.copy_to(as_batch(p.x), 0);
    small[k % small.size()].a.copy_to(as_batch(p.f), 0);
  }
  const auto array = to_gpu(given);
  const simt::Launcher<Gpu, Solve<S>> launch(
      gpu, {Solve<S>::max_threads, heddle::blas::detail::gpu::cta_bytes});
  launch(std::ssize(given), {array.data()});
  auto found = to_vector(array);

  const auto dense = [](auto& x) { return Dense::of(as_batch(x), 0); };
  for (std::size_t k = 0; k < given.size(); ++k) {
    CAPTURE(square[k].name);
    Problem<S>& p = found[k];
    const Dense a = dense(given[k].v);
    CHECK(std::ranges::count(p.statuses, Status::ok) == 4);
    check_ratios(ratios(a, dense(p.v), listed(p.w), dense(p.v).adjoint(), precision));
    check_ratios(pair_ratios(a, dense(p.b), listed(p.other), dense(p.general), precision));
    check_ratios(ratios(dense(p.x), dense(p.u), listed(p.s), dense(p.vh), precision));
    check_close(dense(p.r) * dense(p.stretch), dense(p.f), precision);
  }
}
