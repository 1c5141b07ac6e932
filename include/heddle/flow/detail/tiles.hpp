// The residual on a CPU. A thread climbs through a tile plane by plane, with lanes along i. It
// keeps the few planes of cells and faces that it needs in its cache, so q is read once and the
// rates are written once.
#pragma once

#include <cstdlib>
#include <cstring>

#include <heddle/flow/detail/rows.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// Memory that a thread will need next, and asks for a few lines at a time while it computes.
struct Lookahead {
  const char *next = nullptr, *end = nullptr;
  std::int64_t lines = 0;

  void fetch() {
    for (std::int64_t n = 0; n < lines && next < end; ++n, next += 64)
      __builtin_prefetch(next, 0, 2);
  }
};

template <Lanes V>
class Tile {
 public:
  using T = NumberOf<V>;
  using R = Rows<V>;

  static std::int64_t workspace(int height, int reach) {
    return R::margin + (ring(reach) * (height + 2 * reach) + 2 * reach) * R::cell_row +
           (4 * height + 2) * R::face_row;
  }

  /// The workspace must hold finite numbers, which idle lanes compute on.
  Tile(const Job<T>& job, const typename R::ConvectRow* kernels, const At& corner,
       const Triple<int>& size, T* workspace)
      : job_(job),
        kernels_(kernels),
        corner_(corner),
        size_(size),
        reach_(reach(job.rules.order)),
        inverse_(inverse_spacing<T>(job.placements[corner.block])),
        near_solid_(meets_solid()),
        used_(orders_in_use(job.rules, near_solid_)),
        mixed_(used_ != 1U << job.rules.order || job.rules.central > 0) {
    T* next = workspace + R::margin;
    for (int n = 0; n < ring(reach_); ++n) {
      planes_[n] = next + reach_ * R::cell_row;
      next += (size[1] + 2 * reach_) * R::cell_row;
    }
    column_ = next, next += 2 * reach_ * R::cell_row;
    for (T** faces : {&x_faces_, &z_below_, &z_above_})
      *faces = next, next += size[1] * R::face_row;
    y_faces_ = next, column_faces_ = next + (size[1] + 1) * R::face_row;
  }

  /// The planes of a small block are too short for the hardware to fetch ahead.
  void look_ahead_to(int block) {
    const Field<const T>& q = job_.q;
    const std::int64_t bytes = q.block_stride * sizeof(T);
    if (size_ != job_.shape.cells || !q.dense() || bytes > 1 << 19) return;
    const auto* const first = reinterpret_cast<const char*>(
        &q({block, {0, -job_.shape.ghosts(1, reach_), -job_.shape.ghosts(2, reach_)}}));
    const std::int64_t rows =
        std::int64_t{size_[1]} * size_[2] * (3 - std::ranges::count(job_.shape.flat.at, true));
    ahead_ = {first,
              reinterpret_cast<const char*>(
                  &q({block, {0, size_[1] - 1, size_[2] - 1 + job_.shape.ghosts(2, reach_)}},
                     variables - 1)),
              bytes / 64 / rows + 1};
  }

  void run() {
    const int above = job_.shape.ghosts(2, reach_);
    for (k_ = -2 * above; k_ < size_[2]; ++k_) {
      std::rotate(planes_, planes_ + 1, planes_ + ring(reach_));
      prepare_plane(above);
      if (job_.rules.central > 0 && k_ >= -2) sense_plane(job_.shape.ghosts(2, 1));
      std::swap(z_below_, z_above_);
      for (int j = 0; j < size_[1] && above > 0 && k_ >= -1; ++j)
        fluxes(2, j, 1, size_[0], z_above_);
      if (k_ < 0) continue;
      for (int j = 0; j <= size_[1] && !job_.shape.flat[1]; ++j)
        fluxes(1, j, 0, size_[0], y_faces_);
      if (!job_.shape.flat[0]) x_fluxes();
      for (int j = 0; j < size_[1]; ++j) settle(j);
    }
  }

 private:
  static constexpr int ring(int reach) { return std::max(2 * reach, 3); }

