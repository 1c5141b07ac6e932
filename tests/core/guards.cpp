// What keeps a call from overlapping arrays and half of a file.
#include <sys/resource.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <random>
#include <set>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/core/overlap.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"

namespace {

template <class T>
struct Strided {
  static constexpr int rank = 3;
  const T* data;
  std::array<std::int64_t, 3> extent, stride;

  static Strided random(const double* memory, std::mt19937& random) {
    const auto below = [&](int end) { return static_cast<std::int64_t>(random() % end); };
    return {reinterpret_cast<const T*>(memory) + below(40),
            {below(4), 1 + below(4), 1 + below(3)},
            {below(30), below(12), below(5)}};
  }

  std::set<const char*> bytes() const {
    std::set<const char*> all;
    for (std::int64_t n = 0; n < extent[0] * extent[1] * extent[2]; ++n) {
      const T* const entry = data + n % extent[0] * stride[0] +
                             n / extent[0] % extent[1] * stride[1] +
                             n / extent[0] / extent[1] * stride[2];
      for (std::size_t at = 0; at < sizeof(T); ++at)
        all.insert(reinterpret_cast<const char*>(entry) + at);
    }
    return all;
  }
};

}  // namespace

TEST_CASE("two arrays overlap if they have a byte in common, and only then") {
  const std::vector<double> memory(200);
  std::mt19937 random(1);
  int overlapping = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const auto a = Strided<double>::random(memory.data(), random);
    const auto b = Strided<float>::random(memory.data(), random);
    const auto mine = a.bytes();
    const bool right =
        std::ranges::any_of(b.bytes(), [&](const char* at) { return mine.contains(at); });
    REQUIRE((heddle::detail::overlap(a, b) == right && heddle::detail::overlap(b, a) == right));
    overlapping += right;
  }
  CHECK((overlapping > 300 && overlapping < 2700));
}

TEST_CASE("a file that finds no room leaves the old one, and no draft") {
  const ScratchFile folder("-drafts");
  std::filesystem::create_directory(folder.path);
  const auto file = folder.path / "result";
  heddle::detail::replace_file(file, "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1 << 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  CHECK_ERROR(heddle::detail::replace_file(file, std::string(2 << 20, 'x')),
              "result cannot be written: File too large");
  setrlimit(RLIMIT_FSIZE, &usual), std::signal(SIGXFSZ, handler);
  CHECK(std::filesystem::file_size(file) == 3);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path), {}) == 1);
}
