#include "flow/snapshots.hpp"

#include <boost/property_tree/xml_parser.hpp>
#include <iomanip>
#include <limits>

#include "flow/hdf5.hpp"
#include "flow/text_file.hpp"

namespace solver {
namespace {

using heddle::detail::concat;

struct Group {
  std::vector<double> (Solver::*values)() const;
  int extra;                       ///< that a frame must have, if any
  std::vector<std::string> names;  ///< an empty one is left out
};

const Group groups[] = {{&Solver::state, 0, {"rho", "rhu", "rhv", "rhw", "rhe"}},
                        {&Solver::auxiliaries, 0, {"", "u", "v", "w", "", "T", "p", "H", "c"}},
                        {&Solver::distance, Frame::with_distance, {"phi"}},
                        {&Solver::orders, Frame::with_orders, {"order_x", "order_y", "order_z"}}};

const std::string head =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n<Grid Name=\"flow\" "
    "GridType=\"Collection\" CollectionType=\"Temporal\">\n";
const std::string tail = "</Grid>\n</Domain>\n</Xdmf>\n";

flow::BlockShape corners_of(const flow::BlockShape& shape) {
  return {{shape.cells[0] + 1, shape.cells[1] + 1, shape.cells[2] + 1}};
}

bool needs_long_indices(const flow::BlockShape& shape, int blocks) {
  return blocks * corners_of(shape).size() > std::numeric_limits<std::int32_t>::max();
}

/// The corners of each cell, in XDMF's order.
template <Stored Index>
void write_hexahedra(const Hdf5File& file, const flow::Octree& tree, int rank) {
  const flow::BlockShape shape = tree.domain().block, corners = corners_of(shape);
  const std::int64_t j = corners.cells[0], k = j * corners.cells[1];
  std::vector<Index> indices;
  indices.reserve(8 * shape.size() * (tree.first(rank + 1) - tree.first(rank)));
  for (int leaf = tree.first(rank); leaf < tree.first(rank + 1); ++leaf) {
    for (int n = 0; n < shape.size(); ++n) {
      const Triple<int> cell = shape.cell(n);
      const std::int64_t a = leaf * corners.size() + cell[0] + cell[1] * j + cell[2] * k, b = a + k;
      for (const std::int64_t corner : {a, a + 1, a + 1 + j, a + j, b, b + 1, b + 1 + j, b + j})
        indices.push_back(static_cast<Index>(corner));
    }
  }
  file.write("hexahedra", tree.size() * shape.size(), 8, tree.first(rank) * shape.size(), indices);
}

void write_points(const Hdf5File& file, const flow::Octree& tree, int rank) {
  const flow::BlockShape corners = corners_of(tree.domain().block);
  std::vector<double> points;
  points.reserve(3 * corners.size() * (tree.first(rank + 1) - tree.first(rank)));
  for (const flow::Placement& block : tree.placements(rank)) {
    for (int n = 0; n < corners.size(); ++n) {
      const Triple<double> x = block.corner(corners.cell(n));
      points.insert(points.end(), x.at, x.at + 3);
    }
  }
  file.write("points", tree.size() * corners.size(), 3, tree.first(rank) * corners.size(), points);
}

void write_group(const Hdf5File& file, const Solver& solver, const Group& group, int rank) {
  const flow::Octree& tree = solver.tree();
  const std::int64_t cells = tree.domain().block.size(), components = std::ssize(group.names);
  const std::vector<double> all = (solver.*group.values)();
  for (std::int64_t v = 0; v < components; ++v) {
    if (group.names[v].empty()) continue;
    std::vector<double> one;
    one.reserve(all.size() / components);
    for (std::int64_t at = v * cells; at < std::ssize(all); at += components * cells)
      one.insert(one.end(), all.begin() + at, all.begin() + at + cells);
    file.write(group.names[v], tree.size() * cells, 1, tree.first(rank) * cells, one);
  }
}

}  // namespace

std::string at_step(const std::filesystem::path& base, std::int64_t step) {
  return concat(base.string(), '-', std::setw(9), std::setfill('0'), step);
}

void write_leaves(const Hdf5File& file, const Ranks& ranks, const flow::Octree& tree) {
  std::vector<std::int32_t> own;
  for (int n = tree.first(ranks.rank()); n < tree.first(ranks.rank() + 1); ++n) {
    const flow::Leaf& leaf = tree.leaves()[n];
    own.insert(own.end(), {leaf.level, leaf.at[0], leaf.at[1], leaf.at[2]});
  }
  file.write("leaves", tree.size(), 4, tree.first(ranks.rank()), own);
}

Snapshots::Snapshots(const Ranks& ranks, const Case& c, std::filesystem::path base,
                     const std::vector<Frame>& earlier)
    : ranks_(ranks), case_(c), base_(std::move(base)) {
  std::vector<double> present;
  present.reserve(earlier.size());
  for (const Frame& frame : earlier)
    present.push_back(ranks.rank() == 0 &&
                      std::filesystem::exists(at_step(base_, frame.step) + ".h5"));
  ranks.all_reduce(present, heddle::comm::Op::max);
  for (std::size_t n = 0; n < earlier.size(); ++n) {
    if (present[n] > 0) frames_.push_back(earlier[n]);
  }
  heddle::comm::together(ranks, [&] {
    if (ranks.rank() > 0 || earlier.empty()) return;
    if (!frames_.empty() || std::filesystem::exists(index())) write_index();
  });
}

Frame Snapshots::frame_of(const Solver& solver) const {
  return {solver.steps(), solver.time(), solver.tree().size(),
          (case_.solids.empty() ? 0 : Frame::with_distance) |
              (case_.output.orders ? Frame::with_orders : 0)};
}

std::vector<Frame> Snapshots::frames_up_to(const Solver& solver) const {
  std::vector<Frame> all = frames_;
  if (all.empty() || all.back().step < solver.steps()) all.push_back(frame_of(solver));
  return all;
}

void Snapshots::write(const Solver& solver) {
  if (!frames_.empty() && frames_.back().step == solver.steps()) return;
  const flow::Octree& tree = solver.tree();
  const flow::BlockShape& shape = tree.domain().block;
  const Frame frame = frame_of(solver);
  const bool long_indices = needs_long_indices(shape, tree.size());
  const auto fill = [&](const Hdf5File& file) {
    file.set<std::int64_t>("step", {frame.step});
    file.set<double>("time", {frame.time});
    file.set<std::int32_t>("cells", {shape.cells.at, shape.cells.at + 3});
    write_leaves(file, ranks_, tree);
    write_points(file, tree, ranks_.rank());
    (long_indices ? write_hexahedra<std::int64_t> : write_hexahedra<std::int32_t>)(file, tree,
                                                                                   ranks_.rank());
    for (const Group& group : groups) {
      if ((group.extra & ~frame.extras) == 0) write_group(file, solver, group, ranks_.rank());
    }
  };
  const std::int64_t block_bytes =
      shape.size() * (16 * 8 + (long_indices ? 64 : 32)) + corners_of(shape).size() * 24 + 16;
  Hdf5File::replace(ranks_, at_step(base_, frame.step) + ".h5",
                    1.0 * tree.size() * static_cast<double>(block_bytes), fill);
  frames_.push_back(frame);
  heddle::comm::together(ranks_, [&] {
    if (ranks_.rank() > 0) return;
    if (frames_.size() == 1) return write_index();
    append_text(index(), describe(frame), tail);
  });
}

std::string Snapshots::describe(const Frame& frame) const {
  const flow::BlockShape& shape = case_.domain.block;
  const std::int64_t cells = frame.blocks * shape.size();
  const std::string file =
      boost::property_tree::xml_parser::encode_char_entities(at_step(base_.filename(), frame.step));
  const auto item = [&](const std::string& name, const std::string& size,
                        const char* type = "Float", int bytes = 8) {
    return concat("<DataItem Dimensions=\"", size, "\" NumberType=\"", type, "\" Precision=\"",
                  bytes, "\" Format=\"HDF\">", file, ".h5:/", name, "</DataItem>");
  };
  std::string text = concat(
      "<Grid Name=\"cells\" GridType=\"Uniform\">\n<Time Value=\"", exact(frame.time),
      "\"/>\n<Topology TopologyType=\"Hexahedron\" NumberOfElements=\"", cells, "\">",
      item("hexahedra", concat(cells, " 8"), "Int",
           needs_long_indices(shape, frame.blocks) ? 8 : 4),
      "</Topology>\n<Geometry GeometryType=\"XYZ\">",
      item("points", concat(frame.blocks * corners_of(shape).size(), " 3")), "</Geometry>\n");
  for (const Group& group : groups) {
    for (const std::string& name : group.names) {
      if (name.empty() || (group.extra & ~frame.extras) != 0) continue;
      text += concat("<Attribute Name=\"", name, "\" AttributeType=\"Scalar\" Center=\"Cell\">",
                     item(name, concat(cells)), "</Attribute>\n");
    }
  }
  return text + "</Grid>\n";
}

void Snapshots::write_index() const {
  std::string text = head;
  for (const Frame& frame : frames_) text += describe(frame);
  heddle::detail::replace_file(index(), text + tail);
}

}  // namespace solver
