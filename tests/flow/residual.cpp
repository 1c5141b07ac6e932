#include "flow/support.hpp"
#include "support/environment.hpp"

namespace {

/// To sixth order, with a step at which that is about 1e-12.
State derivative(const Formula& f, Point x, int d, double h = 2e-3) {
  State sum{};
  const double centre = x[d], weights[] = {45, -9, 1};
  for (int n = -3; n <= 3; ++n) {
    x[d] = centre + n * h;
    const State value = f(x);
    for (int v = 0; v < 5 && n != 0; ++v)
      sum[v] += (n < 0 ? -1 : 1) * weights[std::abs(n) - 1] * value[v] / (60 * h);
  }
  return sum;
}

/// The Navier-Stokes equations' own right-hand side.
Formula exact_rates(const flow::Gas& gas, const Formula& q) {
  const Formula motion = [=](const Point& x) {
    const State s = q(x);
    const double pressure = euler_flux(s, 0)[1] - s[1] * s[1] / s[0];
    return State{s[1] / s[0], s[2] / s[0], s[3] / s[0], pressure / s[0] / gas.constant, 0};
  };
  const auto flux = [=](int d, const Point& x) {
    State f = euler_flux(q(x), d);
    if (!gas.diffuses()) return f;
    const State u = motion(x), slope[] = {derivative(motion, x, 0), derivative(motion, x, 1),
                                          derivative(motion, x, 2)};
    for (int i = 0; i < 3; ++i) {
      const double stress =
          gas.viscosity * (slope[d][i] + slope[i][d] -
                           (i == d) * 2 * (slope[0][0] + slope[1][1] + slope[2][2]) / 3);
      f[1 + i] -= stress, f[4] -= u[i] * stress;
    }
    f[4] -= gas.conductivity * slope[d][3];
    return f;
  };
  return [=](const Point& x) {
    State rate{};
    for (int d = 0; d < 3; ++d) {
      const State change = derivative(std::bind_front(flux, d), x, d);
      for (int v = 0; v < 5; ++v) rate[v] -= change[v];
    }
    return rate;
  };
}

/// On a small block around one point.
double local_error(const flow::Scheme& scheme, const Formula& q, const Formula& right,
                   const Point& spacing) {
  const flow::Placement place{
      {0.3 - 2.5 * spacing[0], 0.4 - 2.5 * spacing[1], 0.5 - 2.5 * spacing[2]}, spacing};
  const flow::Grid<Main, double> grid(Main(), {{5, 5, 5}}, std::vector{place});
  const auto rates = grid.make_field();
  Residual<Main>(grid, scheme)(field_from(grid, q, 5), rates);
  return distance(Copy(rates, grid.shape()).state(0, {2, 2, 2}), right({0.3, 0.4, 0.5}));
}

template <class Space, class T, class Layout>
auto in_layout(const flow::Grid<Space, T>& grid, const typename flow::Grid<Space, T>::Field& field,
               const Layout& layout) {
  Kokkos::View<T*****, Layout, typename Space::memory_space> other("other", layout);
  flow::copy(grid, field, other);
  return other;
}

struct Setting {
  flow::BlockShape shape;
  flow::Scheme scheme;
  bool solid;
};

Setting any_setting(unsigned seed, int top) {
  std::mt19937 random(seed);
  const auto below = [&](int n) { return static_cast<int>(random() % n); };
  const int widths[] = {1, 3, 8, 13, 16, 37, 70};
  Setting s{
      {{widths[seed % 7], 1 + below(seed % 7 < 5 ? 19 : 5), 1 + below(seed % 7 < 3 ? 18 : 3)}},
      {},
      below(2) == 0};
  if (below(3) == 0) s.shape.flat[below(3)] = true;
  s.scheme = {{.viscosity = 0.1 * below(2), .conductivity = 0.1 * below(2)},
              top - static_cast<int>(seed % top),
              {},
              {},
              below(3),
              1 + below(4)};
  if (s.scheme.order > 2 && below(2))
    s.scheme.reduced_orders = {s.scheme.order - 2, 1}, s.scheme.watch = {5, 0.3};
  if (below(2)) s.scheme.weights = flow::Weights::z;
  if (below(2)) s.scheme.gas.reference_temperature = s.scheme.gas.sutherland_temperature = 0.9;
  if (s.scheme.order >= 5 && seed % 4 < 3) s.scheme.central = 4 + 2 * below(2);
  s.scheme.shock_threshold = 0.3;
  return s;
}

/// All that a plan writes, for a rough state in one of three layouts.
template <class Plan, class Space, class T>
std::vector<T> outputs(const flow::Grid<Space, T>& grid, const Setting& s, const Plan& plan,
                       int layout) {
  const int r = flow::reach(s.scheme.order);
  const Formula mild = [noise = rough(5)](const Point& x) {
    return flow::detail::combined(x[0] < 0.5 ? 1.0 : 0.02, noise(x), State{1, 0, 0, 0, 3});
  };
  const auto q = field_from(grid, s.scheme.central > 0 ? mild : rough(5), r);
  const auto solid = field_from(
      grid,
      [](const Point& x) { return State{0.4 - std::hypot(x[0] - 0.6, x[1] - 0.4, x[2] - 0.5)}; }, 2,
      2, 1);
  const auto rates = grid.make_field(1), sides = grid.make_sides(), orders = grid.make_field(0, 3);
  flow::ResidualOptions<Space, T> options{.sides = sides, .orders = orders};
  if (s.solid) options.solid = solid;
  std::vector<std::uint8_t> bits(grid.blocks() * grid.shape().size());
  for (std::size_t n = 0; n < bits.size(); n += 23) bits[n] = n % 64;
  const auto closed = heddle::detail::upload<std::uint8_t>(grid.space(), "closed", bits);
  if (s.scheme.solid_order % 2 == 0) options.closed = closed;
  const auto run_in = [&](const auto& make_layout) {
    const auto other = in_layout(grid, rates, make_layout(rates));
    plan(in_layout(grid, q, make_layout(q)), other, options);
    flow::copy(grid, other, rates);
    Kokkos::fence();
  };
  if (layout == 0) plan(q, rates, options);
  if (layout == 1)
    run_in([](const auto& x) {
      return Kokkos::LayoutLeft(x.extent(0), 5, x.extent(2), x.extent(3), x.extent(4));
    });
  if (layout == 2) {
    run_in([](const auto& x) {  // NASTO's on a CPU, with the variable fastest
      const int order[] = {1, 4, 3, 2, 0};
      const std::size_t extents[] = {x.extent(0), 5, x.extent(2), x.extent(3), x.extent(4)};
      return Kokkos::LayoutStride::order_dimensions(5, order, extents);
    });
  }
  std::vector<T> all;
  for (const auto& field : {rates, sides, orders}) {
    const Copy copy(field, {{0, 0, 0}});
    all.insert(all.end(), copy.host.data(), copy.host.data() + copy.host.size());
  }
  return all;
}

template <class Space, class T, int Top, class Kernel>
void check_same_bits(int trials) {
  for (int seed = 0; seed < trials; ++seed) {
    const Setting s = any_setting(seed, Top);
    CAPTURE(seed, s.scheme.order);
    const auto grid = grid_of<Space, T>(uniform(s.shape, {1, 1 + seed % 2, 1}));
    const flow::Residual<Space, T, Top, heddle::Reference> reference(grid, s.scheme);
    const auto right = outputs(grid, s, reference, 0);
    REQUIRE(std::ranges::all_of(right, [](T x) { return std::isfinite(x); }));

    const auto offers = heddle::tune::experimental::offers_of<Kernel>(
        flow::detail::Problem<Space, T, Top>{Space(), s.shape, s.scheme.order, s.shape, 1});
    for (std::size_t n = 0; n < offers.size(); ++n) {
      heddle::tune::Profile profile;
      auto choice = reference.choice();
      choice.name = offers[n].candidate.name();
      profile.record(choice);
      const heddle::tune::ProfileScope scope(profile);
      const flow::Residual<Space, T, Top, Kernel> plan(grid, s.scheme);
      if (offers[n].candidate.fallback) continue;
      REQUIRE(plan.choice().name == choice.name);
      CHECK((outputs(grid, s, plan, static_cast<int>((seed / 7 + n) % 3)) == right));
    }
  }
}

}  // namespace

