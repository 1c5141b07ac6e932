// The kernel that fills the ghosts beyond the domain.
#pragma once

#include <heddle/flow/boundary.hpp>
#include <heddle/flow/detail/pieces.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// Ghosts that are beyond the domain along the axes of `way`.
struct Patch {
  At first;
  Triple<int> size, way;
};

/// A ghost beyond several sides meets their conditions in turn, so that one launch fills all.
template <Real T, bool Alone>
struct Bound {
  const Patch* patches;
  Boundaries boundaries;
  Gas gas;
  Triple<int> cells;
  Field<T> q;

  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Patch patch = patches[Alone ? index : index / box_threads];
    visit_box<Alone>(patch.size, static_cast<int>(index % box_threads), [&](const Triple<int>& p) {
      const At at = patch.first.moved(0, p[0]).moved(1, p[1]).moved(2, p[2]);
      At inside = at;
      HEDDLE_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (patch.way[d] == 0) continue;
        const int last = patch.way[d] < 0 ? 0 : cells[d] - 1;
        inside.cell[d] = side(d, patch).mirrors() ? 2 * last + patch.way[d] - at.cell[d] : last;
      }
      State<T> s = q.state(inside);
      HEDDLE_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (patch.way[d] != 0) s = beyond(gas, side(d, patch), d, patch.way[d], s);
      }
      q.set(at, s);
    });
  }

  HEDDLE_INLINE const Boundary& side(int axis, const Patch& patch) const {
    return boundaries[2 * axis + (patch.way[axis] > 0)];
  }
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
