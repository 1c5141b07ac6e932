// Each program, one step past each limit that it states.
#include <Kokkos_Core.hpp>

#include "programs/run.hpp"

namespace limit_tests {

void check_file(const std::string& command, const std::string& bytes, const std::string& cause) {
  const ScratchFile file(".data");
  std::ofstream(file.path, std::ios::binary) << bytes;
  INFO(cause);
  check_refusal(run(command + R"( "$FILE")", file.path), cause);
}

std::string repeated(const std::string& item, int count) {
  return heddle::detail::join(std::vector(count, item));
}

TEST_CASE("an option just past its range is refused") {
  for (const std::string command :
       {"poisson --box 401", "poisson --lx 129", "tune --lx 17", "tune --points 67108865",
        "tune --gemm 1048577,1,1", "tune --batch 1073741825", "tune --block 257", "tune --weno 10",
        "tune --box 401", "ukr show portable --unroll 65"}) {
    INFO(command);
    const Outcome outcome = run("heddle-" + command);
    CHECK(outcome.status != 0);
    CHECK_THAT(outcome.err, ContainsSubstring("not in range"));
  }
}

TEST_CASE("a problem past the process's memory is refused before it starts") {
#ifdef __SANITIZE_ADDRESS__
  SKIP("the sanitizer needs all of the address space");
#endif
  if (!std::same_as<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>)
    SKIP("a GPU's driver needs much address space");
  check_refusal(run_line(R"(ulimit -v 1000000; "$BIN"/heddle-poisson --box 24)"),
                "this process may have 1.0 GB");
}

TEST_CASE("a matrix file just past a limit is refused") {
  using namespace std::string_literals;
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (16777217, 0, 0)}";
  check_file("heddle-eig", "%%MatrixMarket matrix coordinate real general\n8192 8193 0\n",
             "the limit is 67108864");
  check_file("heddle-eig", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header,
             "the limit is 16777216");
  check_file("heddle-eig", "\x93NUMPY\1\0\x11\x27"s + header, "10001 bytes");
  check_file("heddle-eig", "\x93NUMPY\4\0\0\0"s + header, "version 4");
}

TEST_CASE("a description or a profile just past a limit is refused") {
  const std::string blis = "heddle-ukr blis --dry-run", tune = "heddle-tune --header";
  check_file(blis, std::string((1 << 20) + 1, ' '), "1 MiB");
  check_file(blis,
             R"({"isa": "portable", "families": [)" + repeated(R"({"type": "float"})", 17) + "]}",
             "1 to 16");
  check_file(tune, std::string((16 << 20) + 1, ' '), "16 MiB");
  check_file(
      tune,
      R"({"format": "heddle-profile", "version": 1, "tables": [)" + repeated("{}", 1001) + "]}",
      "more than 1000 tables");
}

}  // namespace limit_tests
