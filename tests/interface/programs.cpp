#include <nlohmann/json.hpp>

#include "programs/run.hpp"

namespace interface::of_programs {

/// Runs a program that must succeed. $FILE is the given folder, and $SOURCE is Heddle's.
std::string output_of(const std::string& command, const ScratchFile& folder) {
  std::filesystem::create_directories(folder.path);
  const Variable source("SOURCE", HEDDLE_SOURCE_DIR);
  const Outcome outcome = run(command, folder.path);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

void check_keys(const std::string& text, std::initializer_list<const char*> keys) {
  const auto object = nlohmann::json::parse(text);
  for (const char* key : keys) {
    INFO(key);
    CHECK(object.contains(key));
  }
}

TEST_CASE("the flags of heddle-poisson") {
  const ScratchFile folder("-poisson");
  check_keys(
      output_of(
          R"(heddle-poisson --box 2 --lx 4 --tolerance 1e-6 --max-iterations 99 --preconditioner multigrid --output "$FILE/u.vtu" --json)",
          folder),
      {"elements", "lx", "dimension", "preconditioner", "volume", "unique_points", "geometry",
       "policy", "space", "threads", "ranks", "transport", "iterations", "max_error",
       "setup_seconds", "solve_seconds", "operator_points_per_second",
       "iteration_points_per_second"});
  CHECK(exists(folder.path / "u.vtu"));
  CHECK(!output_of(R"(heddle-poisson --lx 4 --mesh "$SOURCE/tests/fuzz/cubes2.msh")", folder)
             .empty());
}

TEST_CASE("the flags of heddle-navier-stokes") {
  const ScratchFile folder("-navier-stokes");
  check_keys(
      output_of(
          R"(heddle-navier-stokes ethier --box 1 --lx 4 --reynolds 5 --dt 0.01 --end 0.02 --tolerance 1e-6 --reports 1 --output "$FILE/u.nek5000" --json)",
          folder),
      {"steps", "dt", "history", "seconds", "pressure_iterations", "velocity_iterations",
       "max_error"});
}

TEST_CASE("the flags of heddle-eig") {
  const ScratchFile folder("-eig");
  create_directories(folder.path);
  std::ofstream(folder.path / "a.mtx") << "%%MatrixMarket matrix array real general\n1 1\n2\n";
  check_keys(
      output_of(R"(heddle-eig "$FILE/a.mtx" --svd --precision f32 --output "$FILE/a" --json)",
                folder),
      {"file", "problem", "type", "rows", "columns", "space", "kernel", "matrices"});
  CHECK(exists(folder.path / "a-s.npy"));
  CHECK(!output_of(R"(heddle-eig "$FILE/a.mtx" --triangle upper)", folder).empty());
}

TEST_CASE("the flags of heddle-flow") {
  if (!std::filesystem::exists(HEDDLE_PROGRAM_DIR "/heddle-flow")) SKIP("it was not built");
  const ScratchFile folder("-flow");
  check_keys(
      output_of(
          R"(heddle-flow "$SOURCE/examples/flow/cases/sod.ini" --set time.it_max=1 --output-dir "$FILE" --max-wall-time 100 --timings --json)",
          folder),
      {"time",        "steps",        "finished",  "blocks",         "cells",
       "mass",        "momentum",     "energy",    "kinetic_energy", "min_density",
       "max_density", "min_pressure", "checksum",  "kernel",         "space",
       "threads",     "ranks",        "transport", "seconds",        "cell_stages_per_second"});
  CHECK(!is_empty(folder.path));
  for (const std::string flag : {"--resume", "--overwrite"}) {
    CHECK(
        !output_of(
             R"(heddle-flow "$SOURCE/examples/flow/cases/sod.ini" --set time.it_max=1 --output-dir "$FILE" )" +
                 flag,
             folder)
             .empty());
  }
}

TEST_CASE("the flags of heddle-tune") {
  const ScratchFile folder("-tune");
  output_of(
      R"(heddle-tune sem blas flow --output "$FILE/p.json" --budget 0 --tie 10 --lx 4 --points 4096 --gemm 8,8,8 --batch 4 --block 8 --weno 3)",
      folder);
  CHECK_THAT(contents(folder.path / "p.json"),
             ContainsSubstring("lx4") && ContainsSubstring("8x8x8"));
  CHECK_THAT(output_of(R"(heddle-tune --header "$SOURCE/examples/tune/shipped.json")", folder),
             ContainsSubstring("namespace"));
}

TEST_CASE("the flags of heddle-ukr and heddle-info") {
  const ScratchFile folder("-ukr");
  CHECK_THAT(output_of("heddle-info", folder), ContainsSubstring("HEDDLE_PROFILE"));
  CHECK_THAT(output_of("heddle-ukr isas --emulate", folder), ContainsSubstring("portable"));
  CHECK_THAT(
      output_of(
          R"(heddle-ukr show portable --type float --operation broadcast --tile 1x2 --along n --unroll 1 --assembly --compiler c++ --flag=-O1 --source "$SOURCE")",
          folder),
      ContainsSubstring("mul"));
  CHECK_THAT(
      output_of(
          R"(heddle-ukr blis "$SOURCE/examples/ukr/descriptions/portable.json" --name own --output "$FILE/out" --dry-run)",
          folder),
      ContainsSubstring("own, for caches"));
  check_refusal(
      run(R"(heddle-ukr blis --sgemm-config "$FILE/s.yaml" --dgemm-config d --spackm-config s --dpackm-config d --from-dir blis --out-dir out --config-name own --author A -j 1 --mca llvm-mca)",
          folder.path),
      "s.yaml: it is not a file");
  check_refusal(run(R"(heddle-ukr blis --tree "$FILE" ")" HEDDLE_SOURCE_DIR
                    R"(/examples/ukr/descriptions/portable.json")",
                    folder.path),
                "is not a source tree of BLIS");
}

TEST_CASE("the operators' example and the tutorial of a kernel run") {
  CHECK_THAT(run("heddle-quickstart").out, ContainsSubstring("the fastest in a search"));
  CHECK_THAT(run("heddle-custom-policy").out,
             ContainsSubstring("  POINT_BY_POINT: ") && !ContainsSubstring("dropped"));
}

TEST_CASE("the example with Kokkos Kernels fits its parabolas, and races both libraries") {
  if (!std::filesystem::exists(HEDDLE_PROGRAM_DIR "/heddle-with-kokkos-kernels")) {
    SKIP("Kokkos Kernels was not found");
  }
  const Outcome outcome = run("heddle-with-kokkos-kernels");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("KOKKOS_BATCHED") && !ContainsSubstring("dropped"));
}

}  // namespace interface::of_programs
