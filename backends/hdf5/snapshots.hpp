// HDF5 files of all cells of a flow::Simulation, which ParaView opens. Link heddle::hdf5.
#pragma once

#include <heddle/backends/hdf5/file.hpp>
#include <heddle/backends/hdf5/xdmf.hpp>
#include <heddle/flow/setup.hpp>

namespace heddle::hdf5 {

template <class S>
concept AnySimulation = comm::Communicator<typename S::Comm> && requires(const S& simulation) {
  { simulation.saved() } -> std::same_as<flow::Saved>;
};

struct SnapshotOptions {
  std::vector<std::string> variables =
      {};                           ///< or all of the gas's, and phi and fraction with bodies
  bool orders = false;              ///< adds order_x, order_y and order_z
  bool single = false;              ///< stores floats
  std::vector<Frame> earlier = {};  ///< of a restart, whose series it extends
  bool overwrite = false;           ///< or else the index of another run is an error
};

namespace detail {

inline std::vector<std::int32_t> rows_of(const std::vector<flow::Leaf>& leaves) {
  std::vector<std::int32_t> rows;
  for (const flow::Leaf& leaf : leaves)
    rows.insert(rows.end(), {leaf.level, leaf.at[0], leaf.at[1], leaf.at[2]});
  return rows;
}

/// The corners of each cell, in XDMF's order.
template <Stored Index>
std::vector<Index> hexahedra(const flow::Octree& tree, int rank) {
  const flow::BlockShape shape = tree.domain().block, corners = corners_of(shape);
  const std::int64_t j = corners.cells[0], k = j * corners.cells[1];
  std::vector<Index> indices;
  indices.reserve(8 * shape.size() * (tree.first(rank + 1) - tree.first(rank)));
  for (int leaf = tree.first(rank); leaf < tree.first(rank + 1); ++leaf) {
    for (int n = 0; n < shape.size(); ++n) {
      const flow::Triple<int> cell = shape.cell(n);
      const std::int64_t a = leaf * corners.size() + cell[0] + cell[1] * j + cell[2] * k, b = a + k;
      for (const std::int64_t corner : {a, a + 1, a + 1 + j, a + j, b, b + 1, b + 1 + j, b + j})
        indices.push_back(static_cast<Index>(corner));
    }
  }
  return indices;
}

inline std::vector<double> corner_points(const flow::Octree& tree, int rank) {
  const flow::BlockShape corners = corners_of(tree.domain().block);
  std::vector<double> points;
  points.reserve(3 * corners.size() * (tree.first(rank + 1) - tree.first(rank)));
  for (const flow::Placement& block : tree.placements(rank)) {
    for (int n = 0; n < corners.size(); ++n) {
      const flow::Point x = block.corner(corners.cell(n));
      points.insert(points.end(), x.at, x.at + 3);
    }
  }
  return points;
}

/// One of the gas's variables, from q(b, v, k, j, i).
inline std::vector<double> gas_values(const flow::Gas& gas, const std::vector<double>& q,
                                      std::int64_t cells, int variable) {
  using enum flow::Quantity;
  constexpr std::array quantities{mass,        momentum_x, momentum_y, momentum_z,
                                  energy,      velocity_x, velocity_y, velocity_z,
                                  temperature, pressure,   enthalpy,   sound};
  std::vector<double> values;
  values.reserve(q.size() / flow::variables);
  for (const double* block = q.data(); block != q.data() + q.size();
       block += flow::variables * cells) {
    for (const double* x = block; x != block + cells; ++x) {
      const flow::State<double> state{x[0], x[cells], x[2 * cells], x[3 * cells], x[4 * cells]};
      values.push_back(variable < flow::variables
                           ? state[variable]
                           : value_of(gas, cell_of(gas, state), quantities.at(variable)));
    }
  }
  return values;
}

}  // namespace detail

/// Writes BASE-STEP.h5, the index BASE.xdmf, and BASE-mesh-STEP.h5 whenever the leaves have
/// changed. Every call is collective.
template <AnySimulation S>
class Snapshots {
 public:
  /// The simulation must outlive it. It goes on from those earlier frames whose files are still
  /// there.
  Snapshots(const S& simulation, std::filesystem::path base, const SnapshotOptions& options = {})
      : simulation_(simulation), base_(std::move(base)), bytes_(options.single ? 4 : 8) {
    using namespace detail;
    variables_ = options.variables.empty() ? gas_variables | body_variables
                                           : variables_named(options.variables);
    if (simulation.setup().bodies.empty()) {
      if (!options.variables.empty() && (variables_ & body_variables))
        fail("phi and fraction need a body");
      variables_ &= ~body_variables;
    }
    if (options.orders) variables_ |= order_variables;
    std::vector<double> present(options.earlier.size());
    on_first(ranks(), [&] {
      if (options.earlier.empty() && !options.overwrite && std::filesystem::exists(index()))
        fail(index(),
             " is from an earlier run; give its frames, set overwrite, or take another name");
      std::ranges::transform(options.earlier, present.begin(), [&](const Frame& frame) {
        return std::filesystem::exists(at_step(base_, frame.step) + ".h5") &&
               std::filesystem::exists(mesh_file(base_, frame));
      });
    });
    ranks().all_reduce(present, comm::Op::max);
    for (std::size_t n = 0; n < present.size(); ++n) {
      if (present[n] > 0) frames_.push_back(options.earlier[n]);
    }
    if (!frames_.empty() && frames_.back().mesh >= 0)
      leaves_ = File(ranks(), mesh_file(base_, frames_.back()))
                    .template read_whole<std::int32_t>("leaves", 4);
    on_first(ranks(), [&] {
      if (!frames_.empty() || (!options.earlier.empty() && std::filesystem::exists(index())))
        write_index();
    });
  }

