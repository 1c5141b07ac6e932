// Cases that are drawn from a seed, each against the best of OpenBLAS, MKL and Eigen.
#include <cstdio>

#include "wide/batch.hpp"
#include "wide/by_lapack.hpp"

namespace bench::wide {
namespace {

/// On two threads, the peers share a batch by a loop, and one matrix by their own threads.
template <Number N>
Contest contest(const Case& c) {
  static const Library netlib{"heddle", dlopen(HEDDLE_BENCH_NETLIB, RTLD_NOW | RTLD_LOCAL)};
  const Batch<N> batch(c);
  const Shapes s(c);
  const double cycles =
      500 + c.batch * (c.flops() / 8 + static_cast<double>(s.a.size() + s.x.size()));
  const int times = static_cast<int>(std::clamp(1e6 / cycles, 2.0, 500.0)) - (cycles > 1e7 ? 1 : 0);
  const int loops = c.batch > 1 ? c.threads : 1;
  Peer best{"best", {}};
  const auto add = [&](const auto& make) {
    std::vector<std::vector<Way<N>>> all(loops);
    std::ranges::generate(all, make);
    for (std::size_t which = 0; which < all[0].size(); ++which) {
      std::vector<Way<N>> ways(loops);
      for (int thread = 0; thread < loops; ++thread) ways[thread] = all[thread][which];
      best.variants.push_back(batch.runner(batch.side(ways), times));
    }
  };
  for (const Library& library : libraries()) {
    library.set_threads(c.threads / loops);
    // After a threaded call, MKL keeps a count for each thread, and with it hangs in a threaded
    // loop.
    if (auto* set = library.find<int(int)>("MKL_Set_Num_Threads_Local")) {
      const Kokkos::DefaultHostExecutionSpace space;
      heddle::detail::launch("peers", space, space.concurrency(),
                             [&](Index) { set(c.threads / loops); });
    }
    if (library.name == "openblas" || library.name == "mkl")
      add([&] { return Routines<N>(library, c).ways; });
  }
  add([&] { return by_eigen<N>(c); });
  const Side own = c.interface == Interface::symbol
                       ? batch.side({Routines<N>(netlib, c).ways.at(0)})
                       : by_heddle(c, batch[0]);
  return {static_cast<double>(times), batch.runner(own, times), {best}};
}

double floor_of(const std::string& name) {
  return name.find("/graded") == std::string::npos ? 0.7 : 0.4;
}

void add_cases(std::uint64_t seed, int count) {
  constexpr std::array contests{contest<float>, contest<double>, contest<std::complex<float>>,
                                contest<std::complex<double>>};
  for (int number = 0; number < count; ++number) {
    Case c = draw(seed, number);
    if (std::same_as<OneThread, Kokkos::DefaultHostExecutionSpace>) c.threads = 1;
    add_case(c.name(), [=] { return contests[static_cast<int>(c.type)](c); },
             {{"best", floor_of(c.name())}});
  }
}

void summarise(const std::vector<Outcome>& all) {
  std::vector<Outcome> counted;
  std::ranges::copy_if(all, std::back_inserter(counted),
                       [](const Outcome& x) { return x.peer_seconds >= 2e-6; });
  if (counted.empty()) return;
  std::ranges::sort(counted, {}, &Outcome::ratio);
  const auto level =
      std::ranges::count_if(counted, [](const Outcome& x) { return x.ratio >= 0.95; });
  const auto below =
      std::ranges::count_if(counted, [](const Outcome& x) { return x.ratio < floor_of(x.name); });
  std::printf(
      "\nOf %zu cases whose best peer takes 2 us or more, %td (%.0f%%) are at 0.95 or more, and "
      "%td "
      "are below their floor. The median is %.2f. The worst:\n",
      counted.size(), level,
      100.0 * static_cast<double>(level) / static_cast<double>(counted.size()), below,
      counted[counted.size() / 2].ratio);
  for (std::size_t k = 0; k < std::min<std::size_t>(10, counted.size()); ++k)
    std::printf("%6.2f %s\n", counted[k].ratio, counted[k].name.c_str());
}

}  // namespace
}  // namespace bench::wide

int main(int argc, char** argv) {
  const bench::Drawing drawing{bench::wide::add_cases, bench::wide::summarise};
  return bench::run_cases(argc, argv,
                          std::same_as<bench::OneThread, Kokkos::DefaultHostExecutionSpace> ? 1 : 2,
                          {.name = "microseconds a call", .size = 1e-6, .time = true}, &drawing);
}