  /// Positions count from the tile's corner, but k from the current plane.
  At in_grid(const Triple<int>& p) const {
    return {corner_.block,
            {corner_.cell[0] + p[0], corner_.cell[1] + p[1], corner_.cell[2] + k_ + p[2]}};
  }

  T* cells(const Triple<int>& p) const {
    return planes_[ring(reach_) - 1 - job_.shape.ghosts(2, reach_) + p[2]] + p[1] * R::cell_row +
           p[0];
  }

  static Triple<int> moved(const Triple<int>& p, int axis, int steps) {
    return At{0, p}.moved(axis, steps).cell;
  }

  bool meets_solid() const {
    if (!job_.solid) return false;
    const int layers = std::max(1, job_.rules.solid_reach);
    const Triple<int> g{job_.shape.ghosts(0, layers), job_.shape.ghosts(1, layers),
                        job_.shape.ghosts(2, layers)};
    bool found = false;
    for (int k = -g[2]; k < size_[2] + g[2] && !found; ++k) {
      for (int j = -g[1]; j < size_[1] + g[1]; ++j) {
        const T* const row = &job_.solid(in_grid({0, j, k}));
        for (int i = -g[0]; i < size_[0] + g[0]; ++i) found |= row[i * job_.solid.stride[0]] > 0;
      }
    }
    return found;
  }

  /// Only cells that a stencil reaches: in line with the tile, and perhaps on its edges.
  void prepare_plane(int k) const {
    const auto outside = [&](int axis, int n) { return std::max({0, -n, n - size_[axis] + 1}); };
    const Rules rules = job_.rules;
    const Field<const T> q = job_.q;
    const int dk = outside(2, k_ + k),
              rows = job_.shape.ghosts(1, dk == 0 ? reach_ : dk == 1 && rules.reads_edges);
    for (int j = -rows; j < size_[1] + rows; ++j) {
      const int away = dk + outside(1, j);
      const int g = job_.shape.ghosts(0, away == 0 ? reach_ : away == 1 && rules.reads_edges),
                end = size_[0] + g;
      T* const row = cells({0, j, k});
      const At at = in_grid({0, j, k});
      if (q.dense() && end + g >= R::lanes) {
        for (int from = -g; from < end; from += R::lanes) {
          const int i = std::min(from, end - R::lanes);
          R::put(rules, row + i, q.template state<V>(at.moved(0, i)));
        }
      } else {
        for (int i = -g; i < end; ++i) R::put(rules, row + i, q.state(at.moved(0, i)));
      }
    }
  }

  /// The tile's cells, and one layer across its sides.
  void sense_plane(int k) const {
    const BlockShape& shape = job_.shape;
    const Triple<T> stretch = stretch_of<T>(job_.placements[corner_.block], shape.flat);
    const bool inside = k_ + k >= 0 && k_ + k < size_[2];
    const int rows = shape.ghosts(1, inside);
    for (int j = -rows; j < size_[1] + rows; ++j) {
      const int g = shape.ghosts(0, inside && j >= 0 && j < size_[1]);
      const Triple<int> first{-g, j, k};
      Triple<Values<const T*, 2>> beside;
      for (int d = 0; d < 3; ++d)
        beside[d] = {cells(moved(first, d, shape.ghosts(d, -1))),
                     cells(moved(first, d, shape.ghosts(d, 1)))};
      R::sense_row(cells(first), beside, size_[0] + 2 * g, stretch, job_.rules.shock_threshold);
    }
  }

  /// The faces below the cells from `first` on, whose lanes run along `lane_axis`.
  void convect(const typename R::Stencil& stencil, int axis, const Triple<int>& first,
               int lane_axis, int count, T* faces) const {
    ahead_.fetch();
    const int central = job_.rules.central;
    if (central > 0 ? near_solid_ : mixed_) {
      T* const orders = faces + variables * R::pitch;
      std::fill_n(orders, count, T(job_.rules.order));
      std::fill_n(orders + count, R::lanes - 1, T(0));
      for (int n = 0; n < count && near_solid_; ++n)
        orders[n] = T(first_order(job_, in_grid(first).moved(lane_axis, n), axis));
    }
    if (central > 0) {
      auto row = &R::template central_row<6>;
      if (central == 4) row = &R::template central_row<4>;
      if (!row(job_.rules, stencil, axis, count, near_solid_, faces)) return;
    }
    for (int order = job_.rules.order; order > 0; --order) {
      if (used_ >> order & 1) kernels_[order - 1](job_.rules, stencil, axis, count, mixed_, faces);
    }
    R::limit_row(job_.rules, stencil, axis, count, faces);
  }

