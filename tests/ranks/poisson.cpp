#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "ranks/launch.hpp"
#include "support/data.hpp"

namespace {

const std::string poisson = " \"$BIN\"/heddle-poisson ";

/// Solves on several ranks and without a launcher, and returns the former's transport.
std::string check_like_one(int ranks, const std::string& arguments,
                           const std::string& variables = "",
                           const std::filesystem::path& file = {}) {
  const Variable rounds("HEDDLE_TUNE_ROUNDS", "1"), iterations("HEDDLE_TUNE_ITERS", "1");
  const Outcome outcome =
      launch(concat("-n ", ranks, poisson, "--json ", arguments), variables, file);
  INFO(ranks << " ranks: " << arguments << ' ' << file << '\n' << outcome.err);
  REQUIRE(outcome.status == 0);
  const auto many = nlohmann::json::parse(outcome.out);
  const auto one = nlohmann::json::parse(run("heddle-poisson --json " + arguments, file).out);
  const auto gap = [&](const char* key) {
    return std::abs(many[key].get<double>() - one[key].get<double>());
  };
  CHECK(many["ranks"] == ranks);
  for (const char* key : {"elements", "unique_points", "geometry"}) CHECK(many[key] == one[key]);
  CHECK(gap("volume") < 1e-12 * one["volume"].get<double>());
  CHECK(gap("max_error") < 1e-10);
  CHECK(gap("iterations") <= 2 + 0.05 * one["iterations"].get<double>());
  return many["transport"];
}

}  // namespace

TEST_CASE("heddle-poisson gives one process's answer on real meshes") {
  const auto [ranks, name] = GENERATE(table<int, const char*>({{1, "ethier.re2"},
                                                               {2, "hemi.re2"},
                                                               {3, "tgv512.nmsh"},
                                                               {5, "eddy_inside.re2"},
                                                               {8, "periodic-torus-sector.msh"}}));
  const auto mesh = test_mesh(name);  // outside the CHECK, which would fail on a skip
  CHECK((check_like_one(ranks, "--lx 3 --mesh \"$FILE\"", "", mesh) == "none") == (ranks == 1));
}

TEST_CASE("heddle-poisson runs with empty ranks, and names a transport by its first name") {
  CHECK(check_like_one(3, "--box 1 --lx 5", "HEDDLE_GS_COMM=rma") == "MPIRMA");
}

TEST_CASE("ranks with threads keep MPIRMA where Open MPI has windows by messages alone") {
  // That component refuses MPI_THREAD_MULTIPLE. Open MPI 5 and other MPIs lack it.
  if (occurrences(run_line("env OMPI_MCA_osc=pt2pt ompi_info").out, "osc: pt2pt") == 0)
    SKIP("this MPI has no component pt2pt");
  CHECK(check_like_one(2, "--box 2 --lx 3",
                       "OMP_NUM_THREADS=2 OMPI_MCA_osc=pt2pt HEDDLE_GS_COMM=MPIRMA") == "MPIRMA");
}

TEST_CASE("heddle-poisson starts the runtime of a pinned transport") {
  const std::string name = GENERATE("SHMEM", "CAF");
  need_built(' ' + name + ',');
  CHECK(check_like_one(2, "--box 3 --lx 4", "HEDDLE_GS_COMM=" + name) == name);
}

TEST_CASE("heddle-poisson writes a piece for each rank, and a list of them") {
  const ScratchFile folder("-pieces");
  std::filesystem::create_directory(folder.path);
  const Outcome outcome = launch("-n 2" + poisson + "--box 2 --lx 3 --output \"$FILE\"",
                                 "HEDDLE_GS_COMM=MPI", folder.path / "a&b.vtu");
  CHECK(outcome.status == 0);
  CHECK(occurrences(outcome.out, "2, joined by MPI") == 1);
  for (const std::string rank : {"0", "1"}) {
    CHECK_THAT(contents(folder.path / "a&b.pvtu"),
               ContainsSubstring("Source=\"a&amp;b_" + rank + ".vtu\""));
    CHECK_THAT(contents(folder.path / ("a&b_" + rank + ".vtu")),
               ContainsSubstring("NumberOfCells=\"32\""));
  }
}

TEST_CASE("heddle-poisson refuses bad input once, on any number of ranks") {
  check_failure(launch("-n 3" + poisson + "--mesh absent.re2"), "absent.re2");
  check_failure(launch("-n 2" + poisson + "--box 400 --lx 128"), "64000000 elements at lx = 128");
  check_failure(launch("-n 2" + poisson + "--box 2 --max-iterations 3"),
                "stopped after 3 iterations");
  check_failure(launch("-n 2" + poisson + "--box 2", "HEDDLE_GS_TUNE=PIGEON"), "is not one of");
  CHECK(occurrences(launch("-n 2" + poisson + "--lx 1").err, "--lx: ") == 1);
}
