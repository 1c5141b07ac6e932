// A body that is given by the triangles of its surface. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/core/values.hpp>
#include <heddle/flow/detail/facets.hpp>
#include <heddle/flow/detail/shells.hpp>

namespace heddle::flow {

using heddle::detail::Triple;

/// Closed shells of triangles, wound in any way. It is cheap to copy, and thread-safe.
///
/// A shell that lies within another without touching it is a cavity. Shells that touch or overlap
/// act as their union, but faces that are buried in it still count for the distance inside.
class Surface {
 public:
  static constexpr std::size_t max_triangles = 10'000'000;

  /// Welds equal vertices, and closes seams that are narrower than 2^-12 of the bounding box's
  /// diagonal. Error messages start with the name.
  Surface(const std::vector<Triple<double>>& vertices, const std::vector<Triple<int>>& triangles,
          std::string_view name = "the surface") {
    check(vertices, triangles, name);
    data_ = std::make_shared<const Data>(detail::facets::WeldedMesh(vertices, triangles, name));
  }

  /// The signed distance, which is positive inside. The sign comes from the parity of a ray's
  /// crossings with each shell (Shimrat, 1962).
  double operator()(const Triple<double>& x) const {
    if (std::isnan(x[0]) || std::isnan(x[1]) || std::isnan(x[2])) return x[0] + x[1] + x[2];
    const Triple<double> scaled = detail::facets::times(data_->scale, x);
    int bodies = 0;
    for (const int shell : data_->tree.shells_around(scaled)) bodies += data_->signs[shell];
    const double distance = std::sqrt(data_->tree.squared_distance(scaled)) / data_->scale;
    return bodies > 0 ? distance : -distance;
  }

  /// The corners of the bounding box.
  Triple<double> lower() const { return data_->box.lower; }
  Triple<double> upper() const { return data_->box.upper; }

 private:
  struct Data {
    detail::facets::Box box;
    double scale;  ///< a power of 2 that brings the size near 1, for the range of the products
    detail::facets::Hierarchy tree;
    std::vector<int> signs;

    explicit Data(const detail::facets::WeldedMesh& mesh)
        : box(mesh.box()),
          scale(std::ldexp(1.0, -std::ilogb(box.diagonal()))),
          tree(mesh.facets(scale)),
          signs(shell_signs(tree, std::ldexp(scale * box.diagonal(), -20))) {}
  };

  static void check(const std::vector<Triple<double>>& vertices,
                    const std::vector<Triple<int>>& triangles, std::string_view name) {
    using heddle::detail::fail;
    if (triangles.empty()) fail(name, " has no triangles");
    if (triangles.size() > max_triangles)
      fail(name, " may have ", max_triangles, " triangles, but has ", triangles.size());
    for (const Triple<double>& x : vertices) {
      if (!std::ranges::all_of(x.at, [](double c) { return std::isfinite(c); }))
        fail(name, " has a vertex that is not finite: number ", &x - vertices.data(), ", at ",
             detail::facets::to_text(x));
    }
    const auto valid = [&](int v) { return v >= 0 && v < std::ssize(vertices); };
    for (const Triple<int>& triangle : triangles) {
      const int* bad = std::ranges::find_if_not(triangle.at, valid);
      if (bad == std::end(triangle.at)) continue;
      const int* good = std::ranges::find_if(triangle.at, valid);
      fail(name, " has an index out of range: ", *bad, " for ", vertices.size(),
           " vertices, in triangle ", &triangle - triangles.data(),
           good == std::end(triangle.at) ? "" : " at " + detail::facets::to_text(vertices[*good]));
    }
  }

  std::shared_ptr<const Data> data_;
};

}  // namespace heddle::flow
