// The programs, run as a user would.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include <heddle/info.hpp>

#include "programs/run.hpp"
#include "support/data.hpp"

namespace {

nlohmann::json poisson(const std::string& arguments, const std::filesystem::path& file = {}) {
  const Outcome outcome = run("heddle-poisson --json " + arguments, file);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

}  // namespace

TEST_CASE("heddle-poisson converges spectrally on its box") {
  double last = 1;
  for (const int lx : {3, 6, 9}) {
    const auto result = poisson(concat("--box 3 --lx ", lx));
    CHECK(result["elements"] == 27);
    CHECK(result["ranks"] == 1);
    CHECK(result["transport"] == "none");
    CHECK(result["unique_points"] == std::pow(3 * lx - 2, 3));
    CHECK(std::abs(result["volume"].get<double>() - 1) < 1e-13);
    CHECK(result["iterations"] > 5);
    CHECK(result["policy"].get<std::string>().ends_with(')'));  // a tuned kernel has a shape
    CHECK(result["max_error"] < last / 100);
    last = result["max_error"];
  }
}

TEST_CASE("heddle-poisson solves on real meshes") {
  const auto [file, elements, points] =
      GENERATE(table<const char*, int, int>({{"ethier.re2", 32, 997},
                                             {"eddy_inside.re2", 288, 8217},
                                             {"conj_ht.re2", 192, 5625},
                                             {"hemi.re2", 2042, 60856},
                                             {"tgv512.nmsh", 512, 13824},
                                             {"periodic-torus-sector.msh", 36, 1089}}));
  const auto coarse = poisson("--lx 4 --mesh \"$FILE\"", test_mesh(file));
  CHECK(coarse["elements"] == elements);
  CHECK(coarse["unique_points"] == points);
  CHECK(coarse["max_error"] < 1e-2);
  if (elements > 1000) return;
  CHECK(poisson("--lx 6 --mesh \"$FILE\"", test_mesh(file))["max_error"] <
        coarse["max_error"].get<double>() / 30);
}

TEST_CASE("heddle-poisson solves a plane problem on a plane mesh") {
  const auto [file, area] =
      GENERATE(table<const char*, double>({{"kov_stokes.rea", 3}, {"lowMach_test.re2", 2}}));
  const auto result = poisson("--mesh \"$FILE\"", test_mesh(file));
  CHECK(result["dimension"] == 2);
  CHECK(std::abs(result["volume"].get<double>() - area) < 1e-12);
  CHECK(result["max_error"] < 1e-8);
}

TEST_CASE("heddle-poisson's multigrid gives Jacobi's answer in a tenth of the iterations") {
  const auto fast = poisson("--box 4"), slow = poisson("--box 4 --preconditioner Jacobi");
  CHECK((fast["preconditioner"] == "multigrid" && slow["preconditioner"] == "jacobi"));
  CHECK(10 * fast["iterations"].get<int>() < slow["iterations"]);
  CHECK(std::abs(fast["max_error"].get<double>() - slow["max_error"].get<double>()) < 1e-11);
}

TEST_CASE("heddle-poisson prints kernel, error and rate, and writes for ParaView") {
  const ScratchFile file(".vtu");
  const Variable pin("HEDDLE_AUTOTUNE", "reference");
  const Outcome outcome = run("heddle-poisson --box 2 --lx 3 --output \"$FILE\"", file.path);
  CHECK(outcome.status == 0);
  for (const char* part : {"kernel     REFERENCE", "max error", "million points a second"}) {
    CHECK_THAT(outcome.out, ContainsSubstring(part));
  }
  CHECK_THAT(contents(file.path), ContainsSubstring("NumberOfCells=\"64\""));
}

TEST_CASE("heddle-poisson refuses bad input in one sentence") {
  const ScratchFile file(".re2");
  check_refusal(run("heddle-poisson --mesh \"$FILE\"", file.path), file.path.filename());
  std::ofstream(file.path) << "#v002";
  check_refusal(run("heddle-poisson --mesh \"$FILE\"", file.path), "truncated");
  check_refusal(run("heddle-poisson --box 400 --lx 128"), "GB of memory");
  check_refusal(run("heddle-poisson --output /no/such/folder/u.vtu"), "does not exist");
  CHECK(run("heddle-poisson --lx 1").status != 0);

  const Variable quiet("HEDDLE_LOG_LEVEL", "0");
  check_refusal(run("heddle-poisson --box 2 --max-iterations 3"), "stopped after 3 iterations");
  const Variable malformed("HEDDLE_TUNE_ITERS", "16x");
  check_refusal(run("heddle-poisson"), "HEDDLE_TUNE_ITERS");
}

TEST_CASE("heddle-info lists every setting, and warns of an unknown one") {
  const Variable known("HEDDLE_TUNE_ROUNDS", "17"), unknown("HEDDLE_LOGLEVEL", "2");
  const Outcome outcome = run("heddle-info");
  CHECK(outcome.status == 0);
  for (const auto& setting : heddle::all_settings())
    CHECK_THAT(outcome.out, ContainsSubstring(std::string(setting.name)));
  CHECK_THAT(outcome.out, ContainsSubstring("17 (environment)") && ContainsSubstring("simd"));
  const bool has_mpi = outcome.out.find("single process") == std::string::npos;
  CHECK_THAT(outcome.out, ContainsSubstring(has_mpi ? "MPI, NEIGHBOUR, CRYSTAL, MPIRMA, SHM,"
                                                    : "transports            none"));
  CHECK(outcome.err ==
        "heddle: warning: HEDDLE_LOGLEVEL is not a setting; the nearest is HEDDLE_LOG_LEVEL\n");
}
