// The data on which a plan of Gemm checks and times its candidates.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <heddle/blas/detail/reference_kernel.hpp>
#include <heddle/blas/problem.hpp>

namespace heddle::blas::detail {

/// Column-major matrices of small whole numbers, so that every right kernel gives the same result.
template <ExecutionSpace Space, Scalar S>
class Trial {
 public:
  /// Large problems are cut down to a size at which kernels rank alike.
  Trial(const Space& space, const Extents& full) : space_(space) {
    constexpr bool host = heddle::detail::on_host<Space>;
    const Index side = host ? 384 * std::clamp(space.concurrency(), 2, 4) : 2048;
    const Index m = std::min(full.m, side), n = std::min(full.n, side);
    const Index k = std::min<Index>(full.k, 1024), budget = (host ? 1 : 16) << 20;
    const Index count = std::clamp<Index>(budget / (m * k + k * n + m * n), 1, full.batch);
    const auto filled = [&](Index size, unsigned seed) {
      std::vector<T> values(parts<S> * size);
      for (std::size_t at = 0; at < values.size(); ++at)
        values[at] = static_cast<T>(heddle::detail::random_bits(seed, at) % 8) - 3;
      return heddle::detail::upload<T>(space, "heddle::trial", values);
    };
    a_ = filled(count * m * k, 1);
    b_ = filled(count * k * n, 2);
    c_ = filled(count * m * n, 3);
    batch_ = {{m, n, k, S(1), {numbers(a_), 1, m}, {numbers(b_), 1, k}, S(0), {numbers(c_), 1, m}},
              count,
              m * k,
              k * n,
              m * n};
  }

  /// Runs the kernel on all of the data, and checks the first and the last columns of up to two
  /// matrices against the reference.
  std::optional<std::string> check(const experimental::Kernel<S>& kernel) const {
    Batch<S> batch = batch_;
    batch.first.alpha = S(2);
    batch.first.beta = S(-1);
    heddle::detail::copy_on(space_, c_, T(1));
    kernel(batch);
    const auto result = heddle::detail::download(space_, c_);
    const std::vector<T> found(result.data(), result.data() + result.size());

    heddle::detail::copy_on(space_, c_, T(1));
    const Index m = batch.first.m, columns = std::min<Index>(batch.first.n, 16);
    const Index last = batch.first.n - columns;
    const bool overlap = batch.count == 1 && last < columns;
    run_reference(space_,
                  Batch<S>{batch.at(0).part(0, 0, m, overlap ? last : columns), 1, 0, 0, 0});
    run_reference(space_,
                  Batch<S>{batch.at(batch.count - 1).part(0, last, m, columns), 1, 0, 0, 0});
    const auto right = heddle::detail::download(space_, c_);
    const Index size = parts<S> * m * columns;
    if (std::equal(found.begin(), found.begin() + size, right.data()) &&
        std::equal(found.end() - size, found.end(), right.data() + found.size() - size)) {
      return std::nullopt;
    }
    return "its result differs from the reference's";
  }

  const Batch<S>& timed() const { return batch_; }

 private:
  using T = RealOf<S>;
  using Array = heddle::detail::Array<Space, T>;

  static S* numbers(const Array& array) { return reinterpret_cast<S*>(array.data()); }

  Space space_;
  Array a_, b_, c_;
  Batch<S> batch_;
};

/// The start of a search's key.
template <Scalar S>
std::string problem_of(const Extents& e) {
  return heddle::detail::concat("blas/gemm/", Real<S> ? 'f' : 'c', 8 * sizeof(S), '/', e.m, 'x',
                                e.n, 'x', e.k, "/batch", tune::size_bucket(e.batch));
}

/// Whether a one-line call on the host should build a plan, for the profile's kernel. For a small
/// product that would cost more than any kernel gains.
template <Scalar S, ExecutionSpace Space>
bool worth_recalling(const Space& space, const Extents& e) {
  const auto size = [](Index extent) { return static_cast<double>(extent); };
  if (size(e.m) * size(e.n) * size(e.k) * size(e.batch) < 1 << 25) return false;
  const tune::Search search = tune::detail::search_on(space, problem_of<S>(e));
  const auto table = tune::detail::table_in_force("blas", search.isa, search.gpu).part;
  return table && table->entries.contains(search.key);
}

}  // namespace heddle::blas::detail
