// Each stage's factors are rebuilt from LAPACK's definition of their storage, and multiplied out.
#include <numbers>

#include "batched/support.hpp"
#include "support/errors.hpp"

namespace {

template <class View>
std::complex<double> item(const View& vectors, Index k) {
  const Kokkos::complex<double> x = vectors(0, k);
  return {x.real(), x.imag()};
}

/// H(0) H(1) ... H(k - 1), where reflector j has its 1 in row j + offset, and then column j of `a`.
template <class View>
Dense product_of_reflectors(const Dense& a, const View& tau, Index offset, Index k) {
  Dense q = Dense::identity(a.m);
  for (Index j = 0; j < k; ++j) {
    Dense v{a.m, 1};
    for (Index i = j + offset; i < a.m; ++i) v(i, 0) = i == j + offset ? 1 : a(i, j);
    Dense scaled = q * v;
    for (auto& x : scaled.entries) x *= item(tau, j);
    q = q - scaled * v.adjoint();
  }
  return q;
}

/// With e above the diagonal, below it, or both.
template <class View>
Dense banded(Index m, Index n, const View& d, const View& e, bool above, bool below) {
  Dense x{m, n};
  for (Index j = 0; j < std::min(m, n); ++j) {
    x(j, j) = d(0, j);
    if (j > 0 && above) x(j - 1, j) = e(0, j - 1);
    if (j > 0 && below) x(j, j - 1) = e(0, j - 1);
  }
  return x;
}

/// apply(c, options) must multiply by q, on each side and with each Op.
template <class S, class Apply>
void check_products(const Dense& q, batched::ApplyOptions options, const Apply& apply) {
  Dense conjugate = q;
  for (auto& x : conjugate.entries) x = std::conj(x);
  const Dense by_op[] = {q, conjugate.adjoint(), conjugate, q.adjoint()};
  for (int way = 0; way < 8; ++way) {
    CAPTURE(way);
    options.op = static_cast<heddle::Op>(way % 4),
    options.side = static_cast<heddle::Side>(way / 4);
    const auto c =
        batch_of<S>(way < 4 ? Samples::of<S>().random(q.m, 5) : Samples::of<S>().random(3, q.m));
    const Dense before = Dense::of(c, 0);
    apply(c, options);
    check_close(Dense::of(c, 0), way < 4 ? by_op[way] * before : before * by_op[way - 4],
                precision_of<S>());
  }
}

const heddle::Settings small_blocks = routes(false)[1].settings;

}  // namespace

TEMPLATE_TEST_CASE("sytrd and ormtr", "", EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  for (const Index n : {1, 2, 9, 50}) {
    for (const auto triangle : {heddle::Triangle::lower, heddle::Triangle::upper}) {
      CAPTURE(n, triangle);
      const auto a = batch_of<S>(Samples::of<S>().random(n, n).hermitian().scaled(70));
      const Dense given = Dense::of(a, 0);
      const HostView<RealFor<S>**> d("d", 1, n), e("e", 1, n - 1);
      const HostView<S**> tau("tau", 1, n - 1);
      CHECK(batched::sytrd(space, a, d, e, tau, {triangle})(0) == Status::ok);
      const auto apply = [&](const auto& c, const auto& options) {
        batched::ormtr(space, a, tau, c, options);
      };
      const auto q = batch_of<S>(Dense::identity(n));
      apply(q, batched::ApplyOptions{.triangle = triangle});
      const Dense z = Dense::of(q, 0);
      check_close(z * banded(n, n, d, e, true, true) * z.adjoint(), given, precision_of<S>());
      if (triangle == heddle::Triangle::lower)
        check_close(z, product_of_reflectors(Dense::of(a, 0), tau, 1, n - 1), precision_of<S>());
      check_products<S>(z, {.triangle = triangle, .settings = small_blocks}, apply);
    }
  }
}

