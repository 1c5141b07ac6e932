#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/faces.hpp>
#include <heddle/sem/detail/assembly.hpp>

namespace heddle::sem {
namespace detail {

template <Real T>
struct SetListed {
  const std::int64_t* points;
  const T* from;  // or zeros
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    to[points[n]] = from ? from[points[n]] : 0;
  }
};

inline void check_face(const mesh::BoundaryFace& face, std::int64_t elements) {
  if (face.face >= 0 && face.face < 6 && face.element >= 0 && face.element < elements) return;
  fail("faces must belong to this rank's elements, but hold face ", face.face,
       " of the element at index ", face.element);
}

/// The points of faces, in so many fields of `points` points.
inline std::vector<std::int64_t> points_on(std::span<const mesh::BoundaryFace> faces, int lx,
                                           std::int64_t points, int components) {
  const std::int64_t n = lx;
  if (lx < 2 || points % (n * n * n) != 0) {
    fail("gs must hold whole elements of lx = ", lx, ", but has ", points, " points");
  }
  std::vector<std::int64_t> list;
  for (const mesh::BoundaryFace& face : faces) {
    check_face(face, points / (n * n * n));
    for (int p = 0; p < lx * lx * components; ++p) {
      list.push_back(Index::on_face(face.element, lx, face.face, p % lx, p / lx % lx).number(lx) +
                     p / (lx * lx) * points);
    }
  }
  return list;
}

}  // namespace detail

/// The points at which a solution is prescribed, in one field or several that follow one another.
template <ExecutionSpace Space>
class Mask {
 public:
  /// Nothing is masked.
  template <comm::Communicator Comm, simd::InstructionSet Isa>
  Mask(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs, int components = 1)
      : Mask(space, gs, std::span<const std::int64_t>{}, components) {}

  /// The listed local points, where point p of component c is p + c * gs.points(). It is enough to
  /// list one copy of a point, on any rank. Collective, like the other constructors.
  template <comm::Communicator Comm, simd::InstructionSet Isa>
  Mask(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs,
       std::span<const std::int64_t> points, int components = 1)
      : space_(space), size_(gs.points() * components), components_(components) {
    const Comm& ranks = gs.communicator();
    std::vector<float> listed;
    const auto counts = comm::together(ranks, [&] {
      detail::check_same_queue(space, gs.space(), "gs");
      listed = mark(points);
      return detail::upload<float>(space, "heddle::sem marks", listed);
    });
    detail::agree_on_components(ranks, components, "the mask");
    detail::assemble(gs, counts.data(), components);
    const bool implies = comm::together(ranks, [&] { return collect(listed, counts); });
    const double most = comm::all_reduce(ranks, implies ? 2.0 : points_.size() > 0, comm::Op::max);
    empty_ = most == 0;
    implies_copies_ = most == 2;
  }

  /// All components, on the given faces: `mesh.boundary()`, or some of them.
  template <comm::Communicator Comm, simd::InstructionSet Isa>
  Mask(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs, int lx,
       std::span<const mesh::BoundaryFace> faces, int components = 1)
      : Mask(space, gs,
             comm::together(gs.communicator(),
                            [&] { return detail::points_on(faces, lx, gs.points(), components); }),
             components) {
    const auto copies = detail::upload<signed char>(space, "heddle::sem marks",
                                                    std::vector<signed char>(gs.points(), 1));
    detail::assemble(gs, copies.data());
    const auto counted = detail::download(space, copies);
    comm::together(gs.communicator(), [&] { check_lx({counted.data(), counted.size()}, lx); });
  }

  /// Whether no rank masks anything.
  bool empty() const { return empty_; }
  int components() const { return components_; }

  const Space& space() const { return space_; }
  /// The length of the vectors that it applies to.
  std::int64_t size() const { return size_; }

  /// The masked local points, in ascending order.
  detail::Array<Space, const std::int64_t> points() const { return points_; }

  /// Whether any rank masks a point only because another copy of it was listed.
  bool implies_copies() const { return implies_copies_; }
  /// For each of `points()`: 0 if it was listed, and else the number of its copies that were.
  detail::Array<Space, const float> sources() const { return sources_; }

  /// Sets the masked points of a contiguous u to zero, in place.
  template <AnyView View>
  void operator()(const View& u) const {
    set<typename View::non_const_value_type>(nullptr, u);
  }

  /// Copies the masked points only.
  template <AnyView From, AnyView To>
  void copy(const From& from, const To& to) const {
    using T = typename To::non_const_value_type;
    const ViewRef<Space, const T> source(from);
    source.check_dense("from", size_);
    set<T>(source.data, to);
  }

 private:
  std::vector<float> mark(std::span<const std::int64_t> points) const {
    if (components_ < 1) detail::fail("components must be at least 1, but is ", components_);
    std::vector<float> flags(size_);
    for (const std::int64_t p : points) {
      if (p < 0 || p >= size_)
        detail::fail("points must be from 0 to ", size_ - 1, ", but hold ", p);
      flags[p] = 1;
    }
    return flags;
  }

  /// Keeps the points that have a listed copy. Returns whether some were not listed themselves.
  bool collect(std::span<const float> listed, const detail::Array<Space, float>& counts) {
    const auto count = detail::download(space_, counts);
    std::vector<std::int64_t> points;
    std::vector<float> sources;
    for (std::int64_t p = 0; p < size_; ++p) {
      if (count(p) == 0) continue;
      points.push_back(p);
      sources.push_back(listed[p] != 0 ? 0 : count(p));
    }
    points_ = detail::upload<std::int64_t>(space_, "heddle::sem mask", points);
    sources_ = detail::upload<float>(space_, "heddle::sem mask", sources);
    return std::ranges::count(sources, 0.0F) < std::ssize(sources);
  }

  /// Only points on an element's surface have copies, which tells its size. An element of lx = 2 is
  /// all surface, so there no larger one may fit.
  static void check_lx(std::span<const signed char> copies, int lx) {
    const std::int64_t size = std::ssize(copies);
    const auto fits = [&](std::int64_t n) {
      if (size % (n * n * n) != 0) return false;
      const auto inner = [n](std::int64_t index) { return index % n > 0 && index % n < n - 1; };
      for (std::int64_t row = 0; row < size / n; ++row) {
        if (!inner(row) || !inner(row / n)) continue;
        if (std::ranges::count(copies.subspan(row * n + 1, n - 2), 1) < n - 2) return false;
      }
      return true;
    };
    bool right = fits(lx);
    if (lx == 2 && std::ranges::count(copies, 1) < size) {
      for (std::int64_t n = 4; right && n * n * n <= size; ++n) right = !fits(n);
    }
    if (!right)
      detail::fail("gs must have been built for lx = ", lx,
                   ", but its shared points do not fit that");
  }

  template <Real T>
  void set(const T* from, const ViewRef<Space, T>& to) const {
    const heddle::detail::ProfilingRegion region("sem", "mask");
    to.check_dense("u", size_);
    detail::launch("heddle::mask", space_, static_cast<std::int64_t>(points_.size()),
                   detail::SetListed<T>{points_.data(), from, to.data});
  }

  Space space_;
  std::int64_t size_;
  int components_;
  detail::Array<Space, std::int64_t> points_;
  detail::Array<Space, float> sources_;
  bool empty_ = true, implies_copies_ = false;
};

}  // namespace heddle::sem
