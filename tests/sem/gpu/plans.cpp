// How a plan chooses among the GPU kernels.
#include <set>

#include "sem/gpu/support.hpp"
#include "support/environment.hpp"

namespace {

namespace settings = heddle::settings;
using GpuHelmholtz = sem::Helmholtz<Gpu, double, 8>;

/// The candidates that a quick search has timed.
template <class Plan = GpuHelmholtz, class G>
std::vector<std::string> timed(const G& geometry, const heddle::Settings& pins = {}) {
  const heddle::SettingsScope quick{{settings::tune_rounds, 1}, {settings::tune_iters, 1}};
  const Plan plan(geometry.space(), geometry, {.settings = pins});
  std::vector<std::string> names;
  for (const auto& score : plan.choice().scores) {
    CHECK_FALSE(score.fault);
    names.push_back(score.name);
  }
  return names;
}

}  // namespace

TEST_CASE("a search on a GPU finds every kernel right, and logs why others are left out") {
  const Gpu gpu = EACH_GPU();
  const CapturedLog log(2);
  heddle::tune::clear_cache();
  const simt::Features has = usable(gpu);
  CHECK(std::ssize(timed(skewed_on(gpu, Kind::stored, 8, 3))) ==
        7 + 3 * has.tensor_cores + 3 * has.bulk_copies + 8 * has.matrix_cores);
  CHECK(log.count("warning") == 0);
  CHECK(log.count(simt::device_of(gpu).architecture + ": ") == 1);
  CHECK(log.count("DMMA_TMA_BATCH: left out, because") == 1);
  CHECK(log.count(has.matrix_cores ? "DMMA" : "MFMA") > 0);
  CHECK(log.count("ALONG_I") == 0);
}

TEST_CASE("a shape's pin applies with or without the formulation's") {
  const Gpu gpu = EACH_GPU();
  const CapturedLog log;
  const auto geometry = skewed_on(gpu, Kind::affine, 8, 2);
  const Variable threads("HEDDLE_CHUNKS", " 256"), warps("HEDDLE_DMMA_NW", "2"),
      copying_warps("HEDDLE_DMMA_TMA_NW", "8"), wavefronts("HEDDLE_MFMA_NWF", "1"),
      tile("HEDDLE_MFMA_TILE", "4X4X4"), no_sweep("HEDDLE_EB_TUNE", "0");
  const simt::Features has = usable(gpu);
  std::vector<std::string> expected{"1D(threads=256)", "KSTEP(elements=1)"};
  if (has.tensor_cores) expected.emplace_back("DMMA(warps=2)");
  if (has.bulk_copies) expected.emplace_back("DMMA_TMA(tma_warps=8)");
  if (has.matrix_cores) expected.emplace_back("MFMA(wavefronts=1, tile=4x4x4)");
  CHECK(timed(geometry) == expected);

  const Variable formulation("HEDDLE_AUTOTUNE", "kstep"), elements("HEDDLE_EB", "3");
  CHECK(GpuHelmholtz(gpu, geometry).choice().name == "KSTEP(elements=3)");
  CHECK(log.count("warning") == 0);

  const Variable index("HEDDLE_CHUNKS", "0");
  CHECK_ERROR(GpuHelmholtz(gpu, geometry), "must be one of AUTO, 1024, 512, 256, 128");
}

TEST_CASE("a pin that the GPU cannot honour gives one warning, and the search goes on") {
  const Gpu gpu = EACH_GPU();
  const CapturedLog log;
  const auto geometry = skewed_on(gpu, Kind::affine, 8, 1);
  const bool amd = usable(gpu).matrix_cores;
  for (int plan = 0; plan < 2; ++plan) {
    const auto names =
        timed(geometry, {{settings::autotune, amd ? "DMMA" : "MFMA"}, {settings::eb, amd ? 5 : 6}});
    CHECK(tally(names).at("KSTEP") == 3);
  }
  CHECK(log.count("warning") == 2);
}

TEST_CASE("MFMA can be left out of the sweep, and still be pinned") {
  const Gpu gpu = gpu_with({.matrix_cores = true});
  const CapturedLog log;
  const auto geometry = skewed_on(gpu, Kind::affine, 8, 1);
  const Variable no_sweep("HEDDLE_MFMA_TUNE", "0");
  CHECK(tally(timed(geometry)) == Tally{{"1D", 4}, {"KSTEP", 3}});
  CHECK(tally(timed(geometry, {{settings::autotune, "MFMA"}})) == Tally{{"MFMA", 8}});
}

TEST_CASE("on vector Helmholtz, 1D means KSTEP") {
  const CapturedLog log;
  const auto geometry = skewed_on<double, sem::Stored>(Gpu{}, Kind::stored, 8, 1);
  using Plan = sem::VectorHelmholtz<Gpu, double, 8, heddle::OneOf<sem::OneD<>, sem::Dmma<4>>>;
  CHECK(tally(timed<Plan>(geometry, {{settings::autotune, "1D"}})) == Tally{{"KSTEP", 3}});
  CHECK(log.count("warning") == 0);
}

