// What the GPU solvers launch, on a space that takes notes and runs nothing.
#include <array>
#include <map>
#include <set>
#include <typeinfo>

#include "batched/support.hpp"

namespace {

struct Spy : Host {
  static constexpr bool acts_as_device = true;
  static constexpr const char* name() { return "Spy"; }
  int warp_size = 32;
};

/// The values that kernels were given, as "Kernel.what".
std::map<std::string, std::set<Index>> seen;
int loads = 0;

template <class K>
void take_notes(const K& k, Index blocks, int threads) {
  const std::string type = typeid(K).name();
  for (const std::string name : {"SolveSmall", "Latrd", "Labrd", "Gemm", "QrPanel", "ApplyBlocks",
                                 "ChaseBulges", "SolveLeaves", "MergeLevel", "MultiplyLevel"}) {
    if (type.find(name) == std::string::npos) continue;
    std::string prefix = name + '.';
    if constexpr (requires { k.adjoint; }) {
      prefix += k.q.band > 0 ? "band_" : k.adjoint ? "adjoint_" : "";
      seen[prefix + "width"].insert(k.q.width);
    }
    seen[prefix + "threads"].insert(threads), seen[prefix + "blocks"].insert(blocks);
    if constexpr (requires { k.width; }) seen[prefix + "width"].insert(k.width);
    if constexpr (requires { k.panel; }) seen[prefix + "width"].insert(k.panel.end - k.panel.first);
    if constexpr (requires { k.taus; }) seen[prefix + "width"].insert(k.n);
    if constexpr (requires { k.torn; }) seen[prefix + "leaves"].insert(k.torn.leaves);
    if constexpr (requires { k.threads_per_root; })
      seen[prefix + "root"].insert(k.threads_per_root);
  }
}

}  // namespace

template <>
struct heddle::experimental::simt::Backend<Spy> {
  struct Entry {
    void (*note)(const void* kernel, int blocks, int threads);
    int max_threads;
  };

  static Device device(const Spy& spy) {
    return {"spy", spy.warp_size, 1024, spy.warp_size == 32 ? 99 << 10 : 64 << 10};
  }

  template <Kernel K>
  static Entry entry() {
    return {[](const void* kernel, int blocks, int threads) {
              take_notes(*static_cast<const K*>(kernel), blocks, threads);
            },
            K::max_threads};
  }

  static Code load(const Spy&, const Entry& entry) { return ++loads, Code{entry.max_threads}; }

  static void launch(const Spy&, const Entry& entry, int blocks, const Shape& shape,
                     const void* kernel) {
    entry.note(kernel, blocks, shape.threads);
  }
};

namespace {

/// Nothing reads or writes it, and it lies apart from the last few.
template <class S, class... Extents>
auto phantom(Extents... extents) {
  constexpr std::size_t places = 8, each = 10'000'000;
  static const std::unique_ptr<char[]> memory(new char[places * each * sizeof(S)]);
  static std::size_t count = 0;
  return HostView<std::conditional_t<sizeof...(Extents) == 1, S*,
                                     std::conditional_t<sizeof...(Extents) == 2, S**, S***>>>(
      reinterpret_cast<S*>(memory.get()) + count++ % places * each, extents...);
}

enum class Driver { values, vectors, svd };

/// The largest value that reaches `what` when a knob has this value, or 0. The other knobs differ
/// from all that are tried, and from each other.
template <class Value>
Index reaching(const char* what, const heddle::Setting& knob, const Value& value, Driver driver,
               int two_stages_from = 9999, Index n = 192) {
  const heddle::SettingsScope others{{settings::tune_two_stage_from, two_stages_from},
                                     {settings::tune_two_stage_values_from, two_stages_from},
                                     {settings::tune_ormqr_block_size, 11},
                                     {settings::tune_gebrd_block_size, 13},
                                     {settings::tune_sytrd_block_size, 17},
                                     {settings::tune_sy2sb_bandwidth, 41},
                                     {settings::tune_sy2sb_ormqr_nb, 19}};
  const heddle::SettingsScope this_one{{knob, value}};
  const auto a = phantom<double>(3, n, n);
  seen.clear();
  if (driver == Driver::svd) {
    batched::Gesvd<Spy, double>(Spy(), n, n, 3)(a, a, phantom<double>(3, n),
                                                phantom<double>(3, n, n), phantom<Status>(3));
  } else {
    const auto job = driver == Driver::values ? heddle::Job::values : heddle::Job::vectors;
    batched::Syev<Spy, double>(Spy(), n, 3, {job})(a, phantom<double>(3, n), phantom<Status>(3));
  }
  return seen[what].empty() ? 0 : *seen[what].rbegin();
}

}  // namespace

