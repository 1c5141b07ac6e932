#include <cmath>
#include <cstdint>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "programs/run.hpp"
#include "support/data.hpp"

namespace {

Outcome eig_on(const std::string& bytes, const std::string& options = "--json") {
  const ScratchFile file(".data");
  std::ofstream(file.path, std::ios::binary) << bytes;
  return run("heddle-eig \"$FILE\" " + options, file.path);
}

void check_solved(const nlohmann::json& matrix, const std::vector<double>& right,
                  double tolerance = 1e-14) {
  CHECK(matrix["status"] == "ok");
  CHECK(matrix["residual"].get<double>() < 50);
  CHECK(matrix["orthogonality"].get<double>() < 50);
  REQUIRE(matrix["values"].size() == right.size());
  const double most = std::max(std::abs(right.front()), std::abs(right.back()));
  for (std::size_t k = 0; k < right.size(); ++k)
    CHECK(std::abs(matrix["values"][k].get<double>() - right[k]) <= tolerance * most);
}

nlohmann::json matrices_of(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out)["matrices"];
}

template <class T>
std::string npy(const std::string& type, bool by_columns, const std::string& shape,
                const std::vector<T>& values) {
  const std::string header =
      concat("{'descr': '", type, "', 'fortran_order': ", by_columns ? "True" : "False",
             ", 'shape': (", shape, "), }\n");
  return concat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header) +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace

TEST_CASE("heddle-eig reads every kind of Matrix Market file, as people save them") {
  for (const char* text :
       {"%%MatrixMarket matrix array real general\n2 2\n1\n2\n2\n1\n",
        ("\xEF\xBB\xBF%%matrixmarket MATRIX Array Real Symmetric\r\n% note\r\n\r\n "
         "2\t2\r\n+1.0D0\r\n2. % two\r\n\r\n1"),
        "%%MatrixMarket matrix coordinate integer symmetric\r2 2 4\r1 1 1\r1 2 1\r1 2 1\r2 2 1\r",
        "%%MatrixMarket matrix coordinate complex hermitian\n2 2 3\n1 1 1 0\n2 1 0 2\n2 2 1 0\n",
        "%%MatrixMarket\u00A0matrix array real symmetric\n2\u00A02\n1\n2\n1\n",
        "%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n1.2 1.6\n1 0\n"}) {
    CAPTURE(text);
    const Outcome outcome = eig_on(text);
    check_solved(matrices_of(outcome)[0], {-1, 3});
    CHECK(outcome.err.empty());
  }
  check_solved(
      matrices_of(eig_on("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"))[0],
      {-1, 1});
  check_solved(matrices_of(eig_on("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n2\n",
                                  "--svd --json"))[0],
               {3, 3, 0});
}

TEST_CASE("heddle-eig reads batches in either order, and goes on past a matrix that fails") {
  const float nan = std::nanf("");
  for (const std::string& bytes :
       {npy<float>("<f4", false, "2, 2, 2", {nan, 0, 0, 0, 1, 9, 2, 1}),
        npy<double>("<f8", true, "2, 2, 2", {nan, 1, 0, 2, 0, 9, 0, 1})}) {
    const Outcome outcome = eig_on(bytes, "--json --triangle lower");
    const auto matrices = matrices_of(outcome);
    CHECK(matrices[0] == nlohmann::json{{"status", "not finite"},
                                        {"values", {nullptr, nullptr}},
                                        {"residual", nullptr},
                                        {"orthogonality", nullptr}});
    check_solved(matrices[1], {-1, 3}, 1e-6);
    check_solved(matrices_of(eig_on(bytes, "--json --triangle Upper"))[1], {-8, 10}, 1e-6);
    check_refusal(eig_on(bytes), "matrix 1 is not symmetric");
    CHECK_THAT(eig_on(bytes, "--triangle lower").out,
               ContainsSubstring("matrix 0: not finite\nmatrix 1: -1 3\n1 solved, 1 failed"));
  }
  check_solved(matrices_of(eig_on(npy<float>("<c8", false, "1, 2", {3, 0, 0, 4}),
                                  "--svd --json --precision F64"))[0],
               {5});
  check_solved(matrices_of(eig_on(npy<std::uint16_t>(">i2", false, "1, 1", {0x0700})))[0], {7});
  CHECK(matrices_of(eig_on(npy<double>("<f8", false, "0, 3, 3", {}))).empty());
}

TEST_CASE("heddle-eig reads several batch axes, and SciPy's Matrix Market files") {
  for (const std::string& bytes : {npy<double>("<f8", false, "2, 3, 1, 1", {0, 1, 2, 3, 4, 5}),
                                   npy<double>("<f8", true, "2, 3, 1, 1", {0, 3, 1, 4, 2, 5})}) {
    const auto matrices = matrices_of(eig_on(bytes));
    REQUIRE(matrices.size() == 6);
    for (int b = 0; b < 6; ++b) CHECK(matrices[b]["values"][0] == b);
  }
  check_solved(matrices_of(eig_on(
                   "%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 1 7\n2 2 1\n"))[0],
               {1, 1});
  check_solved(matrices_of(eig_on(
                   "%%MatrixMarket matrix array unsigned-integer symmetric\n2 2\n1\n2\n1\n"))[0],
               {-1, 3});
}

