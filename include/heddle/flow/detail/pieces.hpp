// Kernels that fill boxes of cells from other blocks, on their level or one away.
#pragma once

#include <heddle/flow/detail/loops.hpp>
#include <heddle/flow/levels.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// A box of a block, and where its values come from. A `block` of -1 stands for a message buffer,
/// in which the box starts at item `item`.
struct Piece {
  enum class Kind { copy, average, refine };

  Kind kind;
  At from;  ///< to refine, in the cells that the source would have on the finer level
  At to;
  Triple<int> size;
  Triple<int> ratio = {1, 1, 1};  ///< of fine to coarse cells
  std::int64_t item = 0;

  /// A thread takes a cell of the box, or a coarse cell whose children it gives to the box.
  HEDDLE_INLINE Triple<int> units() const {
    Triple<int> n = size;
    for (int d = 0; d < 3 && kind == Kind::refine; ++d)
      n[d] = (from.cell[d] % ratio[d] + size[d] + ratio[d] - 1) / ratio[d];
    return n;
  }
};

/// A large box is cut, so that it is shared among threads.
inline void add_in_parts(std::vector<Piece>& pieces, Piece piece) {
  if (BlockShape{piece.size}.size() <= 4096) return pieces.push_back(piece);
  const int axis = piece.size[2] >= 4   ? 2
                   : piece.size[1] >= 4 ? 1
                                        : 0,
            whole = piece.size[axis], half = whole / 4 * 2;
  piece.size[axis] = half;
  add_in_parts(pieces, piece);
  const int ratio = piece.kind == Piece::Kind::average ? piece.ratio[axis] : 1;
  piece.from.cell[axis] += ratio * half, piece.to.cell[axis] += half,
      piece.size[axis] = whole - half;
  add_in_parts(pieces, piece);
}

/// The threads of a GPU that share a box.
inline constexpr int box_threads = 128;

/// Calls visit(offset) for this thread's share of a box.
HEDDLE_BEGIN_CALLBACKS
template <bool Alone, std::invocable<Triple<int>> Visit>
HEDDLE_INLINE void visit_box(const Triple<int>& n, [[maybe_unused]] int thread,
                             const Visit& visit) {
  if constexpr (Alone) {
    for (int k = 0; k < n[2]; ++k) {
      for (int j = 0; j < n[1]; ++j) {
        for (int i = 0; i < n[0]; ++i) visit({i, j, k});
      }
    }
  } else {
    for (int c = thread; c < n[0] * n[1] * n[2]; c += box_threads) visit(BlockShape{n}.cell(c));
  }
}
HEDDLE_END_CALLBACKS

