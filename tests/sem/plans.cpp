// What a plan promises beside the right numbers.
#include <atomic>
#include <thread>

#include "sem/support.hpp"
#include "support/environment.hpp"
#include "support/threads.hpp"

namespace {

namespace plug = sem::experimental;
using Helmholtz = sem::Helmholtz<Space, double, 6>;

/// The quickest kernel of all does nothing.
struct Idle {
  template <class P>
  static constexpr bool supports = true;

  template <class P>
  static void offer(const P&, plug::Offers<double>& offers) {
    offers.push_back({{"IDLE"}, [] { return [](const plug::Operands<double>&) {}; }});
  }
};

/// Right, unless the call has an h2 term.
struct ForgetsMass : Idle {
  template <class P>
  static void offer(const P& problem, plug::Offers<double>& offers) {
    plug::Offers<double> real;
    sem::Across<sem::Prefetch::off>::offer(problem, real);
    offers.push_back({{"FORGETS_MASS"}, [kernel = real[0].build()] {
                        return [kernel](plug::Operands<double> all) {
                          all.with_mass = false;
                          kernel(all);
                        };
                      }});
  }
};

std::atomic<int> allocations = 0;

}  // namespace

TEST_CASE("a search finds all of Heddle's kernels right, and is done once") {
  const CapturedLog log;
  heddle::tune::clear_cache();
  const Geometry geometry = skewed(GENERATE(Kind::affine, Kind::trilinear, Kind::stored), 6);
  const Helmholtz first(Space{}, geometry), second(Space{}, geometry);
  CHECK(first.choice().scores.size() == (geometry.kind() == Kind::trilinear ? 12 : 6));
  CHECK(first.choice().key.starts_with(
      heddle::detail::concat("sem/helmholtz/f64/lx6/", to_string(geometry.kind()))));
  CHECK(second.choice().name == first.choice().name);
  CHECK(log.count("warning") == 0);
  CHECK(log.count("the fastest in a search") == 1);
}

TEST_CASE("plans and one-line calls take a profile's kernel, and give its bits") {
  const Geometry geometry = skewed(Kind::stored, 6);
  const Field u = random_field(geometry, 1), out = geometry.make_field();
  const Helmholtz pinned(
      Space{}, geometry,
      {.search = false, .settings = {{heddle::settings::autotune, GENERATE("ALONG_I", "ACROSS")}}});
  pinned(u, out);
  heddle::tune::Profile profile;
  profile.record(pinned.choice());

  const heddle::tune::ProfileScope scope(profile);
  const Helmholtz plan(Space{}, geometry);
  CHECK(plan.choice().name == pinned.choice().name);
  CHECK(plan.choice().origin == heddle::tune::Choice::Origin::profile);
  CHECK(difference(sem::helmholtz<6>(geometry, u), out) == 0);
}

TEST_CASE("fast and wrong kernels lose the search") {
  const CapturedLog log;
  const Geometry geometry = skewed(Kind::stored, 6);
  const sem::Helmholtz<Space, double, 6, heddle::OneOf<Idle, ForgetsMass, heddle::Auto>> plan(
      Space{}, geometry);
  CHECK(log.count("IDLE: dropped, because it gave nan") == 1);
  CHECK(log.count("FORGETS_MASS: dropped") == 1);

  const Field u = random_field(geometry, 1), out = geometry.make_field(),
              expected = geometry.make_field();
  plan(u, out, {.h2 = 100});
  reference<sem::Helmholtz>(geometry)(u, expected, {.h2 = 100});
  CHECK(difference(out, expected) < 1e-14);
}

