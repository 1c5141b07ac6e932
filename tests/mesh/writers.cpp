// Writers of the file formats. They share no table with the readers.

#include <algorithm>
#include <bit>
#include <charconv>
#include <concepts>
#include <map>
#include <random>
#include <set>
#include <string_view>
#include <type_traits>

#include "block.hpp"

namespace mesh_test {
namespace {

constexpr std::array<Point, 8> corners{{{-1, -1, -1},
                                        {1, -1, -1},
                                        {1, 1, -1},
                                        {-1, 1, -1},
                                        {-1, -1, 1},
                                        {1, -1, 1},
                                        {1, 1, 1},
                                        {-1, 1, 1}}};

int element_id(int element) { return 1000 - 3 * element; }

/// Numbers as bytes or as text.
struct Output {
  bool binary = true, swapped = false;
  std::string text{};

  template <class... T>
    requires(std::is_arithmetic_v<T> && ...)
  void put(T... values) {
    (put_one(values), ...);
  }
  void put(Point p) { put(p.x, p.y, p.z); }
  void end_line() { text += binary ? "" : "\n"; }

 private:
  template <std::regular T>
  void put_one(T value) {
    if (binary) {
      auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
      if (swapped) std::reverse(bytes.begin(), bytes.end());
      text.append(bytes.data(), bytes.size());
    } else {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr) += ' ';
    }
  }
};

struct Face {
  int element, face, side;
};

std::vector<Face> outer_faces(const Block& block) {
  std::vector<Face> faces;
  for (int n = 0; n < 6 * block.elements(); ++n) {
    if (const int side = block.side(n / 6, n % 6); side >= 0) faces.push_back({n / 6, n % 6, side});
  }
  return faces;
}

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

class GmshWriter {
 public:
  GmshWriter(const Block& block, const GmshOptions& options)
      : block_(block), options_(options), out_{options.binary, options.swapped} {
    for (int e = 0; e < block.elements(); ++e) {
      for (const Point q : gmsh_nodes(options.nodes)) nodes_[tag(e, q)] = block.position(e, q);
    }
  }

  std::string write() {
    out_.text = std::string("$MeshFormat\n") + (modern() ? "4.1" : "2.2") +
                (options_.binary ? " 1 8\n" : " 0 8\n");
    if (options_.binary) out_.put(1);
    out_.text += "\n$EndMeshFormat\n$Comments\n$Nodes follow\n$EndComments\n";
    out_.text += "$PhysicalNames\n2\n2 1 \"cold wall\"\n3 2 \"fluid\"\n$EndPhysicalNames\n";
    if (modern()) section("Entities", &GmshWriter::entities);
    section(options_.parametric && !modern() ? "ParametricNodes" : "Nodes", &GmshWriter::nodes);
    section("Elements", &GmshWriter::elements);
    if (!options_.closed && block_.periodic != std::array<bool, 3>{})
      section("Periodic", &GmshWriter::periodic);
    return out_.text;
  }

