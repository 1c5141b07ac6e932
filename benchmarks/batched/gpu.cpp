// The eigen and SVD solvers on a GPU, beside cuSOLVER's batched routines where there is CUDA. Those
// overwrite their input, so every side first copies it.
#include <cmath>
#include <memory>
#include <random>

#include "batched/problem.hpp"
#include "common/dense.hpp"
#include "common/solvers.hpp"
#include "harness/contest.hpp"
#include "harness/spaces.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "batched/cusolver.hpp"
#endif

namespace bench {
namespace {

using examples::Dense;
using Gpu = Kokkos::DefaultExecutionSpace;

struct Variation {
  const char* suffix = "";
  bool vectors = true;
  bool batch_fastest = false;  ///< Heddle has Kokkos's default layout, and the peer its own
};

template <heddle::Real T>
class Batch {
  using Flat = heddle::detail::Array<Gpu, T>;

 public:
  /// The batch fills a GPU, with at least two matrices for each of an H100's multiprocessors.
  Batch(Kind kind, bool vectors, int n)
      : n_(n),
        count_(std::clamp<Index>((1 << 24) / (n * n), 264, 1 << 18)),
        a_(flat(n * n)),
        u_(flat(n * n)),
        vh_(flat(n * n)),
        w_(flat(n)),
        problem_{kind, vectors, n, count_, a_.data(), nullptr, w_.data(), u_.data(), vh_.data()} {
    std::mt19937 random(1);
    std::normal_distribution<T> entry;
    entries_.resize(a_.size());
    for (T& x : entries_) x = entry(random);
    const auto all = matrices<Kokkos::HostSpace>(entries_.data(), false);
    for (Index at = 0; kind != Kind::svd && at < count_ * n; ++at) {
      for (Index i = 0; i < at % n; ++i) all(at / n, i, at % n) = all(at / n, at % n, i);
    }
  }

  double count() const { return static_cast<double>(count_); }

  Runner heddle(bool batch_fastest) const {
    const auto a = matrices(a_.data(), batch_fastest), u = matrices(u_.data(), batch_fastest),
               vh = matrices(vh_.data(), batch_fastest);
    const Kokkos::View<T**, Kokkos::LayoutRight, Gpu> w(w_.data(), count_, n_);
    const Kokkos::View<heddle::Status*, Gpu> status("status", count_);
    const auto runner = [&](const auto& plan, const auto&... views) {
      const std::string text = plan.describe();
      const auto from = text.find(": ") + 2;
      const auto run = after_copy([=] { plan(views...); }, upload(batch_fastest));
      return Runner{text.substr(from, text.find(';') - from), run,
                    [=, this] { run(), check(batch_fastest, true); }};
    };
    if (problem_.kind != Kind::svd) {
      const auto job = problem_.vectors ? heddle::Job::vectors : heddle::Job::values;
      return runner(heddle::batched::Syev<Gpu, T>(Gpu(), n_, count_, {job}), a, w, status);
    }
    const auto factors = problem_.vectors ? heddle::Factors::thin : heddle::Factors::none;
    const heddle::batched::Gesvd<Gpu, T> plan(Gpu(), n_, n_, count_, {factors});
    return problem_.vectors ? runner(plan, a, u, w, vh, status) : runner(plan, a, w, status);
  }

  Peer cusolver() const {
    Peer peer{"cusolver", {}};
#ifdef KOKKOS_ENABLE_CUDA
    const Flat given = upload(false);
    const auto prove = [=, this](const std::function<void()>& solve) {
      Kokkos::deep_copy(w_, T(0));
      after_copy(solve, given)();
      check(false, false);
    };
    for (const auto& way : cusolver::ways(problem_, prove)) {
      peer.variants.push_back(
          {way.first, after_copy(way.second, given), [=] { prove(way.second); }});
    }
#endif
    return peer;
  }

 private:
  Flat flat(Index each) const { return Flat("batch", count_ * each); }

