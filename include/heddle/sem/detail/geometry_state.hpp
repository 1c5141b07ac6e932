#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <heddle/sem/cpu/tangents.hpp>
#include <heddle/sem/detail/forms.hpp>
#include <heddle/sem/detail/geometry_kernels.hpp>
#include <heddle/tune/guard.hpp>

namespace heddle::sem::detail {

using Slots = std::bitset<slot::count>;

inline Slots slot_range(int first, int count) { return ((1ULL << count) - 1) << first; }

/// The stored arrays that a form reads, for one axis or (if that is negative) for any.
inline Slots slots_of(const Signature& form, bool with_mass, int axis) {
  Slots slots;
  slots[slot::mass] = form.mass || with_mass;
  if (form.stiffness) slots |= slot_range(slot::stiffness, 6);
  for (int n = 0; n < 9 && form.cofactors; ++n) {
    slots[slot::cofactor + n] = !form.one_axis || axis < 0 || n % 3 == axis;
  }
  return slots;
}

inline const char* slot_group(int n) {
  return n == slot::mass ? "mass" : n < slot::cofactor ? "stiffness" : "cofactors";
}

/// A field, and whatever keeps its memory alive.
template <Real T>
struct HeldField {
  StridedField<const T> field;
  std::shared_ptr<const void> owner;
};

/// What a Geometry and the plans built on it share.
template <ExecutionSpace Space, Real T>
class GeometryState {
 public:
  using Coordinates = std::array<HeldField<T>, 3>;
  using Arrays = std::array<HeldField<T>, slot::count>;

  GeometryState(const Space& space, Basis basis, std::int64_t elements)
      : space_(space),
        basis_(std::move(basis)),
        tables_(upload<T>(space, "heddle::sem basis", Tables<T>::values(basis_))) {
    base_.grid = {elements, basis_.size()};
    base_.tables = {tables_.data(), basis_.size()};
  }

  const Space& space() const { return space_; }
  const Basis& basis() const { return basis_; }
  Grid grid() const { return base_.grid; }
  GeometryKind kind() const { return base_.kind; }
  bool is_rectangular() const { return base_.rectangular; }
  bool has_coordinates() const { return has_coordinates_; }
  /// What the factors come from. Each element's may have an origin of their own.
  const Coordinates& coordinates() const { return coordinates_; }

  /// Where the nodes are. If they are set to none, the coordinates say so.
  const Coordinates& positions() const { return positions_[0].owner ? positions_ : coordinates_; }
  void set_positions(const Coordinates& positions, std::vector<double> origins = {}) {
    positions_ = positions;
    origins_ = std::move(origins);
  }

  /// Where an element's coordinates are measured from.
  double origin(std::int64_t e, int m) const { return origins_.empty() ? 0 : origins_[3 * e + m]; }

  /// Changes whenever the factors may have.
  std::int64_t version() const { return version_; }
  void touch() { ++version_; }

  /// The numbers by which errors name the elements, if not by index.
  void set_labels(std::vector<std::int64_t> labels) { labels_ = std::move(labels); }

  /// Recomputes the factors. If it throws for an element, the old ones stay.
  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  void set_coordinates(const Coordinates& coordinates) {
    Operands<T> all = with_coordinates(coordinates);
    for (int m = 0; m < 3; ++m)
      nodes_refused_ |= coordinates[m].field.data == coordinates_[m].field.data;
    all.kind = cheapest_kind<Kinds, Isa>(all);
    nodes_refused_ = false;
    coordinates_ = coordinates;
    has_coordinates_ = true;
    base_.kind = all.kind;
    touch();

    const auto count = static_cast<std::size_t>(grid().elements * element_value_count(kind()));
    if (element_values_.size() != count) {
      element_values_ = uninitialised<T>(space_, "heddle::sem element values", count);
    }
    base_.element_values = element_values_.data();
    if (kind() == GeometryKind::stored) {
      compute<Isa>(wanted_);
    } else {
      arrays_ = {};
      launch("heddle::corners", space_, grid().elements,
             StoreElementValues<T, Isa>{all, element_values_.data()});
      space_.fence();
      if (kind() == GeometryKind::trilinear) refill_expanded<Isa>();
    }
    // Only CPUs have a kernel for rectangular elements.
    base_.rectangular = on_host<Space> && kind() == GeometryKind::affine && have_diagonal_factors();
  }

  /// Uses arrays that were computed elsewhere.
  void set_arrays(const Arrays& arrays, bool derivatives) {
    arrays_ = arrays;
    base_.kind = GeometryKind::stored;
    base_.rectangular = false;
    base_.stores_derivatives = derivatives;
    touch();
  }

