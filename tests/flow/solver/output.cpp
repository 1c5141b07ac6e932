#include "flow/solver/support.hpp"

TEST_CASE("the result does not depend on the ranks, the threads or the transport") {
  const Job job{example("sphere"),
                "time.it_max=8 amr.frequency=3 amr.max_level=3 amr.iu_ref_levels=1 "
                "amr_marker_2.delta_coarse=2 amr_marker_1.delta_coarse=2 amr_marker_2.tol=9 "
                "grid.ni=6 grid.nj=6 grid.nk=6 "
                "initial_conditions.type=uniform initial_conditions_region_1.s=0.3 "
                "physics_specie_1.mu=0.01 solid_1.velocity_x=-3 solid_1.sphere_center_x=0.1 "
                "weno.ror_number=2 weno.ror_scheme_2=1 weno.ror_vars_number=1 weno.ror_ivar_1=1 "
                "weno.ror_threshold=0.2 weno.enable_ror_stats=T "
                "IO.residuals_save=2 IO.save_memory_status=T slice_1.ni=9 slice_1.nj=7"};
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
  for (const char* order : {"order1", "order3", "order5"}) CHECK(orders.at(order).back() > 0);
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

TEST_CASE("a state that is not physical stops the run, and is saved") {
  const Job job{example("sod"), "time.CFL=9 amr.iu_ref_levels=1 grid.ni=100"};
  const Outcome outcome = job.start("", GENERATE(1, 2));
  check_failure(outcome, "the state is not physical after step 1, at time ");
  CHECK_THAT(outcome.err,
             ContainsSubstring("the cell at (0.4") || ContainsSubstring("the cell at (0.5"));
  CHECK(outcome.out.empty());
  CHECK(fs::exists(job.folder() / "sod-failed-000000001.h5"));
  CHECK(
      job("time.CFL=0.5 time.it_max=3 IO.restart=T IO.restart_basename=sod-restart-before-failure")
          ["checksum"] == job("time.CFL=0.5 time.it_max=3")["checksum"]);
}

TEST_CASE("the program reports in words too") {
  const Outcome outcome = Job{example("sod"), ""}.shell(
      "\"$BIN\"/heddle-flow --set time.it_max=2 \"$CASE\" --output-dir \"$FILE\" --timings");
  CHECK_THAT(outcome.out,
             ContainsSubstring("steps                   2\n") && ContainsSubstring("\"fluxes\":"));
  CHECK_THAT(outcome.err, ContainsSubstring("step 1, time ") && ContainsSubstring(" left\n"));
}
