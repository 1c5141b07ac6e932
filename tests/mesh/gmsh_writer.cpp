#include <map>
#include <set>
#include <string_view>

#include "writers.hpp"

namespace mesh_test {
namespace {

/// The reference positions of a hexahedron's nodes, in Gmsh's order.
std::vector<Point> gmsh_nodes(int count) {
  std::vector<Point> nodes(corners.begin(), corners.end());
  for (const std::string_view part :
       {"01", "03", "04", "12", "15", "23", "26", "37", "45", "47", "56", "67", "0321", "0154",
        "0473", "1265", "2376", "4567", "01234567"}) {
    Point centre;
    for (const char c : part) centre += corners[c - '0'] / static_cast<double>(part.size());
    if (count != 64) nodes.push_back(centre);
    for (const char c : count == 64 ? part : "")
      nodes.push_back((2 * centre + corners[c - '0']) / 3);
  }
  nodes.resize(count);
  return nodes;
}

/// The same for a quadrilateral at the bottom of a hexahedron.
std::vector<Point> gmsh_plane_nodes(int count, bool clockwise) {
  static const std::map<int, std::string> places{
      {4, "00 10 11 01"},
      {8, "00 20 22 02 10 21 12 01"},
      {9, "00 20 22 02 10 21 12 01 11"},
      {16, "00 30 33 03 10 20 31 32 23 13 02 01 11 21 22 12"},
      {25, "00 40 44 04 10 20 30 41 42 43 34 24 14 03 02 01 11 31 33 13 21 32 23 12 22"},
      {36,
       "00 50 55 05 10 20 30 40 51 52 53 54 45 35 25 15 04 03 02 01 11 41 44 14 21 31 42 43 34 24 "
       "13 12 22 32 33 23"}};
  const std::string& digits = places.at(count);
  const auto at = [&](int n) { return 2.0 * (digits[n] - '0') / (digits[3] - '0') - 1; };
  std::vector<Point> nodes(count);
  for (int n = 0; n < count; ++n)
    nodes[n] = {clockwise ? -at(3 * n) : at(3 * n), at(3 * n + 1), -1};
  return nodes;
}

class GmshWriter {
 public:
  GmshWriter(const Block& block, const GmshOptions& options)
      : block_(block), options_(options), out_{options.binary, options.swapped} {
    for (int e = 0; e < block.elements(); ++e) {
      for (const Point q : cell_nodes()) nodes_[tag(e, q)] = block.position(e, q);
    }
  }

  std::string write() {
    out_.text = std::string("$MeshFormat\n") +
                (options_.revised ? "4.2"
                 : modern()       ? "4.1"
                                  : "2.2") +
                (options_.binary ? " 1 8\n" : " 0 8\n");
    if (options_.binary) out_.put(1);
    out_.text += "\n$EndMeshFormat\n$Comments\n$Nodes follow\n$EndComments\n";
    out_.text +=
        printed("$PhysicalNames\n2\n%d 1 \"cold wall\"\n%d 2 \"fluid\"\n$EndPhysicalNames\n",
                facet_dimension(), block_.dimension);
    if (modern()) section("Entities", &GmshWriter::entities);
    section(options_.parametric && !modern() ? "ParametricNodes" : "Nodes", &GmshWriter::nodes);
    section("Elements", &GmshWriter::elements);
    if (!options_.closed && periodic_axes() > 0) section("Periodic", &GmshWriter::periodic);
    return out_.text;
  }

 private:
  bool modern() const { return options_.version == 4; }
  bool plane() const { return block_.dimension == 2; }
  int facet_dimension() const { return block_.dimension - 1; }
  int steps() const { return plane() ? 60 : 6; }
  std::ptrdiff_t periodic_axes() const {
    return std::count(block_.periodic.begin(), block_.periodic.begin() + block_.dimension, true);
  }
  std::vector<Point> cell_nodes() const {
    return plane() ? gmsh_plane_nodes(options_.nodes, options_.clockwise)
                   : gmsh_nodes(options_.nodes);
  }
  /// Sparse, and written in descending order.
  std::int64_t tag(int element, Point q) const {
    return 5 + 2 * block_.node(element, q, steps(), options_.closed);
  }
  void size(std::integral auto n) {
    modern() ? out_.put(static_cast<std::int64_t>(n)) : out_.put(static_cast<int>(n));
  }

  void section(const std::string& name, void (GmshWriter::*body)()) {
    out_.text += '$' + name + '\n';
    (this->*body)();
    out_.text += "\n$End" + name + '\n';
  }

  void open_list(std::size_t blocks, std::size_t entries) {
    if (!modern()) out_.text += std::to_string(entries) + '\n';
    if (!modern()) return;
    for (const std::size_t n : {blocks, entries, std::size_t{1}, std::size_t{99999}}) size(n);
    out_.end_line();
  }

