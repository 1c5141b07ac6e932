// heddle-tune, and the programs that read its profiles. With no budget it runs one search a family.
#include <heddle/backends/json/profile.hpp>
#include <heddle/batched/detail/knob_table.hpp>

#include "programs/run.hpp"

namespace tune_tests {

using heddle::json::read_profile;
using heddle::tune::Profile;

const char* const shipped_profile = HEDDLE_SOURCE_DIR "/examples/tune/shipped.json";

Outcome tune(const std::string& arguments, const ScratchFile& file) {
  return run("heddle-tune --budget 0 --output \"$FILE\" " + arguments, file.path);
}

TEST_CASE("heddle-tune searches every family, and heddle-poisson then repeats itself") {
  const ScratchFile file(" a profile.json");
  const Variable variable("HEDDLE_PROFILE", file.path.c_str());
  const Outcome outcome = tune("", file);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, ContainsSubstring(" s left: blas/gemm") && !ContainsSubstring("warning"));
  CHECK_THAT(outcome.out, ContainsSubstring("before (us)") && ContainsSubstring("\nbatched  "));
  const Profile profile = read_profile(file.path);
  REQUIRE(profile.tables.size() == 4);
  for (const Profile::Table& table : profile.tables) {
    CHECK(table.hardware.cpu == heddle::tune::detail::this_cpu());
    CHECK(!table.compiler.empty());
    const Profile::Entry& entry = table.entries.begin()->second;
    CHECK((entry.seconds.size() > 1 && entry.seconds.at(entry.value) > 0));
  }
  CHECK_THAT(run("heddle-info").out, ContainsSubstring("1 entries for "));

  // The report names the kernel in double. The preconditioner's, in float, may be another.
  const auto helmholtz = profile.tables[0].entries.lower_bound("sem/helmholtz/f64/");
  REQUIRE(helmholtz != profile.tables[0].entries.end());
  const Variable verbose("HEDDLE_LOG_LEVEL", "2");
  const auto solve = [&] {
    const Outcome solved = run("heddle-poisson --json --tolerance 1e-2");
    CHECK_THAT(solved.err, ContainsSubstring("from the profile") && !ContainsSubstring("search"));
    const auto result = nlohmann::json::parse(solved.out);
    CHECK(result["policy"] == helmholtz->second.value);
    return result["max_error"].get<double>();
  };
  CHECK(solve() == solve());
}

TEST_CASE("heddle-tune keeps the entries that it does not search, and ignores pins") {
  const ScratchFile file(".json");
  std::filesystem::copy(HEDDLE_SOURCE_DIR "/tests/tune/version1.json", file.path);
  const Profile before = read_profile(file.path);
  REQUIRE(tune("BLAS --gemm 20,30,40 --batch 9", file).status == 0);
  const Variable pin("HEDDLE_AUTOTUNE", "reference");
  CHECK_THAT(tune("--lx 3 --points 1000 sem", file).err, ContainsSubstring("AUTOTUNE is ignored"));

  Profile after = read_profile(file.path);
  for (const Profile::Table& table : before.tables) {
    for (const auto& [key, entry] : table.entries) {
      CHECK(after.table(table.family, table.hardware).entries.at(key) == entry);
    }
  }
  CHECK_THAT(contents(file.path),
             ContainsSubstring("blas/gemm/f64/20x30x40/batch16/") &&
                 ContainsSubstring("sem/helmholtz/f64/lx3/stored/points1024/"));
}

TEST_CASE("heddle-tune saves the flow kernel's shape") {
  const ScratchFile file(".json");
  REQUIRE(tune("flow --block 16 --weno 3", file).status == 0);
  CHECK_THAT(contents(file.path), ContainsSubstring("flow/residual/f64/order3/inviscid/16x16x16/"));
}

TEST_CASE("the programs refuse a damaged or newer profile, and leave it alone") {
  const ScratchFile file(".json");
  const Variable variable("HEDDLE_PROFILE", file.path.c_str());
  check_refusal(run("heddle-poisson"), file.path.string() + "\" cannot be read: No such file");
  for (const std::string text : {"notes", R"({"format": "heddle-profile", "version": 2})"}) {
    std::ofstream(file.path) << text;
    check_refusal(tune("sem", file), file.path.string() + "\" cannot be read");
    check_refusal(run("heddle-info"), text == "notes" ? "not JSON" : "newer");
    CHECK(contents(file.path) == text);
  }
}

TEST_CASE("heddle-tune refuses wrong arguments before it searches") {
  const ScratchFile file(".json");
  check_refusal(run("heddle-tune sem"), "--output must name");
  check_refusal(run("heddle-tune --output /no/such/folder/p.json"), "cannot be written: No such");
  check_refusal(tune("--gemm 8,8", file), "--gemm takes M,N,K");
  CHECK_THAT(tune("fluid", file).err, ContainsSubstring("sem,blas,batched,flow"));
  CHECK(!std::filesystem::exists(file.path));
}

TEST_CASE("the shipped header is what its profile generates") {
  const Outcome outcome = run("heddle-tune --header \"$FILE\"", shipped_profile);
  CHECK(outcome.err.empty());
  CHECK((outcome.out == contents(HEDDLE_SOURCE_DIR "/include/heddle/batched/detail/shipped.hpp")));

  // Nothing was filled in from the header itself.
  namespace detail = heddle::batched::detail;
  Profile profile = read_profile(shipped_profile);
  for (const bool gpu : {false, true}) {
    const auto rows =
        detail::knob_rows(profile.table("batched", {"any", "any", gpu ? "any" : ""}), "");
    const auto applies = [&](const detail::KnobInfo& knob) { return knob.applies(gpu); };
    CHECK(std::ssize(rows) == 4 * std::ranges::count_if(detail::knob_table, applies));
    for (const auto& row : rows) CHECK(std::ranges::min(row.values) != detail::KnobInfo::unset);
  }
}

TEST_CASE("any profile gives a whole header, in which its texts stay text") {
  const ScratchFile file(".json");
  Profile profile;
  Profile::Table& table = profile.table("batched", {"a\"b\nc", "avx2"});
  table.note = "ends in \\";
  const auto generate = [&](const char* value) {
    table.entries["batched/f32/gebrd_block_size/n128"] = {value};
    heddle::json::write_profile(profile, file.path);
    return run("heddle-tune --header \"$FILE\"", file.path);
  };
  CHECK_THAT(generate("7").out,
             ContainsSubstring("// \"ends in \\134\"\n") &&
                 ContainsSubstring("{ScalarType::f32, &Knobs::gebrd_block_size, {-1, 7, -1,") &&
                 ContainsSubstring("{\"any\", \"any\", \"\", shipped_rows_0},\n"
                                   "    {\"a\\042b\\012c\", \"avx2\", \"\", shipped_rows_1},\n"
                                   "    {\"any\", \"any\", \"any\", shipped_rows_2},"));
  check_refusal(generate("7}"), "is \"7}\", but must be an integer");
}

}  // namespace tune_tests
