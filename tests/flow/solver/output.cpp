#include <hdf5.h>

#include "flow/solver/support.hpp"

namespace {

std::vector<double> dataset(const fs::path& path, const char* name) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT),
              array = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(array);
  REQUIRE(space >= 0);
  std::vector<double> values(H5Sget_simple_extent_npoints(space));
  REQUIRE(H5Dread(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0);
  H5Sclose(space), H5Dclose(array), H5Fclose(file);
  return values;
}

}  // namespace

TEST_CASE("a snapshot of several ranks has each cell's values at its place") {
  const Job job{
      example("sphere"),
      "time.time_max=0 amr.max_level=3 amr.iu_ref_levels=1 initial_conditions.amr_iterations=2 "
      "weno.enable_ror_stats=T slices.slices_number=0 solids.method=eikonal "
      "weno.ib_reduction_extent=2"};
  const Json report = job("", 3);
  const auto read = std::bind_front(dataset, job.folder() / "sphere-000000000.h5");
  const auto points = read("points"), corners = read("hexahedra"), density = read("rho"),
             pressure = read("p"), phi = read("phi"), order = read("order_y");
  REQUIRE(density.size() == report["cells"]);
  double volume = 0, wrong = 0;
  for (std::size_t n = 0; n < density.size(); ++n) {
    const auto at = [&](int corner, int d) {
      return points.at(3 * static_cast<std::size_t>(corners.at(8 * n + corner)) + d);
    };
    const auto middle = [&](int d) { return (at(0, d) + at(6, d)) / 2; };
    volume += (at(1, 0) - at(0, 0)) * (at(3, 1) - at(0, 1)) * (at(4, 2) - at(0, 2));
    const bool behind = middle(0) <= -1.5;
    wrong += density[n] != (behind ? 5.1432 : 1.4) ||
             std::abs(pressure[n] - (behind ? 9.04545 : 1)) > 1e-12;
    wrong += std::abs(phi[n] - 1 + std::hypot(middle(0), middle(1), middle(2))) > 1e-12;
    wrong += (phi[n] > 0 && order[n] != 3) || (phi[n] < -1 && order[n] != 5);
  }
  CHECK((volume == 8 * 4 * 4 && wrong == 0));
}

TEST_CASE("the result does not depend on the ranks, the threads or the transport") {
  const Job job{
      example("sphere"),
      "time.it_max=8 amr.frequency=3 amr.max_level=3 amr.iu_ref_levels=1 "
      "amr_marker_2.delta_coarse=2 amr_marker_1.delta_coarse=2 amr_marker_2.tol=9 "
      "grid.ni=6 grid.nj=6 grid.nk=6 "
      "initial_conditions.type=uniform initial_conditions_region_1.s=0.3 "
      "physics_specie_1.mu=0.01 solid_1.velocity_x=-3 solid_1.sphere_center_x=0.1 "
      "weno.ror_number=2 weno.ror_scheme_2=1 weno.ror_vars_number=1 weno.ror_ivar_1=1 "
      "weno.ror_threshold=0.2 weno.enable_ror_stats=T "
      "IO.residuals_save=2 IO.save_memory_status=T slice_1.ni=9 slice_1.nj=7 " +
          std::string(GENERATE("solids.method=eikonal weno.ib_reduction_extent=2", "weno.S=3"))};
  const auto all_of = [&](const Json& report) {
    Json all{job.text("sphere-residuals.csv"), job.text("sphere-orders.csv"), job.slice(report)};
    for (const char* key : {"time", "steps", "blocks", "mass", "momentum", "energy", "min_density",
                            "max_density", "checksum"})
      all.push_back(report.at(key));
    return all;
  };
  const Json alone = all_of(job());
  CHECK(all_of(job("", 1, 3)) == alone);
  CHECK(all_of(job("", 2)) == alone);
  const Variable pin("HEDDLE_GS_COMM", "CRYSTAL");
  CHECK(all_of(job("", 5)) == alone);

  const Columns orders = job.table("sphere-orders.csv");
  for (const char* order : {"order1", "order5"}) CHECK(orders.at(order).back() > 0);
  CHECK((orders.at("order3").back() > 0) == (job.changes.find("eikonal") != std::string::npos));
  CHECK(job.table("sphere-memory.csv").at("peak_bytes").back() > 1e6);
  CHECK(job("time.CFL=0.8")["checksum"] != alone.back());
}

TEST_CASE("ranks without a block take part") {
  const Job job{example("sod"), "time.it_max=5 IO.restart_save=2"};
  CHECK(job("", 3)["checksum"] == job()["checksum"]);
}

