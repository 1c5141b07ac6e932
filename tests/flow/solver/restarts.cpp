#include <hdf5.h>

#include "flow/solver/support.hpp"

namespace {

const std::string saving = lively + " IO.it_save=4 IO.restart_save=5 IO.residuals_save=2";

/// Starts the job, and sends it a signal once it has written this file.
Outcome interrupt(const Job& job, const std::string& signal, const std::string& file,
                  const std::string& launcher = "") {
  return job.shell(concat(launcher, job.command("time.it_max=100000"),
                          " & n=0; while [ ! -e \"$FILE\"/", file,
                          " ] && [ $n -lt 20000 ]; do sleep 0.002; n=$((n + 1)); done; kill -",
                          signal, " $!; wait $!"));
}

}  // namespace

TEST_CASE("a restarted run goes on bit for bit, on other ranks, without gaps or repeats") {
  const std::string solid =
      " solids.number=1 solid_1.definition=analytical_circle solid_1.bc_type=1 "
      "solid_1.circle_axis=z solid_1.circle_radius=0.1 "
      "solid_1.circle_center_x=0.95 solid_1.circle_center_y=0.8 solid_1.velocity_x=0.7";
  const Job whole{example("vortex"), saving + solid}, parts{example("vortex"), saving + solid};
  const Json right = whole("time.it_max=20");
  parts("time.it_max=8", 2);
  // The run gets further than its last restart, and its last row is cut short.
  const std::string saved = parts.text("vortex-restart.h5");
  parts("time.it_max=16 IO.restart=T");
  std::ofstream(parts.folder() / "vortex-restart.h5", std::ios::binary) << saved;
  std::ofstream(parts.folder() / "vortex-residuals.csv", std::ios::app) << "1";
  for (const int ranks : {3, 1}) {
    const Json found = parts("time.it_max=20 IO.restart=T", ranks);
    for (const char* key : {"checksum", "time", "steps", "mass"}) CHECK(found[key] == right[key]);
    for (const char* name : {"vortex-residuals.csv", "vortex.xdmf"})
      CHECK(parts.text(name) == whole.text(name));
  }
}

TEST_CASE("a restart that does not fit is refused") {
  const Job job{example("sod"), "time.it_max=2 IO.restart_save=1 IO.it_save=0"};
  check_refusal(job.start("IO.restart=T"), "[IO] restart is set, but there is no ");
  job();
  const auto resume = [&](const std::string& more) { return job.start("IO.restart=T " + more); };
  check_refusal(resume("grid.ni=100"),
                "[grid] ni, nj and nk are (100, 1, 1), but were (200, 1, 1)");
  check_refusal(resume("grid.emax_x=2"), "[grid] emax_x, emax_y and emax_z are (2, 1, 1)");
  check_refusal(resume("amr.iu_ref_levels=1"), "[amr] iu_ref_levels");

  std::string bytes = job.text("sod-restart.h5");
  const hid_t file = H5Fopen((job.folder() / "sod-restart.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT),
              version = H5Aopen(file, "heddle_flow_restart", H5P_DEFAULT);
  const int later = 1000;
  REQUIRE(H5Awrite(version, H5T_NATIVE_INT, &later) >= 0);
  H5Aclose(version), H5Fclose(file);
  check_refusal(resume(""), "has format version 1000, but this release reads those up to");

  const auto rewrite = [&] {
    std::ofstream(job.folder() / "sod-restart.h5", std::ios::binary) << bytes;
  };
  bytes[bytes.size() - 100] ^= 1, rewrite();
  check_refusal(resume(""), "does not match its checksum");
  bytes.resize(bytes.size() / 2), rewrite();
  check_refusal(resume(""), "sod-restart.h5 cannot be read");
}

TEST_CASE("a restart file of version 1 still opens") {
  const Job job{example("sod"), "grid.ni=8 amr.iu_ref_levels=1 time.it_max=3 IO.it_save=0"};
  const Json fresh = job();
  fs::copy_file(fs::path(HEDDLE_SOURCE_DIR) / "tests/flow/solver/version1.h5",
                job.folder() / "sod-restart.h5");
  const Json read = job("IO.restart=T", 2);
  CHECK((read["checksum"] == "5700ddfed4f144d2" && read["seconds"] == 0));
  for (const char* key : {"time", "mass", "kinetic_energy"})
    CHECK(std::abs(read[key].get<double>() - fresh[key].get<double>()) < 1e-12);
}

TEST_CASE("a signal or the wall time ends the run with a restart") {
  const Job job{example("vortex"), lively + " IO.residuals_save=1"};
  const std::string way = GENERATE("TERM", "USR1", "ranks", "time");
  const Outcome outcome = way == "time" ? job.start("time.it_max=100000 --max-wall-time=0.01m", 2)
                          : way == "ranks" ? interrupt(job, "USR1", "vortex-residuals.csv",
                                                       "'" HEDDLE_MPIEXEC "' -n 2 ")
                                           : interrupt(job, way, "vortex-residuals.csv");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const Json report = Json::parse(outcome.out);
  CHECK(report["finished"] == false);
  CHECK(occurrences(outcome.err, "go on with --set IO.restart=true") == 1);
  const std::string end = concat("time.it_max=", report["steps"].get<int>() + 2);
  CHECK(job(end + " IO.restart=T")["checksum"] == job(end)["checksum"]);
}

TEST_CASE("a kill during a write, or no room, leaves the last restart") {
  const Job job{example("vortex"), lively + " IO.restart_save=1"};
  job("time.it_max=1");
  const std::string good = job.text("vortex-restart.h5");
  SECTION("no room") {
    // Open MPI needs larger files of its own, so the limit comes once it has started.
    const Outcome outcome =
        job.shell("mkfifo \"$FILE\"/case.ini; GIVEN=$CASE; CASE=$FILE/case.ini; " +
                  job.command("IO.output_basename=vortex IO.restart=T time.it_max=3") +
                  " & { prlimit --pid $! --fsize=20000; cat \"$GIVEN\"; } >\"$CASE\"; wait $!");
    check_failure(outcome, "vortex-restart.h5 cannot be written");
    CHECK(job.text("vortex-restart.h5") == good);
    CHECK(!fs::exists(job.folder() / "vortex-restart.h5.part"));
  }
  SECTION("a kill") { CHECK(interrupt(job, "KILL", "vortex-restart.h5.part").status != 0); }
  const Json resumed = job("IO.restart=T time.time_max=0");
  const std::string end = concat("time.it_max=", resumed["steps"].get<int>());
  CHECK(resumed["checksum"] == job(end)["checksum"]);
}