  void entities() {
    for (const int n : {1, plane() ? 6 : 0, plane() ? 1 : 6, plane() ? 0 : 1}) size(n);
    out_.put(1, 0.0, 0.0, 0.0, std::int64_t{0});
    for (int n = 0; n < 7; ++n) {
      out_.end_line();
      out_.put(11 + n % 6, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, std::int64_t{1}, n + 1, std::int64_t{0});
      if (options_.revised) out_.put(std::int64_t{1}, 0, 1);  // an embedded point
    }
  }

  void nodes() {
    open_list(1, nodes_.size());
    if (modern()) {
      out_.put(2, 11, static_cast<int>(options_.parametric), std::ssize(nodes_));
      for (const auto& node : nodes_) size(node.first);
      out_.end_line();
    }
    for (const auto& [number, p] : nodes_) {
      if (!modern()) size(number);
      out_.put(p);
      if (options_.parametric && !modern()) out_.put(2, 11);
      if (options_.parametric) out_.put(0.25, 0.75);
      out_.end_line();
    }
  }

  void element(int dimension, int type, int number, int entity, int group,
               const std::vector<std::int64_t>& nodes) {
    if (modern()) {
      out_.put(dimension, entity, type, std::int64_t{1}, std::int64_t{number});
    } else if (options_.binary) {
      out_.put(type, 1, 2, number, group, entity);
    } else {
      out_.put(number, type, 2, group, entity);
    }
    for (const std::int64_t node : nodes) size(node);
    out_.end_line();
  }

  std::vector<std::int64_t> face_tags(int e, int face) const {
    std::vector<std::int64_t> tags;
    for (const Point p : std::span(corners).first(4)) {
      Point q;
      q[face / 2] = face % 2 == 0 ? -1 : 1;
      q[(face / 2 + 1) % 3] = p.x;
      q[(face / 2 + 2) % 3] = p.y;
      if (!plane() || q.z < 0) tags.push_back(tag(e, q));
    }
    return tags;
  }

  /// Version 2 gets each hexahedron twice, as if it were in two groups.
  void elements() {
    const auto faces = options_.quadrilaterals ? outer_faces(block_) : std::vector<Face>{};
    const int hexahedra = block_.elements() * (modern() ? 1 : 2);
    open_list(1 + faces.size() + hexahedra, 1 + faces.size() + hexahedra);
    int number = 2000;
    element(0, 15, number++, 1, 0, {nodes_.begin()->first});
    for (const auto [e, face, side] : faces)
      element(facet_dimension(), plane() ? 1 : 3, number++, 11 + side, side + 1,
              face_tags(e, face));
    using Types = std::map<int, int>;
    const Types types = plane() ? Types{{4, 3}, {8, 16}, {9, 10}, {16, 36}, {25, 37}, {36, 38}}
                                : Types{{8, 5}, {20, 17}, {27, 12}, {64, 92}};
    for (int n = 0; n < hexahedra; ++n) {
      std::vector<std::int64_t> tags;
      for (const Point q : cell_nodes()) tags.push_back(tag(n % block_.elements(), q));
      element(block_.dimension, types.at(options_.nodes),
              n < block_.elements() ? element_id(n) : number++, 11, 7, tags);
    }
  }

  void periodic() {
    out_.binary = options_.binary && modern();
    size(periodic_axes());
    auto affine = options_.affine.begin();
    for (int axis = 0; axis < block_.dimension; ++axis) {
      if (!block_.periodic[axis]) continue;
      out_.end_line();
      out_.put(facet_dimension(), 12 + 2 * axis, 11 + 2 * axis);
      if (modern()) size(options_.affine.empty() ? 0 : 16);
      if (!options_.affine.empty()) {
        if (!modern()) out_.text += "\nAffine ";
        for (int i = 0; i < 3; ++i) {
          out_.put(affine->rotation[i]);
          out_.put(affine->translation[i]);
        }
        out_.put(0.0, 0.0, 0.0, 1.0);
        ++affine;
      }
      copied_nodes(axis);
    }
  }

  void copied_nodes(int axis) {
    std::int64_t period = 2 * steps() * block_.size[axis];
    for (int a = axis + 1; a < 3; ++a) period *= steps() * block_.size[a] + 1;
    std::set<std::int64_t> copies;
    for (const auto [e, face, side] : outer_faces(block_)) {
      if (side != 2 * axis + 1 || !options_.list_copied_nodes) continue;
      for (const std::int64_t node : face_tags(e, face)) copies.insert(node);
    }
    out_.end_line();
    size(copies.size());
    for (const std::int64_t node : copies) {
      out_.end_line();
      size(node);
      size(node - period);
    }
  }

  const Block& block_;
  const GmshOptions& options_;
  Output out_;
  std::map<std::int64_t, Point, std::greater<>> nodes_;
};

}  // namespace

std::string gmsh_file(const Block& block, const GmshOptions& options) {
  return GmshWriter(block, options).write();
}

}  // namespace mesh_test
