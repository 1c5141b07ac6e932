#include <fstream>
#include <nlohmann/json.hpp>

#include "programs/run.hpp"
#include "support/data.hpp"

namespace navier_stokes_tests {

nlohmann::json flow(const std::string& arguments, const std::filesystem::path& file = {}) {
  const Variable untimed("HEDDLE_AUTOTUNE", "ALONG_I"), once("HEDDLE_TUNE_ITERS", "1");
  const Outcome outcome = run("heddle-navier-stokes --json " + arguments, file);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

TEST_CASE("heddle-navier-stokes converges spectrally on Ethier's flow") {
  double last = 10;
  for (const int lx : {4, 6, 8, 10}) {
    const double error = flow(concat("ethier --end 0.02 --mesh \"$FILE\" --lx ", lx),
                              test_mesh("ethier.re2"))["max_error"];
    CHECK(error < last / 50);
    last = error;
  }
}

TEST_CASE("heddle-navier-stokes is of third order in time") {
  const auto error = [](double dt) -> double {
    return flow(concat("ethier --box 1 --lx 14 --reynolds 1 --end 0.1 --dt ", dt))["max_error"];
  };
  CHECK(error(0.01) / error(0.005) > 7);
}

TEST_CASE("heddle-navier-stokes follows the spectral solution of the Taylor-Green vortex") {
  std::ifstream table(test_data("flow-reference") / "spectral_Re1600_512.gdiag");
  std::array<double, 4> row{};  // time, energy, its rate, enstrophy
  for (std::string line; row[0] < 0.999 && std::getline(table, line);)
    std::istringstream(line) >> row[0] >> row[1] >> row[2] >> row[3];
  const auto found = flow("taylor-green --box 4 --end 1")["history"].back();
  CHECK(std::abs((0.125 - found["energy"].get<double>()) / (0.125 - row[1]) - 1) < 0.05);
  CHECK(std::abs(found["enstrophy"].get<double>() / row[3] - 1) < 1e-3);
}

TEST_CASE("heddle-navier-stokes refuses bad input, and keeps earlier output") {
  const Variable quiet("HEDDLE_LOG_LEVEL", "0");
  const ScratchFile folder("-navier-stokes");
  create_directories(folder.path);
  const std::string writes = "--box 2 --lx 3 --end 0.1 --output \"$FILE/a.nek5000\"";
  flow(writes, folder.path);
  CHECK(exists(folder.path / "a0.f00001"));
  check_refusal(run("heddle-navier-stokes " + writes, folder.path), "must not exist yet");
  check_refusal(run("heddle-navier-stokes --output /no/such/a.nek5000"), "does not exist");
  check_refusal(run("heddle-navier-stokes --box 200"), "GB of memory");
  CHECK(run("heddle-navier-stokes --box 2 --lx 4 --dt 9 --end 900").status != 0);
}

}  // namespace navier_stokes_tests