TEST_CASE("the residual has each design order along each axis") {
  const int order = GENERATE(range(1, 10)), axis = GENERATE(0, 1, 2);
  CAPTURE(order, axis);
  const Point u{0.3, -0.2, 0.4};
  const Formula wave = [=](const Point& x) {
    return flow::conserved(air, std::exp(x[axis]), u, 1.0);
  };
  const Formula rates = [=](const Point& x) {
    return flow::conserved(air, -u[axis] * std::exp(x[axis]), u, 0.0);
  };
  const double h = order < 7 ? 0.05 : 0.2;
  CHECK(std::log2(local_error({air, order}, wave, rates, {h, h, h}) /
                  local_error({air, order}, wave, rates, {h / 2, h / 2, h / 2})) > order - 0.4);
}

TEST_CASE("WENO-Z and the central fluxes have their design orders") {
  const int axis = GENERATE(0, 1, 2);
  const Formula wave = [=](const Point& x) {
    const double s = x[axis];
    return flow::conserved(air, std::exp(s / 2), Point{0.3 + s / 9, 0.1 * s, 0.4 - s / 8}, 2 + s);
  };
  const auto order_of = [&](const flow::Scheme& scheme, double h) {
    const Formula rates = exact_rates(air, wave);
    return std::log2(local_error(scheme, wave, rates, {h, h, h}) /
                     local_error(scheme, wave, rates, {h / 2, h / 2, h / 2}));
  };
  CHECK(std::abs(order_of({.central = 4}, 0.15) - 4) < 0.1);
  CHECK(std::abs(order_of({.central = 6}, 0.15) - 6) < 0.2);
  for (const int order : {5, 7})
    CHECK(order_of({.order = order, .weights = flow::Weights::z}, 0.3) > order - 0.5);
}

