// Heddle's one-line calls and plans, on views in the case's layout. It is compiled for float and
// for double, each with its complex numbers.
#include <cstring>
#include <memory>

#include <heddle/blas.hpp>

#include "common/solvers.hpp"
#include "harness/spaces.hpp"
#include "wide/checks.hpp"

namespace bench::wide {
namespace {

namespace batched = heddle::batched;
using enum Operation;
using Index = Dense::Index;

template <heddle::RealOrComplex S>
using Strided = Kokkos::View<S***, Kokkos::LayoutStride, Kokkos::HostSpace>;

template <heddle::RealOrComplex S>
Strided<S> allocate(const Case& c, Extents e) {
  const std::size_t count = c.batch, m = e.m, n = e.n, wider = n + 3;
  const Kokkos::LayoutStride layouts[] = {
      Kokkos::LayoutStride(count, m * n, m, n, n, 1),
      Kokkos::LayoutStride(count, 1, m, count, n, count * m),
      Kokkos::LayoutStride(count, m * n, m, 1, n, m),
      Kokkos::LayoutStride(count, (m + 1) * wider, m, wider, n, 1)};
  return Strided<S>("wide", layouts[static_cast<int>(c.layout)]);
}

/// A one-line call replaces the results by its own.
template <heddle::RealOrComplex S>
struct Views {
  using T = batched::detail::RealFor<S>;
  Strided<S> a, b, x, y;
  Kokkos::View<T**, Kokkos::LayoutStride, Kokkos::HostSpace> w;
  Kokkos::View<S**, Kokkos::HostSpace> tau;
  Kokkos::View<int**, Kokkos::HostSpace> pivots;
  Kokkos::View<int*, Kokkos::HostSpace> rank;
  Kokkos::View<heddle::Status*, Kokkos::HostSpace> status;

