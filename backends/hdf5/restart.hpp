// A flow's restart files, whose format docs/flow-output.md gives. Link heddle::hdf5.
#pragma once

#include <bit>

#include <heddle/backends/hdf5/snapshots.hpp>
#include <heddle/flow/detail/hash.hpp>
#include <heddle/flow/forest.hpp>

namespace heddle::hdf5 {

struct Restart {
  flow::Saved saved;
  std::vector<Frame> frames = {};  ///< the snapshots so far
};

namespace detail {

using flow::detail::mixed;

/// Of the files that this release writes. It reads all up to this one.
inline constexpr int restart_version = 3;

inline std::int64_t values_in(const flow::Octree& tree) {
  return flow::variables * tree.domain().block.size();
}

/// Collective. A hash of the leaves and of q, which does not depend on the ranks.
template <comm::Communicator Comm>
std::uint64_t checksum(const Comm& ranks, const flow::Octree& tree, const std::vector<double>& q) {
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

/// Version 1's is of the leaves and the state alone. The frames and the paths are their rows.
template <comm::Communicator Comm>
std::int64_t checksum_of(const Comm& ranks, const flow::Saved& saved,
                         const std::vector<double>& frames, const std::vector<double>& paths,
                         int version) {
  std::uint64_t hash = checksum(ranks, saved.tree, saved.q);
  if (version == 1) return std::bit_cast<std::int64_t>(hash);
  hash = mixed(hash, saved.step);
  for (const auto& values :
       {{saved.time}, frames, paths, std::vector<double>(version > 2, saved.volume_scale)}) {
    for (const double value : values) hash = mixed(hash, std::bit_cast<std::uint64_t>(value));
  }
  return std::bit_cast<std::int64_t>(hash);
}

/// Calls visit(name, triple) for what a file holds of a domain.
template <class D, class Visit>
  requires std::same_as<const D, const flow::Domain>
void for_each_trait(D& domain, const Visit& visit) {
  visit("cells", domain.block.cells);
  visit("flat", domain.block.flat);
  visit("roots", domain.roots);
  visit("lower", domain.lower);
  visit("upper", domain.upper);
  visit("periodic", domain.periodic);
}

inline Frame frame_from(const double* row, int version) {
  const auto whole = [&](int n) { return static_cast<std::int64_t>(row[n]); };
  Frame frame{whole(0), row[1], static_cast<int>(whole(2)), static_cast<unsigned>(whole(3))};
  if (version > 2)
    return {frame.step, frame.time, frame.blocks, frame.variables, static_cast<int>(whole(4)),
            whole(5)};
  frame.variables =
      gas_variables | (whole(3) & 1 ? 1U << phi_at : 0) | (whole(3) & 2 ? order_variables : 0);
  return frame;
}

using SizeCheck = std::function<void(const flow::BlockShape&, double)>;

template <comm::Communicator Comm>
flow::Octree read_tree(const File<Comm>& file, int version, const SizeCheck& check_size) {
  flow::Domain domain{};
  for_each_trait(domain, [&]<class Number>(const char* name, flow::Triple<Number>& triple) {
    using Kept = std::conditional_t<std::floating_point<Number>, double, std::int32_t>;
    std::ranges::copy(file.template get<Kept>(name, 3), triple.at);
  });
  domain.halves_flat_axes = version > 2
                                ? file.template get<std::int32_t>("halves_flat_axes", 1)[0] != 0
                                : domain.block.flat != flow::Triple<bool>{};
  const std::int64_t count = file.rows("leaves", 4);
  const auto damaged = [&](const auto& work) {
    try {
      return work();
    } catch (const Error& error) {
      fail(file.name(), " is damaged: ", error.what());
    }
  };
  damaged([&] {
    flow::detail::checked(domain.block);
    flow::detail::check_size(static_cast<double>(count));
  });
  if (check_size) check_size(domain.block, static_cast<double>(count));
  const auto numbers = file.template read_whole<std::int32_t>("leaves", 4);
  std::vector<flow::Leaf> leaves;
  for (auto n = numbers.begin(); n != numbers.end(); n += 4)
    leaves.push_back({n[0], {n[1], n[2], n[3]}});
  return damaged([&] { return flow::detail::shared(domain, leaves, file.ranks().size()); });
}

}  // namespace detail

/// Collective. The state is shared among the ranks as a forest shares it. `check_size` is that of a
/// flow::Setup.
template <comm::Communicator Comm = comm::SingleProcess>
Restart read_restart(const std::filesystem::path& path, const Comm& ranks = {},
                     const detail::SizeCheck& check_size = {}) {
  using namespace detail;
  const File<Comm> file(ranks, path);
  if (!file.has("heddle_flow_restart"))
    fail(path.string(), " is not a restart file of heddle-flow");
  const int version = file.template get<std::int32_t>("heddle_flow_restart", 1)[0];
  if (version < 1 || version > restart_version)
    fail(path.string(), " has format version ", version, ", but this release reads those up to ",
         restart_version);
  const flow::Octree tree = read_tree(file, version, check_size);
  const int first = tree.first(ranks.rank()), columns = version > 2 ? 6 : 4;
  Restart restart{{file.template get<std::int64_t>("step", 1)[0],
                   file.template get<double>("time", 1)[0], tree,
                   file.template read<double>("q", values_in(tree), first,
                                              tree.first(ranks.rank() + 1) - first),
                   file.template get<std::int32_t>("first_level", 1)[0]}};
  if (version > 2) restart.saved.volume_scale = file.template get<double>("volume_scale", 1)[0];
  const auto frames = file.template read_whole<double>("snapshots", columns);
  const auto paths =
      version > 1 ? file.template read_whole<double>("solids", 9) : std::vector<double>();
  if (checksum_of(ranks, restart.saved, frames, paths, version) !=
      file.template get<std::int64_t>("checksum", 1)[0])
    fail(path.string(), " is damaged: its state does not match its checksum");
  for (std::size_t n = 0; n < frames.size(); n += columns)
    restart.frames.push_back(frame_from(&frames[n], version));
  for (auto n = paths.begin(); n != paths.end(); n += 9)
    restart.saved.paths.push_back({{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}});
  return restart;
}

/// Collective. The file at `path` is replaced only by a whole one, which has been read back.
template <comm::Communicator Comm = comm::SingleProcess>
void write_restart(const std::filesystem::path& path, const Restart& restart,
                   const Comm& ranks = {}) {
  using namespace detail;
  const flow::Saved& saved = restart.saved;
  const flow::Octree& tree = saved.tree;
  if (tree.ranks() != ranks.size())
    fail("the saved state is that of ", tree.ranks(), " ranks, not of ", ranks.size());
  std::vector<double> frames, paths;
  for (const Frame& frame : restart.frames)
    frames.insert(frames.end(),
                  {static_cast<double>(frame.step), frame.time, 1.0 * frame.blocks,
                   1.0 * frame.variables, 1.0 * frame.bytes, static_cast<double>(frame.mesh)});
  for (const flow::Path& one : saved.paths) {
    for (const flow::Point& x : {one.declared, one.centre, one.velocity})
      paths.insert(paths.end(), x.at, x.at + 3);
  }
  const auto fill = [&](const File<Comm>& file) {
    file.template set<std::int32_t>("heddle_flow_restart", {restart_version});
    file.template set<std::int64_t>("step", {saved.step});
    file.template set<double>("time", {saved.time});
    file.template set<std::int64_t>("checksum",
                                    {checksum_of(ranks, saved, frames, paths, restart_version)});
    file.template set<std::int32_t>("first_level", {saved.first_level});
    file.template set<std::int32_t>("halves_flat_axes", {tree.domain().halves_flat_axes});
    file.template set<double>("volume_scale", {saved.volume_scale});
    for_each_trait(tree.domain(), [&](const char* name, const auto& triple) {
      file.set(name, std::vector<double>(triple.at, triple.at + 3));
    });
    file.write_whole("leaves", 4, rows_of(tree.leaves()));
    file.write_whole("snapshots", 6, frames);
    file.write_whole("solids", 9, paths);
    file.write("q", tree.size(), values_in(tree), tree.first(ranks.rank()), saved.q);
  };
  const double bytes = tree.size() * (8.0 * static_cast<double>(values_in(tree)) + 16) +
                       8.0 * static_cast<double>(frames.size() + paths.size());
  File<Comm>::replace(ranks, path, bytes, fill,
                      [&](const auto& part) { read_restart(part, ranks); });
}

}  // namespace heddle::hdf5
