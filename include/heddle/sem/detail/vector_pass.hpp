// One pass over dense vectors that may also add up a few sums, in an order that is fixed by the
// vectors' length alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <heddle/comm/communicator.hpp>
#include <heddle/sem/detail/strided_field.hpp>
#include <heddle/sem/detail/tensor.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::sem::detail {

/// A pack's worth of positions in every vector. A last, partial one reads zeros past the end.
/// Vectors of the other precision are converted.
template <Lanes V, bool Partial = false>
struct VectorItem {
  using Value = V;
  std::int64_t at;
  int count = V::size;

  HEDDLE_INLINE VectorItem moved(std::int64_t by) const { return {at + by, count}; }

  template <Real U>
  HEDDLE_INLINE V operator()(const U* vector) const {
    using Stored = decltype(simd::convert<U>(V()));
    return simd::convert<typename V::value_type>(Partial ? Stored::load_first(vector + at, count)
                                                         : Stored::load(vector + at));
  }

  template <Real U>
  HEDDLE_INLINE void set(U* vector, const V& value) const {
    if (Partial) return simd::convert<U>(value).store_first(vector + at, count);
    simd::convert<U>(value).store(vector + at);
  }
};

template <class I>
concept Item = Lanes<typename I::Value>;

/// Calls body(item) from `at` to `end`.
template <Lanes V, std::invocable<VectorItem<V>> Body>
HEDDLE_CPU_INLINE void for_items(std::int64_t at, std::int64_t end, const Body& body) {
  for (; at + V::size <= end; at += V::size) body(VectorItem<V>{at});
  if (at < end) body(VectorItem<V, true>{at, static_cast<int>(end - at)});
}

inline constexpr int max_sums = 8;

/// A body has `static constexpr int sums`, and an operator()(item, V* sums).
template <class B>
concept PassBody = B::sums >= 0 && B::sums <= max_sums;

/// Such a body's results are maxima of magnitudes, and not sums.
template <class B>
concept FindsLargest = PassBody<B> && B::finds_largest;

template <PassBody Body>
using Sums = heddle::detail::Values<double, (Body::sums > 0 ? Body::sums : 1)>;

template <PassBody Body>
KOKKOS_INLINE_FUNCTION double join(double a, double b) {
  return FindsLargest<Body> ? simd::max(a, b) : a + b;
}

/// A CPU thread takes a run of points in packs. A device thread takes points that are far apart,
/// so that neighbouring threads coalesce.
template <bool Host>
struct Chunks {
  static constexpr std::int64_t points = Host ? 2048 : 4;  // on a device, at least
  static constexpr std::int64_t device_threads = 1 << 18;

  KOKKOS_FUNCTION static std::int64_t count(std::int64_t size) {
    const std::int64_t all = (size + points - 1) / points;
    return Host || all < device_threads ? all : device_threads;
  }
};

template <PassBody Body, Real T, simd::InstructionSet Isa, bool Host>
struct RunChunk {
  using V = simd::Pack<T, Host ? simd::width<T, Isa> : 1, Isa>;

  Body given;
  std::int64_t size;
  double* partial_sums;

  KOKKOS_FUNCTION void operator()(std::int64_t chunk) const {
    constexpr std::int64_t points = Chunks<Host>::points;
    const Body body = given;
    V sums[Body::sums + 1];
    HEDDLE_UNROLL
    for (int n = 0; n <= Body::sums; ++n) sums[n] = V(0);
    const std::int64_t step = Host ? V::size : Chunks<Host>::count(size);
    std::int64_t at = Host ? chunk * points : chunk;
    const std::int64_t end = Host && at + points < size ? at + points : size;
    for (; at + V::size <= end; at += step) body(VectorItem<V>{at}, sums);
    if (at < end) body(VectorItem<V, true>{at, static_cast<int>(end - at)}, sums);
    if constexpr (Body::sums > 0) {
      HEDDLE_UNROLL
      for (int n = 0; n < Body::sums; ++n) {
        double total = 0;
        for (int lane = 0; lane < V::size; ++lane) total = join<Body>(total, sums[n][lane]);
        partial_sums[Body::sums * chunk + n] = total;
      }
    }
  }
};

/// Joins a device's partial sums in place, into fewer.
template <PassBody Body>
struct FoldSums {
  double* partial_sums;
  std::int64_t from, to;  // values

  KOKKOS_FUNCTION void operator()(std::int64_t at) const {
    double total = 0;
    for (std::int64_t n = at; n < from; n += to) total = join<Body>(total, partial_sums[n]);
    partial_sums[at] = total;
  }
};

template <PassBody Body>
KOKKOS_FUNCTION Sums<Body> totals_of(const double* partial_sums, std::int64_t chunks) {
  Sums<Body> totals{};
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
    for (int n = 0; n < Body::sums; ++n)
      totals[n] = join<Body>(totals[n], partial_sums[Body::sums * chunk + n]);
  }
  return totals;
}