TEST_CASE("the environment narrows a search, and code wins over it") {
  const CapturedLog log;
  const Geometry geometry = skewed(Kind::stored, 6);
  const Variable formulation("HEDDLE_AUTOTUNE", "across");
  const Helmholtz narrowed(Space{}, geometry);
  CHECK(narrowed.choice().name.starts_with("ACROSS"));
  CHECK(narrowed.choice().scores.size() == 2);

  const Variable shape("HEDDLE_SIMD_PREFETCH", "1");
  const Helmholtz pinned(Space{}, geometry);
  CHECK(pinned.choice().name.starts_with("ACROSS(prefetch=1"));
  CHECK(pinned.choice().scores.empty());

  CHECK(Helmholtz(Space{}, geometry, {.settings = {{heddle::settings::autotune, "reference"}}})
            .choice()
            .name == "REFERENCE");
  using OneKernel = sem::AlongI<sem::Rows::broadcast, sem::Prefetch::off>;
  CHECK(sem::Helmholtz<Space, double, 6, OneKernel>(Space{}, geometry)
            .choice()
            .name.starts_with("ALONG_I(rows=BROADCAST, prefetch=0"));
  CHECK(log.count("warning") == 0);

  const Variable malformed("HEDDLE_SIMD_ROWS", "sideways");
  CHECK_ERROR(Helmholtz(Space{}, geometry), "HEDDLE_SIMD_ROWS");
}

