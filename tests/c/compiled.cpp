// The one-line calls of a program that links heddle::compiled.
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include <heddle/batched.hpp>
#include <heddle/blas.hpp>

#include "c/support.hpp"
#include "support/environment.hpp"

namespace from_c {
namespace {

template <class T>
auto view_of(Owned<T>& a) {
  return Kokkos::View<T***, Kokkos::HostSpace>(a.values.data(), a.extents[0], a.extents[1],
                                               a.extents[2]);
}

template <class T, class View>
Owned<T> copy_of(const View& x) {
  const auto extent = [&](int r) { return static_cast<std::int64_t>(x.extent(r)); };
  Owned<T> a{extent(0), extent(1), extent(2)};
  std::copy_n(reinterpret_cast<const T*>(x.data()), x.size(), a.values.begin());
  return a;
}

}  // namespace

static_assert(heddle::detail::library::serves<Kokkos::DefaultHostExecutionSpace>);

TEST_CASE("C++ calls of each kind run in the library") {
  auto a = definite<Complex>(7, 20), b = random<Complex>({7, 20, 3});
  auto x = copy_of<Complex>(heddle::solve(view_of(a), view_of(b)).x);
  CHECK(residual(a, x, b) < 1e-13);

  auto root = copy_of<Complex>(heddle::funm(view_of(a), [](double w) { return std::sqrt(w); }).x);
  CHECK(residual(root, root, a) < 1e-11);

  auto f = random<float>({7, 4, 4});
  const auto [r, s, status] = heddle::polar(view_of(f));
  Owned<float> product{7, 4, 4};
  heddle::gemm(r, s, view_of(product));
  for (std::size_t at = 0; at < f.values.size(); ++at)
    CHECK(std::abs(product.values[at] - f.values[at]) < 1e-5);

  const auto w = heddle::eigh(view_of(a), view_of(a)).w;
  CHECK(std::abs(w(6, 0) - 1) + std::abs(w(6, 19) - 1) < 1e-13);
}

TEST_CASE("settings reach the library from the call, a scope and the environment") {
  using heddle::settings::tune_sytrd_block_size;
  auto a = definite<double>(1, 3);
  const auto names_it = ContainsSubstring("HEDDLE_TUNE_SYTRD_BLOCK_SIZE is \"many\"");
  CHECK_THROWS_WITH(heddle::eigh(view_of(a), {.settings = {{tune_sytrd_block_size, "many"}}}),
                    names_it);
  {
    const heddle::SettingsScope scope{{tune_sytrd_block_size, "many"}};
    CHECK_THROWS_WITH(heddle::eigh(view_of(a)), names_it);
    CHECK_NOTHROW(heddle::eigh(view_of(a), {.settings = {{tune_sytrd_block_size, 8}}}));
  }
  const Variable variable("HEDDLE_TUNE_SYTRD_BLOCK_SIZE", "many");
  CHECK_THROWS_AS(heddle::eigh(view_of(a)), heddle::Error);
  refused(heddle_eigh(nullptr, a, nullptr, Owned<double>{1, 3}, nullptr, nullptr, 0, 0),
          "is \"many\"");
}

}  // namespace from_c
