#include "flow/restart.hpp"

#include <bit>
#include <iomanip>

#include <heddle/backends/p4est/forest.hpp>

#include "flow/hash.hpp"
#include "flow/hdf5.hpp"

namespace solver {
namespace {

using heddle::detail::concat;
using heddle::detail::fail;

std::int64_t values_in(const flow::Octree& tree) {
  return flow::variables * tree.domain().block.size();
}

/// What a case shares with the run that it goes on with, beside the keys that set it.
struct Trait {
  const char* name;
  const char* keys;
  std::vector<double> values;
};

std::vector<Trait> traits_of(const flow::Domain& domain) {
  const auto list = [](const auto& triple) {
    return std::vector<double>(triple.at, triple.at + 3);
  };
  return {{"cells", "[grid] ni, nj and nk", list(domain.block.cells)},
          {"flat", "[grid] null_x, null_y and null_z", list(domain.block.flat)},
          {"roots", "the roots from [amr] i_prune, j_prune and k_prune", list(domain.roots)},
          {"lower", "[grid] emin_x, emin_y and emin_z", list(domain.lower)},
          {"upper", "[grid] emax_x, emax_y and emax_z", list(domain.upper)},
          {"periodic", "the periodic axes of [bc_x_min], [bc_y_min] and [bc_z_min]",
           list(domain.periodic)}};
}

std::string exactly(const std::vector<double>& x) {
  return concat(std::setprecision(17), '(', x[0], ", ", x[1], ", ", x[2], ')');
}

std::vector<double> frame_rows(const Restart& restart) {
  std::vector<double> rows;
  for (const Frame& frame : restart.frames)
    rows.insert(rows.end(), {static_cast<double>(frame.step), frame.time, 1.0 * frame.blocks,
                             1.0 * frame.extras});
  return rows;
}

std::vector<double> path_rows(const Restart& restart) {
  std::vector<double> rows;
  for (const Path& path : restart.paths) {
    for (const Triple<double>& x : {path.declared, path.centre, path.velocity})
      rows.insert(rows.end(), x.at, x.at + 3);
  }
  return rows;
}

/// Version 1's is of the leaves and the state alone.
std::int64_t checksum_of(const Ranks& ranks, const Restart& restart, int version) {
  const Saved& state = restart.state;
  std::uint64_t hash = checksum(ranks, state.tree, state.q);
  if (version == 1) return std::bit_cast<std::int64_t>(hash);
  hash = mixed(hash, state.step);
  for (const auto& values : {{state.time}, frame_rows(restart), path_rows(restart)}) {
    for (const double value : values) hash = mixed(hash, std::bit_cast<std::uint64_t>(value));
  }
  return std::bit_cast<std::int64_t>(hash);
}

/// All that the checksum covers, but for the leaves.
Restart read_checked(const Hdf5File& file, const std::filesystem::path& path, const Ranks& ranks,
                     const flow::Octree& tree) {
  const int first = tree.first(ranks.rank()),
            version = file.get<std::int32_t>("heddle_flow_restart", 1)[0];
  Restart restart{
      {file.get<std::int64_t>("step", 1)[0], file.get<double>("time", 1)[0], tree,
       file.read<double>("q", values_in(tree), first, tree.first(ranks.rank() + 1) - first)},
      file.get<std::int32_t>("first_level", 1)[0],
      {}};
  const auto frames = file.read<double>("snapshots", 4, 0, file.rows("snapshots", 4));
  for (auto n = frames.begin(); n != frames.end(); n += 4)
    restart.frames.push_back(
        {static_cast<std::int64_t>(n[0]), n[1], static_cast<int>(n[2]), static_cast<int>(n[3])});
  const auto paths = version > 1 ? file.read<double>("solids", 9, 0, file.rows("solids", 9))
                                 : std::vector<double>();
  for (auto n = paths.begin(); n != paths.end(); n += 9)
    restart.paths.push_back({{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}});
  if (checksum_of(ranks, restart, version) != file.get<std::int64_t>("checksum", 1)[0])
    fail(path.string(), " is damaged: its state does not match its checksum");
  return restart;
}

}  // namespace

std::uint64_t checksum(const Ranks& ranks, const flow::Octree& tree, const std::vector<double>& q) {
  std::vector<flow::Values<double, 2>> halves;
  for (auto value = q.begin(); value != q.end();) {
    std::uint64_t hash = 0;
    for (const auto end = value + values_in(tree); value != end; ++value)
      hash = mixed(hash, std::bit_cast<std::uint64_t>(*value));
    halves.push_back({static_cast<double>(hash >> 32), static_cast<double>(hash & 0xffffffff)});
  }
  halves = flow::gather(ranks, tree, halves);
  std::uint64_t hash = 0;
  for (int n = 0; n < tree.size(); ++n) {
    const flow::Leaf& leaf = tree.leaves()[n];
    for (const int word : {leaf.level, leaf.at[0], leaf.at[1], leaf.at[2]})
      hash = mixed(hash, word);
    hash = mixed(hash, static_cast<std::uint64_t>(halves[n][0]) << 32 |
                           static_cast<std::uint64_t>(halves[n][1]));
  }
  return hash;
}

void write_restart(const Ranks& ranks, const std::filesystem::path& path, const Restart& restart) {
  const Saved& state = restart.state;
  const flow::Octree& tree = state.tree;
  const auto fill = [&](const Hdf5File& file) {
    file.set<std::int32_t>("heddle_flow_restart", {restart_version});
    file.set<std::int64_t>("step", {state.step});
    file.set<double>("time", {state.time});
    file.set<std::int64_t>("checksum", {checksum_of(ranks, restart, restart_version)});
    file.set<std::int32_t>("first_level", {restart.first_level});
    for (const Trait& trait : traits_of(tree.domain())) file.set(trait.name, trait.values);
    write_leaves(file, ranks, tree);
    const bool lists = ranks.rank() == 0;
    file.write("snapshots", std::ssize(restart.frames), 4, 0,
               lists ? frame_rows(restart) : std::vector<double>());
    file.write("solids", std::ssize(restart.paths), 9, 0,
               lists ? path_rows(restart) : std::vector<double>());
    file.write("q", tree.size(), values_in(tree), tree.first(ranks.rank()), state.q);
  };
  const double bytes = tree.size() * (8.0 * static_cast<double>(values_in(tree)) + 16) +
                       static_cast<double>(32 * restart.frames.size() + 72 * restart.paths.size());
  Hdf5File::replace(ranks, path, bytes, fill, [&](const auto& part) {
    read_checked(Hdf5File(ranks, part), part, ranks, tree);
  });
}

Restart read_restart(const Case& c, const Setup& setup, const std::filesystem::path& path) {
  const Ranks& ranks = setup.ranks;
  heddle::comm::together(ranks, [&] {
    if (!std::filesystem::exists(path))
      fail(c.name, ": [IO] restart is set, but there is no ", path.string());
  });
  const Hdf5File file(ranks, path);
  if (!file.has("heddle_flow_restart"))
    fail(path.string(), " is not a restart file of heddle-flow");
  if (const int version = file.get<std::int32_t>("heddle_flow_restart", 1)[0];
      version < 1 || version > restart_version)
    fail(path.string(), " has format version ", version, ", but this release reads those up to ",
         restart_version);
  for (const Trait& trait : traits_of(c.domain)) {
    if (const auto saved = file.get<double>(trait.name, 3); saved != trait.values)
      fail(c.name, " has another grid than ", path.string(), ": ", trait.keys, " are ",
           exactly(trait.values), ", but were ", exactly(saved));
  }
  const int first_level = file.get<std::int32_t>("first_level", 1)[0];
  if (first_level != c.adaptation.first_level)
    fail(c.name, " has another grid than ", path.string(),
         ": [amr] iu_ref_levels refines the roots ", c.adaptation.first_level,
         " times, but did so ", first_level, " times");

  const std::int64_t count = file.rows("leaves", 4);
  check_memory(c, setup, static_cast<double>(count));
  const auto numbers = file.read<std::int32_t>("leaves", 4, 0, count);
  std::vector<flow::Leaf> leaves;
  for (auto n = numbers.begin(); n != numbers.end(); n += 4)
    leaves.push_back({n[0], {n[1], n[2], n[3]}});
  const flow::Octree tree = [&] {
    try {
      return heddle::p4est::Forest(ranks, flow::Octree(c.domain, leaves)).tree();
    } catch (const heddle::Error& error) {
      fail(path.string(), " is damaged: ", error.what());
    }
  }();
  return read_checked(file, path, ranks, tree);
}

void continue_paths(const Restart& restart, std::vector<flow::Solid>& solids) {
  for (std::size_t n = 0; n < std::min(solids.size(), restart.paths.size()); ++n) {
    const Path& path = restart.paths[n];
    flow::Solid& solid = solids[n];
    if (solid.centre != path.declared) continue;
    for (int d = 0; d < 3; ++d)
      solid.centre[d] =
          path.centre[d] + (path.velocity[d] - solid.velocity[d]) * restart.state.time;
  }
}

}  // namespace solver
