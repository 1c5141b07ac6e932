// What the GPU solvers launch, on a space that takes notes and runs nothing.
#include <algorithm>
#include <vector>

#include "batched/support.hpp"

namespace {

struct Spy : Host {
  static constexpr bool acts_as_device = true;
  static constexpr const char* name() { return "Spy"; }
  int warp_size = 32;
};

struct Launch {
  int blocks, threads;
  bool operator==(const Launch&) const = default;
};

std::vector<Launch> launches;
int loads = 0;

}  // namespace

template <>
struct heddle::experimental::simt::Backend<Spy> {
  struct Entry {
    int max_threads;
  };

  static Device device(const Spy& spy) {
    return {"spy", spy.warp_size, 1024, spy.warp_size == 32 ? 99 << 10 : 64 << 10};
  }

  template <Kernel K>
  static Entry entry() {
    return Entry{K::max_threads};
  }

  static Code load(const Spy&, const Entry& entry) { return ++loads, Code{entry.max_threads}; }

  static void launch(const Spy&, const Entry&, int blocks, const Shape& shape, const void*) {
    launches.push_back({blocks, shape.threads});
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

constexpr int order = 192, matrices = 3;

/// The launches of a call when a knob has this value. No panel's update is fused, unless that is
/// the knob.
template <class Value>
std::vector<Launch> launched(const heddle::Setting& knob, const Value& value, Driver driver,
                             int two_stages_from = 9999, Index n = order, Index batch = matrices) {
  const heddle::SettingsScope others{{settings::tune_two_stage_from, two_stages_from},
                                     {settings::tune_two_stage_values_from, two_stages_from},
                                     {settings::tune_sytrd_fuse_panel_update, 0},
                                     {settings::tune_sy2sb_bandwidth, 24},
                                     {settings::tune_stedc_recursion_threshold, 24},
                                     {settings::tune_stedc_merge_variant, "fused"}};
  const heddle::SettingsScope this_one{{knob, value}};
  const auto a = phantom<double>(batch, n, n);
  const auto w = phantom<double>(batch, n);
  launches.clear();
  if (driver == Driver::svd) {
    batched::Gesvd<Spy, double>(Spy(), n, n, batch)(a, a, w, phantom<double>(batch, n, n),
                                                    phantom<Status>(batch));
  } else {
    const auto job = driver == Driver::values ? heddle::Job::values : heddle::Job::vectors;
    batched::Syev<Spy, double>(Spy(), n, batch, {job})(a, w, phantom<Status>(batch));
  }
  return launches;
}

/// How many more launches a call has with the first value of a knob than with the second.
template <class Value>
Index more_launches(const heddle::Setting& knob, Value first, Value second, Driver driver,
                    int two_stages_from = 9999) {
  return std::ssize(launched(knob, first, driver, two_stages_from)) -
         std::ssize(launched(knob, second, driver, two_stages_from));
}

Index with_threads(const std::vector<Launch>& all, int threads) {
  return std::ranges::count(all, threads, &Launch::threads);
}

Index with_blocks(const std::vector<Launch>& all, int blocks) {
  return std::ranges::count(all, blocks, &Launch::blocks);
}

}  // namespace

TEST_CASE("on a GPU, a block size sets the number of steps") {
  using namespace settings;
  using enum Driver;
  constexpr int more_panels = order / 8 - order / 24;
  // A panel is a launch, and so is its update.
  CHECK(more_launches(tune_sytrd_block_size, 8, 24, values) == 2 * more_panels);
  CHECK(more_launches(tune_gebrd_block_size, 8, 24, svd) == 2 * more_panels);
  const heddle::SettingsScope width{{tune_sytrd_block_size, 16}};
  CHECK(more_launches(tune_sytrd_fuse_panel_update, 0, 1, values) == 2 * (order / 16 - 1));
  // A step to the band factorises, forms its block, copies it and has four products.
  CHECK(more_launches(tune_sy2sb_bandwidth, 4, 8, values, 0) == 7 * (order / 4 - order / 8));
  // Each further panel of its QR is factorised, formed and applied.
  CHECK(more_launches(tune_ormqr_block_size, 8, 24, values, 0) == 3 * 2 * (order / 24 - 1));
  // A group of sweeps is formed, and applied.
  CHECK(more_launches(tune_sb2st_back_tile, 1, 4, vectors, 0) == 2 * (order / 8 - order / 32));

  // All blocks of reflectors are formed in one launch.
  for (const int size : {7, 9}) {
    const int blocks = matrices * ((order - 1) / size + 1),
              band = matrices * ((order - 25) / size + 1);
    CHECK(with_blocks(launched(tune_ormqr_block_size, size, vectors), blocks) > 0);
    CHECK(with_blocks(launched(tune_ormqr_block_size, size, svd), blocks) > 0);
    CHECK(with_blocks(launched(tune_sy2sb_ormqr_nb, size, vectors, 0), band) >
          with_blocks(launched(tune_sy2sb_ormqr_nb, 64, vectors, 0), band));
  }

  // A level of merges is a launch, and with vectors another for its products.
  CHECK(more_launches(tune_stedc_recursion_threshold, 6, 24, values) == 2);
  for (const Driver driver : {vectors, svd}) {
    CHECK(more_launches(tune_stedc_recursion_threshold, 6, 24, driver) == 4);
    CHECK(more_launches(tune_stedc_merge_variant, "fused", "fused_cta", driver) == 3);
  }
}

TEST_CASE("on a GPU, the knobs set the threads of a block") {
  using namespace settings;
  using enum Driver;
  const heddle::SettingsScope widths{{tune_sytrd_block_size, 16}, {tune_gebrd_block_size, 32},
                                     {tune_ormqr_block_size, 24}, {tune_sb2st_back_tile, 2},
                                     {tune_latrd_wg_hint, 128},   {tune_stedc_wg_multiplier, 1},
                                     {tune_sb2st_back_subs, 4}};
  CHECK(with_threads(launched(tune_latrd_wg_hint, 512, vectors), 512) == order / 16);
  CHECK(with_threads(launched(tune_latrd_wg_hint, 512, svd), 512) == order / 32);
  CHECK(with_threads(launched(tune_latrd_wg_hint, 512, values, 0), 512) == order / 24 - 1);
  CHECK(with_threads(launched(tune_sb2st_back_subs, 16, vectors, 0), 512) == order / 16);
  for (const Driver driver : {values, vectors, svd}) {
    for (const int times : {3, 8})
      CHECK(with_threads(launched(tune_stedc_wg_multiplier, times, driver), 64 * times) == 3);
  }
}

TEST_CASE("the GPU's routes change at their sizes") {
  using namespace settings;
  using enum Driver;
  for (const Driver driver : {vectors, svd}) {
    const auto threads_each = [&](const heddle::Setting& knob, int border, Index n) {
      const auto all = launched(knob, border, driver, 9999, n, 1024);
      return all.size() == 1 ? all[0].blocks * all[0].threads / 1024 : 0;
    };
    const auto& warp = driver == svd ? tune_svd_warp_up_to : tune_eigh_warp_up_to;
    CHECK(threads_each(tune_thread_up_to, 3, 3) == 1);
    CHECK(threads_each(tune_thread_up_to, 3, 4) > 1);
    CHECK(threads_each(warp, 20, 20) > 1);
    CHECK(threads_each(warp, 20, 21) == 0);
  }
  for (const Driver driver : {vectors, svd}) {
    const std::vector<Launch> one{{matrices, 64}};
    CHECK(launched(tune_thread_up_to, 4, driver, 9999, 33) == one);
    CHECK(launched(tune_thread_up_to, 4, driver, 9999, 64) == one);
    CHECK(launched(tune_thread_up_to, 4, driver, 9999, 65).size() > 1);
  }
  for (const Driver driver : {values, vectors}) {
    const auto& from = driver == values ? tune_two_stage_values_from : tune_two_stage_from;
    CHECK(launched(from, order, driver) == launched(from, 0, driver));
    CHECK(launched(from, order + 1, driver) == launched(from, 9999, driver));
    CHECK(launched(from, order, driver) != launched(from, order + 1, driver));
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
  const auto launches_of = [&](Index count) {
    launches.clear();
    plan(phantom<double>(count, n, n), phantom<double>(count, n), phantom<Status>(count));
    return launches;
  };
  const std::size_t each = launches_of(1).size();
  const auto all = launches_of(batch);
  REQUIRE(all.size() % each == 0);
  CHECK(all.size() / each > 20);
  for (std::size_t at = each; at < all.size() - each; ++at) CHECK(all[at] == all[at - each]);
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
    const Index rows = some(1, 600), side = some(1, 600);
    const auto factors = static_cast<heddle::Factors>(round % 3);
    const auto signs = heddle::Complex<S> ? heddle::Signs::nonnegative : heddle::Signs::proper;
    const batched::Sygv<Spy, S> sygv(
        spy, side, 1, {.job = static_cast<heddle::Job>(random() % 2), .settings = knobs});
    const batched::Gesvd<Spy, S> gesvd(spy, rows, side, 1, {.factors = factors, .settings = knobs});
    const batched::Polar<Spy, S> polar(spy, side, 1, {signs, knobs});
    for (int call = 0; call < 12; ++call) {
      const Index m = rows - some(0, rows), n = side - some(0, side), k = std::min(m, n);
      CAPTURE(round, rows, side, m, n);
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