  template <class Where = Gpu>
  auto matrices(T* data, bool batch_fastest) const {
    const Index n = n_, step = batch_fastest ? 1 : n * n, down = batch_fastest ? count_ : 1;
    return Kokkos::View<T***, Kokkos::LayoutStride, Where>(
        data, Kokkos::LayoutStride(count_, step, n, down, n, down * n));
  }

  Flat upload(bool batch_fastest) const {
    std::vector<T> laid = entries_;
    const Index size = Index{n_} * n_;
    for (Index at = 0; batch_fastest && at < count_ * size; ++at)
      laid[at / size + at % size * count_] = entries_[at];
    return heddle::detail::upload<T>(Gpu(), "given", laid);
  }

  std::function<void()> after_copy(const std::function<void()>& solve, const Flat& given) const {
    return [solve, a = a_, given] {
      Kokkos::deep_copy(Gpu(), a, given);
      solve();
      Gpu().fence();
    };
  }

  /// The first, a middle and the last matrix. The squares of the values must add up to those of the
  /// entries. Heddle must pass LAPACK's ratios too, which an approximate peer need not.
  void check(bool batch_fastest, bool strict) const {
    constexpr auto precision = examples::precision_of<T>();
    const bool svd = problem_.kind == Kind::svd;
    const auto u = heddle::detail::download(Gpu(), svd ? u_ : a_),
               vh = heddle::detail::download(Gpu(), vh_), w = heddle::detail::download(Gpu(), w_);
    for (const Index k : {Index{0}, count_ / 2, count_ - 1}) {
      const auto dense = [&](const T* data, bool layout) {
        return Dense::of(matrices<Kokkos::HostSpace>(const_cast<T*>(data), layout), k);
      };
      const Dense x = dense(entries_.data(), false), left = dense(u.data(), batch_fastest);
      const std::vector<double> values(w.data() + k * n_, w.data() + (k + 1) * n_);
      double entries = 0, squares = 0;
      for (const auto entry : x.entries) entries += std::norm(entry);
      for (const double value : values) squares += value * value;
      if (!(std::abs(squares / entries - 1) < (strict ? 50 * n_ * precision.ulp : 1e-2)))
        heddle::detail::fail("its values are wrong");
      const Dense right = svd ? dense(vh.data(), batch_fastest) : left.adjoint();
      if (strict && problem_.vectors && !ratios(x, left, values, right, precision).pass())
        heddle::detail::fail("it misses LAPACK's ratios");
    }
  }

  int n_;
  Index count_;
  Flat a_, u_, vh_, w_;
  Problem<T> problem_;
  std::vector<T> entries_;
};

template <heddle::Real T>
void add(Kind kind, int n, const Variation& how = {}, double target = 0) {
  const auto make = [=] {
    const auto batch = std::make_shared<Batch<T>>(kind, how.vectors, n);
    Contest contest{batch->count(), batch->heddle(how.batch_fastest), {batch->cusolver()}};
    contest.heddle.check = [batch, check = contest.heddle.check] { check(); };  // keeps it alive
    return contest;
  };
  add_case(concat(kind == Kind::svd ? "svd/f" : "eigh/f", 8 * sizeof(T), "/n", n, how.suffix), make,
           {{"cusolver", target}});
}

template <heddle::Real T>
void add_cases(Kind kind) {
  for (const int n : {3, 4, 5, 8, 16, 17, 24, 32, 33, 48, 64, 65, 128, 129, 256, 320, 512}) {
    const double target = n <= 16 ? 3 : n <= 32 ? 1.5 : 1;
    add<T>(kind, n, {}, target);
    add<T>(kind, n, {"/batch-fastest", true, true}, target);
  }
  for (const int n : {3, 32, 128, 512}) add<T>(kind, n, {"/values", false});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  for (const bench::Kind kind : {bench::Kind::eigh, bench::Kind::svd})
    bench::add_cases<double>(kind), bench::add_cases<float>(kind);
  return bench::run_cases(argc, argv, 1,
                          {.name = "microseconds a matrix", .size = 1e-6, .time = true});
}
