// The family blas: the kernels of Gemm, on the default execution space.
#include <algorithm>

#include <heddle/blas/plan.hpp>

#include "tune/verdict.hpp"

namespace tuner {
namespace {

namespace blas = heddle::blas;
using heddle::detail::concat;
using Space = Kokkos::DefaultExecutionSpace;

std::vector<std::int64_t> given_extents, given_batches{1};

/// With the specialised kernel where there is one, so that the entry serves both kinds of plan.
template <heddle::RealOrComplex S, int... Fixed>
heddle::tune::Choice plan(const blas::Extents& e, const heddle::PlanOptions& options) {
  std::optional<heddle::tune::Choice> choice;
  [[maybe_unused]] const auto specialise = [&]<int N>() {
    if (e.m == N && e.n == N && e.k == N) choice = blas::Gemm<Space, S, N>({}, e, options).choice();
  };
  (specialise.template operator()<Fixed>(), ...);
  return choice ? *choice : blas::Gemm<Space, S>({}, e, options).choice();
}

std::vector<blas::Extents> products() {
  std::vector<blas::Extents> all;
  if (given_extents.size() % 3 != 0) {
    heddle::detail::fail("--gemm takes M,N,K for each product, but has ", given_extents.size(),
                         " numbers");
  }
  for (std::size_t at = 0; at < given_extents.size(); at += 3) {
    for (const std::int64_t batch : given_batches) {
      all.push_back({given_extents[at], given_extents[at + 1], given_extents[at + 2], batch});
    }
  }
  if (!all.empty()) return all;
  if (given_batches != std::vector<std::int64_t>{1}) heddle::detail::fail("--batch needs --gemm");
  for (const int n : {64, 128, 256, 512}) all.push_back({n, n, n});
  for (const int batch : {1024, 4096, 16384}) {
    for (const int n : {4, 8, 16, 32}) all.push_back({n, n, n, batch});
  }
  for (const int n : {1024, 2048}) all.push_back({n, n, n});
  return all;
}

std::vector<Job> jobs() {
  using Plan = heddle::tune::Choice (*)(const blas::Extents&, const heddle::PlanOptions&);
  const std::pair<const char*, Plan> types[] = {{"f64", plan<double, 4, 8, 16, 32>},
                                                {"f32", plan<float, 4, 8, 16, 32>},
                                                {"c128", plan<Kokkos::complex<double>>},
                                                {"c64", plan<Kokkos::complex<float>>}};
  std::vector<Job> all;
  for (const blas::Extents& e : products()) {
    for (const auto& type : types) {
      all.push_back({concat("blas/gemm/", type.first, '/', e.m, 'x', e.n, 'x', e.k),
                     [=](const Context& context) {
                       return retune(context, std::bind_front(type.second, e));
                     }});
    }
  }
  return all;
}

[[maybe_unused]] const Registration family(
    {"blas",
     {{"--gemm", "M,N,K of each product, in place of the usual ones", 1, 1 << 20, &given_extents},
      {"--batch", "The batches of --gemm's products", 1, 1 << 30, &given_batches}},
     jobs});

}  // namespace
}  // namespace tuner
