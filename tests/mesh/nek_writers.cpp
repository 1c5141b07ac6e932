#include <random>

#include "writers.hpp"

namespace mesh_test {
namespace {

std::span<const Point> corners_of(const Block& block) {
  return std::span(corners).first(block.dimension == 2 ? 4 : 8);
}

/// A boundary record for each face, in Nek's order.
std::vector<std::pair<Curve, std::string>> nek_conditions(const Block& block, int section,
                                                          int elements) {
  constexpr std::array nek_face{4, 2, 1, 3, 5, 6};
  std::vector<std::pair<Curve, std::string>> records;
  for (int e = 0; e < elements; ++e) {
    for (const int face : {2, 1, 3, 0, 4, 5}) {
      if (face >= 2 * block.dimension) continue;
      const int side = block.side(e, face);
      Curve record{e + 1, nek_face[face], ' ', {0, 0, 0, 0, side + 1.0}};
      const bool periodic = side >= 0 && block.periodic[side / 2];
      if (periodic) {
        const auto [partner, partner_face] = block.opposite(e, face);
        record.parameters = {partner + 1.0, 1.0 * nek_face[partner_face]};
      }
      records.emplace_back(record, periodic ? "P" : side < 0 ? "E" : section == 0 ? "EXO" : "t");
    }
  }
  return records;
}

}  // namespace

std::string re2_file(const Block& block, const Re2Options& options) {
  const std::string count = std::to_string(block.elements());
  const std::string field =
      std::string((options.version == 4 ? 16 : 9) - count.size(), ' ') + count;
  Output out{
      true, options.swapped,
      "#v00" + std::to_string(options.version) + field + printed("%3d", block.dimension) + field};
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
    for (int axis = 0; axis < block.dimension; ++axis) {
      for (const Point q : corners_of(block)) {
        const double error = static_cast<double>(random() % 2001) / 1000 - 1;
        real(block.position(e, q)[axis] + options.noise * error);
      }
    }
  }
  integer(options.curves.size());
  for (const Curve& c : options.curves) record(c.element, c.side, c.parameters, {c.kind});

  for (int section = 0; section < options.sections; ++section) {
    const auto conditions = nek_conditions(block, section, block.elements());
    integer(conditions.size());
    for (const auto& [c, code] : conditions) record(c.element, c.side, c.parameters, code);
  }
  return out.text;
}

std::string rea_file(const Block& block, const ReaOptions& options) {
  const int count = block.elements();
  const int fluid = options.fluid_elements > 0 ? options.fluid_elements : count;
  std::string text = " ****** PARAMETERS *****\n 2.6 NEKTON VERSION\n";
  text += printed(" %d DIMENSIONAL RUN\n 1 PARAMETERS FOLLOW\n 1.0 DENSITY\n 0 Lines\n",
                  block.dimension);
  text += " 2 LOGICAL SWITCHES FOLLOW\n T IFFLOW\n F IFAXIS\n 1 1 0 0 XFAC,YFAC,XZERO,YZERO\n";
  text += printed(" *** MESH DATA ***\n%10d%3d%10d NEL,NDIM,NELV\n", count, block.dimension, fluid);
  for (int e = 0; e < count; ++e) {
    text += printed("      ELEMENT %10d [    1a]    GROUP     0\n", e + 1);
    for (int line = 0; line < (block.dimension == 2 ? 2 : 6); ++line) {
      for (int c = 0; c < 4; ++c)
        text += printed(options.real, block.position(e, corners[line / 3 * 4 + c])[line % 3]);
      text += '\n';
    }
  }
  const auto parameters = [&](const Curve& record) {
    for (const double value : record.parameters) text += printed(options.real, value);
  };
  text +=
      printed("  ***** CURVED SIDE DATA *****\n%6zu Curved sides follow\n", options.curves.size());
  for (const Curve& curve : options.curves) {
    text += printed(count < 1000 ? "%3d%3d" : "%2d%6d", curve.side, curve.element);
    parameters(curve);
    text += printed(" %c\n", curve.kind);
  }
  text += "  ***** BOUNDARY CONDITIONS *****\n";
  for (int section = 0; section < options.sections; ++section) {
    text += printed("  ***** %s BOUNDARY CONDITIONS *****\n", section == 0 ? "FLUID" : "THERMAL");
    for (const auto& [c, code] : nek_conditions(block, section, section == 0 ? fluid : count)) {
      text +=
          printed(count < 1000 ? " %-3s%3d%3d" : " %-3s%5d%1d", code.c_str(), c.element, c.side);
      parameters(c);
      text += '\n';
    }
  }
  if (options.sections == 1) text += "  ***** NO THERMAL BOUNDARY CONDITIONS *****\n";
  return text + " 0 PRESOLVE/RESTART OPTIONS  *****\n";
}

std::string nmsh_file(const Block& block, const std::vector<Curve>& curves, bool swapped) {
  Output out{true, swapped};
  out.put(block.elements(), block.dimension);
  for (int e = 0; e < block.elements(); ++e) {
    out.put(element_id(e));
    for (const Point q : corners_of(block)) {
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

}  // namespace mesh_test