TEST_CASE("an element's bits depend on neither its position nor the number of threads") {
  const heddle::PlanOptions pinned{
      .search = false,
      .settings = {{heddle::settings::autotune, GENERATE("ALONG_I", "ACROSS", "REFERENCE")}}};
  const auto mesh = cube(GENERATE(Kind::trilinear, Kind::stored), {3, 3, 3});
  const Geometry whole(Space{}, mesh, 6);
  const Field u = random_field(whole, 1), out = whole.make_field();
  Helmholtz(Space{}, whole, pinned)(u, out);

  // One element alone runs on one thread, in the first lane.
  for (const std::int64_t e : {0, 13, 26}) {
    const Geometry one(Space{}, mesh.subset(std::array{e}), 6);
    const Field alone = one.make_field();
    Helmholtz(Space{}, one, pinned)(Field(&u(e, 0, 0, 0), 1, 6, 6, 6), alone);
    CHECK(difference(alone, Field(&out(e, 0, 0, 0), 1, 6, 6, 6)) == 0);
  }
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST_CASE("Serial gives the same bits as the default host space") {
  const auto mesh = cube(Kind::stored, {3, 3, 3});
  const Geometry geometry(Space{}, mesh, 6);
  const Field u = random_field(geometry, 1), threaded = geometry.make_field(),
              serial = geometry.make_field();
  Helmholtz(Space{}, geometry, {.search = false})(u, threaded);
  const sem::Geometry<Kokkos::Serial, double> alone({}, mesh, 6);
  sem::Helmholtz<Kokkos::Serial, double, 6>({}, alone, {.search = false})(u, serial);
  CHECK(difference(serial, threaded) == 0);
}
#endif

TEST_CASE("distinct plans run at the same time") {
  if (!launches_from_any_thread()) SKIP("Kokkos 3 launches from one host thread only");
  const Geometry geometry = skewed(Kind::stored, 6);
  const Field u = random_field(geometry, 1);
  const Vector out = random_vector(geometry, 2);
  const auto work = [&](int n) {
    const Helmholtz plan(Space{}, geometry, {.search = false});
    for (int call = 0; call < 50; ++call) plan(u, out[n]);
  };
  {
    const std::jthread a(work, 0), b(work, 1);
  }
  work(2);
  CHECK(difference(out[0], out[2]) == 0);
  CHECK(difference(out[1], out[2]) == 0);
}

TEST_CASE("a call allocates no view") {
  const Geometry geometry = skewed(Kind::stored, 6);
  const Helmholtz plan(Space{}, geometry, {.search = false});
  const auto oracle = reference<sem::Helmholtz>(geometry);
  const heddle::comm::GatherScatter<Space> gs(Space{}, cube(Kind::stored).global_ids(6));
  const Field u = random_field(geometry, 1), out = geometry.make_field();

  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
  plan(u, out, {.h1 = u, .h2 = 1});
  oracle(u, out);
  gs(out);
  const int in_calls = allocations;
  geometry.make_field();
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  CHECK(in_calls == 0);
  CHECK(allocations == 1);
}

TEST_CASE("flat, const, unmanaged and strided views work without a copy") {
  const Geometry geometry = skewed(Kind::stored, 6);
  const Helmholtz plan(Space{}, geometry,
                       {.search = false,
                        .settings = {{heddle::settings::autotune, GENERATE("ALONG_I", "ACROSS")},
                                     {heddle::settings::simd_prefetch, 1}}});
  const Field u = random_field(geometry, 1), expected = geometry.make_field();
  plan(u, expected);
  const int n = static_cast<int>(u.size());
  const auto all = Kokkos::ALL;

  std::vector<double> odd(n + 1);  // at an address that suits no vector
  plan(Kokkos::View<const double*, Kokkos::HostSpace>(u.data(), n),
       Kokkos::View<double*, Kokkos::HostSpace>(&odd[1], n));
  CHECK(difference(std::span(odd).subspan(1), expected) == 0);

  const auto through = [&](const auto& in, const auto& out) {
    const Field dense = geometry.make_field();
    Kokkos::deep_copy(in, u);
    plan(in, out);
    Kokkos::deep_copy(dense, out);
    CHECK(difference(dense, expected) < 1e-14);
  };
  const Kokkos::View<double*****, Kokkos::HostSpace> by_element("u", 12, 2, 6, 6, 6),
      by_point("u", 12, 6, 6, 6, 2);
  through(Kokkos::subview(by_element, all, 0, all, all, all),
          Kokkos::subview(by_element, all, 1, all, all, all));
  through(Kokkos::subview(by_point, all, all, all, all, 0),
          Kokkos::subview(by_point, all, all, all, all, 1));
}

TEST_CASE("a vector is three views, or one") {
  const Geometry geometry = skewed(Kind::trilinear, 3);
  const auto opgrad = reference<sem::Opgrad>(geometry);
  const Field u = random_field(geometry, 1);
  const auto [x, y, z] = random_vector(geometry, 2);
  const Kokkos::View<double*****, Kokkos::HostSpace> stacked("v", 3, 12, 3, 3, 3);
  const Kokkos::View<double*, Kokkos::HostSpace> flat("v", stacked.size());
  opgrad(u, {x, y, z});
  opgrad(u, stacked);
  opgrad(u, flat);
  CHECK(difference(Field(&stacked(2, 0, 0, 0, 0), 12, 3, 3, 3), z) == 0);
  CHECK(difference(flat, stacked) == 0);
  CHECK_ERROR(opgrad(u, x), "must have 3 components");
  CHECK_ERROR(opgrad(u, {x, y, x}), "another of its own components");
}

TEST_CASE("a wrong argument is named before anything is written") {
  const Geometry geometry = skewed(Kind::stored, 6);
  const Helmholtz plan(Space{}, geometry, {.search = false});
  const Field u = random_field(geometry, 1), out = geometry.make_field();
  CHECK_ERROR(plan(Field("u", 12, 5, 5, 5), out),
              "u must have extents (12, 6, 6, 6), (12, 216) or (2592), but has (12, 5, 5, 5)");
  CHECK_ERROR(plan(u, out, {.h2 = Field("h", 11, 6, 6, 6)}), "h2 must have extents");
  CHECK_ERROR(
      plan(Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace>("u", 12, 6, 6, 6), out),
      "last index fastest");
  CHECK_ERROR(plan(out, out), "out must not share memory with u");
  CHECK_ERROR(plan(u, out, {.h1 = out}), "out must not share memory with h1");

  const Kokkos::View<double***, Kokkos::HostSpace> padded("padded", 13, 2, 216);
  const auto from = [&](int e) {
    return Kokkos::subview(padded, std::pair(e, e + 12), 0, Kokkos::ALL);
  };
  CHECK_ERROR(plan(from(0), from(1)), "out must not share memory with u");

  heddle::ViewRef<Space, const double> elsewhere(u);
  elsewhere.foreign_memory = "CudaSpace";
  CHECK_ERROR(plan(elsewhere, out), "but is in CudaSpace");
  CHECK(largest(out) == 0);
  CHECK_ERROR(Helmholtz(Space{}, skewed(Kind::affine, 4)),
              "must have lx = 6 for this plan, but has lx = 4");
}