TEST_CASE("each knob reaches its GPU kernel") {
  using namespace settings;
  using enum Driver;
  for (const int width : {8, 24}) {
    for (const Driver driver : {vectors, svd})
      CHECK(reaching("ApplyBlocks.width", tune_ormqr_block_size, width, driver) == width);
    CHECK(reaching("QrPanel.width", tune_ormqr_block_size, width, vectors, 0) == width);
    CHECK(reaching("Labrd.width", tune_gebrd_block_size, width, svd) == width);
    CHECK(reaching("Latrd.width", tune_sytrd_block_size, width, values) == width);
    CHECK(reaching("ChaseBulges.width", tune_sy2sb_bandwidth, width, values, 0) == width);
    CHECK(reaching("ApplyBlocks.width", tune_sy2sb_ormqr_nb, width, vectors, 0) == width);
  }
  CHECK(reaching("Gemm.threads", tune_sytrd_fuse_panel_update, 0, values) > 0);
  CHECK(reaching("Gemm.threads", tune_sytrd_fuse_panel_update, 1, values) == 0);
  for (const int threads : {64, 128, 256, 512}) {
    CHECK(reaching("Latrd.threads", tune_latrd_wg_hint, threads, vectors) == threads);
    CHECK(reaching("Labrd.threads", tune_latrd_wg_hint, threads, svd) == threads);
    CHECK(reaching("QrPanel.threads", tune_latrd_wg_hint, threads, values, 0) == threads);
  }
  for (const int tile : {1, 2, 4, 8})
    CHECK(reaching("ApplyBlocks.band_width", tune_sb2st_back_tile, tile, vectors, 0) == 8 * tile);
  for (const int subs : {4, 8, 16})
    CHECK(reaching("ApplyBlocks.band_threads", tune_sb2st_back_subs, subs, vectors, 0) ==
          32 * subs);

  for (const Driver driver : {values, vectors, svd}) {
    for (const int leaf : {6, 24, 96})
      CHECK(reaching("SolveLeaves.leaves", tune_stedc_recursion_threshold, leaf, driver) ==
            192 / leaf);
    for (const int threads : {1, 8, 32})
      CHECK(reaching("MergeLevel.root", tune_stedc_threads_per_root, threads, driver) == threads);
    for (const int times : {1, 3, 8})
      CHECK(reaching("MergeLevel.threads", tune_stedc_wg_multiplier, times, driver) == 64 * times);
  }
  for (const Driver driver : {vectors, svd}) {
    CHECK(reaching("MultiplyLevel.threads", tune_stedc_merge_variant, "fused", driver) > 0);
    CHECK(reaching("MultiplyLevel.threads", tune_stedc_merge_variant, "fused_cta", driver) == 0);
  }
}

TEST_CASE("the GPU's routes change at their sizes") {
  using namespace settings;
  using enum Driver;
  for (const Driver driver : {vectors, svd}) {
    const auto& warp = driver == svd ? tune_svd_warp_up_to : tune_eigh_warp_up_to;
    CHECK(reaching("SolveSmall.width", tune_thread_up_to, 3, driver, 9999, 3) == 1);
    CHECK(reaching("SolveSmall.width", tune_thread_up_to, 3, driver, 9999, 4) > 1);
    CHECK(reaching("SolveSmall.width", warp, 20, driver, 9999, 20) > 1);
    CHECK(reaching("SolveSmall.width", warp, 20, driver, 9999, 21) == 0);
  }
  for (const Driver driver : {values, vectors}) {
    const auto& from = driver == values ? tune_two_stage_values_from : tune_two_stage_from;
    CHECK(reaching("ChaseBulges.width", from, 192, driver) > 0);
    CHECK(reaching("ChaseBulges.width", from, 193, driver, 0) == 0);
  }
}