  /// The same with new arrays, which the caller then fills.
  FactorTargets<T> make_arrays(Slots slots) {
    base_.kind = GeometryKind::stored;
    return allocate(slots);
  }

  /// Uses affine or trilinear elements that were computed elsewhere.
  void set_element_values(GeometryKind kind, bool rectangular, const Array<Space, T>& values) {
    arrays_ = {};
    element_values_ = values;
    base_.element_values = values.data();
    base_.kind = kind;
    base_.rectangular = rectangular;
  }

  /// Describes the same elements as `other`, on this state's basis.
  void share_elements(const GeometryState& other) {
    set_element_values(other.kind(), other.is_rectangular(), other.element_values_);
  }

  /// Keeps these arrays up to date from now on, whenever the geometry is a stored one.
  template <simd::InstructionSet Isa>
  void require(Slots slots) {
    const std::lock_guard lock(mutex_);
    const Slots added = slots & ~wanted_;
    if (has_coordinates_ && kind() == GeometryKind::stored) compute<Isa>(added);
    wanted_ |= slots;
  }

  /// Arrays of a trilinear geometry's factors. They are shared, and kept up to date, for as long as
  /// someone holds them.
  template <simd::InstructionSet Isa>
  Arrays expand(Slots slots) {
    const std::lock_guard lock(mutex_);
    Arrays arrays;
    FactorTargets<T> fresh;
    bool any = false;
    for (int n = slot::mass; n < slot::count; ++n) {
      if (!slots[n]) continue;
      arrays[n] = {expanded_[n].field, expanded_[n].owner.lock()};
      if (arrays[n].owner) continue;
      arrays[n] = new_array(n);
      expanded_[n] = {arrays[n].field, arrays[n].owner};
      fresh.array[n] = const_cast<T*>(arrays[n].field.data);
      any = true;
    }
    if (any) store_trilinear<Isa>(fresh);
    return arrays;
  }

  bool provides(int n) const {
    return kind() != GeometryKind::stored || arrays_[n].field.data || grid().elements == 0;
  }

  /// Operands that hold the geometry, with those of its arrays that `user` reads.
  Operands<T> bind(Slots slots, std::string_view user) const {
    Operands<T> all = base_;
    if (kind() != GeometryKind::stored) return all;
    if (all.stores_derivatives && (slots >> slot::cofactor).any()) slots[slot::mass] = true;
    for (int n = slot::mass; n < slot::count; ++n) {
      if (!slots[n]) continue;
      if (!provides(n))
        fail(user, " needs the geometry's ", slot_group(n), ", which was not given");
      all.pointwise[n] = arrays_[n].field;
    }
    return all;
  }

  /// Operands whose differentiated fields are these.
  Operands<T> with_coordinates(const Coordinates& coordinates) const {
    Operands<T> all = base_;
    for (int m = 0; m < 3; ++m) all.differentiated[m] = coordinates[m].field;
    return all;
  }

  /// Writes one factor at every point into a dense array, and waits for it.
  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  void copy_factor(int n, T* to) const {
    const std::lock_guard lock(mutex_);
    FactorTargets<T> targets;
    targets.array[n] = to;
    if (has_coordinates_ && kind() == GeometryKind::stored && !provides(n)) {
      check_nodes();
      store_nodal<Isa>(targets);
      return;
    }
    const Operands<T> all = bind(slot_range(n, 1), "this call");
    with_kind<Kinds>(kind(), [&](auto constant) {
      launch_points("heddle::factor", space_, grid(),
                    CopyFactors<decltype(constant)::value, T, Isa>{all, targets});
    });
    space_.fence();
  }

 private:
  struct Expanded {
    StridedField<const T> field;
    std::weak_ptr<const void> owner;
  };

  void check_nodes() const {
    if (nodes_refused_)
      fail("the geometry cannot compute further factors until a refresh succeeds");
  }

