// Profiles as files.
#include <catch2/generators/catch_generators.hpp>
#include <regex>

#include <heddle/backends/json/profile.hpp>
#include <heddle/batched/detail/tuning.hpp>

#include "tune/race.hpp"

namespace {

namespace fs = std::filesystem;

const char* const version1 = HEDDLE_SOURCE_DIR "/tests/tune/version1.json";

std::string edited(const char* pattern, const char* replacement) {
  return std::regex_replace(contents(version1), std::regex(pattern), replacement);
}

tune::Profile read_text(const std::string& text) {
  const ScratchFile file("given.json");
  std::ofstream(file.path, std::ios::binary) << text;
  return json::read_profile(file.path);
}

}  // namespace

TEST_CASE("a profile of version 1 keeps its meaning") {
  const tune::Profile profile = json::read_profile(version1);
  REQUIRE(profile.tables.size() == 3);
  const tune::Profile::Table& sem = profile.tables[0];
  CHECK(sem.hardware == tune::Hardware{"AMD EPYC, cpu family 25, model 1", "avx2"});
  CHECK(sem.compiler == "GCC 12.2.0");
  CHECK(sem.entries.at("sem/helmholtz/f64/lx8/stored/points262144/OpenMP-2") ==
        tune::Profile::Entry{"ACROSS(prefetch=1, isa=avx2)",
                             {{"ACROSS(prefetch=0, isa=avx2)", tune::detail::never},
                              {"ACROSS(prefetch=1, isa=avx2)", 0.00025}}});

  using batched::detail::Tuning;
  const Variable file("HEDDLE_PROFILE", version1);
  CHECK(Tuning(8, false, {}, "sm_90").at(128).ormqr_block_size == 48);
  CHECK(Tuning(4, false, {}, "sm_90").at(1).eigh_warp_up_to == 23);
  CHECK_THAT(Tuning(8, true, {}, "sm_90").describe(513), ContainsSubstring("FUSED_CTA (profile)"));
}

TEST_CASE("a profile survives its file, whatever its texts hold") {
  tune::Profile profile = json::read_profile(version1);
  profile.tables[0].note = "\"}, \\ // a\ttab, a\nline and \xc3\xa9";
  profile.table("toy", {"a \"CPU\"", "isa"}).entries["toy/\"key\""] = {"*/", {{"\\", 1.0 / 3}}};
  const ScratchFile file(".json");
  json::write_profile(profile, file.path);
  CHECK(json::read_profile(file.path) == profile);
}

TEST_CASE("a profile may be saved as editors and people do") {
  const tune::Profile right = json::read_profile(version1);
  CHECK(read_text("\xEF\xBB\xBF" + edited("\n", " \r\n\r\n")) == right);
  CHECK(read_text("// ours\n" + edited("\"entries\"", "/* timed */ \"entries\"")) == right);
  CHECK(read_text(edited("\"value\":\"48\"", "\"value\": 48.0")) == right);
  CHECK(read_text(edited("\"avx2\"", "\" AVX2 \"")) == right);
  CHECK(read_text(edited("toy/sum", "Toy/Sum")).tables[2].entries.contains("toy/sum"));
}

TEST_CASE("a damaged or newer profile is an error that names the file and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>(
      {{"", "it is not JSON"},
       {contents(version1).substr(0, 400), "it is not JSON"},
       {"[1]", "its \"format\" is not"},
       {edited("\"version\": 1", "\"version\": 2"), "it has version 2, which is newer"},
       {edited("\"version\": 1", "\"version\": 1.5"), "its \"version\" must be a whole number"},
       {edited("\"isa\"", "\"is\""), "table 1 has no \"isa\""},
       {edited("\"FAST\",", "true,"), "\"value\" of toy/sum must be text"},
       {edited("2e-06", "-1"), "the seconds of SLOW in toy/sum must be a number from 0"},
       {edited("\"SLOW\"", "\"FAST\""), "FAST is given twice"},
       {edited("toy/sum", "sem/sum"), "\"sem/sum\" of table 3 must start with its family"},
       {edited("\"toy", "\"batched"), "table 3 repeats the family and the hardware"},
       {std::string(100000, '['), "it is nested more than 32 deep"},
       {std::string(17 << 20, ' '), "it is over 16 MiB"}}));
  CHECK_ERROR(read_text(text), "given.json\" cannot be read: " + cause);
}

TEST_CASE("HEDDLE_PROFILE names a file, and code wins over it") {
  const tune::Search search{.key = "toy/sum", .candidates = {{"SLOW"}, {"FAST"}}, .gpu = "sm_90"};
  const Variable file("HEDDLE_PROFILE", "/no/such/profile.json");
  CHECK_ERROR(tune::choose(search), "\"/no/such/profile.json\" cannot be read: No such file");
  const tune::ProfileScope none({});
  CHECK(tune::choose(search).name == "SLOW");
  const SettingsScope scope{{settings::profile, version1}};
  CHECK(tune::choose(search).name == "FAST");
}

TEST_CASE("a profile replaces its file in one step, through a link and with its permissions") {
  const ScratchFile folder("-profiles");
  fs::create_directory(folder.path);
  const fs::path file = folder.path / "profile.json", link = folder.path / "link.json";
  std::ofstream(file) << "old";
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, link);
  std::ifstream reader(file);

  json::write_profile({}, link);
  CHECK(json::read_profile(file).tables.empty());
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
  CHECK(reader.get() == 'o');
  fs::remove(file);
  json::write_profile({}, link);
  CHECK((fs::is_symlink(link) && fs::exists(file)));
  CHECK_ERROR(json::write_profile({}, folder.path), "it is not a plain file");
  CHECK_ERROR(json::write_profile({}, folder.path / "no/folder"), "cannot be written: No such");
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 2);
}
