#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include <heddle/sem/detail/locator.hpp>
#include <heddle/sem/function_space.hpp>

namespace heddle::sem {
namespace detail {

template <Real T>
struct EvaluateAt {
  StridedField<const T> u;
  int lx;
  const std::int64_t* elements;
  const T* weights;  // along r, s and t for each point
  T* values;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const T* const h = weights + 3 * n * lx;
    T sum = 0;
    for (int k = 0; k < lx; ++k) {
      for (int j = 0; j < lx; ++j) {
        const T* const row = &u[{elements[n], k, j, 0}];
        T line = 0;
        for (int i = 0; i < lx; ++i) line = mul_add(h[i], row[i * u.i], line);
        sum = mul_add(h[lx + j] * h[2 * lx + k], line, sum);
      }
    }
    values[n] = sum;
  }
};

}  // namespace detail

/// The values of fields at any points, as gslib's findpts gives them. Each rank names points of its
/// own, which may lie in any rank's elements. It finds them once, so build it again after the
/// geometry has moved. The constructor and the call are collective.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class Probes {
 public:
  /// A point may lie outside an element by `tolerance` times its size, as one on a curved wall
  /// does. It then gets the value on the element's face.
  Probes(const FunctionSpace<Space, T, Comm, Isa>& functions, std::span<const mesh::Point> points,
         double tolerance = 1e-4)
      : space_(functions.space()),
        comm_(functions.communicator()),
        geometry_(detail::Inside::connectivity_of(functions).geometry),
        found_(points.size()) {
    const std::vector<mesh::Point> nodes = comm::together(comm_, [&] {
      check(points, tolerance);
      return download_nodes();
    });
    version_ = geometry_->version();
    detail::Locator locator(geometry_->basis(), nodes, tolerance);
    const Indices asked = candidates(locator, points);
    const auto located = locate(locator, send_points(asked, points));
    keep(located, comm_.all_to_all(choose(asked, located)));
  }

  Probes(Probes&&) noexcept = default;
  Probes& operator=(Probes&&) noexcept = default;

  /// Whether this rank's point n is in the mesh.
  bool found(std::size_t n) const { return found_.at(n); }

  /// u at this rank's points, on the host. One that is not in the mesh gets NaN.
  std::vector<T> operator()(const ViewRef<Space, const T>& u) const {
    const heddle::detail::ProfilingRegion region("sem", "probes");
    const auto call = one_call_.enter("these probes");
    if (version_ != geometry_->version())
      detail::fail("probes must be built again after the geometry is refreshed");
    const detail::Grid grid = geometry_->grid();
    detail::launch("heddle::probes", space_, static_cast<std::int64_t>(values_.size()),
                   detail::EvaluateAt<T>{detail::field_of(u, "u", grid), grid.lx, elements_.data(),
                                         weights_.data(), values_.data()});
    const auto values = detail::download(space_, values_);

    std::vector<T> arrived(places_.size());
    std::span<const T> outgoing(values.data(), values.size());
    std::span<T> incoming(arrived);
    std::vector<comm::Message> messages;
    for (const auto& [peer, count] : peers_) {
      const comm::Message message{peer, as_bytes(outgoing.first(count.send)),
                                  as_writable_bytes(incoming.first(count.receive))};
      if (peer == comm_.rank()) std::ranges::copy(message.send, message.receive.begin());
      if (peer != comm_.rank()) messages.push_back(message);
      outgoing = outgoing.subspan(count.send);
      incoming = incoming.subspan(count.receive);
    }
    comm_.exchange(messages);
    std::vector<T> result(found_.size(), std::numeric_limits<T>::quiet_NaN());
    for (std::size_t n = 0; n < places_.size(); ++n) result[places_[n]] = arrived[n];
    return result;
  }

 private:
  using Indices = comm::Parcels;
  using Located = std::map<int, std::vector<detail::Location>>;

  struct Counts {
    std::size_t send = 0, receive = 0;
  };

  void check(std::span<const mesh::Point> points, double tolerance) const {
    if (!geometry_ || !geometry_->has_coordinates())
      detail::fail("probes need a geometry with coordinates");
    if (!(tolerance >= 0 && tolerance <= 1))
      detail::fail("tolerance must be from 0 to 1, but is ", tolerance);
    for (const mesh::Point& p : points) {
      if (!std::isfinite(p.x + p.y + p.z))
        detail::fail("point ", &p - points.data(), " is not finite");
    }
  }

  std::vector<mesh::Point> download_nodes() const {
    const detail::Grid grid = geometry_->grid();
    const auto copy = detail::uninitialised<T>(space_, "heddle::sem nodes", grid.points());
    std::vector<mesh::Point> nodes(grid.points());
    for (int m = 0; m < 3; ++m) {
      detail::launch("heddle::copy", space_, grid.points(),
                     detail::CopyField<T>{geometry_->coordinates()[m].field, copy.data(), grid.lx});
      const auto host = detail::download(space_, copy);
      for (std::int64_t p = 0; p < grid.points(); ++p)
        nodes[p][m] = geometry_->origin(p / grid.cube(), m) + host(p);
    }
    return nodes;
  }

  /// For each rank, the points that are in the box around its elements.
  Indices candidates(const detail::Locator& locator, std::span<const mesh::Point> points) const {
    std::vector<double> boxes(6 * comm_.size(), -HUGE_VAL);  // minus the lower corner, the upper
    double* const own = &boxes[6 * comm_.rank()];
    for (std::int64_t e = 0; e < locator.elements(); ++e) {
      const auto [lower, upper] = locator.bounds(e);
      for (int n = 0; n < 6; ++n) own[n] = std::max(own[n], n < 3 ? -lower[n] : upper[n - 3]);
    }
    comm_.all_reduce(boxes, comm::Op::max);
    Indices asked;
    for (int rank = 0; rank < comm_.size(); ++rank) {
      const double* const b = &boxes[6 * rank];
      for (std::int64_t n = 0; n < std::ssize(points); ++n) {
        if (detail::Locator::holds({{-b[0], -b[1], -b[2]}, {b[3], b[4], b[5]}}, points[n]))
          asked[rank].push_back(n);
      }
    }
    return asked;
  }

  comm::Parcels send_points(const Indices& asked, std::span<const mesh::Point> points) const {
    comm::Parcels words;
    for (const auto& [rank, indices] : asked) {
      for (const std::int64_t n : indices) {
        for (int m = 0; m < 3; ++m)
          words[rank].push_back(std::bit_cast<std::int64_t>(points[n][m]));
      }
    }
    return comm_.all_to_all(words);
  }

  static Located locate(detail::Locator& locator, const comm::Parcels& arrived) {
    std::vector<mesh::Point> points;
    for (const auto& [rank, words] : arrived) {
      const auto at = [&all = words](std::size_t n) { return std::bit_cast<double>(all[n]); };
      for (std::size_t n = 0; n < words.size(); n += 3)
        points.push_back({at(n), at(n + 1), at(n + 2)});
    }
    const std::vector<detail::Location> found = locator.locate(points);
    Located located;
    auto next = found.begin();
    for (const auto& [rank, words] : arrived) {
      located[rank].assign(next, next + std::ssize(words) / 3);
      next += std::ssize(words) / 3;
    }
    return located;
  }

  /// Gives each point to the lowest of the ranks that came nearest. Returns, for each rank, the
  /// positions of its points among those that it was asked for.
  Indices choose(const Indices& asked, const Located& located) {
    comm::Parcels gaps;
    for (const auto& [rank, all] : located) {
      for (const detail::Location& one : all)
        gaps[rank].push_back(std::bit_cast<std::int64_t>(one.gap));
    }
    gaps = comm_.all_to_all(gaps);
    const auto for_each_answer = [&](const auto& visit) {
      for (const auto& [rank, indices] : asked) {
        for (std::size_t n = 0; n < indices.size(); ++n)
          visit(rank, n, indices[n], std::bit_cast<double>(gaps.at(rank)[n]));
      }
    };
    std::vector<double> least(found_.size(), std::numeric_limits<double>::max());
    for_each_answer([&](int, std::size_t, std::int64_t point, double gap) {
      least[point] = std::min(least[point], gap);
    });
    Indices chosen;
    for_each_answer([&](int rank, std::size_t n, std::int64_t point, double gap) {
      if (found_[point] || gap != least[point]) return;
      found_[point] = true;
      chosen[rank].push_back(static_cast<std::int64_t>(n));
      places_.push_back(point);
      ++peers_[rank].receive;
    });
    return chosen;
  }

  void keep(const Located& located, const Indices& chosen) {
    const detail::Lagrange lagrange(geometry_->basis());
    std::vector<std::int64_t> elements;
    std::vector<T> weights;
    std::vector<double> line(geometry_->grid().lx);
    for (const auto& [rank, positions] : chosen) {
      peers_[rank].send = positions.size();
      for (const std::int64_t n : positions) {
        const detail::Location& one = located.at(rank)[n];
        elements.push_back(one.element);
        for (int a = 0; a < 3; ++a) {
          lagrange.values(one.reference[a], line.data());
          weights.insert(weights.end(), line.begin(), line.end());
        }
      }
    }
    elements_ = detail::upload<std::int64_t>(space_, "heddle::sem probes", elements);
    weights_ = detail::upload<T>(space_, "heddle::sem probes", weights);
    values_ = detail::uninitialised<T>(space_, "heddle::sem probes", std::ssize(elements));
  }

  Space space_;
  Comm comm_;
  std::shared_ptr<detail::GeometryState<Space, T>> geometry_;
  std::int64_t version_ = 0;
  std::vector<bool> found_;
  std::map<int, Counts> peers_;
  std::vector<std::int64_t> places_;  // of the values that arrive, among this rank's points
  detail::Array<Space, std::int64_t> elements_;
  detail::Array<Space, T> weights_, values_;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem
