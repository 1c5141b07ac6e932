#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <heddle/sem/arguments.hpp>
#include <heddle/sem/detail/geometry_state.hpp>

namespace heddle::mesh {
class Mesh;
}

namespace heddle::sem {
namespace detail {

struct Inside {
  template <std::copyable G>
  static auto state_of(const G& geometry) -> const decltype(geometry.state_)& {
    return geometry.state_;
  }

  template <std::copyable F>
  static auto& connectivity_of(const F& function_space) {
    return *function_space.shared_;
  }
};

}  // namespace detail

/// A view that a Geometry goes on reading. It is not copied, and a managed one is kept alive.
template <ExecutionSpace Space, Real T>
struct SharedView {
  ViewRef<Space, const T> view;
  std::shared_ptr<const void> owner;

  SharedView() = default;

  template <AnyView View>
  SharedView(const View& given) : view(given), owner(std::make_shared<View>(given)) {}
};

/// Another code's geometric factors. Those that no operator in use reads may be left out.
template <ExecutionSpace Space, Real T>
struct GeometricFactors {
  using View = SharedView<Space, T>;

  View mass = {};                        ///< B = W J
  std::array<View, 6> stiffness = {};    ///< G, in the order 11, 22, 33, 12, 13, 23
  std::array<View, 9> cofactors = {};    ///< J dr/dx, J dr/dy, J dr/dz, J ds/dx, ..., J dt/dz
  bool cofactors_lack_jacobian = false;  ///< they are dr/dx and so on, as in nekRS
};

/// The shape of a set of elements at lx Gauss-Lobatto-Legendre nodes along each edge.
/// Copies share one state, as views do, and so do the plans that are built on it.
template <ExecutionSpace Space, Real T, GeometryPolicy Kinds = Cheapest,
          simd::InstructionSet Isa = simd::Native>
class Geometry {
 public:
  using execution_space = Space;
  using value_type = T;
  using View = SharedView<Space, T>;

  /// From a mesh of <heddle/mesh.hpp>.
  template <std::derived_from<mesh::Mesh> Mesh>
  Geometry(const Space& space, const Mesh& mesh, int lx)
      : state_(std::make_shared<State>(space, Basis(lx), mesh.elements())) {
    std::vector<std::int64_t> labels(mesh.elements());
    for (std::int64_t e = 0; e < elements(); ++e) labels[e] = mesh.element_label(e);
    state_->set_labels(std::move(labels));
    // Far from the origin, a float would lose an element's shape in its position.
    constexpr bool coarse = std::same_as<T, float>;
    std::vector<double> origins;
    const auto [x, y, z] = sample(mesh, coarse ? &origins : nullptr);
    refresh(x, y, z);
    if constexpr (coarse) {
      const auto at = sample(mesh, nullptr);
      state_->set_positions({hold(at[0], "x"), hold(at[1], "y"), hold(at[2], "z")},
                            std::move(origins));
    }
  }

  /// From the coordinates of the nodes.
  Geometry(const Space& space, int lx, const View& x, const View& y, const View& z)
      : state_(make_state(space, lx, x)) {
    refresh(x, y, z);
  }

  /// From another code's factors, which the operators read in place.
  Geometry(const Space& space, int lx, const GeometricFactors<Space, T>& factors) {
    static_assert(Kinds::allows(GeometryKind::stored),
                  "Heddle: factor arrays need the geometry policy Stored or Cheapest");
    std::array<View, detail::slot::count> given;
    given[detail::slot::mass] = factors.mass;
    std::ranges::copy(factors.stiffness, &given[detail::slot::stiffness]);
    std::ranges::copy(factors.cofactors, &given[detail::slot::cofactor]);

    typename State::Arrays arrays;
    for (int n = 0; n < detail::slot::count; ++n) {
      if (given[n].view.rank == 0) continue;
      if (!state_) state_ = make_state(space, lx, given[n]);
      arrays[n] = hold(given[n], detail::slot_group(n));
    }
    if (!state_) detail::fail("factors must hold at least one array");
    state_->set_arrays(arrays, factors.cofactors_lack_jacobian);
  }

  /// Follows nodes that have moved, or factor arrays that have changed. The kind is chosen again,
  /// and existing plans see the result. If an element is inverted, the old factors stay.
  void refresh() {
    const heddle::detail::ProfilingRegion region("sem", "geometry");
    if (state_->has_coordinates()) {
      state_->template set_coordinates<Kinds, Isa>(state_->coordinates());
    } else {
      state_->touch();
    }
  }

