#include "flow/case.hpp"
#include "flow/solver/support.hpp"
#include "support/text.hpp"

namespace {

solver::Case sod_with(const std::vector<std::string>& changes) {
  return solver::parse_case("sod.ini", contents(example("sod")), changes);
}

}  // namespace

TEST_CASE("a case file may be typed in many ways") {
  const std::string clean = contents(example("sod"));
  const std::string variants[] = {
      heddle::detail::upper_case(clean),
      "\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"),
      replaced(clean, "\n", "\r"),
      replaced(clean, "\n", "\n\t  "),
      replaced(clean, "\n", " ; a = b / c\n! one\n# two\n\n"),
      replaced(clean, "\n", "! " + std::string(500, '=') + "\n"),
      replaced(replaced(clean, ".true.", "T"), "0.125", "+1.25D-1"),
      replaced(replaced(clean, "= 0.2", "= 2.d-1 # the end"), "= 3.5", "=\n 3.5"),
      replaced(replaced(clean, "weno-u-5", "'weno-u-5'"), "[grid]", "[ grid ]"),
      clean + "[slice_2]\nni = nonsense\nno_key = 1\n[cuda]\nblock_x = 32\n[amr]\nmax_level = 0"};
  for (const std::string& text : variants) {
    CAPTURE(text);
    const CapturedLog log;
    const solver::Case c = solver::parse_case("sod.ini", text);
    CHECK(log.count("is not a") == 0);
    CHECK(c.domain == sod_with({}).domain);
    CHECK((c.end_time == 0.2 && c.scheme.order == 5 && c.scheme.gas.gamma == 1.4));
    CHECK((c.start.regions.at(1).state.density({}) == 0.125 && c.output.slices.size() == 1));
  }
}

TEST_CASE("an unknown key or section gives the nearest known one") {
  const CapturedLog log;
  sod_with({"time.cfll=1", "grid.emaxz=1", "bc_x_mn.type=inflow", "time.it_save=3",
            "solid_2.name=a", "solids.number=0"});
  CHECK(
      log.count(
          "sod.ini: [time] cfll, from --set, is not a key, and is ignored; the nearest is CFL\n") ==
      1);
  CHECK(log.count("the nearest is emax_z") == 1);
  CHECK(log.count("[bc_x_mn] is not a section, and is ignored; the nearest is [bc_x_min]") == 1);
  CHECK(log.count("[IO] has one of that name") == 1);
  CHECK(log.count("[solids] number does not reach that section") == 1);
}

TEST_CASE("a case just past a limit is refused") {
  CHECK_ERROR(sod_with({"amr.max_level=19"}), "from 0 to 18");
  CHECK_ERROR(sod_with({"solids.number=10001"}), "from 0 to 10000");
  CHECK_ERROR(sod_with({"slice_1.ni=4097", "slice_1.nj=4096"}), "must be at most 16777216");
  CHECK_ERROR(sod_with({"slice_1.ni=1048577"}), "from 1 to 1048576");

  std::string text = contents(HEDDLE_SOURCE_DIR "/examples/flow/cases/sod.ini");
  for (int n = 1; n <= 10001; ++n) text += heddle::detail::concat("[solid_", n, "]\nname = ball\n");
  CHECK_ERROR(solver::parse_case("a.ini", text), "more than 10000");
  const ScratchFile file(".ini");
  text.resize((16 << 20) + 1, '\n');
  std::ofstream(file.path) << text;
  CHECK_ERROR(solver::read_case(file.path), "longer than the 16 MiB");
}