TEST_CASE("the history has the first stage's residual") {
  // A contact moves at a speed of 1, so at first order one cell changes, by the jump over its
  // width.
  const Job job{example("sod"),
                "time.it_max=1 IO.residuals_save=1 weno.S=1 initial_conditions_region_2.p=1 "
                "initial_conditions_region_1.u=1 initial_conditions_region_2.u=1"};
  job();
  CHECK(std::abs(job.table("sod-residuals.csv").at("rho").at(0) - 0.875 * 200) < 1e-10);
}

TEST_CASE("the index lists each snapshot, and keeps a name as text") {
  const Job job{example("sod"), "time.it_max=5 IO.it_save=2 IO.output_basename=in/a<&>b"};
  job();
  const std::string index = job.text("in/a<&>b.xdmf");
  CHECK(occurrences(index, "<Time ") == 4);
  CHECK(occurrences(index, "</Xdmf>") == 1);
  for (const char* step : {"0", "2", "4", "5"}) {
    CHECK(occurrences(index, concat(">a&lt;&amp;&gt;b-00000000", step, ".h5:/rho<")) == 1);
    CHECK(job.text(concat("in/a<&>b-00000000", step, ".h5")).starts_with("\x89HDF"));
  }
}

TEST_CASE("output comes at set times, with the variables and the precision asked for") {
  const Job job{example("sod"),
                "IO.it_save=0 IO.dt_save=0.06 slice_1.dt_save=0.02 IO.variables=P,rho "
                "IO.precision=single probe_1.x=0.6 probe_2.x=0.0025"};
  const Json report = job();
  const std::string index = job.text("sod.xdmf");
  CHECK(occurrences(index, "<Time ") == 5);
  for (const char* time : {"0", "0.06", "0.12", "0.18", "0.2"})
    CHECK(occurrences(index, concat("<Time Value=\"", time, '"')) == 1);
  CHECK((occurrences(index, "<Attribute") == 10 &&
         occurrences(index, "\"Float\" Precision=\"4\"") == 10));
  CHECK(occurrences(index, ">sod-mesh-000000000.h5:/points<") == 5);
  const auto files = [&](const char* start) {
    return std::ranges::count_if(fs::directory_iterator(job.folder()), [&](const auto& file) {
      return file.path().filename().string().starts_with(start);
    });
  };
  CHECK((files("sod-mesh") == 1 && files("sod-slice1") == 11));

  const Columns slice = job.slice(report), probes = job.table("sod-probes.csv");
  const fs::path last = job.folder() / concat("sod-000000", report["steps"].get<int>(), ".h5");
  CHECK(dataset(last, "p").at(120) == static_cast<float>(slice.at("p")[120]));
  CHECK(dataset(last, "points").size() == 3 * 4 * 201);
  CHECK(probes.at("p").size() == 2 * report["steps"].get<std::size_t>());
  CHECK((probes.at("probe").back() == 2 && probes.at("p").back() == slice.at("p")[0]));
  CHECK(std::abs(probes.at("p").rbegin()[1] - 0.30313) < 1e-3);
}

TEST_CASE("a state that is not physical stops the run, and is saved") {
  const Job job{example("sod"), "time.CFL=9 amr.iu_ref_levels=1 grid.ni=100"};
  const Outcome outcome = job.start("", GENERATE(1, 2));
  check_failure(outcome, "the state is not physical after step 1, at time ");
  CHECK_THAT(outcome.err,
             ContainsSubstring("the cell at (0.4") || ContainsSubstring("the cell at (0.5"));
  CHECK(outcome.out.empty());
  CHECK(fs::exists(job.folder() / "sod-failed-000000001.h5"));
  const Json resumed =
      job("time.CFL=0.5 time.it_max=3 IO.restart=T IO.restart_basename=sod-restart-before-failure");
  CHECK(resumed["checksum"] == job("time.CFL=0.5 time.it_max=3")["checksum"]);
}

TEST_CASE("the program reports in words too") {
  const Outcome outcome = Job{example("sod"), ""}.shell(
      "\"$BIN\"/heddle-flow --set time.it_max=2 \"$CASE\" --output-dir \"$FILE\" --timings");
  CHECK_THAT(outcome.out,
             ContainsSubstring("steps                   2\n") && ContainsSubstring("\"fluxes\":"));
  CHECK_THAT(outcome.err, ContainsSubstring("step 1, time ") && ContainsSubstring(" left\n"));
}

TEST_CASE("runs without a launcher do not disturb one another") {
  const Job job{example("sod"), "IO.it_save=1 slices.slices_number=0"};
  const Outcome outcome =
      job.shell(concat(job.command("time.it_max=100"), " & ",
                       job.command("time.it_max=1 IO.output_basename=short"), " && wait $!"));
  INFO(outcome.err);
  CHECK(outcome.status == 0);
}