/// A box has a thread to itself if `Alone`.
template <Real T, bool Alone>
struct Fill {
  const Piece* pieces;
  Field<const T> from;
  Field<T> to;
  Triple<int> cells;  ///< of a source block

  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Piece piece = pieces[Alone ? index : index / box_threads];
    const int thread = static_cast<int>(index % box_threads);
    const Field<T> target = box(to, piece.to, piece);
    if (piece.kind == Piece::Kind::refine) return refine(piece, target, thread);
    const Field<const T> source = box(from, piece.from, piece);
    if (piece.kind == Piece::Kind::average) return average(piece, source, target, thread);
    if constexpr (Alone) {
      if (source.dense() && target.dense()) return copy_rows(piece.size, source, target);
    }
    visit_box<Alone>(piece.size, thread,
                     [&](const Triple<int>& p) { target.set({0, p}, source.state({0, p})); });
  }

 private:
  /// The field as seen from the box's first cell.
  template <class U>
    requires std::same_as<const U, const T>
  HEDDLE_INLINE static Field<U> box(Field<U> field, const At& at, const Piece& piece) {
    if (at.block < 0) return packed(field.origin + piece.item * variables, piece.size, variables);
    field.origin = &field(at);
    return field;
  }

  /// The last move of a row overlaps the one before it.
  template <Lanes V>
  HEDDLE_INLINE static void copy_rows_by(const Triple<int>& n, const Field<const T>& source,
                                         const Field<T>& target) {
    const int last = n[0] - simd::lanes_of<V>;
    visit_box<true>({1, n[1], n[2]}, 0, [&](const Triple<int>& p) HEDDLE_LAMBDA_INLINE {
      for (At at{0, p}; at.cell[0] < last; at.cell[0] += simd::lanes_of<V>)
        target.set(at, source.template state<V>(at));
      target.set({0, {last, p[1], p[2]}}, source.template state<V>({0, {last, p[1], p[2]}}));
    });
  }

  HEDDLE_INLINE static void copy_rows(const Triple<int>& n, const Field<const T>& source,
                                      const Field<T>& target) {
    if (n[0] >= simd::width<T>) return copy_rows_by<simd::Pack<T>>(n, source, target);
    if (n[0] >= 2) return copy_rows_by<simd::Pack<T, 2>>(n, source, target);
    copy_rows_by<T>(n, source, target);
  }

  HEDDLE_INLINE static void average(const Piece& piece, const Field<const T>& source,
                                    const Field<T>& target, int thread) {
    visit_box<Alone>(piece.size, thread, [&](const Triple<int>& p) {
      const Triple<int>& r = piece.ratio;
      const At first{0, {r[0] * p[0], r[1] * p[1], r[2] * p[2]}};
      State<T> mean;
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) {
        const auto pair = [&](const At& at) {
          return source(at, v) + source(at.moved(0, r[0] - 1), v);
        };
        const auto square = [&](const At& at) { return pair(at) + pair(at.moved(1, r[1] - 1)); };
        mean[v] = (square(first) + square(first.moved(2, r[2] - 1))) / 8;
      }
      target.set({0, p}, mean);
    });
  }

  /// The slopes come from the source block's own cells, and are one-sided at its sides. So ghosts
  /// never wait for other ghosts.
  HEDDLE_INLINE void refine(const Piece& piece, const Field<T>& target, int thread) const {
    visit_box<Alone>(piece.units(), thread, [&](const Triple<int>& p) {
      At parent{piece.from.block, {}};
      for (int d = 0; d < 3; ++d) parent.cell[d] = piece.from.cell[d] / piece.ratio[d] + p[d];
      Triple<State<T>> below, above;
      HEDDLE_UNROLL
      for (int d = 0; d < 3; ++d) {
        const int step = piece.ratio[d] > 1 && cells[d] > 2;
        const At middle =
            parent.moved(d, step * ((parent.cell[d] == 0) - (parent.cell[d] == cells[d] - 1)));
        const State<T> low = from.state(middle.moved(d, -step)), mid = from.state(middle),
                       high = from.state(middle.moved(d, step));
        HEDDLE_UNROLL
        for (int v = 0; v < variables; ++v)
          below[d][v] = mid[v] - low[v], above[d][v] = high[v] - mid[v];
      }
      const Children<T> children(from.state(parent), below, above);
      HEDDLE_UNROLL
      for (int n = 0; n < 8; ++n) {
        At at{0, {}};
        bool inside = true;
        HEDDLE_UNROLL
        for (int d = 0; d < 3; ++d) {
          at.cell[d] = piece.ratio[d] * parent.cell[d] + (n >> d & 1) - piece.from.cell[d];
          inside = inside && (n >> d & 1) < piece.ratio[d] && at.cell[d] >= 0 &&
                   at.cell[d] < piece.size[d];
        }
        if (inside) target.set(at, children[n]);
      }
    });
  }
};

template <ExecutionSpace Space, Real T>
void fill(const Space& space, const Piece* pieces, std::int64_t count, const Field<const T>& from,
          const Field<T>& to, const Triple<int>& cells) {
  constexpr bool alone = on_host<Space>;
  launch("heddle::pieces", space, alone ? count : count * box_threads,
         Fill<T, alone>{pieces, from, to, cells});
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
