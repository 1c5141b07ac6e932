#include <fstream>

#include "programs/run.hpp"

namespace {

constexpr const char* two_families = R"(isa: avx256
blocksizes: {mr-in-mc: 10, kc: 100, kc-max: 120}
families:
- &first
  family: down
  preset: gemm_fma_bc_blocks
  vectorize: m
  unroll: 2
  m: 2..3
  n: [4, 5]
  schedule: ['RAW:data:vreg:::4']
- <<: *first
  family: across
  vectorize: n
  m: [3, 6]
  n: 2
  default: 6x2
  params: {order: knm}
)";

struct YamlFolder : ScratchFile {
  YamlFolder() : ScratchFile("-ukrgen") { std::filesystem::create_directory(path); }

  Outcome read(const std::string& text, const std::string& more = "--dry-run") const {
    std::ofstream(path / "in.yaml") << text;
    return run(R"(heddle-ukr blis --dgemm-config "$FILE/in.yaml" --out-dir "$FILE/out" )" + more,
               path);
  }

  Outcome changed(const std::string& from, const std::string& to) const {
    std::string text = two_families;
    return read(text.replace(text.find(from), from.size(), to));
  }
};

}  // namespace

TEST_CASE("heddle-ukr reads ukrgen's families, sizes and defaults") {
  const YamlFolder folder;
  const std::string expected =
      "heddle_avx2\n"
      "2 tiles like Microkernel<isa::Avx2, double, Tile<2, 6, Along::n>, Broadcast, 2>\n"
      "3 tiles like Microkernel<isa::Avx2, double, Tile<2, 4>, Broadcast, 2>\n"
      "skipped for double along m, because it needs more registers than there are: 3x5\n"
      "these steer only ukrgen's own generator, and have no effect: order, schedule\n";
  CHECK(folder.read(two_families).out == expected);
  CHECK(folder.changed("isa: avx256", "\xEF\xBB\xBF# typed\r\n\r\nISA: AVX256 ").out == expected);
  CHECK(folder.changed("6x2", "'6 X 2'").out == expected);

  CHECK_THAT(folder
                 .read("{isa: rvv, isa-params: {rvv-LMUL: '2'}, preset: gemm_fma_vf, vectorize: m, "
                       "m: 2, n: 7}")
                 .out,
             ContainsSubstring(
                 "1 tiles like Microkernel<isa::Rvv<2>, double, Tile<2, 7>, VectorScalar, 1>"));
  // The ratios give 1+1, 1+2, 2+2 and 2+4.
  CHECK_THAT(folder
                 .read("{isa: sme, split: m, split-ratios: '1:1..2', n: 4, default: 2+4x4, "
                       "parts: [{preset: gemm_fopa_bc_vindex, m: 1..2}, {preset: gemm_fma_bc}]}")
                 .out,
             ContainsSubstring(
                 "3 tiles like Microkernel<isa::Sme, double, Tile<4, 2, Along::n>, Split<4>, 1>") &&
                 ContainsSubstring("must be 2, 4 or 8: 1+1x4\n"));
}

TEST_CASE("heddle-ukr names what is wrong with ukrgen's files") {
  const YamlFolder folder;
  check_refusal(folder.changed("unroll", "unrol"), "in.yaml: a key of a family is \"unrol\"");
  check_refusal(folder.changed("unroll: 2", "unroll: 2\n  Unroll: 4"), "is given twice");
  check_refusal(folder.changed("avx256", "riscv64"), "must be one of avx256");
  check_refusal(folder.changed("_blocks", "_widen"), "must be one of gemm_fma_bc,");
  check_refusal(folder.changed("2..3", "3..2"), "ends before it starts");
  check_refusal(folder.changed("2..3", "2-3"), "a range such as 1..4");
  check_refusal(folder.changed("6x2", "5x2"), "not among its family's sizes");
  check_refusal(folder.changed("kc-max: 120", "kc-max: 90"), "kc-max must not be below kc");
  check_refusal(folder.changed("[4, 5]", "[4, 5"), "error at line");
  check_refusal(folder.changed("isa: avx256", ""), "no file says \"isa\"");
  check_refusal(folder.read("a: &a [*a]"), "nested too deeply");
  std::ofstream(folder.path / "pack.yaml") << "isa: neon\n";
  check_refusal(folder.read(two_families, R"(--dpackm-config "$FILE/pack.yaml")"),
                "another file is for");
  check_refusal(folder.read(two_families, "--author 'two\nlines'"), "one line");
  CHECK(!std::filesystem::exists(folder.path / "out"));
}

#ifdef __x86_64__
TEST_CASE("heddle-ukr writes a configuration from ukrgen's files") {
  const YamlFolder folder;
  REQUIRE(folder.read(two_families, R"(--config-name own --author '@name@ $1 \' -j 2)").status ==
          0);
  CHECK_THAT(contents(folder.path / "out/config/own/bli_cntx_init_own.c"),
             ContainsSubstring("// Written by heddle-ukr for @name@ $1 \\.\n") &&
                 ContainsSubstring("double_blocks[] = { 10, 100, 200, 10, 120, 200 }"));
  CHECK_THAT(contents(folder.path / "out/kernels/own/3/bli_own_double_0.s"),
             ContainsSubstring("vfmadd"));
}
#endif

TEST_CASE("heddle-ukr clones the tree that a URL names") {
  const YamlFolder folder;
  if (run_line("git --version").status != 0) SKIP("it needs git");
  REQUIRE(run_line(R"(git init -q "$FILE/a b;c" && git -C "$FILE/a b;c" -c user.name=test )"
                   "-c user.email=test@example.invalid commit -q --allow-empty -m empty",
                   folder.path)
              .status == 0);
  check_refusal(folder.read(two_families, R"(--from-git "file://$FILE/a b;c")"),
                "it lacks config_registry");
  CHECK_THAT(folder.read(two_families, "--from-git=--version").err,
             ContainsSubstring("'--version' does not exist"));
}

TEST_CASE("heddle-ukr models loops on a CPU") {
  if (run_line("llvm-mca-19 --version").status != 0) SKIP("it needs llvm-mca-19");
  check_refusal(run("heddle-ukr search avx2 --cpu 'a b'"), "one of LLVM's names");
#ifdef __x86_64__
  // Haswell issues two multiply-adds in a cycle, and each takes five.
  CHECK_THAT(run("heddle-ukr show avx2 --tile 1x2 --unroll 1 --cpu haswell").out,
             ContainsSubstring("modelled: 5.") && ContainsSubstring(" cycles, 19.") &&
                 ContainsSubstring("eeeeeE"));
  const std::string ranked = run("heddle-ukr search avx2 --unroll 4 --cpu haswell").out;
  CHECK_THAT(ranked, ContainsSubstring("broadcast      2x6     4       0         24."));
  CHECK(ranked.find(" 2x6 ") < ranked.find(" 1x8 "));
  check_refusal(run("heddle-ukr show avx2 --distance 13"), "must be from 0 to 12 for this tile");
#endif
}
