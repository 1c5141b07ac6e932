#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/sem/detail/surface_kernels.hpp>
#include <heddle/sem/function_space.hpp>

namespace heddle::sem {

/// What a fluid exerts on a surface of its domain.
struct Load {
  mesh::Point pressure;  ///< the integral of p n
  mesh::Point viscous;   ///< that of -viscosity (grad u + grad u') n
  mesh::Point torque;    ///< of both

  mesh::Point force() const { return pressure + viscous; }
};

/// Some faces of a geometry's elements, with the quadrature on their nodes. Normals point out of
/// the elements. It follows the geometry when that is refreshed. The constructor and the calls that
/// return a number or a Load are collective.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class Surface {
 public:
  using In = ViewRef<Space, const T>;
  using Out = ViewRef<Space, T>;
  /// g(face, q, p), where p runs along the lower of the face's two directions.
  using FaceField = Kokkos::View<T***, Kokkos::LayoutRight, heddle::detail::DeviceOf<Space>>;

  /// This rank's faces, such as some of `mesh.boundary()`, each at most once.
  Surface(const FunctionSpace<Space, T, Comm, Isa>& functions,
          std::span<const mesh::BoundaryFace> faces)
      : space_(functions.space()),
        comm_(functions.communicator()),
        geometry_(detail::Inside::connectivity_of(functions).geometry),
        sides_(comm::together(comm_, [&] { return sides_of(faces); })),
        factors_(detail::uninitialised<T>(space_, "heddle::sem surface",
                                          detail::face_factors * points())),
        terms_(detail::uninitialised<double>(space_, "heddle::sem surface", 9 * points())),
        pass_(space_, points()) {
    comm::together(comm_, [&] { follow_geometry(); });
  }

  Surface(Surface&&) noexcept = default;
  Surface& operator=(Surface&&) noexcept = default;

  std::int64_t faces() const { return static_cast<std::int64_t>(sides_.size()); }

  // Each of these returns a new FaceField.

  /// The area that each node stands for.
  FaceField areas() const { return copy_of(detail::FaceFactor::area); }
  /// A component of the unit normal.
  FaceField normal(Axis m) const {
    return copy_of(detail::FaceFactor::normal + static_cast<int>(m));
  }
  /// A field's values.
  FaceField trace(const In& u) const {
    const FaceField values = make_field();
    run(detail::TraceOf<T>{bind(), {.volume = field(u, "u")}, values.data()});
    space_.fence();
    return values;
  }

  double area() const { return integral(1); }

  /// Here and below, g and alpha are each a number, a field of the geometry, or a FaceField.
  double integral(const Coefficient<Space, T>& g) const {
    return integrate<1>(detail::ValueTerm<T>{data(g, "g")})[0];
  }

  /// The integral of v . n.
  double flux(const VectorRef<Space, const T>& v) const {
    return integrate<1>(detail::FluxTerm<T>{fields(v, "v"), 1})[0];
  }

  /// The weak form of h1 du/dn = g: adds the integral of g times each basis function to b.
  void add_neumann(const Coefficient<Space, T>& g, const Out& b) const {
    add(detail::ValueTerm<T>{data(g, "g")}, b, "b");
  }

  /// The same for g = scale v . n.
  void add_flux(const VectorRef<Space, const T>& v, const Out& b, double scale = 1) const {
    add(detail::FluxTerm<T>{fields(v, "v"), static_cast<T>(scale)}, b, "b");
  }

  /// For h1 du/dn + alpha u = g. The surface's mass matrix is diagonal, as the volume's is, so this
  /// adds the term to a field h2. Operators and preconditioners that get that field then have it.
  void add_robin(const Coefficient<Space, T>& alpha, const Out& h2) const {
    add(detail::RobinTerm<T>{data(alpha, "alpha")}, h2, "h2");
  }

  /// `viscosity` is the dynamic one. The torque needs a geometry with coordinates, and is else NaN.
  Load load(const In& pressure, const VectorRef<Space, const T>& velocity,
            const Coefficient<Space, T>& viscosity, mesh::Point about = {}) const {
    bind();
    detail::LoadTerm<T> term{{},
                             field(pressure, "pressure"),
                             data(viscosity, "viscosity"),
                             {{about.x, about.y, about.z}},
                             origins_.data()};
    for (int m = 0; m < 3; ++m) term.coordinates[m] = geometry_->coordinates()[m].field;
    term.velocity = geometry_->bind({}, "load");
    std::ranges::copy(fields(velocity, "velocity").at, term.velocity.differentiated);
    const auto s = integrate<9>(term);
    return {{s[0], s[1], s[2]}, {s[3], s[4], s[5]}, {s[6], s[7], s[8]}};
  }

