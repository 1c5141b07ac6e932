// A thread for each node of each face.
#pragma once

#include <cstdint>
#include <limits>

#include <heddle/sem/detail/geometry_kernels.hpp>

namespace heddle::sem::detail {

/// What is kept for each node.
struct FaceFactor {
  static constexpr int area = 0, mass = 1, normal = 2;
  static constexpr int derivative = 5;  ///< dr_a/dx_m at 3 a + m
};
inline constexpr int face_factors = 14;

template <Real T>
struct Faces {
  const std::int64_t* sides;  // 6 element + face
  int lx;
  std::int64_t points;
  T* factors;

  KOKKOS_FUNCTION int face(std::int64_t n) const {
    return static_cast<int>(sides[n / (lx * lx)] % 6);
  }
  KOKKOS_FUNCTION Index index(std::int64_t n) const {
    return Index::on_face(sides[n / (lx * lx)] / 6, lx, face(n), static_cast<int>(n % lx),
                          static_cast<int>(n / lx % lx));
  }
  KOKKOS_FUNCTION T& factor(int which, std::int64_t n) const { return factors[which * points + n]; }
  KOKKOS_FUNCTION Triple<T> triple(int first, std::int64_t n) const {
    return {{factor(first, n), factor(first + 1, n), factor(first + 2, n)}};
  }
};

/// On a face normal to direction a, n dA = +- C[a, .] times the two quadrature weights.
template <Real T>
struct MeasureFaces {
  Faces<T> faces;
  Operands<T> all;  // with the coordinates, or else with stored factors

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const ScalarPoint<T> p{all, faces.index(n)};
    if (all.differentiated[0].data) {
      store(n, p, nodal_metric(p));
    } else {
      store(n, p, Metric<GeometryKind::stored, ScalarPoint<T>>(p));
    }
  }

  template <AnyMetric M>
  KOKKOS_FUNCTION void store(std::int64_t n, const ScalarPoint<T>& p, const M& metric) const {
    const int face = faces.face(n);
    Triple<double> across{};
    for (int m = 0; m < 3; ++m) across[m] = (face % 2 == 0 ? -1 : 1) * metric.cofactor(face / 2, m);
    const double length = simd::sqrt(dot(across, across));
    faces.factor(FaceFactor::area, n) = static_cast<T>(length * p.weight() / all.tables.weight(0));
    faces.factor(FaceFactor::mass, n) = metric.mass();
    for (int m = 0; m < 3; ++m) {
      faces.factor(FaceFactor::normal + m, n) = static_cast<T>(across[m] / length);

      for (int a = 0; a < 3; ++a)
        faces.factor(FaceFactor::derivative + 3 * a + m, n) =
            metric.cofactor(a, m) * metric.inverse_jacobian();
    }
  }
};

/// One of the three is given.
template <Real T>
struct FaceData {
  T constant = 0;
  StridedField<const T> volume = {};
  const T* on_faces = nullptr;

  KOKKOS_FUNCTION T operator()(const Faces<T>& faces, std::int64_t n) const {
    return on_faces ? on_faces[n] : volume.data ? volume[faces.index(n)] : constant;
  }
};

template <Real T>
struct TraceOf {
  Faces<T> faces;
  FaceData<T> g;
  T* out;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const { out[n] = g(faces, n); }
};

// A term gives the integrands at a node.

template <int Count>
using Integrands = heddle::detail::Values<double, Count>;

template <Real T>
struct ValueTerm {
  FaceData<T> g;

  KOKKOS_FUNCTION Integrands<1> operator()(const Faces<T>& faces, std::int64_t n) const {
    return {{g(faces, n)}};
  }
};

template <Real T>
struct RobinTerm {
  FaceData<T> alpha;

  KOKKOS_FUNCTION Integrands<1> operator()(const Faces<T>& faces, std::int64_t n) const {
    return {{double{alpha(faces, n)} / faces.factor(FaceFactor::mass, n)}};
  }
};

template <Real T>
struct FluxTerm {
  Triple<StridedField<const T>> v;
  T scale;

  KOKKOS_FUNCTION Integrands<1> operator()(const Faces<T>& faces, std::int64_t n) const {
    const Index at = faces.index(n);
    return {{scale * dot({{v[0][at], v[1][at], v[2][at]}}, faces.triple(FaceFactor::normal, n))}};
  }
};

/// The members of a Load, in turn.
template <Real T>
struct LoadTerm {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  Operands<T> velocity;
  StridedField<const T> pressure;
  FaceData<T> viscosity;
  Triple<double> about;
  const double* origins;  // of each face's coordinates
  Triple<StridedField<const T>> coordinates = {};

  KOKKOS_FUNCTION Integrands<9> operator()(const Faces<T>& faces, std::int64_t n) const {
    const ScalarPoint<T> p{velocity, faces.index(n)};
    const Triple<T> normal = faces.triple(FaceFactor::normal, n);
    Tensor<T> derivatives{};
    Tensor<T> gradient{};
    for (int a = 0; a < 3; ++a)
      derivatives.row[a] = faces.triple(FaceFactor::derivative + 3 * a, n);
    for (int c = 0; c < 3; ++c)
      gradient.row[c] = derivatives.transposed_times(p.gradient(c, p.value(c)));
    const Triple<T> along = gradient.times(normal);
    const Triple<T> transposed = gradient.transposed_times(normal);
    Integrands<9> terms{};
    Triple<double> arm{};
    Triple<double> force{};
    for (int m = 0; m < 3; ++m) {
      terms[m] = pressure[p.at] * normal[m];
      terms[3 + m] = -viscosity(faces, n) * (along[m] + transposed[m]);
      force[m] = terms[m] + terms[3 + m];
      const double origin = origins[n / (faces.lx * faces.lx) * 3 + m] - about[m];
      arm[m] = coordinates[m].data ? origin + coordinates[m][p.at] : unknown;
    }
    for (int m = 0; m < 3; ++m) terms[6 + m] = cross(arm, force)[m];
    return terms;
  }
};

template <Real T, std::invocable<Faces<T>, std::int64_t> Term>
struct StoreTerms {
  Faces<T> faces;
  Term term;
  double* out;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    std::int64_t at = n;
    for (const double value : term(faces, n).at) {
      out[at] = value * faces.factor(FaceFactor::area, n);
      at += faces.points;
    }
  }
};

/// On the faces that are normal to one direction.
template <Real T, std::invocable<Faces<T>, std::int64_t> Term>
struct AddTerm {
  Faces<T> faces;
  Term term;
  int axis;
  StridedField<T> out;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (faces.face(n) / 2 != axis) return;
    out[faces.index(n)] += static_cast<T>(term(faces, n)[0] * faces.factor(FaceFactor::area, n));
  }
};

}  // namespace heddle::sem::detail