TEST_CASE("a GPU's workspace is bounded, and a large batch goes in even chunks") {
  constexpr Index n = 100, batch = 1000;
  const heddle::Settings small{{settings::gpu_workspace_mib, 8}};
  const batched::Syev<Spy, double> plan(Spy(), n, batch, {.settings = small});
  const std::string text = plan.describe();
  const Index bytes = std::stoll(text.substr(text.find("; ") + 2));
  CHECK((bytes > 4 << 20 && bytes <= 8 << 20));
  CHECK(text ==
        batched::Syev<Spy, double>(Spy(), n, 1'000'000'000, {.settings = small}).describe());
  seen.clear();
  plan(phantom<double>(batch, n, n), phantom<double>(batch, n), phantom<Status>(batch));
  CHECK(*seen["Latrd.blocks"].rbegin() < batch / 20);
  CHECK(seen["Latrd.blocks"].size() <= 2);
  CHECK(batched::Gesvd<Spy, double>(Spy(), 32, 32, batch).describe().find("; 0 bytes") !=
        std::string::npos);
}

TEMPLATE_TEST_CASE("a GPU plan takes any smaller call without allocating, waiting or loading", "",
                   float, Kokkos::complex<double>) {
  using S = TestType;
  std::mt19937 random(5);
  const auto some = [&](Index least, Index most) {
    return least - 1 +
           static_cast<Index>(
               std::pow(most - least + 2, std::uniform_real_distribution<double>()(random)));
  };
  static int events;
  const auto quietly = [&](const auto& call) {
    namespace tools = Kokkos::Tools::Experimental;
    events = loads = 0;
    tools::set_allocate_data_callback(
        [](auto, const char*, const void*, std::uint64_t) { ++events; });
    tools::set_begin_fence_callback([](const char*, std::uint32_t, std::uint64_t*) { ++events; });
    CHECK_NOTHROW(call());
    tools::set_allocate_data_callback(nullptr), tools::set_begin_fence_callback(nullptr);
    CHECK(events == 0);
    CHECK(loads == 0);
  };
  for (int round = 0; round < 400; ++round) {
    const heddle::Settings forced{{settings::tune_thread_up_to, some(0, 4)},
                                  {settings::tune_eigh_warp_up_to, 40 - some(0, 40)},
                                  {settings::tune_svd_warp_up_to, 32 - some(0, 32)},
                                  {settings::tune_two_stage_from, some(0, 999)},
                                  {settings::tune_two_stage_values_from, some(0, 999)},
                                  {settings::tune_ormqr_block_size, some(1, 256)},
                                  {settings::tune_gebrd_block_size, some(1, 256)},
                                  {settings::tune_sytrd_block_size, some(1, 256)},
                                  {settings::tune_sy2sb_bandwidth, some(1, 256)},
                                  {settings::tune_sy2sb_ormqr_nb, some(1, 256)},
                                  {settings::tune_latrd_wg_hint, 64 << some(0, 3)},
                                  {settings::tune_sb2st_back_subs, 4 << some(0, 2)},
                                  {settings::tune_stedc_wg_multiplier, some(1, 8)},
                                  {settings::tune_stedc_recursion_threshold, some(4, 256)}};
    const heddle::Settings knobs = round % 4 == 0 ? heddle::Settings{} : forced;
    Spy spy;
    spy.warp_size = 32 << some(0, 1);
    const Index rows = some(1, 600), order = some(1, 600);
    const auto factors = static_cast<heddle::Factors>(round % 3);
    const auto signs = heddle::Complex<S> ? heddle::Signs::nonnegative : heddle::Signs::proper;
    const batched::Sygv<Spy, S> sygv(
        spy, order, 1, {.job = static_cast<heddle::Job>(random() % 2), .settings = knobs});
    const batched::Gesvd<Spy, S> gesvd(spy, rows, order, 1,
                                       {.factors = factors, .settings = knobs});
    const batched::Polar<Spy, S> polar(spy, order, 1, {signs, knobs});
    for (int call = 0; call < 12; ++call) {
      const Index m = rows - some(0, rows), n = order - some(0, order), k = std::min(m, n);
      CAPTURE(round, rows, order, m, n);
      const auto [columns, lines] = batched::detail::factor_sizes(factors, m, n);
      const auto a = phantom<S>(n, n), b = phantom<S>(n, n), x = phantom<S>(m, n),
                 u = phantom<S>(m, columns), vh = phantom<S>(lines, n);
      const auto w = phantom<RealFor<S>>(n), s = phantom<RealFor<S>>(k);
      const auto status = phantom<Status>(1);
      quietly([&] { sygv(a, b, w, status); });
      quietly([&] { gesvd(x, u, s, vh, status); });
      quietly([&] { polar(a, a, b, status); });
    }
  }
}