 private:
  int lx() const { return geometry_->grid().lx; }
  std::int64_t points() const { return faces() * lx() * lx(); }
  FaceField make_field() const { return FaceField("faces", faces(), lx(), lx()); }

  detail::Array<Space, std::int64_t> sides_of(std::span<const mesh::BoundaryFace> faces) const {
    if (!geometry_) detail::fail("a surface needs a function space with a geometry");
    std::vector<std::int64_t> sides;
    std::vector<bool> seen(6 * geometry_->grid().elements);
    for (const mesh::BoundaryFace& face : faces) {
      detail::check_face(face, geometry_->grid().elements);
      if (seen[sides.emplace_back(6 * face.element + face.face)]) {
        detail::fail("faces must not hold face ", face.face, " of the element at index ",
                     face.element, " twice");
      }
      seen[sides.back()] = true;
    }
    return detail::upload<std::int64_t>(space_, "heddle::sem faces", sides);
  }

  void follow_geometry() const {
    detail::MeasureFaces<T> measure{{sides_.data(), lx(), points(), factors_.data()}, {}};
    if (geometry_->has_coordinates()) {
      measure.all = geometry_->with_coordinates(geometry_->coordinates());

    } else {
      measure.all =
          geometry_->bind(detail::slots_of(detail::Conv1Form::signature, true, -1), "a surface");
    }
    run(measure);
    const auto sides = detail::download(space_, sides_);
    std::vector<double> origins(3 * faces());
    for (int n = 0; n < 3 * faces(); ++n) origins[n] = geometry_->origin(sides(n / 3) / 6, n % 3);
    origins_ = detail::upload<double>(space_, "heddle::sem origins", origins);
    version_ = geometry_->version();
  }

  detail::Faces<T> bind() const {
    if (version_ != geometry_->version()) follow_geometry();
    return {sides_.data(), lx(), points(), factors_.data()};
  }

  template <std::invocable<std::int64_t> Body>
  void run(const Body& body) const {
    detail::launch("heddle::surface", space_, points(), body);
  }

  FaceField copy_of(int factor) const {
    const FaceField values = make_field();
    pass_(detail::Scale<T>{values.data(), 1, &bind().factor(factor, 0)});
    space_.fence();
    return values;
  }

  detail::StridedField<const T> field(const In& u, std::string_view name) const {
    return detail::field_of(u, name, geometry_->grid());
  }

  detail::Triple<detail::StridedField<const T>> fields(const VectorRef<Space, const T>& v,
                                                       std::string_view name) const {
    return {
        {field(v.component[0], name), field(v.component[1], name), field(v.component[2], name)}};
  }

  detail::FaceData<T> data(const Coefficient<Space, T>& g, std::string_view name) const {
    if (g.field.rank == 0) return {.constant = g.constant};
    if (g.field.rank != 3) return {.volume = field(g.field, name)};
    g.field.check_dense(name, points());
    return {.on_faces = g.field.data};
  }

  template <int Count, std::copyable Term>
  std::array<double, Count> integrate(const Term& term) const {
    const heddle::detail::ProfilingRegion region("sem", "surface_integral");
    const auto call = one_call_.enter("this surface");
    run(detail::StoreTerms<T, Term>{bind(), term, terms_.data()});
    std::array<double, Count> sums{};
    for (int n = 0; n < Count; ++n)
      sums[n] = pass_.sum(comm::SingleProcess{},
                          detail::Moments<double>{terms_.data() + n * points()})[0];
    comm_.all_reduce(sums, comm::Op::add);
    return sums;
  }

  /// Two faces of an element share a node only if they are normal to different directions.
  template <std::copyable Term>
  void add(const Term& term, const Out& out, std::string_view name) const {
    const heddle::detail::ProfilingRegion region("sem", "surface_term");
    const auto to = detail::field_of(out, name, geometry_->grid());
    for (int axis = 0; axis < 3; ++axis) run(detail::AddTerm<T, Term>{bind(), term, axis, to});
  }

  Space space_;
  Comm comm_;
  std::shared_ptr<detail::GeometryState<Space, T>> geometry_;
  detail::Array<Space, std::int64_t> sides_;
  detail::Array<Space, T> factors_;
  detail::Array<Space, double> terms_;
  detail::VectorPass<Space, double, Isa> pass_;
  mutable detail::Array<Space, double> origins_;
  mutable std::int64_t version_ = 0;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem
