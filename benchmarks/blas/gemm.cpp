// Single products on the host, against the BLAS libraries.
#include <heddle/blas/gemm.hpp>

#include "blas/common.hpp"
#include "blas/libraries.hpp"
#include "blas/peak.hpp"

namespace bench {
namespace {

template <heddle::RealOrComplex S>
using FortranGemm = void(const char*, const char*, const int*, const int*, const int*, const S*,
                         const S*, const int*, const S*, const int*, const S*, S*, const int*);

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S, bool Planned>
Contest contest(const blas::Extents& e) {
  using Data = Operands<Space, S>;
  const auto data = std::make_shared<Data>(e);
  Contest contest{data->flops(data->calls()), {}, {}};
  if constexpr (Planned) {
    const blas::Gemm<Space, S> plan(Space(), e);
    contest.heddle = Data::runner(data, plan.choice().name,
                                  [=] { plan(data->a, data->b, data->c, {.beta = 1}); });
  } else {
    contest.heddle = Data::runner(data, "heddle::gemm", [=] {
      heddle::gemm(Space(), data->a, data->b, data->c, {.beta = 1});
    });
  }

  const int threads = Space().concurrency();
  const char letter = heddle::Complex<S> ? "cz"[sizeof(S) == 16] : "sd"[sizeof(S) == 8];
  for (const Library& library : libraries()) {
    if (threads > 1 && library.name == "clang") continue;
    Peer& peer = contest.peers.emplace_back(Peer{library.name, {}});
    auto* const gemm = library.find<FortranGemm<S>>(concat(letter, "gemm_"));
    if (!gemm) continue;
    library.set_threads(threads);
    peer.variants.push_back(Data::runner(data, library.kernel, [=] {
      const int m = static_cast<int>(e.m), n = static_cast<int>(e.n), k = static_cast<int>(e.k);
      const S one = 1;
      gemm("N", "N", &m, &n, &k, &one, data->a.data(), &m, data->b.data(), &k, &one, data->c.data(),
           &m);
    }));
  }
  if (threads == 1) contest.peers.push_back(peak<typename Data::T>(contest.points));
  return contest;
}

template <heddle::RealOrComplex S, heddle::ExecutionSpace Space = OneThread, bool Planned = false>
void add(const blas::Extents& e, double target = 0, const char* suffix = "") {
  const std::string size =
      e.m == e.n && e.n == e.k ? concat('n', e.n) : concat(e.m, 'x', e.n, 'x', e.k);
  add_case(concat("gemm/", heddle::Complex<S> ? 'c' : 'f', 8 * sizeof(S), '/', size, suffix),
           [e] { return contest<Space, S, Planned>(e); },
           {{"openblas", target}, {"blis", target}, {"mkl", target}});
}

/// Float operands with a double C, against Heddle's own product in double.
void add_mixed(const blas::Extents& e) {
  const auto make = [e] {
    using Data = Operands<OneThread, double>;
    using Matrix = Kokkos::View<float**, Kokkos::LayoutLeft, OneThread>;
    const auto data = std::make_shared<Data>(e);
    const Matrix a("a", e.m, e.k), b("b", e.k, e.n);
    for (const auto& [narrow, wide] :
         {std::pair{a, data->a.data()}, std::pair{b, data->b.data()}}) {
      for (std::size_t n = 0; n < narrow.size(); ++n)
        wide[n] = narrow.data()[n] = static_cast<float>(wide[n]);
    }
    const auto with = [=](const char* name, const auto& x, const auto& y) {
      return Data::runner(data, name,
                          [=] { heddle::gemm(OneThread(), x, y, data->c, {.beta = 1}); });
    };
    return Contest{data->flops(data->calls()),
                   with("heddle::gemm", a, b),
                   {{"double", {with("heddle::gemm", data->a, data->b)}}}};
  };
  add_case(concat("gemm/mixed/", e.m, 'x', e.n, 'x', e.k), make, {{"double", 0.9}});
}

}  // namespace

void add_gemm_cases() {
  for (const Index n : {64, 256, 1024, 2048}) {
    const double target = n == 256 || n == 1024 ? 0.92 : 0.9;
    add<double>({n, n, n}, target);
    add<float>({n, n, n}, target);
  }
  for (const Index n : {64, 1024}) add<double, OneThread, true>({n, n, n}, 0, "/plan");
  for (const blas::Extents& e : {blas::Extents{31, 31, 31},
                                 {127, 127, 127},
                                 {1001, 1001, 1001},
                                 {2000, 2000, 32},
                                 {2000, 16, 2000},
                                 {16, 2000, 2000},
                                 {32, 32, 20000}}) {
    add<double>(e);
  }
  for (const Index n : {64, 512}) {
    add<Kokkos::complex<double>>({n, n, n});
    add<Kokkos::complex<float>>({n, n, n});
  }
  for (const Index n : {16, 64, 127, 256, 1024}) add_mixed({n, n, n});
  add_mixed({2000, 1, 2000});
  add_mixed({2000, 8, 2000});
  if constexpr (has_two_threads) {
    for (const Index n : {1024, 2048}) {
      add<double, Kokkos::DefaultHostExecutionSpace>({n, n, n}, 0, "/2threads");
    }
  }
}

}  // namespace bench
