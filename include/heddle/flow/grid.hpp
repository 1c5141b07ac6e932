// The blocks that one process works on.
#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <heddle/core/one_call.hpp>
#include <heddle/core/view_ref.hpp>
#include <heddle/flow/block.hpp>
#include <heddle/tune/guard.hpp>

namespace heddle::flow {
namespace detail {
template <ExecutionSpace Space, Real T>
struct Workspace;
}

/// Blocks of one shape, in the memory of a space. A field on them is any view x(b, v, k, j, i), in
/// any layout. It has as many ghost layers on each side as its extents leave room for.
///
/// Copies share a workspace, so they serve one reduction at a time.
template <ExecutionSpace Space, Real T>
class Grid {
 public:
  using Input = ViewRef<Space, const T>;
  using Output = ViewRef<Space, T>;
  /// With i fastest, which suits both a CPU's vectors and a GPU's warps.
  using Field = Kokkos::View<T*****, Kokkos::LayoutRight, heddle::detail::DeviceOf<Space>>;

  Grid(const Space& space, const BlockShape& shape, std::span<const Placement> blocks)
      : space_(space),
        shape_(detail::checked(shape)),
        on_host_(std::make_shared<std::vector<Placement>>(blocks.begin(), blocks.end())) {
    using namespace heddle::detail;
    if (blocks.size() > max_blocks)
      fail("a grid may have ", max_blocks, " blocks, but has ", blocks.size());
    for (const Placement& block : blocks) {
      for (const double h : block.spacing.at) {
        if (!(h > 0 && std::isfinite(h)))
          fail("a spacing must be positive, but one of block ", &block - blocks.data(), " is ", h);
      }
    }
    placements_ = upload(space, "heddle::flow placements", blocks);
    const std::int64_t planes = std::ssize(blocks) * shape.cells[2] * most_reduced;
    columns_ = uninitialised<T>(space, "heddle::flow columns", planes * shape.cells[0]);
    planes_ = uninitialised<double>(space, "heddle::flow planes", planes);
  }

  const Space& space() const { return space_; }
  const BlockShape& shape() const { return shape_; }
  int blocks() const { return static_cast<int>(placements_.size()); }
  const Placement& placement(int block) const { return on_host_->at(block); }
  /// All of them, in the space's memory.
  const Placement* device_placements() const { return placements_.data(); }

  /// Zeros, with no ghosts along a flat axis.
  Field make_field(int ghosts = 0, int components = variables) const {
    if (ghosts < 0 || ghosts > max_ghosts || components < 1) {
      heddle::detail::fail("a field has from 0 to ", max_ghosts,
                           " ghost layers and at least one component, not ", ghosts, " and ",
                           components);
    }
    const Triple<int> n = shape_.extents(ghosts);
    const Field field(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::flow field"),
                      blocks(), components, n[2], n[1], n[0]);
    heddle::detail::copy_on(space_, field, T(0));
    return field;
  }

  /// An array for the fluxes through the six sides of each block.
  Field make_sides() const {
    const Triple<int> n = detail::side_extents(shape_);
    return Field("heddle::flow sides", blocks(), variables, n[2], n[1], n[0]);
  }

 private:
  template <ExecutionSpace, Real>
  friend struct detail::Workspace;

  static constexpr int most_reduced = 10;

  tune::detail::Guard<Space> guard_;
  Space space_;
  BlockShape shape_;
  std::shared_ptr<const std::vector<Placement>> on_host_;
  heddle::detail::Array<Space, Placement> placements_;
  heddle::detail::Array<Space, T> columns_;
  heddle::detail::Array<Space, double> planes_;
  heddle::detail::OneCall one_call_;
};

namespace detail {

template <ExecutionSpace Space, Real T>
struct Workspace {
  static constexpr int values = Grid<Space, T>::most_reduced;
  static auto enter(const Grid<Space, T>& grid) { return grid.one_call_.enter("this grid"); }
  static T* columns(const Grid<Space, T>& grid) { return grid.columns_.data(); }
  static auto planes(const Grid<Space, T>& grid) { return grid.planes_; }
};

}  // namespace detail
}  // namespace heddle::flow
