// The residual with a thread for each face, and then for each cell. It is the kernel for GPUs, and
// the reference on any space.
#pragma once

#include <memory>
#include <utility>

#include <heddle/flow/detail/job.hpp>
#include <heddle/simt.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

namespace simt = heddle::experimental::simt;

/// One launch. The faces are those below the cells of `job.range`.
template <Real T>
struct Pass {
  Job<T> job;
  Field<T> faces;  ///< by a block's place in the range, with the values of one axis after another
  int axis;
  int first;  ///< block, where the range has no list

  HEDDLE_INLINE At in_grid(const At& slot) const {
    return {job.range.block(slot.block) + first, slot.cell};
  }
  HEDDLE_INLINE T& face(const At& slot, int n) const { return faces(slot, axis * face_values + n); }
  HEDDLE_INLINE Cell<T> cell(const At& at) const {
    return turned(cell_of(job.rules.gas, job.q.state(at)), axis);
  }
};

/// Gives a face its first order, and its flux if that is central.
template <Real T>
struct CentralFace : Pass<T> {
  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Job<T>& job = this->job;
    const Gas& gas = job.rules.gas;
    const int axis = this->axis;
    const At slot = job.range.slot_at(index), at = this->in_grid(slot);
    T& order = this->face(slot, variables);
    order = T(first_order(job, at, axis));
    const auto cells = [&](int n) HEDDLE_LAMBDA_INLINE {
      const At place = at.moved(axis, n);
      Carried<T> cell = carried(gas, cell_of(gas, job.q.state(place)));
      cell.velocity = turned(cell.velocity, axis);
      return cell;
    };
    if (order != job.rules.order || face_trouble(cells, trouble_at(at.moved(axis, -1)),
                                                 trouble_at(at), job.rules.shock_threshold) > 0)
      return;
    order = T(-job.rules.central);
    const State<T> flux =
        turned_back(job.rules.central == 4 ? central<4, T>(cells) : central<6, T>(cells), axis);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) this->face(slot, v) = flux[v];
  }

  HEDDLE_INLINE T trouble_at(const At& at) const {
    const Job<T>& job = this->job;
    const Gas& gas = job.rules.gas;
    const Cell<T> own = cell_of(gas, job.q.state(at));
    const auto beside = [&](int d, int way) HEDDLE_LAMBDA_INLINE {
      return carried(gas, cell_of(gas, job.q.state(at.moved(d, job.shape.ghosts(d, way)))));
    };
    return trouble(carried(gas, own), own.sound, beside,
                   stretch_of<T>(job.placements[at.block], job.shape.flat),
                   job.rules.shock_threshold);
  }
};

template <int Order, Real T>
struct ConvectFace : Pass<T> {
  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Rules& rules = this->job.rules;
    const int axis = this->axis;
    const At slot = this->job.range.slot_at(index), at = this->in_grid(slot);
    T& order = this->face(slot, variables);
    if (Order == rules.order && rules.central == 0) order = T(first_order(this->job, at, axis));
    if (order != Order) return;
    const auto cells = [&](int n) HEDDLE_LAMBDA_INLINE { return this->cell(at.moved(axis, n)); };
    const FaceFlux<T> found =
        convect<Order, T>(rules.gas, cells, rules.watch_at(Order), rules.weights);
    const State<T> flux = turned_back(limit(rules.gas, cells(-1), cells(0), found.flux), axis);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) this->face(slot, v) = flux[v];
    if (found.excess > 0) order = T(rules.next[Order]);
  }
};

template <Real T>
struct DiffuseFace : Pass<T> {
  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Job<T>& job = this->job;
    const int axis = this->axis;
    const At slot = job.range.slot_at(index), at = this->in_grid(slot);
    const Triple<bool> flat = turned(job.shape.flat, axis);
    const auto cells = [&](int x, int y, int z) HEDDLE_LAMBDA_INLINE {
      return this->cell(at.moved(axis, x)
                            .moved(after(axis, 1), flat[1] ? 0 : y)
                            .moved(after(axis, 2), flat[2] ? 0 : z));
    };
    const Triple<T> inverse = turned(inverse_spacing<T>(job.placements[at.block]), axis);
    const State<T> flux = turned_back(diffuse(job.rules.gas, cells, inverse), axis);
    HEDDLE_UNROLL
    for (int v = 1; v < variables; ++v) this->face(slot, v) += flux[v];
  }
};