TEST_CASE("the central flux neither makes nor destroys kinetic energy") {
  const flow::Octree tree = uniform({{12, 10, 8}}, {1, 1, 1}, true);
  const auto grid = grid_of<Main>(tree);
  // Without differences of pressure, that does no work. It is high, so that no face is a shock's.
  const auto q = field_from(
      grid,
      [noise = rough(3)](const Point& x) {
        const State s = noise(x);
        return flow::conserved(air, s[0], Point{s[1], s[2], s[3]}, 1e4);
      },
      3, 0);
  flow::Ghosts<Main, double>(grid, tree)(q);
  const auto gain = [&](int central) {
    const auto rates = grid.make_field();
    Residual<Main>(grid, {.central = central, .shock_threshold = 1})(q, rates);
    const Copy state(q, grid.shape()), change(rates, grid.shape());
    double sum = 0;
    for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point&) {
      for (int d = 1; d < 4; ++d) {
        const double u = state(b, c, d) / state(b, c);
        sum += u * (change(b, c, d) - u / 2 * change(b, c));
      }
    });
    return sum;
  };
  CHECK(std::abs(gain(4)) + std::abs(gain(6)) < 1e-7);
  CHECK(gain(0) < -100);
}

TEST_CASE("the residual converges on a manufactured solution") {
  const Formula q = [](const Point& p) {
    const auto [x, y, z] = p.at;
    const Point u{0.5 * std::sin(x + 2 * y - z) + 0.7, 0.4 * std::cos(2 * x - y + 3 * z),
                  0.3 * std::sin(3 * x * y + 2 * z) - 0.5};
    return flow::conserved(air, 1 + 0.3 * std::sin(x + y + z - 1), u,
                           2 + 0.5 * std::cos(x - 2 * y + z + 1));
  };
  const auto order_of = [&](const flow::Scheme& scheme) {
    const Formula rates = exact_rates(scheme.gas, q);
    const double fine = local_error(scheme, q, rates, {0.01, 0.005, 0.015});
    CHECK(fine < 3e-3);
    return std::log2(local_error(scheme, q, rates, {0.02, 0.01, 0.03}) / fine);
  };
  CHECK(order_of({air, 5}) > 4.6);
  // The viscous work is about 1 here, so a wrong sign would not converge at all.
  CHECK(std::abs(order_of({{.viscosity = 0.7}, 7}) - 2) < 0.05);
  CHECK(std::abs(order_of({{.constant = 3, .conductivity = 0.7}, 7}) - 2) < 0.05);
}