  /// The same, with the coordinates in other views.
  void refresh(const View& x, const View& y, const View& z) {
    const heddle::detail::ProfilingRegion region("sem", "geometry");
    if (!state_->has_coordinates() && state_->version() > 0) {
      detail::fail("a geometry that was built from factors cannot take coordinates");
    }
    state_->template set_coordinates<Kinds, Isa>({hold(x, "x"), hold(y, "y"), hold(z, "z")});
    state_->set_positions({});
  }

  const Space& space() const { return state_->space(); }
  const Basis& basis() const { return state_->basis(); }
  GeometryKind kind() const { return state_->kind(); }
  int lx() const { return state_->grid().lx; }
  std::int64_t elements() const { return state_->grid().elements; }
  std::int64_t points() const { return state_->grid().points(); }

  /// A new field of zeros.
  Field<Space, T> make_field(const std::string& label = "field") const {
    return Field<Space, T>(label, elements(), lx(), lx(), lx());
  }

  /// Three in one view, as u(component, e, k, j, i).
  VectorField<Space, T> make_vector(const std::string& label = "vector") const {
    return VectorField<Space, T>(label, 3, elements(), lx(), lx(), lx());
  }

  // Each of these returns a new field.

  Field<Space, T> coordinate(Axis m) const {
    if (!state_->has_coordinates())
      detail::fail("a geometry built from factors has no coordinates");
    const auto copy = make_field("coordinate");
    detail::launch("heddle::copy", space(), points(),
                   Copy{state_->positions()[static_cast<int>(m)].field, copy.data(), lx()});
    space().fence();
    return copy;
  }

  /// B = W J, the diagonal of the mass matrix before assembly.
  Field<Space, T> mass() const { return factor(detail::slot::mass); }

  /// G[a, b], where a and b count r, s and t from 0.
  Field<Space, T> stiffness(int a, int b) const {
    return factor(detail::slot::stiffness + detail::slot::symmetric(direction(a), direction(b)));
  }

  /// C[a, m] = J d(r_a)/d(x_m).
  Field<Space, T> cofactor(int a, Axis m) const {
    return factor(detail::slot::cofactor + 3 * direction(a) + static_cast<int>(m));
  }

  /// The sum of the mass matrix over these elements.
  double volume() const {
    const auto b = detail::download(space(), mass());
    const int cube = state_->grid().cube();
    double sum = 0;
    for (const T* e = b.data(); e != b.data() + points(); e += cube) {
      sum += std::accumulate(e, e + cube, 0.0);
    }
    return sum;
  }

 private:
  friend struct detail::Inside;
  using State = detail::GeometryState<Space, T>;

  using Copy = detail::CopyField<T>;

  static std::shared_ptr<State> make_state(const Space& space, int lx, const View& field) {
    Basis basis(lx);
    const std::int64_t elements =
        field.view.rank > 1 ? field.view.extent[0] : field.view.size() / (lx * lx * lx);
    return std::make_shared<State>(space, std::move(basis), elements);
  }

  static int direction(int a) {
    if (a < 0 || a > 2) detail::fail("a direction in the element must be 0, 1 or 2, but is ", a);
    return a;
  }

  detail::HeldField<T> hold(const View& given, std::string_view name) const {
    return {detail::field_of(given.view, name, state_->grid()), given.owner};
  }

  Field<Space, T> factor(int slot) const {
    const auto copy = make_field(detail::slot_group(slot));
    state_->template copy_factor<Kinds, Isa>(slot, copy.data());
    return copy;
  }

  /// With `origins`, from the middle of each element, which it adds to them.
  template <std::derived_from<mesh::Mesh> Mesh>
  std::array<Field<Space, T>, 3> sample(const Mesh& mesh, std::vector<double>* origins) const {
    const std::array fields{make_field("x"), make_field("y"), make_field("z")};
    const std::array host{Kokkos::create_mirror_view(fields[0]),
                          Kokkos::create_mirror_view(fields[1]),
                          Kokkos::create_mirror_view(fields[2])};
    const std::vector<double> blank(state_->grid().cube());
    std::array nodes{blank, blank, blank};
    for (std::int64_t e = 0; e < elements(); ++e) {
      mesh.coordinates(e, basis().nodes(), nodes[0], nodes[1], nodes[2]);
      for (int m = 0; m < 3; ++m) {
        const double origin =
            origins ? origins->emplace_back((nodes[m].front() + nodes[m].back()) / 2) : 0;
        std::ranges::transform(nodes[m], &host[m](e, 0, 0, 0),
                               [=](double x) { return static_cast<T>(x - origin); });
      }
    }
    for (int m = 0; m < 3; ++m) Kokkos::deep_copy(fields[m], host[m]);
    return fields;
  }

  std::shared_ptr<State> state_;
};

}  // namespace heddle::sem
