#include <fstream>

#include "programs/run.hpp"

TEST_CASE("heddle-ukr lists the instruction sets and a family") {
  const Outcome isas = run("heddle-ukr isas");
  for (const char* name :
       {"portable", "avx2", "avx512", "neon", "sve", "sme", "rvv-m1", "rvv-m2"}) {
    CHECK_THAT(isas.out, ContainsSubstring(concat(name, ' ')));
  }
  // v (s + 1) + 1 <= 16 has 14 + 6 + 4 + 2 + 2 + 1 + 1 solutions.
  const Outcome family = run("heddle-ukr list AVX2 --type f32");
  CHECK(std::ranges::count(family.out, '\n') == 1 + 30);
  CHECK_THAT(family.out, ContainsSubstring("2x6     16 x 6          15         1.50  default\n"));
}

TEST_CASE("heddle-ukr shows a kernel's loop, and finds a spill") {
  const std::string show = "heddle-ukr show portable --tile 2x3 --unroll 2";
  CHECK_THAT(run(show).out, ContainsSubstring("chosen     broadcast") &&
                                ContainsSubstring("registers: 9 of 16") &&
                                ContainsSubstring(" 12 multiply-adds, 0 spills\n"));
#ifdef __x86_64__
  std::string few_registers = " --compiler g++";
  for (int n = 6; n < 16; ++n) few_registers += concat(" --flag=-ffixed-xmm", n);
  CHECK_THAT(run(show + few_registers).out, ContainsSubstring("of its instructions spill"));
#endif
}

TEST_CASE("heddle-ukr checks and times a kernel") {
  const Outcome outcome = run("heddle-ukr check portable --tile 3x2 --along n");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, ContainsSubstring("2 x 6: ") && ContainsSubstring(" 0 wrong; ") &&
                              ContainsSubstring("GFLOP/s"));
}

TEST_CASE("heddle-ukr refuses a kernel that cannot be") {
  check_refusal(run("heddle-ukr list mmx"), "must be one of portable");
  check_refusal(run("heddle-ukr show avx2 --tile 4x4"), "more registers than there are");
  check_refusal(run("heddle-ukr show avx2 --operation by-lane"), "must be one of broadcast");
  check_refusal(run("heddle-ukr show portable --compiler /no/such/c++"), "cannot be started");
}

TEST_CASE("heddle-ukr writes a configuration of BLIS") {
  const ScratchFile folder("-blis");
  std::filesystem::create_directory(folder.path);
  const auto write = [&](const std::string& description, const std::string& more = "") {
    std::ofstream(folder.path / "in.json") << description;
    return run(R"(heddle-ukr blis "$FILE/in.json" --output "$FILE/out" )" + more, folder.path);
  };
  const std::string usual = R"({"isa": "portable", "families": [{"type": "double"}]})";

  check_refusal(write(R"({"isa": "portable"})"), "\"families\" is missing");
  check_refusal(write(R"({"isa": "sve", "ISA": "neon"})"), "is given twice");
  check_refusal(write(R"({"isa": "sve", "families": [{"typ": "s"}]})"), "must be one of type");
  check_refusal(write("{\n\"isa\" \"sve\"}"), "line 2");
  check_refusal(write(usual, "--name 'a b'"), "must be up to 40 small letters");
  check_refusal(write(usual, "--tree \"$FILE\""), "is not a source tree of BLIS 2");
  CHECK(!std::filesystem::exists(folder.path / "out"));

  CHECK(
      write("// typed by hand\r\n{\"ISA\": \" Portable\", \"Families\": [{\"Type\": \"F64\"}]}\r\n",
            "--dry-run")
          .out == write(usual, "--dry-run").out);

  const Outcome outcome = write(usual, "--name mine");
  CHECK_THAT(outcome.out, ContainsSubstring("30 tiles"));
  CHECK_THAT(contents(folder.path / "out/kernels/mine/3/bli_kernels_mine.s"),
             ContainsSubstring("bli_mine_select:"));
  CHECK_THAT(contents(folder.path / "out/config/mine/bli_cntx_init_mine.c"),
             ContainsSubstring("void bli_cntx_init_mine("));
  check_refusal(write(usual), "is not an empty folder");
}

TEST_CASE("each instruction set has a description") {
  std::istringstream isas(run("heddle-ukr isas").out);
  for (std::string line; std::getline(isas, line);) {
    const std::string name = line.substr(0, line.find(' '));
    const Outcome outcome =
        run("heddle-ukr blis --dry-run \"$FILE\"",
            concat(HEDDLE_SOURCE_DIR "/examples/ukr/descriptions/", name, ".json"));
    CHECK_THAT(outcome.out, ContainsSubstring("float") && ContainsSubstring("double"));
  }
}