TEST_CASE("heddle-eig refuses what it cannot take as it is given, before it solves") {
  check_refusal(eig_on(npy<double>("<f8", false, "2, 2", {1e308, 0, 1e308, -1e308})),
                "is not symmetric");
  check_refusal(eig_on(npy<double>("<f8", false, "3, 3", {1e20, 0, 0, 0, 2, 1, 0, -1, 2})),
                "is not symmetric");
  std::vector<float> ones(300UL * 300, 1);
  ones[1] = 1.001F;
  check_refusal(eig_on(npy("<f4", false, "300, 300", ones)), "is not symmetric");
  check_refusal(eig_on(npy<double>("<f8", false, "2, 1, 1", {1, 1e-60}), "--precision f32"),
                "matrix 1 is too small for f32");
  check_refusal(eig_on(npy<double>("<f8", false, "1, 1", {1e60}), "--precision f32"),
                "matrix 0 is too large for f32");
  check_refusal(eig_on(npy<double>("<f8", false, "16000000, 8000, 8000", {})), "GB of memory");
  check_refusal(eig_on("unread", "--output /no/such/folder/x"),
                "x-v.npy cannot be written: No such");
  CHECK(matrices_of(eig_on(npy<double>("<f8", false, "9999, 0, 67108864", {}), "--svd --json"))
            .size() == 9999);
}

TEST_CASE("heddle-eig writes results that it can read again") {
  const ScratchFile u("-u.npy");
  const std::string prefix = u.path.string().substr(0, u.path.string().size() - 6);
  const Variable output("PREFIX", prefix.c_str());
  CHECK(eig_on(npy<double>("<f8", false, "3, 2", {3, 0, 0, 0, 0, 2}), "--svd --output \"$PREFIX\"")
            .status == 0);
  check_solved(matrices_of(run("heddle-eig --svd --json \"$FILE\"", u.path))[0], {1, 1});
  check_refusal(run("heddle-eig --svd --output \"$PREFIX\" \"$FILE\"", u.path),
                "would write over the input");
  const std::string s = contents(prefix + "-s.npy");
  const double right[] = {3, 2};
  CHECK_THAT(s, ContainsSubstring("'shape': (2,)"));
  CHECK(s.substr(192) == std::string(reinterpret_cast<const char*>(right), sizeof(right)));
  for (const char* name : {"-s.npy", "-vh.npy"}) CHECK(std::filesystem::remove(prefix + name));
}

TEST_CASE("heddle-eig says in one sentence what is wrong with a file") {
  const std::string array = "%%MatrixMarket matrix array real general\n",
                    sparse = "%%MatrixMarket matrix coordinate real symmetric\n";
  const std::string good = npy<double>("<f8", false, "1, 1", {1});
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, const char*>>{
           {"", "it is empty"},
           {"1 2\n3 4\n", "neither a .npy file nor"},
           {"%%MatrixMarket matrix array real\n", "line 1 has '' where one of GENERAL"},
           {array + "2 2\n1\n2\n", "it ends after 2 of its 4 entries"},
           {array + "2 2\n1 2\n3 4\n", "line 3 must have 1 number"},
           {array + "1 1\n1,5\n", "line 3 has '1,5' where a number"},
           {array + "1 1\n1e999\n", "too large for a double"},
           {array + "1 1\n1\n2\n", "line 4 comes after the last"},
           {array + "2 1\n1\n2\n", "try --svd"},
           {sparse + "900000 900000 1\n1 1 1\n", "the limit is 67108864 entries"},
           {sparse + "2 2 1\n3 1 1\n", "line 3 has the index 3"},
           {sparse + "2 2 2\n2 1 1\n1 2 1\n", "line 4 repeats an entry of the other triangle"},
           {good.substr(0, 30), "it ends within its header"},
           {good.substr(0, good.size() - 1), "needs 8 bytes of data, but it has 7"},
           {npy<double>("<f8", false, "1,", {1}), "its shape is (1)"},
           {npy<double>("<f8", false, "99999999999, 0, 0", {}), "the limit is"},
           {npy<double>("<U2", false, "1, 1", {1}), "its type is U2"}}) {
    CAPTURE(cause);
    check_refusal(eig_on(bytes), cause);
  }
  check_refusal(run("heddle-eig no-such-file.npy"), "no-such-file.npy: it does not exist");
}

TEST_CASE("heddle-eig solves the small matrices that broke other solvers") {
  int seen = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test_data("hard-matrices"))) {
    if (entry.path().extension() != ".mtx") continue;
    const std::string text = contents(entry.path()), name = entry.path().filename();
    const std::size_t start = text.find("reference:") + 10;
    std::istringstream line(text.substr(start, text.find('\n', start) - start));
    const std::vector<double> right{std::istream_iterator<double>(line), {}};
    for (const bool single : {false, true}) {
      CAPTURE(name, single);
      const auto matrix =
          matrices_of(run(concat("heddle-eig --json \"$FILE\" --precision f", single ? 32 : 64,
                                 name.starts_with("svd") ? " --svd" : ""),
                          entry.path()))[0];
      if (right.empty()) {
        CHECK(matrix["status"] == "not finite");
      } else {
        check_solved(matrix, right, single ? 1e-6 : 2e-15);
      }
    }
    ++seen;
  }
  CHECK(seen >= 7);
}