TEMPLATE_TEST_CASE("sy2sb, sb2st and their back-transforms", "", EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  for (const auto& [n, width] :
       {std::pair<Index, Index>{1, 1}, {4, 7}, {9, 1}, {30, 4}, {75, 16}}) {
    CAPTURE(n, width);
    const auto a = batch_of<S>(Samples::of<S>().random(n, n).hermitian());
    const Dense given = Dense::of(a, 0);
    const Index k = std::max<Index>(n - width, 0);
    const HostView<S***> band("band", 1, width + 1, n), kept("kept", 1, n, n);
    const HostView<RealFor<S>**> d("d", 1, n), e("e", 1, n - 1), again("again", 1, n);
    const HostView<S**> tau("tau", 1, k);
    CHECK(batched::sy2sb(space, a, band, tau)(0) == Status::ok);
    Dense b{n, n};
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < std::min(n, j + width + 1); ++i) b(i, j) = Dense::of(band, 0)(i - j, j);
    }
    const Dense first = product_of_reflectors(Dense::of(a, 0), tau, width, k);
    check_close(first * b.hermitian() * first.adjoint(), given, precision_of<S>());
    check_products<S>(first, {}, [&](const auto& c, const auto& options) {
      batched::sy2sb_back(space, a, tau, c, options);
    });

    CHECK(batched::sb2st(space, band, again, e, HostView<S***>())(0) == Status::ok);
    CHECK(batched::sb2st(space, band, d, e, kept)(0) == Status::ok);
    CHECK(values_of(again, 0) == values_of(d, 0));
    const auto q = batch_of<S>(Dense::identity(n));
    batched::sb2st_back(space, band, kept, q);
    const Dense second = Dense::of(q, 0);
    check_close(second * banded(n, n, d, e, true, true) * second.adjoint(), b.hermitian(),
                precision_of<S>());
  }
}

TEMPLATE_TEST_CASE("gebrd, geqrf and their orthogonal factors", "", EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  for (const auto& [m, n] :
       {std::pair<Index, Index>{1, 1}, {6, 1}, {1, 5}, {20, 20}, {70, 41}, {17, 38}}) {
    CAPTURE(m, n);
    const Index k = std::min(m, n);
    const auto a = batch_of<S>(Samples::of<S>().random(m, n)), qr = batch_of<S>(Dense::of(a, 0));
    const Dense given = Dense::of(a, 0);
    const HostView<RealFor<S>**> d("d", 1, k), e("e", 1, k - 1);
    const HostView<S**> tau_q("tau_q", 1, k), tau_p("tau_p", 1, k), tau("tau", 1, k);
    CHECK(batched::gebrd(space, a, d, e, tau_q, tau_p, {.settings = small_blocks})(0) ==
          Status::ok);
    const Dense left = product_of_reflectors(Dense::of(a, 0), tau_q, m < n, k - (m < n));
    const Dense right =
        product_of_reflectors(Dense::of(a, 0).adjoint(), tau_p, m >= n, k - (m >= n));
    check_close(left * banded(m, n, d, e, m >= n, m < n) * right.adjoint(), given,
                precision_of<S>());
    check_products<S>(left, {}, [&](const auto& c, const auto& options) {
      batched::ormbr_q(space, a, tau_q, c, options);
    });
    check_products<S>(right, {}, [&](const auto& c, const auto& options) {
      batched::ormbr_p(space, a, tau_p, c, options);
    });

    CHECK(batched::geqrf(space, qr, tau)(0) == Status::ok);
    Dense r = Dense::of(qr, 0);
    const Dense q = product_of_reflectors(r, tau, 0, k);
    for (Index at = 0; at < m * n; ++at) r.entries[at] *= at % m <= at / m ? 1 : 0;
    check_close(q * r, given, precision_of<S>());
    check_products<S>(q, {.settings = small_blocks}, [&](const auto& c, const auto& options) {
      batched::ormqr(space, qr, tau, c, options);
    });
    if (m < n) continue;
    batched::orgqr(space, qr, tau, {.settings = small_blocks});
    check_close(Dense::of(qr, 0), q.block(0, 0, m, n), precision_of<S>());
  }
}

TEMPLATE_TEST_CASE("potrf", "", EACH_SCALAR) {
  const auto space = EACH_SPACE();
  for (const Index n : {1, 5, 53}) {
    for (const bool upper : {false, true}) {
      const Dense good = Samples::of<TestType>().positive_definite(n);
      const auto a = batch_of<TestType>({{"", good}, {"", good - Dense::identity(n).scaled(1)}});
      const Dense bad = Dense::of(a, 1);
      const auto status = batched::potrf(space, a, {static_cast<heddle::Triangle>(upper)});
      CHECK((status(0) == Status::ok && status(1) == Status::not_positive_definite));
      CHECK(same_bits(Dense::of(a, 1), bad));
      Dense l = upper ? Dense::of(a, 0).adjoint() : Dense::of(a, 0);
      for (Index at = 0; at < n * n; ++at) l.entries[at] *= at % n >= at / n ? 1 : 0;
      check_close(l * l.adjoint(), good, precision_of<TestType>());
    }
  }
}

