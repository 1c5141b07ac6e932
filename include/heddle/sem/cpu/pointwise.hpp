// The stage between the sweeps: a form, evaluated on packs. It depends on the operator and the
// kind of geometry but not on the order, so it too is compiled once.
#pragma once

#include <algorithm>
#include <cstddef>

#include <heddle/sem/cpu/lookahead.hpp>
#include <heddle/sem/detail/forms.hpp>
#include <heddle/simd/detail/registers.hpp>

namespace heddle::sem::detail {

/// Where the values of some planes are, each array laid out as the formulation's sweeps are.
template <Real T>
struct Slab {
  int first_plane = 0;
  int planes = 0;
  bool prefetch = false;
  const T* element_values = nullptr;
  const T* value[3] = {};
  const T* gradient[3][3] = {};  ///< [field][direction]
  const T* pointwise[slot::count] = {};
  T* flux[3][3] = {};
  T* out[3] = {};  ///< terms or results
};

template <Real T>
using PointwiseStage = void (*)(const Operands<T>&, const Slab<T>&, Lookahead&);

/// The few scalars of Operands that forms read, copied so that stores cannot seem to change them.
struct FormFlags {
  bool with_mass;
  bool stores_derivatives;
  int axis;
};

/// Whether a call reads only what its form always reads: no field h1, no h2 term and no
/// derivatives in place of cofactors. Such calls get a loop without those branches.
template <Real T>
bool is_plain(const Signature& form, const Operands<T>& all) {
  return !(form.coefficients && (all.pointwise[0].data || all.with_mass)) &&
         !(form.cofactors && all.stores_derivatives);
}

/// Neighbouring points of one element or, if Across, the same point of neighbouring elements.
template <Lanes V, bool Across, bool Plain>
struct PackPoint {
  using Value = V;
  using T = typename V::value_type;

  const Slab<T>& slab;
  const Tables<T>& tables;
  const FormFlags& flags;
  const V* element_values;
  const T* constant;
  T t, t_weight;
  std::ptrdiff_t in_plane;
  std::ptrdiff_t at;

  HEDDLE_INLINE const FormFlags& operands() const { return flags; }
  HEDDLE_INLINE V element_value(int n) const { return element_values[n]; }
  HEDDLE_INLINE V load(int n) const { return fetch(slab.pointwise[n]); }
  HEDDLE_INLINE V value(int n) const { return fetch(slab.value[n]); }
  HEDDLE_INLINE Triple<V> gradient(int n) const {
    return {{fetch(slab.gradient[n][0]), fetch(slab.gradient[n][1]), fetch(slab.gradient[n][2])}};
  }

  HEDDLE_INLINE Triple<V> position() const {
    return {{look_up(tables.plane_r()), look_up(tables.plane_s()), V(t)}};
  }
  HEDDLE_INLINE V weight() const { return look_up(tables.plane_weights()) * V(t_weight); }
  HEDDLE_INLINE V coefficient(int n) const { return is_field(n) ? load(n) : V(constant[n]); }
  HEDDLE_INLINE V weighted_coefficient(int n) const {
    const V of_plane(t_weight * constant[n]);
    return look_up(tables.plane_weights()) * (is_field(n) ? V(t_weight) * load(n) : of_plane);
  }

  HEDDLE_INLINE void set_result(int n, const V& result) const { result.store(slab.out[n] + at); }
  HEDDLE_INLINE void set_term(int n, const V& term) const { set_result(n, term); }
  HEDDLE_INLINE void set_flux(int n, const Triple<V>& flux) const {
    HEDDLE_UNROLL
    for (int a = 0; a < 3; ++a) flux[a].store(slab.flux[n][a] + at);
  }

  HEDDLE_INLINE bool is_field(int n) const { return !Plain && slab.pointwise[n]; }
  HEDDLE_INLINE V fetch(const T* array) const {
    V loaded = V::load(array + at);
    simd::detail::keep(loaded);
    return loaded;
  }
  HEDDLE_INLINE V look_up(const T* table) const {
    return Across ? V(table[in_plane]) : V::load(table + in_plane);
  }
};

/// How the prefetching of a form's streams is shared out, in lines for each line of a field.
/// A sweep requests one, and the pointwise stage lasts about as long as two sweeps for each field.
struct PrefetchShares {
  int sweeps = 0;  ///< all together; none if there are few streams
  int pointwise = 0;

  constexpr PrefetchShares(const Signature& form, GeometryKind kind, bool plain) {
    int streams = form.gradients + form.outputs() + (form.coefficients ? 0 : form.inputs);
    if (kind == GeometryKind::stored) {
      streams += 6 * form.stiffness + (form.one_axis ? 3 : 9) * form.cofactors + form.mass;
    }
    if (!plain) streams += 2 * form.coefficients + (kind == GeometryKind::stored);
    const int fields = std::max({1, form.gradients, form.divergences});
    sweeps = streams > 4 * fields || streams > 6 ? 3 * (form.gradients + form.divergences) : 0;
    pointwise = (std::max(streams - sweeps, 2) + 1) / 2 * 2;
  }
};

/// Along i, a plane must hold at least one V; its last pack overlaps the one before.
template <Form F, GeometryKind Kind, Lanes V, bool Across, bool Plain>
[[gnu::flatten]] void evaluate_slab(const Operands<typename V::value_type>& all,
                                    const Slab<typename V::value_type>& given, Lookahead& ahead) {
  using T = typename V::value_type;
  constexpr int lanes = Across ? V::size : 1;
  constexpr int step = V::size / lanes;
  constexpr PrefetchShares shares(F::signature, Kind, Plain);

  const Slab<T> slab = given;
  const Tables<T> tables = all.tables;
  const FormFlags flags{!Plain && all.with_mass, !Plain && all.stores_derivatives, all.axis};
  const T constant[2] = {all.constant[0], all.constant[1]};
  constexpr int count = element_value_count(Kind);
  V element_values[count + 1];
  HEDDLE_UNROLL
  for (int n = 0; n < count; ++n) {
    element_values[n] =
        Across ? V::load(slab.element_values + n * lanes) : V(slab.element_values[n]);
  }

  const std::ptrdiff_t area = tables.lx * tables.lx;
  Lookahead::Cursor cursor(ahead, slab.prefetch);
  for (int plane = 0; plane < slab.planes; ++plane) {
    const int k = slab.first_plane + plane;
    const T t = tables.node(k);
    const T t_weight = tables.weight(k);
    std::ptrdiff_t in_plane = 0;
    while (true) {
      do {
        cursor.step<Lookahead::lines(shares.pointwise * sizeof(V))>();
        const PackPoint<V, Across, Plain> p{
            slab,           tables,   flags,
            element_values, constant, t,
            t_weight,       in_plane, (plane * area + in_plane) * lanes};
        F::apply(p, Metric<Kind, PackPoint<V, Across, Plain>>(p));
        in_plane += step;
      } while (in_plane <= area - step);
      if (Across || in_plane == area) break;
      in_plane = area - step;
    }
  }
}

}  // namespace heddle::sem::detail
