// Threads that build and call plans of their own at once, on shared inputs, for the thread
// sanitizer. They use Kokkos::Serial, since the sanitizer cannot see how OpenMP's own threads wait.
#include <barrier>
#include <catch2/catch_test_macros.hpp>
#include <future>

#include <heddle/batched.hpp>
#include <heddle/blas.hpp>
#include <heddle/comm.hpp>
#include <heddle/flow.hpp>
#include <heddle/mesh/box.hpp>
#include <heddle/sem.hpp>

#include "support/environment.hpp"

namespace {

namespace flow = heddle::flow;
namespace sem = heddle::sem;
using Space = Kokkos::Serial;
using Numbers = std::vector<double>;

template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutRight, Space>;

template <class V>
void append(Numbers& numbers, const V& view) {
  numbers.insert(numbers.end(), view.data(), view.data() + view.size());
}

template <class V>
V filled(const V& view, double mean = 0) {
  for (std::size_t n = 0; n < view.size(); ++n)
    view.data()[n] = mean + std::sin(static_cast<double>(n * n)) / 4;
  return view;
}

/// work(thread) on four threads at once, and only then alone, so that the threads meet cold caches.
void check_together(const std::function<Numbers(int)>& work) {
  constexpr int threads = 4;
  const ScratchFile log(".log");
  std::barrier start(threads);
  std::vector<std::future<Numbers>> results(threads);
  for (int thread = 0; thread < threads; ++thread) {
    results[thread] = std::async(std::launch::async, [&, thread] {
      const heddle::SettingsScope scope{{heddle::settings::log_file, log.path.string()},
                                        {heddle::settings::log_level, 10}};
      start.arrive_and_wait();
      heddle::logging::warn("from every thread");
      return work(thread);
    });
  }
  for (const auto& result : results) result.wait();
  for (int thread = 0; thread < threads; ++thread) {
    const Numbers found = results[thread].get(), expected = work(thread);
    REQUIRE((!found.empty() && found.size() == expected.size()));
    CHECK(std::ranges::equal(found, expected,
                             [](double a, double b) { return std::abs(a - b) < 1e-9; }));
  }
}

}  // namespace

TEST_CASE("operators and solvers on one geometry") {
  const auto mesh = heddle::mesh::box({.elements = {3, 3, 3}, .deformation = 0.1});
  const sem::Geometry<Space, double, sem::Stored> geometry(Space(), mesh, 4);
  const auto u = filled(geometry.make_field());
  check_together([&](int thread) {
    Numbers numbers;
    const auto out = geometry.make_field(), x = geometry.make_field();
    if (thread == 0) append(numbers, geometry.cofactor(0, sem::Axis::x));
    if (thread == 1) append(numbers, sem::dudxyz<4>(geometry, u, sem::Axis::x));
    const sem::Helmholtz<Space, double, 4> a(Space(), geometry);
    const heddle::comm::GatherScatter<Space> gs(Space(), mesh.global_ids(4));
    a.diagonal(out);
    const sem::ConjugateGradient<Space, double> cg(Space(), gs, {Space(), gs, 4, mesh.boundary()});
    numbers.push_back(cg(a, sem::Jacobi<Space, double>(Space(), gs, out), u, x).converged());
    append(numbers, x);
    heddle::tune::clear_cache();
    return numbers;
  });
}

TEST_CASE("products and solvers of one batch") {
  const auto small = filled(View<double***>("small", 9, 5, 5)),
             large = filled(View<double***>("large", 1, 150, 150));
  check_together([&](int thread) {
    Numbers numbers;
    const auto& a = thread % 2 == 0 ? small : large;
    const int batch = a.extent_int(0), n = a.extent_int(1);
    const View<double***> c("c", batch, n, n);
    heddle::blas::Gemm<Space, double>(Space(), {n, n, n, batch})(a, a, c);
    heddle::gemm(a, a, c, {.beta = 1});
    append(numbers, c);
    append(numbers, heddle::eigh(a).w);
    append(numbers, heddle::svd(a).s);
    return numbers;
  });
}

TEST_CASE("steps of a flow on one grid") {
  const flow::Domain domain{.block = {{8, 8, 8}}, .periodic = {true, true, true}};
  const flow::Octree tree(domain, {{0, {0, 0, 0}}});
  const flow::Grid<Space, double> grid(Space(), domain.block, tree.placements());
  check_together([&](int) {
    const auto q = filled(grid.make_field(2), 1);
    flow::conserved(grid, {}, q, q);
    const flow::Residual<Space, double, 3> residual(grid, {.order = 3});
    const flow::Ghosts<Space, double> ghosts(grid, tree, {}, {.depth = 2});
    flow::Stepper<Space, double>(grid, flow::RungeKutta::order3)(
        q, 1e-3, [&](const auto& rates, int, double) { ghosts(q), residual(q, rates); });
    Numbers numbers;
    append(numbers, q);
    return numbers;
  });
}