TEST_CASE("a bad value names its file, section and key") {
  const std::pair<std::vector<std::string>, std::string> faults[] = {
      {{"time.CFL=0,5"}, "sod.ini: [time] CFL, from --set, is \"0,5\", but must be a number"},
      {{"time.CFL=-1"}, "must be positive"},
      {{"time.time_max=nan"}, "[time] time_max"},
      {{"grid.ni=16x"}, "[grid] ni"},
      {{"grid.ni=2"}, "must be at least 3 at order 5"},
      {{"grid.nj=9999", "grid.nk=9999"}, "ni x nj x nk must be at most"},
      {{"grid.ngc=2"}, "[grid] ngc"},
      {{"grid.emax_y=0"}, "[grid] emax_y"},
      {{"grid.null_y=maybe"}, "must be .true. or .false."},
      {{"weno.S=6"}, "[weno] S, from --set, is \"6\", but must be an integer from 1 to 5"},
      {{"weno.S=2", "weno.scheme=weno-u-7"}, "must be 4 for the scheme weno-u-7"},
      {{"weno.ror_number=2", "weno.ror_scheme_2=1", "weno.ror_vars_number=1", "weno.ror_ivar_1=6"},
       "[weno] ror_ivar_1"},
      {{"runge_kutta.scheme=rk4"}, "must be one of runge-kutta-1,"},
      {{"physics.ns=2"}, "[physics] ns, from --set, is \"2\", but must be 1"},
      {{"physics_specie_1.cp=1"}, "must be more than cv"},
      {{"bc_x_min.type=periodic"}, "both sides of x must be periodic"},
      {{"bc_x_min.type=inflow"}, "sod.ini: [bc_x_min] r is missing"},
      {{"initial_conditions.regions_number=3"}, "[initial_conditions_region_3] r is missing"},
      {{"solids.number=1", "solid_1.definition=file.off"}, "[solid_1] definition"},
      {{"initial_conditions_region_1.r=0,5"}, "with a point before its decimals"},
      {{"initial_conditions_region_1.r=x=1?1:2"}, "compares with =="},
      {{"initial_conditions_region_1.p=1+t"}, "must be a number or a formula in x, y"},
      {{"initial_conditions_region_1.p=1-2"}, "must be positive"},
      {{"bc_x_min.type=wall", "bc_x_min.u=1"}, "may only slide along itself"},
      {{"physics_specie_1.kd=1", "physics_specie_1.Pr=1"}, "kd is given too"},
      {{"physics_specie_1.T_sutherland=110"}, "T_ref is missing"},
      {{"body_force.force_y=1"}, "nothing flows along a null axis"},
      {{"IO.variables=rho q"}, "\"q\" is none of rho, rhu"},
      {{"probe_1.x=2"}, "[probe_1] x"},
      {{"slice_1.itype=cubic"}, "must be one of trilinear"},
      {{"slice_1.emax_x=2"}, "must be in the domain, from 0 to 1"},
      {{"schemes.weno_stencils=3"}, "[schemes] weno_stencils"},
      {{"CFL=1"}, "--set takes SECTION.KEY=VALUE"}};
  for (const auto& fault : faults) CHECK_ERROR(sod_with(fault.first), fault.second);
  CHECK_ERROR(solver::parse_case("a.ini", "[time]\nCFL = 1\ncfl = 2\n"),
              "a.ini: line 3, \"cfl = 2\": duplicate key");
  CHECK_ERROR(solver::parse_case("a.ini", "[time]\nCFL 1\n"), "a.ini: line 2");
  CHECK_ERROR(solver::parse_case("a.ini", "CFL = 1\n"), "must come after a [section]");
  CHECK_ERROR(solver::read_case("no such file"), "no such file cannot be read");
  CHECK_ERROR(solver::read_case("/dev/zero"), "longer than the 16 MiB");
}

TEST_CASE("keys reach the scheme, the solids and the markers") {
  namespace flow = heddle::flow;
  CHECK(sod_with({"weno.S=2"}).scheme.order == 3);
  const flow::Scheme hybrid = sod_with({"weno.scheme=Hybrid-4", "weno.S=4", "physics_specie_1.mu=2",
                                        "physics_specie_1.Pr=0.5"})
                                  .scheme;
  CHECK((hybrid.central == 4 && hybrid.order == 7 && hybrid.weights == flow::Weights::z &&
         hybrid.gas.conductivity == 14));
  const solver::Case typed = solver::parse_case(
      "a.ini",
      replaced(contents(example("sod")), "0.125", "X != 0 ? 2.d0**x : -x^2 + 3 ! a comment"));
  CHECK((typed.start.regions.at(1).state.density({3, 0, 0}) == 8 &&
         typed.start.regions.at(1).state.density({}) == 3));
  CHECK(sod_with({"weno.scheme=WENO-C-6"}).scheme.order == 6);
  const solver::Case c =
      solver::read_case(example("sphere"), {"weno.ib_reduction_extent=2",
                                            "solids.method=eikonal",
                                            "weno.ror_number=3",
                                            "weno.ror_scheme_1=9",
                                            "weno.ror_scheme_2=2",
                                            "weno.ror_scheme_3=1",
                                            "weno.ror_vars_number=2",
                                            "weno.ror_ivar_1=1",
                                            "weno.ror_ivar_2=3",
                                            "solids.number=2",
                                            "solid_2.definition=analytical_rectangle",
                                            "solid_2.bc_type=1",
                                            "solid_2.rectangle_axis=Y",
                                            "solid_2.rectangle_center_x=3",
                                            "solid_2.rectangle_center_z=1",
                                            "solid_2.rectangle_edge_1=1",
                                            "solid_2.rectangle_edge_2=2",
                                            "solid_2.velocity_z=0.5",
                                            "amr_marker_1.solid=2",
                                            "amr_marker_2.field=1",
                                            "amr_marker_2.var=5",
                                            "amr_marker_2.delta_type=z"});
  CHECK((c.scheme.reduced_orders == std::vector{3, 1} && c.scheme.watch.fields == 5));
  CHECK((c.scheme.solid_reach == 2 && c.scheme.solid_order == 3));
  CHECK((c.solids[0].solid.slip && !c.solids[1].solid.slip &&
         c.solids[1].solid.distance({3, 9, 3}, 2) == 0));
  CHECK((c.adaptation.markers[0].body == 1 && c.adaptation.markers[1].axis == 2));
  CHECK(c.adaptation.markers[1].quantity == flow::Quantity::energy);
  CHECK((c.domain.roots == flow::Triple<int>{2, 1, 1} &&
         c.domain.upper == flow::Triple<double>{5, 4, 4}));
}