  /// Does nothing if this step has its snapshot.
  void write() {
    using namespace detail;
    if (!frames_.empty() && frames_.back().step == simulation_.steps()) return;
    if (!suits_xdmf(base_)) fail(base_.string(), ": ", name_rule);
    const Frame frame = next_frame();
    const std::vector<std::int32_t> leaves = rows_of(tree().leaves());
    if (frame.mesh == frame.step) write_mesh(frame, leaves);
    const double bytes =
        tree().size() *
        (static_cast<double>(shape().size()) * bytes_ * std::popcount(variables_) + 16);
    File::replace(ranks(), at_step(base_, frame.step) + ".h5", bytes, [&](const File& file) {
      file.template set<std::int64_t>("step", {frame.step});
      file.template set<double>("time", {frame.time});
      file.template set<std::int32_t>("cells", {shape().cells.at, shape().cells.at + 3});
      file.write_whole("leaves", 4, leaves);
      for (const char* name : {"points", "hexahedra"})
        file.link(name, mesh_file(base_.filename(), frame));
      write_variables(file);
    });
    frames_.push_back(frame);
    leaves_ = leaves;
    on_first(ranks(), [&] {
      if (frames_.size() == 1) return write_index();
      heddle::detail::append_text(index(), describe(base_, shape(), frame), index_tail);
    });
  }

  /// For a restart file. The last is this step's, whose file may be yet to come.
  std::vector<Frame> frames() const {
    std::vector<Frame> all = frames_;
    if (all.empty() || all.back().step < simulation_.steps()) all.push_back(next_frame());
    return all;
  }

  std::string index() const { return base_.string() + ".xdmf"; }

 private:
  using File = detail::File<typename S::Comm>;

  const typename S::Comm& ranks() const { return simulation_.communicator(); }
  const flow::Octree& tree() const { return simulation_.tree(); }
  const flow::BlockShape& shape() const { return tree().domain().block; }

  Frame next_frame() const {
    const std::int64_t step = simulation_.steps();
    return {
        step,          simulation_.time(),
        tree().size(), variables_,
        bytes_,        leaves_ == detail::rows_of(tree().leaves()) ? frames_.back().mesh : step};
  }

  template <detail::Stored Number>
  void write_rows(const File& file, const char* name, std::int64_t per_block, int columns,
                  const std::vector<Number>& own) const {
    file.write(name, tree().size() * per_block, columns, tree().first(ranks().rank()) * per_block,
               own);
  }

  void write_mesh(const Frame& frame, const std::vector<std::int32_t>& leaves) const {
    using namespace detail;
    const bool long_indices = needs_long_indices(shape(), tree().size());
    const std::int64_t corners = corners_of(shape()).size(),
                       bytes = shape().size() * (long_indices ? 64 : 32) + corners * 24 + 16;
    const int rank = ranks().rank();
    File::replace(ranks(), mesh_file(base_, frame), tree().size() * static_cast<double>(bytes),
                  [&](const File& file) {
                    file.write_whole("leaves", 4, leaves);
                    write_rows(file, "points", corners, 3, corner_points(tree(), rank));
                    if (long_indices)
                      return write_rows(file, "hexahedra", shape().size(), 8,
                                        hexahedra<std::int64_t>(tree(), rank));
                    write_rows(file, "hexahedra", shape().size(), 8,
                               hexahedra<std::int32_t>(tree(), rank));
                  });
  }

  void write_variables(const File& file) const {
    using namespace detail;
    const std::int64_t cells = shape().size();
    const auto write = [&](int variable, const auto& find) {
      if (!(variables_ >> variable & 1)) return;
      const std::vector<double> values = find();
      if (bytes_ == 8) return write_rows(file, variable_names.at(variable), cells, 1, values);
      write_rows(file, variable_names.at(variable), cells, 1,
                 std::vector<float>(values.begin(), values.end()));
    };
    std::vector<double> all = simulation_.state();
    for (int v = 0; v < phi_at; ++v)
      write(v, [&] { return gas_values(simulation_.setup().scheme.gas, all, cells, v); });
    all = variables_ & order_variables ? simulation_.orders() : std::vector<double>();
    for (int d = 0; d < 3; ++d) {
      write(orders_at + d, [&] {
        std::vector<double> one;
        for (std::int64_t at = d * cells; at < std::ssize(all); at += 3 * cells)
          one.insert(one.end(), all.begin() + at, all.begin() + at + cells);
        return one;
      });
    }
    write(phi_at, [&] { return comm::together(ranks(), [&] { return depths(); }); });
    write(fraction_at, [&] { return simulation_.fraction(); });
  }

  std::vector<double> depths() const {
    std::vector<double> all;
    std::vector<flow::Point> centres(shape().size());
    for (const flow::Placement& block : tree().placements(ranks().rank())) {
      for (int n = 0; n < shape().size(); ++n) centres[n] = block.centre(shape().cell(n));
      std::ranges::copy(simulation_.distance(centres), std::back_inserter(all));
    }
    return all;
  }

  void write_index() const {
    std::string text = detail::index_head;
    for (const Frame& frame : frames_) text += detail::describe(base_, shape(), frame);
    heddle::detail::replace_file(index(), text + detail::index_tail);
  }

  const S& simulation_;
  std::filesystem::path base_;
  int bytes_;
  unsigned variables_ = 0;
  std::vector<Frame> frames_;
  std::vector<std::int32_t> leaves_;  ///< of the last mesh file
};

}  // namespace heddle::hdf5
