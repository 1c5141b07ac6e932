#include <catch2/catch_template_test_macros.hpp>

#include <heddle/blas/cpu/threads.hpp>

#include "blas/checks.hpp"
#include "support/environment.hpp"

TEMPLATE_TEST_CASE("the default microkernel meets the contract", "", float, double) {
  const auto kernel = blas::Microkernel<blas::isa::Native, TestType>::any();
  ukr::Tally tally;
  ukr::check_contract(kernel, tally);
  ukr::check_contract(kernel.turned(blas::Along::n), tally);
  CHECK(tally.first_wrong.empty());
  CHECK(tally.right > 500);
}

TEST_CASE("a microkernel in double packs floats") {
  using Kernel = blas::Microkernel<blas::isa::Native, double>;
  for (const int width : {1, Kernel::mr(), Kernel::nr(), 300}) {
    for (int kind = 0; kind < ukr::Layout::kinds; ++kind) {
      const blas::Index m = 2 * width + width / 2, k = 400, length = k + kind % 2;
      const ukr::Layout layout(kind, m, k);
      const ukr::Guarded<float> a(layout.size, 1);
      const ukr::Guarded<double> found((m + width - 1) / width * width * length, 2);
      const std::vector<double> wide(a.begin(), a.end());
      std::vector<double> expected(found.size());
      blas::reference_packm(m, k, 0.1, layout.over(wide.data()), {expected.data(), width, length});
      Kernel::packm(m, k, 0.1, layout.over<const float>(a.data()), {found.data(), width, length});
      CHECK(std::ranges::equal(found, expected));
    }
  }
}

TEST_CASE("microkernels with their loads ahead meet the contract") {
  using Tile = blas::Tile<2, 4>;
  ukr::Tally tally;
  ukr::check_gemm(
      blas::Microkernel<blas::isa::Portable, double, Tile, blas::Broadcast, 3, 1>::any(), tally);
  ukr::check_gemm(blas::Microkernel<blas::isa::Portable, float, Tile, blas::Broadcast, 1, 8>::any(),
                  tally);
  CHECK(tally.first_wrong.empty());
}

TEMPLATE_TEST_CASE("every route through the blocks is right", "", float, double,
                   std::complex<float>, std::complex<double>) {
  ukr::Tally tally;
  check_products<blas::isa::Native, TestType>(300, tally);
  CHECK(tally.text() == "300 right, 0 wrong");
}

TEST_CASE("the contract's check finds a wrong kernel") {
  using Kernel = blas::Microkernel<blas::isa::Native, double>;
  auto kernel = Kernel::any();
  kernel.tile.whole = [](blas::Index k, double alpha, const double* a, const double* b, double beta,
                         double* c, blas::Index ld) {
    Kernel::any().tile.whole(k, alpha, a, b, beta == 0 ? 1e-300 : beta, c, ld);
  };
  ukr::Tally tally;
  ukr::check_gemm(kernel, tally);
  CHECK(tally.wrong > 0);
}

TEST_CASE("a family has every tile within the register budget") {
  // v (s + 1) + 1 <= 16
  const auto& tiles = blas::detail::fitting_tiles<blas::isa::Avx2, double>;
  CHECK(tiles.size() == 14 + 6 + 4 + 2 + 2 + 1 + 1);
  CHECK(std::ranges::count(tiles, blas::TileSize{3, 4}) == 1);
  CHECK(std::ranges::count(tiles, blas::TileSize{2, 7}) == 0);
  CHECK(blas::detail::fitting_tiles<blas::isa::Sme, float>.size() == 4 + 2 + 1 + 1);
  for (const auto tile : blas::detail::fitting_tiles<blas::isa::Neon, float>)
    CHECK(tile.scalars % 4 == 0);
}

TEST_CASE("blocks follow the caches that Linux lists") {
  namespace fs = std::filesystem;
  const ScratchFile folder("-cache");
  int index = 0;
  for (const auto& [level, type, size] :
       {std::array{"1", "Data", "48K"}, std::array{"1", "Instruction", "32K"},
        std::array{"2", "Unified", "2048K"}}) {
    const fs::path entry = folder.path / ("index" + std::to_string(index++));
    fs::create_directories(entry);
    std::ofstream(entry / "level") << level << '\n';
    std::ofstream(entry / "type") << type << '\n';
    std::ofstream(entry / "size") << size << '\n';
  }
  const auto caches = blas::detail::read_caches(folder.path);
  fs::remove_all(folder.path);
  CHECK(caches.l1 == 48 << 10);
  CHECK(caches.l2 == 2048 << 10);
  CHECK(caches.l3 == blas::detail::Caches{}.l3);
  const auto [mc, kc, nc] = blas::detail::blocking_for(caches, 24, 8, 8);
  CHECK(kc * 8 * 8 <= caches.l1);
  CHECK(mc * kc * 8 <= 3 * caches.l2 / 8);
  CHECK((mc + 24) * kc * 8 > 3 * caches.l2 / 8);
  CHECK(mc % 24 + nc % 8 == 0);
}

TEST_CASE("a cut keeps the threads busy, and its parts near square") {
  const auto cut = blas::detail::cut_for(4096, 1024, 1, 16, 32, 8);
  CHECK(cut.down == 8);
  CHECK(cut.across == 2);
  CHECK(blas::detail::cut_for(8, 9000, 1, 4, 32, 6).across == 4);
  CHECK(blas::detail::cut_for(512, 512, 4, 4, 32, 8).rows == 512);
}