/// One thread that hands the sums on: those given, unless there are partial ones.
template <PassBody Body, std::invocable<Sums<Body>> Then>
struct FinishSums {
  const double* partial_sums;
  std::int64_t chunks;
  Sums<Body> given;
  Then then;

  KOKKOS_FUNCTION void operator()(std::int64_t) const {
    then(partial_sums ? totals_of<Body>(partial_sums, chunks) : given);
  }
};

template <ExecutionSpace Space, Real T, simd::InstructionSet Isa>
class VectorPass {
 public:
  VectorPass(const Space& space, std::int64_t size)
      : space_(space),
        size_(size),
        partial_sums_(uninitialised<double>(space, "heddle::sem sums", max_sums * chunks())),
        host_sums_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::sem sums"),
                   on_host<Space> ? 0 : max_sums * fan_in) {}

  /// Queues a pass without sums.
  template <PassBody Body>
    requires(Body::sums == 0)
  void operator()(const Body& body) const {
    run(body);
  }

  /// Collective. Waits for the pass, and returns the sums over all ranks.
  template <comm::Communicator Comm, PassBody Body>
  std::array<double, Body::sums> sum(const Comm& comm, const Body& body) const {
    const std::int64_t parts = run(body);
    const double* partial_sums = partial_sums_.data();
    if constexpr (!on_host<Space>) {
      copy_on(space_, HostSums(host_sums_.data(), Body::sums * parts),
              Array<Space, double>(partial_sums_.data(), Body::sums * parts));
      partial_sums = host_sums_.data();
    }
    space_.fence();
    auto sums = std::to_array(totals_of<Body>(partial_sums, parts).at);
    comm.all_reduce(sums, FindsLargest<Body> ? comm::Op::max : comm::Op::add);
    return sums;
  }

  /// Collective. Has one thread of the space call then(sums). On a device with one rank, the sums
  /// never reach the host, and it does not wait.
  template <comm::Communicator Comm, PassBody Body, std::invocable<Sums<Body>> Then>
  void sum(const Comm& comm, const Body& body, const Then& then) const {
    FinishSums<Body, Then> finish{nullptr, 0, {}, then};
    if (on_host<Space> || comm.size() > 1) {
      std::ranges::copy(sum(comm, body), finish.given.at);
    } else {
      finish.chunks = run(body);
      finish.partial_sums = partial_sums_.data();
    }
    if constexpr (on_host<Space>) {
      finish(0);
    } else {
      launch("heddle::sums", space_, 1, finish);
    }
  }

 private:
  using HostSums = Kokkos::View<double*, Kokkos::HostSpace>;
  static constexpr std::int64_t fan_in = 32;

  std::int64_t chunks() const { return Chunks<on_host<Space>>::count(size_); }

  /// Returns how many sets of partial sums it leaves: on a device, at most `fan_in`.
  template <PassBody Body>
  std::int64_t run(const Body& body) const {
    std::int64_t parts = chunks();
    launch("heddle::pass", space_, parts,
           RunChunk<Body, T, Isa, on_host<Space>>{body, size_, partial_sums_.data()});
    if constexpr (!on_host<Space> && Body::sums > 0) {
      while (parts > fan_in) {
        const std::int64_t fewer = heddle::detail::ceil_div(parts, fan_in);
        launch("heddle::fold", space_, Body::sums * fewer,
               FoldSums<Body>{partial_sums_.data(), Body::sums * parts, Body::sums * fewer});
        parts = fewer;
      }
    }
    return parts;
  }

  Space space_;
  std::int64_t size_;
  Array<Space, double> partial_sums_;
  HostSums host_sums_;
};

/// A few numbers that kernels read and write, in the space's memory.
template <ExecutionSpace Space, std::semiregular Numbers>
class Resident {
 public:
  explicit Resident(const Space& space)
      : space_(space),
        there_(uninitialised<double>(space, "heddle::sem scalars", words)),
        here_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::sem scalars"),
              on_host<Space> ? 0 : words) {}

  Numbers* data() const { return reinterpret_cast<Numbers*>(there_.data()); }

  void write(const Numbers& numbers) const {
    space_.fence();
    *on_the_host() = numbers;
    if constexpr (!on_host<Space>) copy_on(space_, there_, here_);
  }

  /// Waits for the space.
  Numbers read() const {
    if constexpr (!on_host<Space>) copy_on(space_, here_, there_);
    space_.fence();
    return *on_the_host();
  }

 private:
  static constexpr std::int64_t words = heddle::detail::ceil_div(sizeof(Numbers), sizeof(double));

  Numbers* on_the_host() const {
    return on_host<Space> ? data() : reinterpret_cast<Numbers*>(here_.data());
  }

  Space space_;
  Array<Space, double> there_;
  Kokkos::View<double*, Kokkos::HostSpace> here_;
};

}  // namespace heddle::sem::detail