TEST_CASE("all candidates and layouts give the same bits") {
  check_same_bits<Main, double, 9, heddle::Auto>(45);
  check_same_bits<Host, float, 5, flow::AlongI<>>(21);
}

TEST_CASE("all launch shapes and layouts of the GPU kernel give the same bits") {
  check_same_bits<Gpu, double, highest<Gpu>, heddle::Auto>(10);
}

TEST_CASE("a search checks and times the candidates") {
  const auto grid = grid_of<Main>(uniform({{64, 32, 2}}));
  const heddle::tune::Choice choice = Residual<Main>(grid, {}).choice();
  CHECK(choice.scores.size() >= 3);
  for (const auto& score : choice.scores) CHECK((!score.fault && score.seconds > 0));
}

TEST_CASE("a suspect face and one near a solid take a lower order") {
  const auto grid = grid_of<Main>(uniform({{20, 1, 1}, {false, true, true}}));
  const auto run = [&](const flow::Scheme& scheme, const Formula& q, double wall) {
    const auto rates = grid.make_field(), orders = grid.make_field(0, 3);
    const auto solid =
        field_from(grid, [=](const Point& x) { return State{x[0] - wall}; }, 2, 2, 1);
    Residual<Main>(grid, scheme)(field_from(grid, q, 4), rates, {.solid = solid, .orders = orders});
    return std::pair(Copy(rates, grid.shape()), Copy(orders, grid.shape()));
  };
  const Formula wavy = [](const Point& x) {
    return flow::conserved(air, 1 + 0.5 * std::sin(9 * x[0]), Point{0.3, 0, 0}, 1.0);
  };

  const auto [third, plain] = run({air, 3}, wavy, 2);
  const auto [always, lowered] = run({air, 7, {5, 3}, {2, 0}}, wavy, 2);
  const auto [never, kept] = run({air, 7, {5, 3}, {2, 1e3}}, wavy, 2);
  const auto [walled, near] = run({.order = 7, .solid_reach = 2, .solid_order = 3}, wavy, 0.76);
  for (int i = 0; i < 20; ++i) {
    const Triple<int> c{i, 0, 0};
    CHECK((lowered(0, c) == 3 && always.state(0, c) == third.state(0, c)));
    CHECK((kept(0, c) == 7 && never.state(0, c) != third.state(0, c)));
    CHECK(near(0, c) == (i < 13 ? 7 : 3));
    if (i > 14) CHECK(walled.state(0, c) == State{});
  }
  // Cell 14 reaches from 0.7 to the wall at 0.76, in place of 0.75.
  CHECK(std::abs(walled(0, {14, 0, 0}) / third(0, {14, 0, 0}) - 0.05 / 0.06) < 1e-12);
}

TEST_CASE("a flat axis has no flux, and keeps its momentum") {
  const auto grid = grid_of<Main>(uniform({{6, 4, 3}, {false, true, false}}));
  const auto rates = grid.make_field();
  const Formula q = [](const Point& x) {
    return flow::conserved(air, 1 + x[1], Point{1, 1 + x[0], 0}, 1.0);
  };
  Residual<Main>(grid, {air, 1})(field_from(grid, q, 1), rates);
  const Copy found(rates, grid.shape());
  for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point&) {
    CHECK((found(b, c, 2) == 0 && found(b, c, 4) != 0));
  });
}