 private:
  bool modern() const { return options_.version == 4; }
  /// Sparse, and written in descending order.
  std::int64_t tag(int element, Point q) const {
    return 5 + 2 * block_.node(element, q, 6, options_.closed);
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
    for (const int n : {1, 0, 6, 1}) size(n);
    out_.put(1, 0.0, 0.0, 0.0, std::int64_t{0});
    for (int n = 0; n < 7; ++n) {
      out_.end_line();
      out_.put(11 + n % 6, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, std::int64_t{1}, n + 1, std::int64_t{0});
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
      tags.push_back(tag(e, q));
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
      element(2, 3, number++, 11 + side, side + 1, face_tags(e, face));
    const int type = std::map<int, int>{{8, 5}, {20, 17}, {27, 12}, {64, 92}}.at(options_.nodes);
    for (int n = 0; n < hexahedra; ++n) {
      std::vector<std::int64_t> tags;
      for (const Point q : gmsh_nodes(options_.nodes))
        tags.push_back(tag(n % block_.elements(), q));
      element(3, type, n < block_.elements() ? element_id(n) : number++, 11, 7, tags);
    }
  }

  void periodic() {
    out_.binary = options_.binary && modern();
    size(std::count(block_.periodic.begin(), block_.periodic.end(), true));
    auto affine = options_.affine.begin();
    for (int axis = 0; axis < 3; ++axis) {
      if (!block_.periodic[axis]) continue;
      out_.end_line();
      out_.put(2, 12 + 2 * axis, 11 + 2 * axis);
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
    std::int64_t period = 12 * block_.size[axis];
    for (int a = axis + 1; a < 3; ++a) period *= 6 * block_.size[a] + 1;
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

std::string re2_file(const Block& block, const Re2Options& options) {
  const std::string count = std::to_string(block.elements());
  const std::string field =
      std::string((options.version == 4 ? 16 : 9) - count.size(), ' ') + count;
  Output out{true, options.swapped,
             "#v00" + std::to_string(options.version) + field + "  3" + field};
  if (options.version == 4) out.text += "  -" + std::to_string(options.sections);
  out.text += " this is the hdr";
  out.text.resize(80, ' ');
  out.put(6.54321F);

  const bool narrow = options.version == 1;
  const auto real = [&](double v) { narrow ? out.put(static_cast<float>(v)) : out.put(v); };
  const auto integer = [&](std::integral auto n) {
    narrow ? out.put(static_cast<int>(n)) : out.put(static_cast<double>(n));
  };
  const auto record = [&](int element, int side, std::array<double, 5> values, std::string code) {
    integer(element);
    integer(side);
    for (const double value : values) real(value);
    code.resize(narrow ? 4 : 8, ' ');
    out.text += code;
  };

  std::minstd_rand random(block.seed + 1);
  for (int e = 0; e < block.elements(); ++e) {
    integer(0);
    for (int axis = 0; axis < 3; ++axis) {
      for (const Point q : corners) {
        const double error = static_cast<double>(random() % 2001) / 1000 - 1;
        real(block.position(e, q)[axis] + options.noise * error);
      }
    }
  }
  integer(options.curves.size());
  for (const Curve& c : options.curves) record(c.element, c.side, c.parameters, {c.kind});

  constexpr std::array nek_face{4, 2, 1, 3, 5, 6};
  for (int section = 0; section < options.sections; ++section) {
    integer(6 * block.elements());
    for (int n = 0; n < 6 * block.elements(); ++n) {
      const int e = n / 6, face = n % 6, side = block.side(e, face);
      if (side >= 0 && block.periodic[side / 2]) {
        const auto [partner, partner_face] = block.opposite(e, face);
        record(e + 1, nek_face[face], {partner + 1.0, 1.0 * nek_face[partner_face]}, "P");
      } else {
        const char* code = side < 0 ? "E" : section == 0 ? "EXO" : "t";
        record(e + 1, nek_face[face], {0, 0, 0, 0, side + 1.0}, code);
      }
    }
  }
  return out.text;
}

std::string nmsh_file(const Block& block, const std::vector<Curve>& curves, bool swapped) {
  Output out{true, swapped};
  out.put(block.elements(), 3);
  for (int e = 0; e < block.elements(); ++e) {
    out.put(element_id(e));
    for (const Point q : corners) {
      out.put(static_cast<int>(block.node(e, q, 1)) + 1);
      out.put(block.position(e, q));
    }
  }
  constexpr int garbage = -77;
  const std::vector<Face> faces = outer_faces(block);
  out.put(static_cast<int>(faces.size()));
  for (const auto [e, face, side] : faces) {
    out.put(element_id(e), face + 1);
    if (block.periodic[side / 2]) {
      const auto [partner, partner_face] = block.opposite(e, face);
      out.put(element_id(partner), partner_face + 1, 0, 0, 0, 0, 5);
    } else {
      out.put(garbage, side == 0 ? garbage : side + 1, 0, 0, 0, garbage, side == 0 ? 1 : 7);
    }
  }
  out.put(static_cast<int>(curves.size()));
  for (const Curve& curve : curves) {
    out.put(element_id(curve.element - 1));
    for (int edge = 0; edge < 12; ++edge) {
      for (const double value : curve.parameters) out.put(value);
    }
    for (int edge = 1; edge <= 12; ++edge)
      out.put(edge != curve.side ? 0 : curve.kind == 'C' ? 3 : 4);
  }
  return out.text;
}

std::string gmsh_file(const Block& block, const GmshOptions& options) {
  return GmshWriter(block, options).write();
}

}  // namespace mesh_test
