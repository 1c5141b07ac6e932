#include "block.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include <heddle/mesh/read.hpp>

namespace mesh_test {
namespace {

Point face_centre(int face) {
  Point q;
  q[face / 2] = face % 2 == 0 ? -1 : 1;
  return q;
}

/// The reference position of local point n among lx^3 equispaced ones.
Point equispaced(int n, int lx) {
  const auto at = [&](int i) { return 2.0 * (i % lx) / (lx - 1) - 1; };
  return {at(n), at(n / lx), at(n / lx / lx)};
}

}  // namespace

Point Block::lattice(int element, Point q) const {
  if (seed != 0) {
    std::minstd_rand random(seed * 7919 + element * 104729);
    random.discard(3);
    const int first = static_cast<int>(random() % 6) % (2 * dimension);
    const Point r = face_centre(first);
    const Point s = dimension == 2
                        ? cross({0, 0, 1}, r)
                        : face_centre((first / 2 * 2 + 2 + static_cast<int>(random() % 4)) % 6);
    q = q.x * r + q.y * s + q.z * cross(r, s);
  }
  const int i = element % size[0], j = element / size[0] % size[1], k = element / size[0] / size[1];
  return Point{i + 0.5, j + 0.5, k + 0.5} + q / 2;
}

Point Block::position(int element, Point q) const {
  const Point p = lattice(element, q);
  return map({p.x / size[0], p.y / size[1], p.z / size[2]});
}

std::int64_t Block::node(int element, Point q, int steps, bool joined) const {
  std::int64_t number = 0;
  for (int a = 0; a < 3; ++a) {
    const int count = size[a] * steps + (joined && periodic[a] ? 0 : 1);
    number = number * count + std::lround(lattice(element, q)[a] * steps) % count;
  }
  return number;
}

int Block::side(int element, int face) const {
  const Point p = lattice(element, face_centre(face));
  for (int n = 0; n < 6; ++n) {
    if (p[n / 2] == n % 2 * size[n / 2]) return n;
  }
  return -1;
}

std::array<int, 2> Block::opposite(int element, int face) const {
  const int here = side(element, face);
  const int stride = std::array{1, size[0], size[0] * size[1]}[here / 2];
  const int partner = element + (here % 2 == 0 ? 1 : -1) * (size[here / 2] - 1) * stride;
  int partner_face = 0;
  while (side(partner, partner_face) != (here ^ 1)) ++partner_face;
  return {partner, partner_face};
}

std::function<Point(Point)> sector(double angle, double inner, double rise) {
  return [=](Point u) {
    const double r = inner + u.x;
    return Point{r * std::cos(angle * u.y), r * std::sin(angle * u.y), u.z + rise * u.y};
  };
}

Point askew(Point p) {
  return Point{dot({2, -1, 2}, p), dot({2, 2, -1}, p), dot({-1, 2, 2}, p)} / 3 + Point{3, -1, 2};
}

std::string replaced_all(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

TemporaryFile::TemporaryFile(const std::string& content, const std::string& extension) {
  static const std::string stem = "heddle-test-" + std::to_string(std::random_device{}()) + '-';
  static int count = 0;
  path = std::filesystem::temp_directory_path() / (stem + std::to_string(count++) + extension);
  std::ofstream(path, std::ios::binary) << content;
}

TemporaryFile::~TemporaryFile() {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

Mesh load_file(const std::filesystem::path& path) { return heddle::mesh::read(path); }

Mesh load(const std::string& content, const std::string& extension) {
  return load_file(TemporaryFile(content, extension).path);
}

bool numbered_like(const Mesh& mesh, const Block& block, int lx, Periodic periodic) {
  const std::vector<std::int64_t> ids = mesh.global_ids(lx, periodic);
  const int per_element = lx * lx * lx;
  if (std::ssize(ids) != block.elements() * per_element) return false;
  std::map<std::int64_t, std::int64_t> node_of;
  std::set<std::int64_t> nodes;
  for (int n = 0; n < std::ssize(ids); ++n) {
    const std::int64_t node = block.node(n / per_element, equispaced(n % per_element, lx), lx - 1,
                                         periodic == Periodic::joined);
    if (node_of.emplace(ids[n], node).first->second != node) return false;
    nodes.insert(node);
  }
  const std::int64_t count = mesh.unique_points(lx, periodic);
  return std::ssize(nodes) == count && std::ssize(node_of) == count &&
         node_of.begin()->first == 1 && node_of.rbegin()->first == count;
}

double distance(const Mesh& mesh, const Block& block, int lx) {
  const std::vector<double> nodes = Gll(lx).nodes;
  const std::vector<Point> p = points(mesh, nodes);
  double worst = 0;
  for (int n = 0; n < std::ssize(p); ++n) {
    const Point q{nodes[n % lx], nodes[n / lx % lx], nodes[n / lx / lx % lx]};
    const double gap = norm(p[n] - block.position(n / lx / lx / lx, q));
    if (!(gap <= worst)) worst = std::isnan(gap) ? HUGE_VAL : gap;
  }
  return worst;
}

}  // namespace mesh_test
