// How a GPU thread presents one point to a form.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include <heddle/sem/detail/forms.hpp>
#include <heddle/simt.hpp>

namespace heddle::sem::detail {

namespace simt = heddle::experimental::simt;

/// The slots that a form reads in every call, as bits. h1 is one even where it is a constant. A
/// form that takes an axis finds that axis's cofactors in the slots of x.
constexpr unsigned streamed_slots(const Signature& form, GeometryKind kind) {
  const unsigned inputs = form.coefficients ? 1 : (1U << form.inputs) - 1;
  if (kind != GeometryKind::stored) return inputs;
  return inputs | (form.mass ? 1U << slot::mass : 0) |
         (form.stiffness ? 0b111111U << slot::stiffness : 0) |
         (form.cofactors ? (form.one_axis ? 0b1001001U : 0b111111111U) << slot::cofactor : 0);
}

/// A call's operands, as the GPU kernels take them.
template <Real T>
Operands<T> with_axis_first(const Signature& form, Operands<T> all) {
  for (int n = slot::cofactor; n < slot::count && form.one_axis; n += 3) {
    all.pointwise[n] = all.pointwise[n + all.axis];
  }
  return all;
}

/// A point's values in the streamed slots. Kernels fetch them well before the form needs them.
/// Every index is a constant once loops are unrolled, so the other slots take no registers.
template <Form F, GeometryKind Kind, Real T>
struct Streamed {
  static constexpr unsigned slots = streamed_slots(F::signature, Kind);
  static constexpr int count = std::popcount(slots);
  static constexpr bool coefficients = F::signature.coefficients;
  static constexpr bool differentiates = F::signature.gradients > 0;

  T value[slot::count];

  HEDDLE_SIMT static constexpr bool has(int n) { return (slots >> n & 1) != 0; }

  HEDDLE_SIMT static bool is_field(const Operands<T>& all, int n) {
    return has(n) && (!coefficients || n > 0 || all.pointwise[0].data);
  }

  /// Takes each value from source(slot, its rank among the streamed slots).
  template <std::invocable<int, int> Source>
  HEDDLE_SIMT void fill(const Operands<T>& all, const Source& source) {
    int rank = 0;
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < slot::count; ++n) {
      if (has(n)) value[n] = is_field(all, n) ? source(n, rank) : all.constant[0];
      rank += has(n);
    }
  }

  HEDDLE_SIMT void fetch(const Operands<T>& all, std::int64_t e, int point) {
    fill(all, [&](int n, int) { return all.pointwise[n].element(e)[point]; });
  }
};

/// Threads past the last element repeat it and write nothing, so that all reach every barrier.
HEDDLE_SIMT std::int64_t clamped(std::int64_t e, Grid grid) {
  return e < grid.elements ? e : grid.elements - 1;
}

/// A thread's element, and its numbers if it is affine or trilinear.
template <GeometryKind Kind, Real T>
struct Element {
  static constexpr int count = element_value_count(Kind);

  std::int64_t e;
  bool exists;
  T value[count > 0 ? count : 1];

  HEDDLE_SIMT Element(const Operands<T>& all, std::int64_t index)
      : e(clamped(index, all.grid)), exists(index < all.grid.elements) {
    HEDDLE_DEVICE_UNROLL
    for (int n = 0; n < count; ++n) value[n] = all.element_values[e * count + n];
  }
};

/// A kernel sets the fields and their gradients, calls evaluate(), and takes the fluxes and terms.
template <Form F, GeometryKind Kind, Real T>
struct ThreadPoint {
  using Value = T;

  const Operands<T>& all;
  const Element<Kind, T>& element;
  const Streamed<F, Kind, T>& streamed;
  int lx, ij, k;

  T field[3] = {};
  Triple<T> derivative[3] = {};
  mutable Triple<T> flux[3] = {};
  mutable T term[3] = {};  ///< or result

  HEDDLE_SIMT void evaluate() const { F::apply(*this, Metric<Kind, ThreadPoint>(*this)); }

  // What follows is for the form.

  struct Switches {
    bool with_mass, stores_derivatives;
    int axis;
  };
  HEDDLE_SIMT Switches operands() const {
    constexpr bool moved =
        Kind == GeometryKind::stored && F::signature.one_axis;  // by with_axis_first
    return {all.with_mass, all.stores_derivatives, moved ? 0 : all.axis};
  }

  HEDDLE_SIMT T load(int n) const {
    return streamed.has(n) ? streamed.value[n]
                           : all.pointwise[n].element(element.e)[ij + lx * lx * k];
  }
  HEDDLE_SIMT T coefficient(int n) const {
    return streamed.has(n) || all.pointwise[n].data ? load(n) : all.constant[n];
  }
  HEDDLE_SIMT T weighted_coefficient(int n) const { return weight() * coefficient(n); }
  HEDDLE_SIMT T element_value(int n) const { return element.value[n]; }
  HEDDLE_SIMT T value(int n) const { return field[n]; }
  HEDDLE_SIMT const Triple<T>& gradient(int n) const { return derivative[n]; }

  HEDDLE_SIMT Tables<T> tables() const { return {all.tables.data, lx}; }
  HEDDLE_SIMT T weight() const { return tables().plane_weights()[ij] * tables().weight(k); }
  HEDDLE_SIMT Triple<T> position() const {
    return {{tables().plane_r()[ij], tables().plane_s()[ij], tables().node(k)}};
  }

  HEDDLE_SIMT void set_flux(int n, const Triple<T>& given) const { flux[n] = given; }
  HEDDLE_SIMT void set_term(int n, T given) const { term[n] = given; }
  HEDDLE_SIMT void set_result(int n, T given) const { term[n] = given; }
};

/// How a kernel is launched.
struct BlockPlan {
  simt::Shape shape;
  int elements = 1;  ///< in a block

  std::int64_t blocks(Grid grid) const { return (grid.elements + elements - 1) / elements; }
};

}  // namespace heddle::sem::detail
