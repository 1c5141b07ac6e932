#include <catch2/matchers/catch_matchers_string.hpp>

#include "blas/cases.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace {

using Catch::Matchers::ContainsSubstring;

/// Fast, since it leaves out the last step of each sum.
struct Hasty {
  template <class P>
  static constexpr bool supports = true;

  template <class P>
  static void offer(const P& problem, blas::experimental::Offers<double>& offers) {
    blas::experimental::Kernel<double> kernel = [space = problem.space](auto batch) {
      batch.first.k -= 1;
      blas::detail::run_reference(space, batch);
    };
    offers.push_back({{"HASTY"}, [kernel] { return kernel; }});
  }
};

}  // namespace

TEST_CASE("a plan of gemm searches tiles and blocks, all of which are right") {
  const blas::Extents extents{330, 70, 600};
  const blas::Gemm<Host, double> plan(Host{}, extents,
                                      {.settings = {{heddle::settings::tune_rounds, 1}}});
  CHECK(plan.choice().origin == heddle::tune::Choice::Origin::search);
  CHECK(plan.choice().scores.size() >= 4);
  CHECK_THAT(plan.describe(), ContainsSubstring("blas/gemm/f64/330x70x600/batch1/") &&
                                  ContainsSubstring("BLOCKED(isa=") &&
                                  !ContainsSubstring("dropped"));
  check_gemm_on<double>(Host{}, extents, 6, plan);
  CHECK(blas::Gemm<Host, double>(Host{}, extents).choice().name == plan.choice().name);

  using Z = Kokkos::complex<double>;
  const blas::Gemm<Host, Z> complex(Host{}, {19, 23, 5, 40});
  CHECK_THAT(complex.describe(), ContainsSubstring("c128") && !ContainsSubstring("dropped"));
  check_gemm_on<Z>(Host{}, {19, 23, 5, 3}, 10, complex);
}

TEST_CASE("a plan of gemm and a large one-line call take a profile's kernel") {
  const blas::Extents extents{256, 256, 512};
  heddle::tune::Choice choice = blas::Gemm<Host, double>(Host{}, extents).choice();
  const std::string usual =
      blas::Gemm<Host, double>(Host{}, extents, {.search = false}).choice().name;
  choice.name = choice.scores[choice.scores[0].name == usual].name;
  heddle::tune::Profile profile;
  profile.record(choice);

  const heddle::tune::ProfileScope scope(profile);
  const CapturedLog log(10);
  CHECK(blas::Gemm<Host, double>(Host{}, extents).choice().name == choice.name);
  const Kokkos::View<double**, Host> a("a", 256, 512), b("b", 512, 256), c("c", 256, 256);
  Kokkos::deep_copy(a, 2), Kokkos::deep_copy(b, 3);
  heddle::gemm(a, b, c);
  CHECK(std::count(c.data(), c.data() + c.size(), 6 * 512) == 256 * 256);
  CHECK(log.count(choice.name + ", from the profile") == 2);
}

TEST_CASE("a plan of gemm drops a wrong candidate") {
  const CapturedLog log;
  const blas::Gemm<Host, double, heddle::any_size, heddle::OneOf<Hasty, heddle::Reference>> plan(
      Host{}, {9, 20, 4});
  CHECK(plan.choice().name == "REFERENCE");
  CHECK(log.count("HASTY: dropped") == 1);
  check_gemm_on<double>(Host{}, {9, 20, 4, 3}, 20, plan);
}

TEST_CASE("a microkernel is a policy") {
  using Kernel = blas::Microkernel<blas::isa::Portable, double, blas::Tile<3, 3>>;
  using Plan = blas::Gemm<Host, double, heddle::any_size, Kernel>;
  CHECK_THAT(Plan(Host{}, {100, 50, 20}).describe(),
             ContainsSubstring("isa=portable") && ContainsSubstring("tile=6x3"));
  check_plan<Plan, double>(Host{}, {100, 50, 200}, 10);
}

TEST_CASE("specialised extents are right, and a range falls back") {
  using Range = blas::Gemm<Host, double, heddle::Sizes{3, 4}>;
  for (const int n : {2, 3, 4}) {
    CHECK((Range(Host{}, {n, n, n}, {.search = false}).choice().name == "FIXED") == (n > 2));
    check_plan<Range, double>(Host{}, {n, n, n, 5000}, 20);
  }
  CHECK(Range(Host{}, {3, 4, 3}, {.search = false}).choice().name != "FIXED");
  check_plan<blas::Gemm<Host, double, blas::Shapes{43, 13, 11}>, double>(Host{}, {43, 13, 11, 3},
                                                                         30);
  check_plan<blas::Gemm<Host, float, blas::Shapes{1, 17, 2}>, float>(Host{}, {1, 17, 2, 3}, 30);
  check_plan<blas::Gemm<Host, float, blas::Shapes{4, 8, 4}>, float>(Host{}, {4, 8, 4, 3}, 30);
  check_plan<blas::Gemm<Host, float, blas::Shapes{8, 6, 8}>, float>(Host{}, {8, 6, 8, 3}, 30);
}

TEST_CASE("a plan of gemm refuses other extents") {
  using Plan = blas::Gemm<Host, double, blas::Shapes{43, 13, 11}>;
  CHECK_ERROR(Plan(Host{}, {43, 13, 12}), "extents must be 43 x 13 x 11 for this type of plan");
  CHECK_ERROR(Plan(Host{}, {43, 13, 11, -1}), "must not be negative");
  const Kokkos::View<double**, Host> a("a", 2, 2), c("c", 2, 2);
  CHECK_ERROR(Plan(Host{}, {43, 13, 11, 0})(a, a, c),
              "must be the plan's 43 x 13 x 11, but is 2 x 2 x 2");
}