  void convect(int axis, const Triple<int>& first, int count, T* faces) const {
    typename R::Stencil stencil;
    for (int n = -reach_; n < reach_; ++n)
      stencil[R::most_reach + n] = cells(moved(first, axis, n));
    convect(stencil, axis, first, 0, count, faces);
  }

  void diffuse(int axis, const Triple<int>& first, int count, T* faces) const {
    if (!job_.rules.gas.diffuses()) return;
    typename R::Cross cross;
    for (int side = 0; side < 2; ++side) {
      const Triple<int> p = moved(first, axis, side - 1);
      cross[side][0] = cells(p);
      for (int n = 0; n < 4; ++n) {
        const int other = after(axis, 1 + n / 2);
        cross[side][1 + n] = cells(moved(p, other, job_.shape.ghosts(other, n % 2 * 2 - 1)));
      }
    }
    R::diffuse_row(job_.rules.gas, cross, axis, count, inverse_, faces);
  }

  void fluxes(int axis, int j, int k, int count, T* plane) const {
    convect(axis, {0, j, k}, count, plane + j * R::face_row);
    diffuse(axis, {0, j, k}, count, plane + j * R::face_row);
  }

  /// A row has one face more than cells. Where that would have a pack to itself, the last faces of
  /// several rows share one.
  void x_fluxes() const {
    const bool share = R::lanes > 1 && size_[0] % R::lanes == 0 && size_[1] > 1;
    for (int j = 0; j < size_[1] && share; j += R::lanes)
      last_faces(j, std::min(R::lanes, size_[1] - j));
    for (int j = 0; j < size_[1]; ++j) {
      T* const faces = x_faces_ + j * R::face_row;
      const T last_order = faces[variables * R::pitch + size_[0]];
      convect(0, {0, j, 0}, size_[0] + !share, faces);
      if (share) faces[variables * R::pitch + size_[0]] = last_order;
      diffuse(0, {0, j, 0}, size_[0] + 1, faces);
    }
  }

  void last_faces(int j, int count) const {
    typename R::Stencil stencil;
    for (int n = -reach_; n < reach_; ++n) {
      T* const to = column_ + (reach_ + n) * R::cell_row;
      const T* const from = cells({size_[0] + n, j, 0});
      HEDDLE_UNROLL
      for (int at = 0; at < R::cell_row; at += R::pitch) {
        if (at == R::enthalpy_at && job_.rules.central == 0) break;
        store(to + at, simd::from_lanes<V>([&](int lane) {
                return from[std::min(lane, count - 1) * R::cell_row + at];
              }));
      }
      stencil[R::most_reach + n] = to;
    }
    convect(stencil, 0, {size_[0], j, 0}, 1, count, column_faces_);
    for (int lane = 0; lane < count; ++lane) {
      HEDDLE_UNROLL
      for (int at = 0; at < R::face_row; at += R::pitch)
        x_faces_[(j + lane) * R::face_row + size_[0] + at] = column_faces_[lane + at];
    }
  }