TEMPLATE_TEST_CASE("steqr, stedc and bdsdc find the second difference's spectrum", "",
                   EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  for (const Index n : {1, 2, 19, 90}) {
    for (int way = 0; way < 6; ++way) {
      CAPTURE(n, way);
      const bool svd = way >= 4;
      const Index side = way % 2 * n;
      const HostView<RealFor<S>**> d("d", 1, n), e("e", 1, n - 1);
      const HostView<S***> z("z", 1, side, side), vh("vh", 1, side, side);
      Kokkos::deep_copy(d, svd ? 1 : 2), Kokkos::deep_copy(e, -1);
      const Dense given = banded(n, n, d, e, true, !svd);
      const auto status = svd       ? batched::bdsdc(space, d, e, z, vh)
                          : way < 2 ? batched::steqr(space, d, e, z)
                                    : batched::stedc(space, d, e, z);
      CHECK(status(0) == Status::ok);
      std::vector<double> right(n);
      for (Index k = 0; k < n; ++k) {
        const double angle = std::acos(-1.0) * static_cast<double>(k + 1) /
                             static_cast<double>(svd ? 2 * n + 1 : n + 1);
        right[k] = svd ? 2 * std::cos(angle) : 2 - 2 * std::cos(angle);
      }
      check_values(values_of(d, 0), right, 1, precision_of<S>());
      const Dense u = Dense::of(z, 0);
      if (side > 0)
        check_ratios(ratios(given, u, values_of(d, 0), svd ? Dense::of(vh, 0) : u.adjoint(),
                            precision_of<S>()));
    }
  }
}

TEST_CASE("a stage takes single and empty matrices, and names what is wrong") {
  const auto space = EACH_SPACE();
  const HostView<double**> a("a", 3, 3), none("none", 0, 0);
  const HostView<double*> three("three", 3), two("two", 2), tau("tau", 2), zero("zero", 0);
  CHECK(batched::sytrd(space, a, three, two, tau) == Status::ok);
  CHECK(batched::sytrd(space, none, zero, zero, zero) == Status::ok);
  CHECK(batched::gebrd(space, none, zero, zero, zero, zero) == Status::ok);
  CHECK(batched::stedc(space, zero, zero, none) == Status::ok);
  a(2, 0) = std::nan(""), a(1, 1) = 5;
  CHECK(batched::geqrf(space, a, three) == Status::not_finite);
  CHECK(batched::potrf(space, a) == Status::not_finite);
  CHECK(a(1, 1) == 5);
  CHECK_ERROR(batched::sytrd(space, a, three, three, tau), "e must have extents (2), but has (3)");
  CHECK_ERROR(batched::ormqr(space, a, tau, HostView<double**>("c", 2, 5)),
              "c must have extents (3, 5), but has (2, 5)");
  CHECK_ERROR(batched::bdsdc(space, three, two, a, none), "u and vh must both be given");
  CHECK_ERROR(batched::sy2sb(space, a, HostView<double**>("band", 1, 3), tau),
              "band must have at least 2 rows");
}

TEST_CASE("values of a long tridiagonal matrix need only linear memory") {
  const auto space = EACH_SPACE();
  constexpr Index n = emulated ? 600 : 3000;
  const auto bytes = [](int order) {
    namespace detail = batched::detail;
    using Cpu = detail::cpu::CpuExecutor<double>;
    Index peak = 0;
    const Cpu dry({heddle::detail::Arena(peak)}, detail::Tuning(sizeof(double), false).at(order));
    detail::Stages<Cpu, double>::xstedc(dry, order, {}, {}, {}, false);
    return peak;
  };
  CHECK(bytes(100 * n) < 100 * bytes(n));
  const HostView<double**> d("d", 1, n), e("e", 1, n - 1);
  Kokkos::deep_copy(d, 2), Kokkos::deep_copy(e, -1);
  CHECK(batched::stedc(space, d, e, HostView<double***>())(0) == Status::ok);
  std::vector<double> right(n);
  for (Index k = 0; k < n; ++k)
    right[k] = 2 - 2 * std::cos(std::numbers::pi * static_cast<double>(k + 1) / (n + 1));
  check_values(values_of(d, 0), right, 10, precision_of<double>());
}