  std::string name_of(std::int64_t e) const {
    return labels_.empty() ? concat("the element at index ", e) : concat("element ", labels_[e]);
  }

  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  GeometryKind cheapest_kind(const Operands<T>& all) const {
    const auto found = uninitialised<signed char>(space_, "heddle::sem kinds", grid().elements);
    differentiate<Isa>(grid().elements, ClassifyElement<T, Isa>{all, found.data()});
    const auto kinds_needed = download(space_, found);
    const signed char* worst =
        std::max_element(kinds_needed.data(), kinds_needed.data() + kinds_needed.size());
    const int needed = kinds_needed.size() == 0 ? 0 : *worst;
    if (needed == out_of_range) {
      fail(name_of(worst - kinds_needed.data()), " has a volume that a ",
           sizeof(T) == 4 ? "float" : "double", " cannot hold; scale the mesh to other units");
    }
    if (needed == inverted) {
      fail(name_of(worst - kinds_needed.data()), " is inverted or degenerate: at lx = ", grid().lx,
           " its Jacobian is not positive and finite at every point");
    }
    for (int k = needed; k < inverted; ++k) {
      if (Kinds::allows(static_cast<GeometryKind>(k))) return static_cast<GeometryKind>(k);
    }
    fail(name_of(worst - kinds_needed.data()), " needs ",
         to_string(static_cast<GeometryKind>(needed)),
         " geometry, which the geometry's policy does not allow");
  }

  /// Runs a kernel that needs the nodes' tangents. A CPU computes them an element at a time, and
  /// each of a device's threads computes its own.
  template <simd::InstructionSet Isa, std::invocable<std::int64_t> Body>
  void differentiate([[maybe_unused]] std::int64_t threads, const Body& body) const {
    if constexpr (on_host<Space>) {
      with_tangents<Isa>(space_, body.all, body);
    } else {
      launch("heddle::nodal", space_, threads, body);
      space_.fence();
    }
  }

  template <simd::InstructionSet Isa>
  void store_nodal(const FactorTargets<T>& targets) const {
    differentiate<Isa>(grid().points(),
                       StoreNodalFactors<T, Isa>{with_coordinates(coordinates_), targets});
  }

  template <simd::InstructionSet Isa>
  void store_trilinear(const FactorTargets<T>& targets) const {
    launch_points("heddle::factor", space_, grid(),
                  CopyFactors<GeometryKind::trilinear, T, Isa>{base_, targets});
    space_.fence();
  }

  template <simd::InstructionSet Isa>
  void refill_expanded() const {
    FactorTargets<T> living;
    for (int n = slot::mass; n < slot::count; ++n) {
      if (!expanded_[n].owner.expired()) living.array[n] = const_cast<T*>(expanded_[n].field.data);
    }
    if (std::ranges::any_of(living.array, std::identity())) store_trilinear<Isa>(living);
  }

  /// Of affine elements, to rounding.
  bool have_diagonal_factors() const {
    for (std::int64_t e = 0; e < grid().elements; ++e) {
      const T* const g = element_values_.data() + e * element_value_count(GeometryKind::affine);
      for (const auto& [a, b] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
        const T noise = 8 * std::numeric_limits<T>::epsilon() * std::sqrt(g[a]) * std::sqrt(g[b]);
        if (std::abs(g[slot::symmetric(a, b)]) > noise) return false;
      }
    }
    return true;
  }

  /// Arrays start at different offsets within a page, or they would compete for the same sets of
  /// a cache.
  HeldField<T> new_array(int n) const {
    const std::int64_t stagger = (n * 448) % 4096 / static_cast<int>(sizeof(T));
    const auto array = std::make_shared<Array<Space, T>>(
        uninitialised<T>(space_, "heddle::sem factor", grid().points() + stagger));
    return {StridedField<const T>::dense(array->data() + stagger, grid().lx), array};
  }

  FactorTargets<T> allocate(Slots slots) {
    FactorTargets<T> targets;
    for (int n = slot::mass; n < slot::count; ++n) {
      if (!slots[n]) continue;
      if (!arrays_[n].owner) arrays_[n] = new_array(n);
      targets.array[n] = const_cast<T*>(arrays_[n].field.data);
    }
    return targets;
  }

  template <simd::InstructionSet Isa>
  void compute(Slots slots) {
    if (slots.none()) return;
    check_nodes();
    store_nodal<Isa>(allocate(slots));
  }

  tune::detail::Guard<Space> guard_;
  Space space_;
  Basis basis_;
  Array<Space, T> tables_;
  Operands<T> base_;
  bool has_coordinates_ = false;
  bool nodes_refused_ = false;  // they have moved in place, to where an element is inverted
  Coordinates coordinates_, positions_;
  Array<Space, T> element_values_;
  Arrays arrays_;
  std::array<Expanded, slot::count> expanded_;
  Slots wanted_;
  std::vector<std::int64_t> labels_;
  std::vector<double> origins_;
  std::int64_t version_ = 0;
  mutable std::mutex mutex_;  // plans may be built on one geometry from several threads
};

}  // namespace heddle::sem::detail
