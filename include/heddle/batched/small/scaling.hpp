// Every solver first scales its matrix by a power of two, and notes what is wrong with it.
#pragma once

#include <heddle/batched/small/common.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A Status in each lane. The first fault stands.
template <Lanes V>
struct Faults {
  V code = V(0);

  HEDDLE_INLINE void note(const MaskOf<V>& where, Status status) {
    code = select(where & (code == V(0)), V(static_cast<NumberOf<V>>(status)), code);
  }

  HEDDLE_INLINE MaskOf<V> where() const { return code != V(0); }

  HEDDLE_INLINE Status at(int n) const {
    return static_cast<Status>(static_cast<int>(lane(code, n)));
  }

  /// To be added to each result: NaN where there is a fault. Elsewhere it is zero, and turns a -0,
  /// whose sign may depend on the other lanes, into 0.
  HEDDLE_INLINE V mark() const { return select(code == V(0), V(0), V(not_a_number<V>)); }
};

/// The largest magnitude among the real and imaginary parts that `update` has been given.
template <Lanes V>
struct MaxAbs {
  V most = V(0);
  V nan_flag = V(0);  ///< NaN once it has seen a NaN or an infinity

  template <Entry E>
  HEDDLE_INLINE void update(const E& x) {
    if constexpr (ComplexEntry<E>) {
      update(x.re);
      update(x.im);
    } else {
      most = max(most, abs(x));
      nan_flag = mul_add(x, V(0), nan_flag);
    }
  }

  HEDDLE_INLINE void join(const MaxAbs& other) {
    most = max(most, other.most);
    nan_flag += other.nan_flag;
  }

  HEDDLE_INLINE MaskOf<V> is_bad() const { return nan_flag != V(0); }
};

/// A scaled matrix's largest part is from this to twice this. That leaves a float the most room for
/// the squares of small entries, and still holds a sum of 2^36 large ones.
inline constexpr float scaled_size = 0x1p44F;

/// An entry of a scaled matrix that is as good as zero. The product of two larger ones over a third
/// does not underflow.
template <Lanes V>
inline constexpr auto negligible =
    static_cast<NumberOf<V>>(sizeof(NumberOf<V>) == 4 ? 0x1p-38 : 0x1p-484);

/// Two factors, since one may not exist for a matrix of subnormal numbers.
template <Lanes V>
class Scaling {
 public:
  Scaling() = default;

  HEDDLE_INLINE explicit Scaling(const MaxAbs<V>& norm, float size = scaled_size)
      : bad_(norm.is_bad()) {
    const V most = select(bad_, V(0), norm.most);
    outer_ = simd::detail::power_of_two(min(max(most, V(least_normal<V>)), V(1 / least_normal<V>)));
    first_ = V(1) / outer_;
    inner_ = simd::detail::power_of_two(max(most * first_, V(ulp<V>))) * V(1 / size);
    second_ = V(1) / inner_;
  }

  /// A matrix that is not finite becomes zero, so that it holds up no other.
  template <Entry E>
  HEDDLE_INLINE E apply(const E& x) const {
    return select(bad_, E(V(0)), x * first_ * second_);
  }

  template <Entry E>
  HEDDLE_INLINE E undo(const E& x) const {
    return x * inner_ * outer_;
  }

  /// What `undo` multiplies by, or NaN if a double cannot hold that.
  double unit() const
    requires Real<V>
  {
    const double factor = double{inner_} * double{outer_};
    return factor >= least_normal<double> ? factor : not_a_number<double>;
  }

  /// What `undo` does to what grows as the matrix's square root does, or as the inverse of that.
  HEDDLE_INLINE V root() const { return sqrt(inner_) * sqrt(outer_); }

  /// Undoes this, and does `other`, with no overflow on the way.
  HEDDLE_INLINE V undo_over(const V& x, const Scaling& other) const {
    const V y = x * inner_ * other.second_, ratio = outer_ * other.first_;
    const auto fits = (ratio >= V(least_normal<V>)) & (ratio <= V(largest<V>));
    return select(fits, y * select(fits, ratio, V(1)), y * outer_ * other.first_);
  }

 private:
  MaskOf<V> bad_;
  V first_, second_, inner_, outer_;
};

/// Fills the m x n matrix `a` from read(i, j), scaled. Of a Hermitian one only the lower triangle
/// is read, and of its diagonal only the real part. `read` may read `a` itself.
template <bool Hermitian, int N, Team T, Entry E, std::invocable<int, int> Read>
HEDDLE_INLINE Scaling<RealOf<E>> load_scaled(const T& team, int m, int n, const Read& read,
                                             Strided<E> a, Faults<RealOf<E>>& faults,
                                             float size = scaled_size) {
  using V = RealOf<E>;
  const auto each = [&](const auto& threads, const auto& f) HEDDLE_LAMBDA_INLINE {
    share<N>(threads, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
      repeat<N>(Hermitian ? j : 0, m, [&](int i) HEDDLE_LAMBDA_INLINE { f(i, j); });
    });
  };
  constexpr bool alone = std::same_as<T, OneThread>;
  MaxAbs<V> norm;
  each(team, [&](int i, int j) HEDDLE_LAMBDA_INLINE {
    const E x = read(i, j);
    a(i, j) = Hermitian && i == j ? E(real(x)) : x;
    if constexpr (alone) norm.update(a(i, j));
  });
  if constexpr (!alone) {
    team.barrier();
    each(OneThread{}, [&](int i, int j) { norm.update(a(i, j)); });
    team.barrier();
  }
  faults.note(norm.is_bad(), Status::not_finite);
  const Scaling<V> scaling(norm, size);
  each(team, [&](int i, int j) HEDDLE_LAMBDA_INLINE {
    const E x = scaling.apply(a(i, j));
    if (Hermitian && i != j) a(j, i) = conj(x);
    a(i, j) = x;
  });
  team.barrier();
  return scaling;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
