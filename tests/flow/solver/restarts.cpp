#include <hdf5.h>

#include "flow/solver/support.hpp"

namespace {

const std::string saving = lively + " IO.it_save=4 IO.restart_save=5 IO.residuals_save=2";

/// Starts the job, and sends it a signal once it has written this file.
Outcome interrupt(const Job& job, const std::string& signal, const std::string& file,
                  const std::string& launcher = "") {
  return job.shell(concat("env --default-signal=HUP ", launcher, job.command("time.it_max=100000"),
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
    for (const char* name : {"vortex-residuals.csv", "vortex-loads.csv", "vortex.xdmf"})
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
  for (const char* name : {"time", "step"}) {
    rewrite();
    const hid_t again =
                    H5Fopen((job.folder() / "sod-restart.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT),
                attribute = H5Aopen(again, name, H5P_DEFAULT);
    REQUIRE(H5Awrite(attribute, H5T_NATIVE_INT, &later) >= 0);
    H5Aclose(attribute), H5Fclose(again);
    check_refusal(resume(""), "does not match its checksum");
  }
  bytes[bytes.size() - 100] ^= 1, rewrite();
  check_refusal(resume(""), "does not match its checksum");
  bytes.resize(bytes.size() / 2), rewrite();
  check_refusal(resume(""), "sod-restart.h5 cannot be read");
}

TEST_CASE("a restart file of version 1 still opens") {
  const Job job{example("sod"), "grid.ni=8 amr.iu_ref_levels=1 time.it_max=3 IO.it_save=0"};
  fs::create_directories(job.folder());
  fs::copy_file(fs::path(HEDDLE_SOURCE_DIR) / "tests/flow/solver/version1.h5",
                job.folder() / "sod-restart.h5");
  const Json read = job("IO.restart=T", 2);
  CHECK((read["checksum"] == "5700ddfed4f144d2" && read["seconds"] == 0));
  CHECK((read["steps"] == 3 && std::abs(read["mass"].get<double>() - 0.5624999998477227) < 1e-14));
  CHECK(std::abs(read["time"].get<double>() - 0.03184674003744929) < 1e-16);
  CHECK(job("IO.restart=T time.it_max=4")["time"] > read["time"]);
}

TEST_CASE("a restart file of version 2, whose null axis was refined, goes on as it would have") {
  const fs::path file = fs::path(HEDDLE_SOURCE_DIR) / "tests/flow/solver/version2.ini";
  const Job job{file, "--resume"};
  const auto restore = [&] {
    fs::create_directories(job.folder());
    fs::copy_file(fs::path(file).replace_extension(".h5"), job.folder() / "version2-restart.h5",
                  fs::copy_options::overwrite_existing);
  };
  restore();
  CHECK(job("solids.method=eikonal", 2)["checksum"] == "accb7665be42bde7");
  job("solids.method=eikonal time.it_max=5");
  const Json later = job("solids.method=eikonal time.it_max=7");
  CHECK(later["cells"] == 480);
  CHECK(std::abs(later["kinetic_energy"].get<double>() / 0.0007356366350550928 - 1) < 1e-11);

  restore();
  const Json cut = job();
  CHECK(std::abs(job("time.it_max=7", 2)["mass"].get<double>() / cut["mass"].get<double>() - 1) <
        1e-13);
}

TEST_CASE("a restart file of version 3 still opens") {
  const fs::path folder = fs::path(HEDDLE_SOURCE_DIR) / "tests/flow/solver";
  const Job job{folder / "version2.ini", "--resume"};
  fs::create_directories(job.folder());
  fs::copy_file(folder / "version3.h5", job.folder() / "version2-restart.h5");
  const Json read = job("", 2);
  CHECK((read["checksum"] == "bcf7f49d4170f0ce" && read["seconds"] == 0));
  CHECK(std::abs(job("time.it_max=6")["mass"].get<double>() / read["mass"].get<double>() - 1) <
        1e-13);
}

TEST_CASE("a signal or the wall time ends the run with a restart") {
  const Job job{example("vortex"), lively + " IO.residuals_save=1"};
  const std::string way = GENERATE("TERM", "USR1", "INT", "HUP", "ranks", "time");
  const Outcome outcome = way == "time" ? job.start("time.it_max=100000 --max-wall-time=0.01m", 2)
                          : way == "ranks" ? interrupt(job, "USR1", "vortex-residuals.csv",
                                                       "'" HEDDLE_MPIEXEC "' -n 2 ")
                                           : interrupt(job, way, "vortex-residuals.csv");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const Json report = Json::parse(outcome.out);
  CHECK(report["finished"] == false);
  CHECK(occurrences(outcome.err, "go on with --resume") == 1);
  const std::string end = concat("time.it_max=", report["steps"].get<int>() + 2);
  const Json resumed = job(end + " --resume");
  CHECK(resumed["checksum"] == job(end)["checksum"]);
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
  SECTION("a kill") {
    const Job going{job.file, job.changes + " --resume", job.scratch};
    CHECK(interrupt(going, "KILL", "vortex-restart.h5.part").status != 0);
  }
  const Json resumed = job("IO.restart=T time.time_max=0");
  const std::string end = concat("time.it_max=", resumed["steps"].get<int>());
  CHECK(resumed["checksum"] == job(end)["checksum"]);
}

TEST_CASE("a repeated command loses nothing, and the files of two runs never mix") {
  Job job{example("sod"), "IO.it_save=2"};
  job.overwrites = false;
  const auto has = [&](const char* name) { return fs::exists(job.folder() / name); };
  const Json first = job("time.it_max=5 --resume");
  const std::string saved = job.text("sod-restart.h5");
  check_refusal(job.start("time.it_max=5"),
                "is from an earlier run; go on from that with --resume");
  CHECK(job.text("sod-restart.h5") == saved);
  const Json again = job("time.it_max=5 --resume", 2);
  CHECK((again["checksum"] == first["checksum"] && again["seconds"] == 0));
  CHECK(occurrences(job.text("sod.xdmf"), "<Time ") == 4);

  job("time.it_max=9 --resume");
  std::ofstream(job.folder() / "sod-restart.h5", std::ios::binary) << saved;
  job("time.it_max=6 --resume");
  CHECK((!has("sod-000000008.h5") && has("sod-superseded/1/sod-000000008.h5") &&
         has("sod-000000005.h5")));

  std::ofstream(job.folder() / "sod-notes.csv") << "the user's own";
  check_refusal(job.start("--overwrite solids.number=1"), "[solid_1] definition");
  CHECK(has("sod-restart.h5"));
  job("time.it_max=1 --overwrite");
  CHECK((!has("sod-restart.h5") && !has("sod-000000002.h5") && has("sod-notes.csv") &&
         !has("sod.lock")));
}

TEST_CASE("a restart file of another name is neither lost nor left to mix with new output") {
  const Job job{example("sod"), "time.it_max=2"};
  job("--resume");
  job("--resume IO.restart_basename=other");
  CHECK((!fs::exists(job.folder() / "sod-restart.h5") &&
         !job.text("sod-superseded/1/sod-restart.h5").empty()));
  const std::string saved = job.text("other.h5");
  job("IO.output_basename=branch IO.restart_basename=other");
  CHECK(job.text("branch-superseded/1/other.h5") == saved);
}

TEST_CASE("a second run of the same name is refused while the first is under way") {
  const Job job{example("vortex"), lively + " IO.residuals_save=1"};
  const Outcome outcome = job.shell(
      concat(job.command("time.it_max=100000"),
             " >/dev/null 2>&1 & while [ ! -e \"$FILE\"/vortex-residuals.csv ] && kill -0 $!; do "
             "sleep 0.002; done; ",
             job.command("time.it_max=1"), "; second=$?; kill $!; wait $! && exit $second"));
  check_refusal(outcome, "another run is under way");
}

TEST_CASE("a snapshot that fails leaves a restart") {
  const Job job{example("sod"), "IO.it_save=20 IO.residuals_save=0 time.it_max=30"};
  const Json right = job();
  // There is room for the restart file, but not for a snapshot.
  job("IO.it_save=0 IO.restart_save=1 time.it_max=1");
  const Outcome outcome =
      job.shell("mkfifo \"$FILE\"/case.ini; GIVEN=$CASE; CASE=$FILE/case.ini; " +
                job.command("IO.output_basename=sod --resume") +
                " & { prlimit --pid $! --fsize=30000; cat \"$GIVEN\"; } >\"$CASE\"; wait $!");
  check_failure(outcome, "-000000020.h5 cannot be written");
  CHECK(job("--resume time.it_max=1")["steps"] == 20);
  CHECK(job("--resume")["checksum"] == right["checksum"]);
  CHECK(occurrences(job.text("sod.xdmf"), "<Time ") == 2);
}

TEST_CASE("a solid whose velocity changes at a restart moves on from where it was") {
  const Job job{
      example("sod"),
      "IO.it_save=0 initial_conditions.type=uniform solid_1.definition=analytical_rectangle "
      "solid_1.bc_type=2 "
      "solid_1.rectangle_axis=z solid_1.rectangle_center_x=5.8 solid_1.rectangle_center_y=0 "
      "solid_1.rectangle_edge_1=10 solid_1.rectangle_edge_2=99 --resume"};
  const auto wall = [&](const std::string& changes) {
    const Columns slice = job.slice(job(changes));
    return slice.at("x")[100] - slice.at("phi")[100];
  };
  CHECK(std::abs(wall("time.time_max=0.1 solid_1.velocity_x=-1") - 0.7) < 1e-12);
  CHECK(std::abs(wall("time.time_max=0.2 solid_1.velocity_x=0.5") - 0.75) < 1e-12);
  CHECK(std::abs(wall("time.time_max=0.25") - 0.75) < 1e-12);
  CHECK(std::abs(wall("time.time_max=0.26 solid_1.rectangle_center_x=5.74") - 0.74) < 1e-12);
}
