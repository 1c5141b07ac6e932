// One pass over dense vectors that may also add up a few sums, in an order that is fixed by the
// vectors' length alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <heddle/sem/detail/strided_field.hpp>
#include <heddle/sem/detail/tensor.hpp>

namespace heddle::sem::detail {

/// A pack's worth of positions in every vector. A last, partial one reads zeros past the end.
template <Lanes V, bool Partial>
struct VectorItem {
  using Value = V;
  using T = typename V::value_type;
  std::int64_t at;
  int count;

  HEDDLE_INLINE V operator()(const T* vector) const {
    return Partial ? V::load_first(vector + at, count) : V::load(vector + at);
  }
  HEDDLE_INLINE void set(T* vector, const V& value) const {
    if (Partial) return value.store_first(vector + at, count);
    value.store(vector + at);
  }
};

template <class I>
concept Item = Lanes<typename I::Value>;

/// A body has `static constexpr int sums`, and an operator()(item, V* sums).
template <class B>
concept PassBody = B::sums >= 0 && B::sums <= 3;

/// A CPU thread takes a run of points in packs. A device thread takes points that are far apart,
/// so that neighbouring threads coalesce.
template <PassBody Body, Real T, simd::InstructionSet Isa, bool Host>
struct RunChunk {
  using V = simd::Pack<T, Host ? simd::width<T, Isa> : 1, Isa>;
  static constexpr std::int64_t chunk_points = Host ? 2048 : 4;  // on a device, at least
  static constexpr std::int64_t device_threads = 1 << 18;

  Body given;
  std::int64_t size;
  double* partial_sums;

  KOKKOS_FUNCTION static std::int64_t chunks(std::int64_t points) {
    const std::int64_t count = (points + chunk_points - 1) / chunk_points;
    return Host || count < device_threads ? count : device_threads;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t chunk) const {
    const Body body = given;
    V sums[3] = {V(0), V(0), V(0)};
    const std::int64_t step = Host ? V::size : chunks(size);
    std::int64_t at = Host ? chunk * chunk_points : chunk;
    const std::int64_t end = Host && at + chunk_points < size ? at + chunk_points : size;
    for (; at + V::size <= end; at += step) body(VectorItem<V, false>{at, V::size}, sums);
    if (at < end) body(VectorItem<V, true>{at, static_cast<int>(end - at)}, sums);
    for (int n = 0; n < Body::sums; ++n) partial_sums[3 * chunk + n] = simd::sum(sums[n]);
  }
};

/// Adds up a device's partial sums in place, until few enough are left to bring to the host.
struct FoldSums {
  static constexpr std::int64_t fan_in = 32, few = 256;

  double* partial_sums;
  std::int64_t from, to;  // chunks
  int sums;

  KOKKOS_FUNCTION void operator()(std::int64_t at) const {
    if (at % 3 >= sums) return;
    double total = 0;
    for (std::int64_t n = at; n < 3 * from; n += 3 * to) total += partial_sums[n];
    partial_sums[at] = total;
  }
};

template <ExecutionSpace Space, Real T, simd::InstructionSet Isa>
class VectorPass {
 public:
  VectorPass(const Space& space, std::int64_t size)
      : space_(space),
        size_(size),
        partial_sums_("heddle::sem sums", 3 * Chunk<NoBody>::chunks(size)),
        host_sums_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::sem sums"),
                   on_host<Space> ? 0 : 3 * FoldSums::few) {}

  /// Returns this process's sums. It waits for the pass only if there are any.
  template <PassBody Body>
  std::array<double, Body::sums> operator()(const Body& body) const {
    launch("heddle::pass", space_, Chunk<Body>::chunks(size_),
           Chunk<Body>{body, size_, partial_sums_.data()});
    std::array<double, Body::sums> totals{};
    if constexpr (Body::sums > 0) {
      const std::span<const double> parts = collect(Body::sums);
      for (std::size_t at = 0; at < parts.size(); at += 3) {
        for (int n = 0; n < Body::sums; ++n) totals[n] += parts[at + n];
      }
    }
    return totals;
  }

 private:
  struct NoBody {
    static constexpr int sums = 0;
  };

  template <PassBody Body>
  using Chunk = RunChunk<Body, T, Isa, on_host<Space>>;

  using HostSums = Kokkos::View<double*, Kokkos::HostSpace>;

  /// Waits for the partial sums, and returns them on the host.
  std::span<const double> collect([[maybe_unused]] int sums) const {
    double* parts = partial_sums_.data();
    std::int64_t chunks = Chunk<NoBody>::chunks(size_);
    if constexpr (!on_host<Space>) {
      while (chunks > FoldSums::few) {
        const std::int64_t fewer = (chunks + FoldSums::fan_in - 1) / FoldSums::fan_in;
        launch("heddle::fold", space_, 3 * fewer, FoldSums{parts, chunks, fewer, sums});
        chunks = fewer;
      }
      copy_on(space_, HostSums(host_sums_.data(), 3 * chunks),
              Array<Space, double>(parts, 3 * chunks));
      parts = host_sums_.data();
    }
    space_.fence();
    return {parts, parts + 3 * chunks};
  }

  Space space_;
  std::int64_t size_;
  Array<Space, double> partial_sums_;
  HostSums host_sums_;
};

/// out = a b.
template <Real T>
struct Multiply {
  static constexpr int sums = 0;
  const T* a;
  const T* b;
  T* out;

  template <Item I>
  HEDDLE_INLINE void operator()(const I& at, typename I::Value*) const {
    at.set(out, at(a) * at(b));
  }
};

/// u = 1 / u, and 0 where u is 0.
template <Real T>
struct Invert {
  static constexpr int sums = 0;
  T* u;

  template <Item I>
  HEDDLE_INLINE void operator()(const I& at, typename I::Value*) const {
    using V = typename I::Value;
    const V value = at(u);
    const auto zero = value == V(0);
    at.set(u, simd::select(zero, V(0), V(1) / simd::select(zero, V(1), value)));
  }
};

}  // namespace heddle::sem::detail