  /// For a routine that works in place.
  const Strided<S>& x_from(const Strided<S>& input) const {
    std::memcpy(static_cast<void*>(x.data()), input.data(), x.span() * sizeof(S));
    return x;
  }
};

template <heddle::RealOrComplex S>
heddle::GemmOptions<S> gemm_options(const Case& c) {
  const auto op = [](bool turns) {
    return turns ? heddle::Op::conjugate_transpose : heddle::Op::none;
  };
  return {S(1), S(c.adds ? 1 : 0), op(c.transposes_a), op(c.transposes_b)};
}

heddle::EighOptions eigh_options(const Case& c) {
  return {.job = c.vectors ? heddle::Job::vectors : heddle::Job::values, .count = c.k};
}

heddle::SvdOptions svd_options(const Case& c) {
  return {c.vectors ? heddle::Factors::thin : heddle::Factors::none};
}

/// The type of `a` gives the results their layout. Each call first frees those of the last.
template <heddle::ExecutionSpace Space, heddle::RealOrComplex S, heddle::AnyView A>
void call(const Case& c, const A& a, Views<S>& v) {
  const Space space;
  const auto column = [](const Strided<S>& x) {
    return Kokkos::subview(x, Kokkos::ALL, Kokkos::ALL, 0);
  };
  if (c.operation == gemm && c.n == 1) {
    const auto options = gemm_options<S>(c);
    return heddle::gemv(space, a, column(v.b), column(v.x),
                        {options.alpha, options.beta, options.op_a});
  }
  if (c.operation == gemm) return heddle::gemm(space, a, v.b, v.x, gemm_options<S>(c));
  if (c.operation == syrk) return heddle::herk(space, a, v.x);
  if (c.operation == trsm) return static_cast<void>(heddle::trsm(space, a, v.x_from(v.b)));
  if (c.operation == geqrf) return static_cast<void>(batched::geqrf(space, v.x_from(v.a), v.tau));
  if (c.operation == ormqr) {
    return batched::ormqr(space, Kokkos::subview(v.b, Kokkos::ALL, std::pair{0, c.m}, Kokkos::ALL),
                          Kokkos::subview(v.b, Kokkos::ALL, c.m, Kokkos::ALL), v.x_from(v.a),
                          {.op = heddle::Op::conjugate_transpose});
  }
  v.x = v.y = {};
  v.w = {};
  if (c.operation == eigh || c.operation == hegv) {
    const auto found = c.operation == eigh ? heddle::eigh(space, a, eigh_options(c))
                                           : heddle::eigh(space, a, v.b, eigh_options(c));
    v.w = found.w;
    v.x = found.v;
  } else if (c.operation == svd) {
    const auto found = heddle::svd(space, a, svd_options(c));
    v.w = found.s;
    v.x = found.u;
    v.y = found.vh;
  } else if (c.operation == qr) {
    const auto found = heddle::qr(space, a);
    v.x = found.q;
    v.y = found.r;
  } else {
    v.x = c.operation == inv     ? heddle::inv(space, a).x
          : c.operation == getrf ? heddle::lu(space, a).lu
          : c.operation == potrf ? heddle::cholesky(space, a).l
          : c.operation == lstsq
              ? heddle::lstsq(space, a, v.b).x
              : heddle::solve(space, a, v.b, {.positive_definite = c.operation == posv}).x;
  }
}

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
std::function<void()> planned(const Case& c, const Views<S>& v, std::string& name) {
  const Space space;
  const auto with = [&](const auto& plan, const auto&... views) {
    name = plan.choice().name;
    return [=, status = v.status] { plan(views..., status); };
  };
  switch (c.operation) {
    case eigh:
      return with(batched::Syev<Space, S>(space, c.n, c.batch, eigh_options(c)), v.a, v.w, v.x);
    case hegv:
      return with(batched::Sygv<Space, S>(space, c.n, c.batch, eigh_options(c)), v.a, v.b, v.w,
                  v.x);
    case svd:
      return with(batched::Gesvd<Space, S>(space, c.m, c.n, c.batch, svd_options(c)), v.a, v.x, v.w,
                  v.y);
    case gesv:
      return with(batched::Gesv<Space, S>(space, c.n, c.k, c.batch), v.a, v.b, v.x);
    case posv:
      return with(batched::Posv<Space, S>(space, c.n, c.k, c.batch), v.a, v.b, v.x);
    case inv:
      return with(batched::Inverse<Space, S>(space, c.n, c.batch), v.a, v.x);
    case getrf:
      return with(batched::Getrf<Space, S>(space, c.n, c.n, c.batch), v.a, v.x, v.pivots);
    case potrf:
      return with(batched::Potrf<Space, S>(space, c.n, c.batch), v.a, v.x);
    case qr:
      return with(batched::Qr<Space, S>(space, c.m, c.n, c.batch), v.a, v.x, v.y);
    case lstsq:
      return with(batched::Lstsq<Space, S>(space, c.m, c.n, c.k, c.batch), v.a, v.b, v.x, v.rank);
    case trsm:
      return [v, plan = batched::Trsm<Space, S>(space, c.n, c.k, c.batch)] {
        plan(v.a, v.x_from(v.b), v.status);
      };
    default:
      return [v, options = gemm_options<S>(c),
              plan = heddle::blas::Gemm<Space, S>(space, {c.m, c.n, c.k, c.batch})] {
        plan(v.a, v.b, v.x, options);
      };
  }
}

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
std::function<void()> runner(const Case& c, const std::shared_ptr<Views<S>>& v, std::string& name) {
  if (c.interface == Interface::plan) return planned<Space>(c, *v, name);
  if (c.layout != Layout::left) return [=] { call<Space>(c, v->a, *v); };
  using Left = Kokkos::View<S***, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  return [=, a = Left(v->a.data(), c.batch, v->a.extent(1), v->a.extent(2))] {
    call<Space>(c, a, *v);
  };
}

}  // namespace

template <class N>
  requires std::is_object_v<N>
Side by_heddle(const Case& c, const Arrays<N>& all) {
  using S = heddle::detail::KokkosScalar<N>;
  const Shapes s(c);
  const auto input = [&](const N* from, Extents e) {
    Strided<S> x = allocate<S>(c, e);
    for (Index at = 0; at < c.batch * e.size(); ++at)
      x(at / e.size(), at % e.m, at / e.m % e.n) = from[at];
    return x;
  };
  const auto v = std::make_shared<Views<S>>(Views<S>{
      input(all.a, s.a), input(all.b, s.b), allocate<S>(c, s.x), allocate<S>(c, s.y),
      Kokkos::View<typename Views<S>::T**, Kokkos::HostSpace>("w", c.batch, s.values),
      decltype(Views<S>::tau)("tau", c.batch, c.n),
      decltype(Views<S>::pivots)("pivots", c.batch, c.n), decltype(Views<S>::rank)("rank", c.batch),
      decltype(Views<S>::status)("status", c.batch)});
  Side side{"heddle",
            {},
            [=] { std::fill_n(v->x.data(), v->x.span(), S(0)); },
            [=](int number) {
              return Outputs{Dense::of(v->x, number), Dense::of(v->y, number),
                             examples::values_of(v->w, number)};
            }};
  side.run = c.threads > 1 ? runner<Kokkos::DefaultHostExecutionSpace>(c, v, side.name)
                           : runner<OneThread>(c, v, side.name);
  return side;
}

template Side by_heddle(const Case&, const Arrays<HEDDLE_REAL>&);
template Side by_heddle(const Case&, const Arrays<std::complex<HEDDLE_REAL>>&);

}  // namespace bench::wide