template <Real T>
struct SettleCell : Pass<T> {
  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const Job<T>& job = this->job;
    const At slot = job.range.slot_at(index), at = this->in_grid(slot);
    const auto face = open_faces(job, at, [&](int d, int high, int n) HEDDLE_LAMBDA_INLINE {
      return this->faces(slot.moved(d, high), d * face_values + n);
    });
    const Triple<T> inverse = inverse_widths(job, at, inverse_spacing<T>(job.placements[at.block]));
    job.rates.set(at, divergence(job.shape.flat, inverse, face));
    record(job, at, face);
  }
};

template <std::invocable<std::int64_t> Step>
struct InBlocks {
  static constexpr int max_threads = 256;

  Step step;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const std::int64_t index = block.index() * block.threads() + block.thread();
    if (index < step.job.range.cells()) step(index);
  }
};

template <Real T>
using Start = std::function<void(const Pass<T>&)>;

/// In blocks of `threads` if InSimt, and else as Kokkos sees fit.
template <std::invocable<std::int64_t> Step, bool InSimt, Real T, ExecutionSpace Space>
Start<T> starter(const Space& space, [[maybe_unused]] int threads) {
  if constexpr (InSimt) {
    const simt::Launcher<Space, InBlocks<Step>> launcher(space, {threads, 0});
    return [=](const Pass<T>& pass) {
      launcher((pass.job.range.cells() + threads - 1) / threads, {{pass}});
    };
  } else {
    return [=](const Pass<T>& pass) {
      launch("heddle::faces", space, pass.job.range.cells(), Step{pass});
    };
  }
}

/// The blocks go in chunks, which bounds the memory of the faces.
template <ExecutionSpace Space, Real T, int Highest, bool InSimt>
class FaceKernel {
 public:
  FaceKernel(const Space& space, const BlockShape& shape, int blocks, int threads = 0)
      : extents_{shape.cells[0] + 1, shape.cells[1] + 1, shape.cells[2] + 1},
        central_(starter<CentralFace<T>, InSimt, T>(space, threads)),
        diffuse_(starter<DiffuseFace<T>, InSimt, T>(space, threads)),
        settle_(starter<SettleCell<T>, InSimt, T>(space, threads)) {
    const std::int64_t size = BlockShape{extents_}.size(),
                       wanted = on_host<Space> ? 1 << 16 : 1 << 22;
    chunk_ = static_cast<int>(std::clamp<std::int64_t>(wanted / size, 1, std::max(blocks, 1)));
    faces_ = heddle::detail::uninitialised<T>(space, "heddle::flow faces",
                                              chunk_ * size * 3 * face_values);
    [&]<int... Below>(std::integer_sequence<int, Below...>) {
      convect_ = {starter<ConvectFace<Below + 1, T>, InSimt, T>(space, threads)...};
    }(std::make_integer_sequence<int, Highest>{});
  }

  void operator()(const Job<T>& job) const {
    const bool blocks_first = job.q.blocks_first();
    const unsigned used = orders_in_use(job.rules, bool(job.solid));
    Pass<T> pass{job, packed(faces_.data(), extents_, 3 * face_values, blocks_first ? chunk_ : 0),
                 0, 0};
    Range& range = pass.job.range;
    range.blocks_first = blocks_first;
    for (int done = 0; done < job.range.count; done += chunk_) {
      range.count = std::min(chunk_, job.range.count - done);
      if (range.only) range.only = job.range.only + done;
      pass.first = range.only ? 0 : done;
      for (pass.axis = 0; pass.axis < 3; ++pass.axis) {
        if (job.shape.flat[pass.axis]) continue;
        ++range.size[pass.axis];
        if (job.rules.central > 0) central_(pass);
        for (int order = job.rules.order; order > 0; --order) {
          if (used >> order & 1) convect_[order - 1](pass);
        }
        if (job.rules.gas.diffuses()) diffuse_(pass);
        --range.size[pass.axis];
      }
      settle_(pass);
    }
  }

 private:
  Triple<int> extents_;
  int chunk_;
  Array<Space, T> faces_;
  std::vector<Start<T>> convect_;
  Start<T> central_, diffuse_, settle_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
