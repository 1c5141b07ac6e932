// The serial and team routines, on each model of a Team.
#include "blas/cases.hpp"
#include "support/gpu.hpp"

namespace {

constexpr int rows = 37, columns = 5, depth = 70;

/// Plain arrays, as a kernel may hold them.
template <class E>
struct Flat {
  E* data;
  int m, n = 1;

  HEDDLE_INLINE int extent(int r) const { return r == 0 ? m : n; }
  HEDDLE_INLINE E& operator()(int i, int j = 0) const { return data[i + j * m]; }
};

/// C = 2 A^H B - C, then y = C x over a NaN, then each thread's y^H y. x is a part of B.
template <class E>
struct Chain {
  E* data;
  static constexpr int b = depth * rows, c = b + depth * columns, y = c + rows * columns;
  static constexpr int dots = y + rows, size = dots + 128;

  template <class Team>
  HEDDLE_INLINE void run(const Team& team) const {
    const Flat<E> in_c{data + c, rows, columns}, in_y{data + y, rows};
    blas::TeamGemm<Op::conjugate_transpose>::invoke(team, E(2), Flat<E>{data, depth, rows},
                                                    Flat<E>{data + b, depth, columns}, E(-1), in_c);
    team.barrier();
    blas::TeamGemv<>::invoke(team, E(1), in_c, Flat<E>{data + b, columns}, E(0), in_y);
    team.barrier();
    data[dots + team.rank()] = blas::TeamDot::invoke(team, in_y, in_y);
  }

  static constexpr int max_threads = 128;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    run(blas::detail::gpu::Cta(block));
  }

  template <blas::AnyTeam Member>
  KOKKOS_FUNCTION void operator()(const Member& member) const {
    run(blas::detail::KokkosTeam(member));
  }
};

/// Gives `run` the data, and checks what it returns against the definitions.
template <class S, class Run>
void check_chain(int threads, unsigned seed, const Run& run) {
  using N = heddle::detail::StdScalar<S>;
  using At = Chain<S>;
  std::mt19937 random(seed);
  std::vector<N> data(At::size);
  auto* const parts = reinterpret_cast<decltype(std::real(N{}))*>(data.data());
  std::generate_n(parts, (heddle::Complex<S> ? 2 : 1) * At::y,
                  [&] { return static_cast<int>(random() % 3) - 1; });
  std::fill_n(&data[At::y], rows, N(NAN));
  const std::vector<S> found = run(std::vector<S>(data.begin(), data.end()));

  using E = blas::detail::EntryFor<S>;
  E* const x = reinterpret_cast<E*>(data.data());
  const blas::Strided<E> a{x, depth, 1}, b{x + At::b, 1, depth}, c{x + At::c, 1, rows};
  const blas::Strided<E> y{x + At::y, 1, 0}, dots{x + At::dots, 0, 1};
  multiply_plainly<E>({rows, columns, depth, E(2), a, b, E(-1), c, {true}});
  multiply_plainly<E>({rows, 1, columns, E(1), c, b, E(0), y});
  multiply_plainly<E>({1, threads, rows, E(1), y.transposed(), y, E(0), dots, {true}});
  CHECK(std::ranges::equal(found, data, [](const S& u, const N& v) { return N(u) == v; }));
}

template <class S>
void check_teams() {
  check_chain<S>(1, 1, [](std::vector<S> data) {
    Chain<S>{data.data()}.run(blas::OneThread{});
    return data;
  });

  using Space = Kokkos::DefaultExecutionSpace;
  const int members = std::min(32, Space{}.concurrency());
  check_chain<S>(members, 2, [&](const std::vector<S>& data) {
    const auto array = to_gpu(data);
    Kokkos::parallel_for(Kokkos::TeamPolicy<Space>(1, members), Chain<S>{array.data()});
    return to_vector(array);
  });

  for (const Gpu& gpu : gpus()) {
    for (const int threads : {64, 128}) {
      check_chain<S>(threads, 3, [&](const std::vector<S>& data) {
        const auto array = to_gpu(data);
        const simt::Launcher<Gpu, Chain<S>> launch(gpu, {threads, blas::detail::gpu::cta_bytes});
        launch(1, {array.data()});
        return to_vector(array);
      });
    }
  }
}

}  // namespace

TEST_CASE("one thread, a Kokkos team and a block run the same routines") {
  check_teams<float>();
  check_teams<Kokkos::complex<double>>();
}

TEST_CASE("each lane of a pack is a problem of its own") {
  using Pack = heddle::simd::Pack<double, 2>;
  for (const int lane : {0, 1}) {
    check_chain<double>(1, 4 + lane, [&](std::vector<double> data) {
      std::vector<Pack> packs(data.size(), Pack(7));
      for (std::size_t n = 0; n < data.size(); ++n) packs[n].raw[lane] = data[n];
      Chain<Pack>{packs.data()}.run(blas::OneThread{});
      for (std::size_t n = 0; n < data.size(); ++n) data[n] = packs[n][lane];
      return data;
    });
  }
}

TEST_CASE("the serial routines take views") {
  const Kokkos::View<double[2][3], Host> a("a");
  const Kokkos::View<double[2][2], Host> c("c");
  std::iota(a.data(), a.data() + 6, 1.0);
  blas::SerialGemm<Op::none, Op::transpose>::invoke(1.0, a, a, 0.0, c);
  CHECK(std::vector(c.data(), c.data() + 4) == std::vector<double>{14, 32, 32, 77});
  const auto row = Kokkos::subview(a, 1, Kokkos::ALL);
  CHECK(blas::SerialDot::invoke(row, row) == 77);
  blas::SerialGemv<>::invoke(-1.0, a, row, 1.0, Kokkos::subview(c, Kokkos::ALL, 1));
  CHECK(std::vector(c.data(), c.data() + 4) == std::vector<double>{14, 0, 32, 0});
}