  void settle(int j) const {
    const std::ptrdiff_t row = j * R::face_row;
    const T* const faces[3][2] = {{x_faces_ + row, x_faces_ + row + 1},
                                  {y_faces_ + row, y_faces_ + row + R::face_row},
                                  {z_below_ + row, z_above_ + row}};
    const auto faces_of = [&]<Lanes U>(int i) {
      return [&faces, i](int d, int high, int n)
                 HEDDLE_LAMBDA_INLINE { return load<U>(faces[d][high] + n * R::pitch + i); };
    };
    const Field<T> rates = job_.rates;
    const Triple<bool> flat = job_.shape.flat;
    const Triple<V> inverse{V(inverse_[0]), V(inverse_[1]), V(inverse_[2])};
    const At start = in_grid({0, j, 0});
    const auto open = [&](int i) {
      return open_faces(job_, start.moved(0, i), faces_of.template operator()<T>(i));
    };
    const std::uint8_t* const closed = job_.closed ? &job_.closed_faces(start) : nullptr;
    const bool packs = !near_solid_ && rates.dense();
    for (int i = 0; i < size_[0];) {
      const At at = start.moved(0, i);
      if (packs && i + R::lanes <= size_[0] && !(closed && any_closed(closed + i))) {
        rates.set(at, divergence(flat, inverse, faces_of.template operator()<V>(i)));
        i += R::lanes;
      } else {
        rates.set(at, divergence(flat, inverse_widths(job_, at, inverse_), open(i)));
        ++i;
      }
    }

    if (!job_.sides && !job_.orders) return;
    const auto on_side = [&](int d) {
      return !flat[d] && (start.cell[d] == 0 || start.cell[d] == job_.shape.cells[d] - 1);
    };
    const int step = job_.orders || on_side(1) || on_side(2) ? 1 : std::max(1, size_[0] - 1);
    for (int i = 0; i < size_[0]; i += step) record(job_, start.moved(0, i), open(i));
  }

  static bool any_closed(const std::uint8_t* closed) {
    constexpr std::uint8_t none[R::lanes]{};
    return std::memcmp(closed, none, R::lanes) != 0;
  }

  const Job<T>& job_;
  const typename R::ConvectRow* kernels_;
  At corner_;
  Triple<int> size_;
  int reach_, k_ = 0;
  Triple<T> inverse_;
  bool near_solid_;
  unsigned used_;
  bool mixed_;
  mutable Lookahead ahead_;
  T* planes_[2 * R::most_reach];  ///< the highest comes last
  T *column_, *column_faces_, *x_faces_, *y_faces_, *z_below_, *z_above_;
};

/// Cuts blocks into tiles of at most width x height cells, and along k as far as threads need it.
template <ExecutionSpace Space, Lanes V, int Highest>
class TileKernel {
 public:
  using T = NumberOf<V>;

  TileKernel(const Space& space, int order, int width, int height)
      : space_(space),
        width_(width),
        height_(height),
        workers_(space.concurrency()),
        each_(heddle::detail::round_up(Tile<V>::workspace(height, reach(order)), 32)),
        workspace_(
            heddle::detail::uninitialised<T>(space, "heddle::flow tiles", workers_ * each_)) {
    heddle::detail::copy_on(space, workspace_, T(1));
  }

  void operator()(const Job<T>& job) const {
    if (job.range.count == 0) return;
    const Triple<int> n = job.shape.cells;
    const int across = (n[0] + width_ - 1) / width_, along = (n[1] + height_ - 1) / height_;
    const std::int64_t columns = std::int64_t{job.range.count} * across * along;
    const std::int64_t wanted =
        columns % workers_ == 0 ? 1 : (8 * workers_ + columns - 1) / columns;
    const std::int64_t layers = std::clamp<std::int64_t>(n[2] / 8, 1, wanted),
                       tiles = columns * layers;
    const auto* const kernels = Rows<V>::convect_rows(std::make_integer_sequence<int, Highest>{});
    heddle::detail::threads_of(space_).share(workers_, tiles, [&](int worker, auto t, auto last) {
      for (; t < last; ++t) {
        const int i = static_cast<int>(t % across) * width_,
                  j = static_cast<int>(t / across % along) * height_;
        const std::int64_t slab = t / across / along, layer = slab % layers;
        const auto k = static_cast<int>(n[2] * layer / layers),
                   end = static_cast<int>(n[2] * (layer + 1) / layers);
        Tile<V> tile(job, kernels, {job.range.block(static_cast<int>(slab / layers)), {i, j, k}},
                     {std::min(width_, n[0] - i), std::min(height_, n[1] - j), end - k},
                     workspace_.data() + worker * each_);
        if (tiles == job.range.count && t + 1 < last)
          tile.look_ahead_to(job.range.block(static_cast<int>(t + 1)));
        tile.run();
      }
    });
  }

 private:
  Space space_;
  int width_, height_;
  std::int64_t workers_, each_;
  Array<Space, T> workspace_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
