// Loops over the cells of blocks: by rows on a CPU, and with a thread for each cell on a GPU.
#pragma once

#include <heddle/flow/detail/field.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

using heddle::detail::Array;
using heddle::detail::launch;
using heddle::detail::on_host;

/// A box of cells in each of some blocks.
struct Range {
  Triple<int> size;
  int count;
  const int* only = nullptr;  ///< the blocks, unless they are all
  Triple<int> lower = {0, 0, 0};
  bool blocks_first = false;  ///< neighbouring threads take neighbouring blocks

  HEDDLE_INLINE int block(int slot) const { return only ? only[slot] : slot; }
  HEDDLE_INLINE std::int64_t cells() const {
    return std::int64_t{count} * size[0] * size[1] * size[2];
  }

  /// Its `block` is a place in the list of blocks.
  HEDDLE_INLINE At slot_at(std::int64_t index) const {
    const std::int64_t box = std::int64_t{size[0]} * size[1] * size[2];
    const std::int64_t outer = index / (blocks_first ? count : box);
    const std::int64_t inner = index - outer * (blocks_first ? count : box);
    const auto n = static_cast<unsigned>(blocks_first ? outer : inner);
    const auto row = static_cast<int>(n / size[0]);
    return {static_cast<int>(blocks_first ? inner : outer),
            {lower[0] + static_cast<int>(n % size[0]), lower[1] + row % size[1],
             lower[2] + row / size[1]}};
  }
};

/// Whether packs may be used, and how a GPU's threads should run, for these fields.
struct Access {
  bool dense, blocks_first;
};

template <class First, class... Rest>
  requires requires(First first) { first.dense(); }
Access access(const First& first, const Rest&... rest) {
  return {(first.dense() && ... && rest.dense()), first.blocks_first()};
}

/// A body has `void operator()(At)`, or else `template <Lanes V> void on(At)` and its `Number`.
template <class B>
concept PackBody = requires { typename B::Number; };

template <class B>
concept CellBody = PackBody<B> || std::invocable<B, At>;

template <CellBody Body>
HEDDLE_INLINE void on_one(const Body& body, const At& at) {
  if constexpr (PackBody<Body>) {
    body.template on<typename Body::Number>(at);
  } else {
    body(at);
  }
}

template <CellBody Body>
HEDDLE_CPU_INLINE void on_row(const Body& body, At at, int count, [[maybe_unused]] bool dense) {
  const int end = at.cell[0] + count;
  if constexpr (PackBody<Body>) {
    using V = simd::Pack<typename Body::Number>;
    for (; dense && at.cell[0] + V::size <= end; at.cell[0] += V::size) body.template on<V>(at);
  }
  for (; at.cell[0] < end; ++at.cell[0]) on_one(body, at);
}

template <CellBody Body>
struct ThreadPerCell {
  Range range;
  Body body;

  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const At at = range.slot_at(index);
    on_one(body, {range.block(at.block), at.cell});
  }
};

template <ExecutionSpace Space, CellBody Body>
void for_cells(const Space& space, Range range, const Access& access, const Body& body) {
  if constexpr (on_host<Space>) {
    launch("heddle::flow", space, std::int64_t{range.count} * range.size[2],
           [=](std::int64_t plane) {
             const Body own = body;  // which no store can alias
             const int block = range.block(static_cast<int>(plane / range.size[2]));
             const int k = range.lower[2] + static_cast<int>(plane % range.size[2]);
             for (int j = 0; j < range.size[1]; ++j)
               on_row(own, {block, {range.lower[0], range.lower[1] + j, k}}, range.size[0],
                      access.dense);
           });
  } else {
    range.blocks_first = access.blocks_first;
    launch("heddle::flow", space, range.cells(), ThreadPerCell<Body>{range, body});
  }
}

template <ExecutionSpace Space, Real T>
Range interior(const Grid<Space, T>& grid) {
  return {grid.shape().cells, grid.blocks()};
}

template <ExecutionSpace Space, std::semiregular T>
Array<Space, T> listed(const Space& space, const std::vector<T>& items) {
  return heddle::detail::upload<T>(space, "heddle::flow list", items);
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