TEST_CASE("a misaligned field takes the next best kernel") {
  const Gpu gpu = gpu_with({.bulk_copies = true});
  const auto geometry = skewed_on(gpu, Kind::stored, 8, 3);
  const auto pinned = [&](const char* name) {
    return GpuHelmholtz(gpu, geometry, {.search = false, .settings = {{settings::autotune, name}}});
  };
  const GpuHelmholtz copying = pinned("DMMA_TMA"), plain = pinned("DMMA");
  CHECK_THAT(copying.describe(),
             Catch::Matchers::ContainsSubstring("misaligned fields take " + plain.choice().name));

  // The emulator fails on a misaligned bulk copy, and so does a GPU.
  const auto u = random_field(geometry, 1), out = geometry.make_field(),
             expected = geometry.make_field();
  using Rows = Kokkos::View<double**, Kokkos::LayoutRight, Gpu::memory_space>;
  const Rows odd_rows("odd", 3, 513), even_rows("even", 3, 514);
  for (const auto& field : {Kokkos::subview(odd_rows, Kokkos::ALL, std::pair(0, 512)),
                            Kokkos::subview(even_rows, Kokkos::ALL, std::pair(1, 513)),
                            Kokkos::subview(even_rows, Kokkos::ALL, std::pair(2, 514))}) {
    Kokkos::deep_copy(field, Rows(u.data(), 3, 512));
    plain(u, expected, {.h1 = u});
    copying(field, out, {.h1 = u});
    CHECK(difference(out, expected) == 0);
    copying(u, out, {.h1 = field});
    CHECK(difference(out, expected) == 0);
  }

  const Kokkos::View<double***, Kokkos::LayoutRight, Gpu::memory_space> pairs("pairs", 3, 512, 2);
  const auto strided = Kokkos::subview(pairs, Kokkos::ALL, Kokkos::ALL, 1);
  Kokkos::deep_copy(strided, Rows(u.data(), 3, 512));
  copying(strided, out, {.h1 = u});
  CHECK(difference(out, expected) < 1e-14);

  sem::GeometricFactors<Gpu, double> factors;
  factors.stiffness.fill(Kokkos::subview(even_rows, Kokkos::ALL, std::pair(1, 513)));
  CHECK_THAT(
      GpuHelmholtz(gpu, sem::Geometry<Gpu, double>(gpu, 8, factors), {.search = false}).describe(),
      Catch::Matchers::ContainsSubstring("the geometry's arrays are misaligned"));
}

TEST_CASE("a GPU plan follows a geometry that changes its kind") {
  const Gpu gpu = EACH_GPU();
  auto geometry = skewed_on(gpu, Kind::affine, 8, 3);
  const GpuHelmholtz plan(gpu, geometry, {.search = false});
  const auto u = random_field(geometry, 1), out = geometry.make_field(),
             expected = geometry.make_field();
  for (const Kind kind : {Kind::stored, Kind::trilinear}) {
    const auto [x, y, z] = coordinates(skewed_on(gpu, kind, 8, 3));
    geometry.refresh(x, y, z);
    REQUIRE(geometry.kind() == kind);
    plan(u, out, {.h2 = 9});
    reference<sem::Helmholtz>(geometry)(u, expected, {.h2 = 9});
    CHECK(difference(out, expected) < 1e-14);
  }
}

TEST_CASE("a tile's lanes meet different banks of shared memory at lx = 8") {
  const auto check = []<class I>(I) {
    using Tiling = sem::detail::Tiling<I, 8, 2>;
    for (int n = 0; n < 3 * I::lanes / 16; ++n) {  // 16 lanes fill the banks with doubles
      std::set<int> banks;
      for (int lane = n / 3 * 16; lane < n / 3 * 16 + 16; ++lane) {
        const Tiling tiling{1, lane};
        banks.insert(tiling.line(0).at(n % 3, tiling.position(0)) % 16);
      }
      // Along t, AMD's 16 lines span two padded rows.
      CHECK(banks.size() == (I::lanes == 64 && n % 3 == 2 ? 15 : 16));
    }
  };
  check(simt::cuda::Dmma8x8x4{});
  check(simt::hip::Mfma16x16x4<double>{});
}

#ifdef HEDDLE_TEST_EMULATED
TEST_CASE("the device's own limits leave kernels out") {
  simt::Device small = simt::emulated::sm_80();
  small.shared_bytes = 12000;
  const auto geometry = skewed_on(Gpu(small), Kind::stored, 8, 1);
  const std::string text = GpuHelmholtz(Gpu(small), geometry, {.search = false}).describe();
  using Catch::Matchers::ContainsSubstring;
  CHECK_THAT(text, ContainsSubstring("1D(threads=128): left out, because it needs 17408 bytes of "
                                     "shared memory, and sm_80 has 12000"));
  CHECK_THAT(text, ContainsSubstring("it needs bulk asynchronous copies, which sm_80 lacks"));
  CHECK_ERROR((sem::Helmholtz<Gpu, double, 8, sem::DmmaTma<4>>(Gpu(small), geometry)),
              "can run; DMMA_TMA(tma_warps=4): left out, because it needs bulk");
}
#endif