TEMPLATE_TEST_CASE("a residual takes only the listed blocks", "", Host, Gpu) {
  const auto grid = grid_of<TestType>(uniform({{4, 4, 4}}, {3, 1, 1}));
  const auto q = field_from(grid, rough(6), 3), all = grid.make_field(), some = grid.make_field();
  const Residual<TestType> residual(grid, {}, {.search = false});
  residual(q, all);
  residual(q, some,
           {.blocks = heddle::detail::upload<int>(TestType(), "blocks", std::vector{2, 0})});
  const Copy right(all, grid.shape()), found(some, grid.shape());
  for_each_cell(grid, 0, [&](int b, const Triple<int>& c, const Point&) {
    CHECK(found.state(b, c) == (b == 1 ? State{} : right.state(b, c)));
  });
}

namespace {

/// From outside the library: the reference kernel, which is right unless it leaves out a layer.
template <bool Right>
struct Outside {
  template <class P>
  static constexpr bool supports = true;

  template <class P>
  static void offer(const P& problem, flow::experimental::Offers<double>& offers) {
    const auto reference = heddle::tune::experimental::offers_of<heddle::Reference>(problem)[0];
    offers.push_back({{Right ? "WHOLE" : "HASTY"}, [reference] {
                        return [kernel = reference.build()](flow::experimental::Job<double> job) {
                          job.range.size[2] -= Right ? 0 : 1;
                          kernel(job);
                        };
                      }});
  }
};

}  // namespace

TEST_CASE("a residual takes a user's kernel, unless it is wrong") {
  const CapturedLog log;
  const auto grid = grid_of<Host>(uniform({{70, 4, 3}}));
  const flow::Residual<Host, double, 1, heddle::OneOf<Outside<false>, Outside<true>>> outside(
      grid, {air, 1});
  CHECK(outside.choice().name == "WHOLE");
  CHECK(outside.choice().scores.at(0).fault);
  const auto q = field_from(grid, rough(2), 1), found = grid.make_field(),
             right = grid.make_field();
  outside(q, found);
  Residual<Host>(grid, {air, 1})(q, right);
  CHECK(std::equal(found.data(), found.data() + found.size(), right.data()));
}

TEST_CASE("a residual names what is wrong with its arguments") {
  const auto grid = grid_of<Main>(uniform({{4, 5, 6}}));
  const Residual<Main> residual(grid, {});
  const auto q = grid.make_field(3), rates = grid.make_field();
  CHECK_ERROR(residual(grid.make_field(2), rates),
              "q must have extents (1, 5, 12, 11, 10), or more ghost layers on both sides, but has "
              "(1, 5, 10, 9, 8)");
  CHECK_ERROR(residual(q, grid.make_field(0, 4)), "rates must have extents (1, 5, 6, 5, 4)");
  CHECK_ERROR(residual(q, q), "rates must not share its memory with q");
  CHECK_ERROR(residual(q, rates, {.solid = grid.make_field(0, 1)}),
              "solid must have extents (1, 1, 8, 7, 6)");
  CHECK_ERROR(residual(q, rates, {.sides = rates}), "sides must have extents");
  CHECK_ERROR(Residual<Main>(grid, {.order = 11}), "order must be from 1 to 9, but is 11");
  CHECK_ERROR(Residual<Main>(grid, {.reduced_orders = {7}}), "a reduced order must be from 1 to 5");
  CHECK_ERROR(Residual<Main>(grid, {{.gamma = 1}}), "gamma > 1");
  CHECK_ERROR((flow::Grid<Main, double>(Main(), {{4, 0, 4}}, {})), "not 4 x 0 x 4");
  CHECK_ERROR((flow::Grid<Main, double>(Main(), {{4, 4, 4}}, std::vector<flow::Placement>(1))),
              "a spacing must be positive");
}
