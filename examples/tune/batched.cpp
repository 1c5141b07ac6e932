// The family batched: the eigen and SVD solvers' knobs, on the default execution space.
#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include <heddle/simt.hpp>
#include <heddle/tune/search.hpp>

#include "common/dense.hpp"
#include "common/solvers.hpp"
#include "tune/knob_search.hpp"

namespace tuner {
namespace {

namespace batched = heddle::batched;
namespace simt = heddle::experimental::simt;
using batched::Index;
using batched::detail::Knobs;
using examples::Dense;

heddle::Settings settings_of(const Knobs& knobs, bool gpu) {
  heddle::Settings settings;
  for (const auto& knob : batched::detail::knob_table) {
    if (knob.applies(gpu)) settings.set({knob.setting, knob.text(knobs.*knob.member)});
  }
  return settings;
}

/// How far A is from U diag(s) Vh, in O(n^2): by their norms, and by their products with a vector.
/// Without factors, `u` is empty.
double relative_error(const Dense& a, const Dense& u, const std::vector<double>& s,
                      const Dense& vh) {
  double of_a = 0, of_s = 0;
  for (const auto entry : a.entries) of_a += std::norm(entry);
  for (const double value : s) of_s += value * value;
  const double error = std::abs(of_s / of_a - 1);
  if (u.entries.empty()) return error;
  const Dense x = a.block(0, 0, 1, a.n).adjoint(), ax = a * x;
  return error + (ax - u.times_diagonal(s) * (vh * x)).norm() / ax.norm();
}

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
class Operands {
  using T = batched::detail::RealFor<S>;
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>;
  static constexpr bool gpu = simt::GpuSpace<Space>;

 public:
  Operands(const Space& space, const Problem& problem)
      : space_(space),
        eigen_(problem.driver == Driver::eigh || problem.driver == Driver::eigh_values),
        vectors_(problem.driver == Driver::eigh || problem.driver == Driver::svd),
        n_(problem.n),
        batch_(saturating_batch(problem.lanes)),
        a_("a", batch_, n_, n_),
        u_("u", batch_, vectors_ ? n_ : 0, n_),
        vh_("vh", batch_, vectors_ && !eigen_ ? n_ : 0, n_),
        values_("values", batch_, n_),
        status_("status", batch_) {
    // Matrices that share a pack or a warp must not converge in step, so they differ.
    const auto host = Kokkos::create_mirror_view(a_);
    std::minstd_rand random;
    std::uniform_real_distribution<T> some(-1, 1);
    std::generate_n(reinterpret_cast<T*>(host.data()), host.size() * (1 + heddle::Complex<S>),
                    [&] { return some(random); });
    last_ = Dense::of(host, batch_ - 1);
    if (eigen_) last_ = last_.hermitian();
    Kokkos::deep_copy(a_, host);
  }

  Solver plan(const Knobs& knobs) const {
    const heddle::Settings settings = settings_of(knobs, gpu);
    std::function<void()> call;
    if (eigen_) {
      const auto job = vectors_ ? heddle::Job::vectors : heddle::Job::values;
      const auto solve = std::make_shared<batched::Syev<Space, S>>(
          space_, n_, batch_, heddle::EighOptions{.job = job, .settings = settings});
      call = [=, this] { (*solve)(a_, values_, u_, status_); };
    } else {
      const auto factors = vectors_ ? heddle::Factors::thin : heddle::Factors::none;
      const auto solve = std::make_shared<batched::Gesvd<Space, S>>(
          space_, n_, n_, batch_, heddle::SvdOptions{.factors = factors, .settings = settings});
      call = [=, this] { (*solve)(a_, u_, values_, vh_, status_); };
    }
    const auto time = [=, this](int calls) {
      return heddle::tune::seconds_of([&] {
        for (int done = 0; done < calls; ++done) call();
        space_.fence();
      });
    };
    return {[=, this] { return clear(), time(1), fault(); }, time};
  }

 private:
  Index saturating_batch(bool lanes) const {
    const Index most = std::clamp<Index>((Index{1} << 25) / (n_ * n_), 1, 1 << 17);
    if (gpu) return most;
    const Index together = lanes ? 2 * heddle::simd::width<T> : 1;
    const Index groups = 1 + (Index{1} << 20) / (together * n_ * n_ * n_);
    return std::min(most, space_.concurrency() * together * groups);
  }

  /// So that no candidate passes on the results of the one before.
  void clear() const {
    Kokkos::deep_copy(values_, T(0));
    Kokkos::deep_copy(u_, S(0));
  }

  std::optional<std::string> fault() const {
    using heddle::detail::download;
    const auto status = download(space_, status_);
    for (Index b = 0; b < batch_; ++b) {
      if (status(b) != heddle::Status::ok)
        return "a matrix gave " + std::string(to_string(status(b)));
    }
    const auto last = [&](const View<S***>& all) {
      const View<S***> one(all.data() + all.size() / batch_ * (batch_ - 1), 1, all.extent(1), n_);
      return Dense::of(download(space_, one), 0);
    };
    const Dense u = last(u_);
    const auto values = examples::values_of(download(space_, values_), batch_ - 1);
    const double error = relative_error(last_, u, values, eigen_ ? u.adjoint() : last(vh_));
    const double ulp = examples::precision_of<S>().ulp;
    if (error < examples::Ratios::limit * static_cast<double>(n_) * ulp) return std::nullopt;
    return heddle::detail::concat("its result is off by ", error);
  }

  Space space_;
  bool eigen_, vectors_;
  Index n_, batch_;
  View<S***> a_, u_, vh_;
  View<T**> values_;
  View<heddle::Status*> status_;
  Dense last_;  // of the batch
};

template <heddle::ExecutionSpace Space, heddle::RealOrComplex S>
Bench::Planner prepare(const Space& space, const Problem& problem) {
  const auto operands = std::make_shared<const Operands<Space, S>>(space, problem);
  return [operands](const Knobs& knobs) { return operands->plan(knobs); };
}

template <heddle::ExecutionSpace Space>
Bench bench_on(const Space& space) {
  Bench bench;
  if constexpr (simt::GpuSpace<Space>) bench.gpu = simt::device_of(space).architecture;
  bench.prepare = [space](const Problem& problem) {
    constexpr std::array by_type{prepare<Space, float>, prepare<Space, double>,
                                 prepare<Space, Kokkos::complex<float>>,
                                 prepare<Space, Kokkos::complex<double>>};
    return by_type[static_cast<int>(problem.type)](space, problem);
  };
  return bench;
}

std::vector<Job> jobs() { return knob_jobs(bench_on(Kokkos::DefaultExecutionSpace{})); }

[[maybe_unused]] const Registration family({"batched", {}, jobs, batched::detail::knob_rows});

}  // namespace
}  // namespace tuner