TEST_CASE("a grid that cannot fit is refused before it is allocated") {
  const Job job{example("taylor-green"), ""};
  check_refusal(job.start("amr.iu_ref_levels=12"), "68719476736 blocks of 32 x 32 x 32 cells");
  CHECK(!fs::exists(job.folder()));
  check_refusal(Job{example("sod"), "initial_conditions_region_1.emax_x=0.4"}.start(),
                "none of those regions holds the cell at (0.4025");
}

TEST_CASE("NASTO's own cases run unchanged") {
  for (const int axis : {0, 1}) {
    const Json report = Job{test_data("nasto-cases") / (axis ? "sod-y.ini" : "sod-x.ini"), ""}();
    CHECK(report["time"] == 0.2);
    CHECK(std::abs(report["mass"].get<double>() - 0.5625) < 1e-10);
    CHECK(std::abs(report["momentum"][axis].get<double>() - 0.9 * 0.2) < 1e-10);
    CHECK(std::abs(report["max_density"].get<double>() - 1) < 1e-5);
  }
  const Job sphere{test_data("nasto-cases") / "shock-sphere.ini", "IO.it_save=0 IO.restart_save=0"};
  const Json start = sphere("time.time_max=0"), later = sphere("time.it_max=3");
  CHECK(later["blocks"] > 64);
  const double inflow = 5.1432014 * 2.0451067615658363 * 400 * later["time"].get<double>();
  CHECK(std::abs((later["mass"].get<double>() - start["mass"].get<double>()) / inflow - 1) < 1e-6);
}

TEST_CASE("nothing that a case asks for is dropped in silence") {
  const std::string uncounted =
      replaced(replaced(contents(example("sod")), "regions_number", ";"), "slices_number", ";");
  const solver::Case c = solver::parse_case("sod.ini", uncounted);
  CHECK((c.start.regions.size() == 2 && c.output.slices.size() == 1));
  CHECK_ERROR(solver::parse_case("sod.ini", uncounted + "[Slice_3]\nni = 1"),
              "has [Slice_3] but no [slice_2]");
  CHECK_ERROR(sod_with({"solid_2.name=a"}), "has [solid_2] but no [solid_1]");
  CHECK(std::abs(sod_with({"physics_specie_1.mu=0.72"}).scheme.gas.conductivity - 3.5) < 1e-15);
  CHECK(sod_with({"physics_specie_1.mu=0.72", "physics_specie_1.kd=0"}).scheme.gas.conductivity ==
        0);
  CHECK_ERROR(sod_with({"IO.output_basename=d\xE9j\xE0"}), "XDMF needs a name in UTF-8");
  CHECK(sod_with({"IO.output_basename=déjà"}).output.name == "déjà");

  const ScratchFile bare(".ini");
  std::ofstream(bare.path) << replaced(replaced(contents(example("sod")), "it_save", ";"),
                                       "residuals_save", ";");
  const Job plain{bare.path,
                  "IO.output_basename=bare time.it_max=10 slices.slices_number=0 grid.ni=16 "
                  "grid.nj=2 grid.nk=2 "
                  "amr.iu_ref_levels=1 amr.max_level=2 amr_marker_1.mode=2 amr_marker_1.field=2 "
                  "amr_marker_1.var=1 "
                  "amr_marker_1.tol=1 amr_marker_1.delta_fine=1e-3 amr_marker_1.delta_coarse=1"};
  CHECK(plain("time.it_max=0 time.time_max=0")["blocks"] > 2);
  CHECK_ERROR(
      sod_with({"amr_marker_1.mode=2", "amr_marker_1.field=1", "amr_marker_1.var=1",
                "amr_marker_1.tol=1", "amr_marker_1.delta_fine=1", "amr_marker_1.delta_coarse=1"}),
      "[amr] max_level is missing");
  CHECK(plain("initial_conditions.amr_iterations=0")["blocks"] > 2);
  CHECK(occurrences(plain.text("bare.xdmf"), "bare-000000010.h5:/rho<") == 1);

  const Job job{example("vortex"),
                "time.it_max=1 IO.it_save=0 amr.max_level=0 IO.residuals_save=0 "
                "IO.save_memory_status=T solids.method=eikonal "
                "solid_1.definition=analytical_circle solid_1.bc_type=1 "
                "solid_1.circle_axis=z solid_1.circle_radius=0.01 solid_1.circle_center_x=0.8 "
                "solid_1.circle_center_y=0.8"};
  CHECK_THAT(job.start("solid_1.circle_radius=1e-4").err,
             ContainsSubstring("[solid_1] holds no cell's centre"));
  const std::string warnings = job.start().err;
  for (const char* part :
       {"leaves the markers no level", "histories of memory", "[solid_1] is under two cells thick"})
    CHECK(occurrences(warnings, part) == 1);
}
