// The manual's whole programs print what their pages show, and that is right.
#include <cmath>

#include "programs/run.hpp"

namespace interface::of_tutorials {

void check_page(const std::string& page, const std::string& command,
                const std::filesystem::path& file = {}) {
  const Outcome outcome = run("tutorial-" + command, file);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(contents(HEDDLE_SOURCE_DIR "/docs/" + page),
             ContainsSubstring("```text title=\"output\"\n" + outcome.out + "```"));
}

TEST_CASE("the first project") { check_page("getting-started.md", "eigenvalues"); }

TEST_CASE("the tutorial of small matrices") {
  check_page("tutorials/small-matrices.md", "deformation");
}

TEST_CASE("the tutorial of a Poisson solve") {
  check_page("tutorials/poisson.md", R"(duct "$FILE")",
             HEDDLE_SOURCE_DIR "/examples/duct/pipe.msh");
}

TEST_CASE("the tutorial of a flow has Rayleigh's pitot pressure at its nose") {
  const ScratchFile table(".csv");
  check_page("tutorials/flow.md", R"(ellipse "$FILE")", table.path);
  std::ifstream rows(table.path);
  std::string header;
  std::getline(rows, header);
  double highest = 0, x = 0, y = 0, z = 0, p = 0, phi = 0;
  for (char comma = 0; rows >> x >> comma >> y >> comma >> z >> comma >> p >> comma >> phi;)
    if (phi < 0) highest = std::max(highest, p);
  CHECK(std::abs(highest / 5.6404 - 1) < 0.04);
}

}  // namespace interface::of_tutorials
