// Small matrices, each solved by a thread, a group of lanes or a block in one kernel. The whole
// block moves them through shared memory, so that any layout is read and written in order.
#pragma once

#include <heddle/batched/gpu/walk.hpp>
#include <heddle/batched/lapack/tasks.hpp>
#include <heddle/batched/small/eigen.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// What differs between the problems. in(slot) is the solver whose work is that slot, and
/// `order(slot)[k]` its column that belongs at place k.
template <AnyTask Task, int N, bool General>
struct EigenSlots {
  using S = typename Task::Entry;
  using T = RealOf<S>;
  using Solver = SmallEigen<S, N, General>;
  static constexpr int order = N, fixed_size = Solver::size(N);
  static constexpr int results = 2 * N + parts<S> * N * N;
  Task task;

  HEDDLE_INLINE int n() const { return N > 0 ? N : task.n; }
  HEDDLE_INLINE int size() const { return Solver::size(n()); }
  HEDDLE_INLINE Solver in(T* slot) const { return {n(), N > 0 || task.v.data, slot}; }

  template <simt::Block B, std::invocable<int> Slot>
  HEDDLE_SIMT void read(const B& block, Index first, int count, const Slot& slot) const {
    for (int which = 0; which <= int{General}; ++which) {
      const StridedBatch<S> from = which == 0 ? task.a : task.b;
      spread(block, from, {count, n(), n()}, [&](int b, int i, int j) {
        if (i >= j) input(slot(b), which)(i, j) = conj_if(task.conjugate, from[first + b](i, j));
      });
    }
  }

  template <Team Threads>
  HEDDLE_SIMT void load(const Threads& team, Solver& solver, T* slot) const {
    solver.load(team, [&](int which, int i, int j) { return input(slot, which)(i, j); });
  }

  template <simt::Block B, std::invocable<int> Slot, std::invocable<int, int> Column>
  HEDDLE_SIMT void write(const B& block, Index first, int count, const Slot& slot,
                         const Column& column) const {
    if constexpr (Task::holds_function) {
      spread(block, task.v, {count, n(), n()}, [&](int b, int i, int k) {
        task.v[first + b](i, k) = conj_if(i < k, in(slot(b)).entry(i < k ? k : i, lesser(i, k)));
      });
    } else {
      // Pair k's column; or -1 where an interval leaves none, unless the matrix has failed.
      const auto pick = [&](int b, int k) {
        const Solver x = in(slot(b));
        if (!task.found.data || x.d()[0] != x.d()[0]) return column(b, task.first + k);
        k += x.count_up_to(task.lower, 0);
        return k < x.count_up_to(task.upper, 0) ? column(b, k) : -1;
      };
      spread(block, task.found, {count, 1, 1}, [&](int b, int, int) {
        const Solver x = in(slot(b));
        task.found[first + b](0, 0) = x.count_up_to(task.upper, 0) - x.count_up_to(task.lower, 0);
      });
      spread(block, task.w, {count, task.count, 1}, [&](int b, int k, int) {
        const int j = pick(b, k);
        task.w[first + b](k, 0) = j < 0 ? 0 : in(slot(b)).d()[j];
      });
      spread(block, task.v, {count, n(), task.count}, [&](int b, int i, int k) {
        const int j = pick(b, k);
        task.v[first + b](i, k) = j < 0 ? S(0) : in(slot(b)).z()(i, j);
      });
    }
  }

  HEDDLE_INLINE Strided<S> input(T* slot, int which) const {
    return which == 0 ? in(slot).a() : in(slot).l();
  }
};

template <Scalar S, int N>
struct SvdSlots {
  using T = RealOf<S>;
  using Solver = SmallSvd<S, N>;
  static constexpr int order = N, fixed_size = Solver::size({N, N, N});
  static constexpr int results = 2 * N + parts<S> * 2 * N * N;
  SvdTask<S> task;

  HEDDLE_INLINE int n() const { return shape().n; }
  HEDDLE_INLINE int size() const { return N > 0 ? results : Solver::size(task.shape); }
  HEDDLE_INLINE Solver in(T* slot) const { return {shape(), slot}; }

  template <simt::Block B, std::invocable<int> Slot>
  HEDDLE_SIMT void read(const B& block, Index first, int count, const Slot& slot) const {
    spread(block, task.a, {count, shape().m, n()},
           [&](int b, int i, int j) { in(slot(b)).u()(i, j) = task.a[first + b](i, j); });
  }

  template <Team Threads>
  HEDDLE_SIMT void load(const Threads& team, Solver& solver, T* slot) const {
    solver.load(team, in(slot).u());
  }

  template <simt::Block B, std::invocable<int> Slot, std::invocable<int, int> Column>
  HEDDLE_SIMT void write(const B& block, Index first, int count, const Slot& slot,
                         const Column& column) const {
    spread(block, task.s, {count, n(), 1},
           [&](int b, int k, int) { task.s[first + b](k, 0) = in(slot(b)).d()[column(b, k)]; });
    spread(block, task.u, {count, shape().m, task.shape.columns}, [&](int b, int i, int k) {
      const Solver x = in(slot(b));
      task.u[first + b](i, k) =
          task.polar ? x.rotation(i, k) : x.u()(i, k < n() ? column(b, k) : k);
    });
    spread(block, task.v, {count, n(), n()}, [&](int b, int i, int k) {
      const Solver x = in(slot(b));
      task.v[first + b](i, k) = task.polar ? conj_if(i < k, x.stretch(i < k ? k : i, lesser(i, k)))
                                           : conj(x.v()(i, column(b, k)));
    });
  }

  HEDDLE_INLINE SvdShape shape() const {
    return N > 0 ? SvdShape{N, N, N, N <= proper_in_thread && task.shape.proper} : task.shape;
  }
};

template <class Slots>
concept AnySlots = requires(const Slots& slots) { slots.in(nullptr).places(); };

/// With a known order, a thread solves in its registers. Else `width` threads solve in their slot.
template <AnySlots Slots>
struct SolveSmall {
  using T = typename Slots::T;
  using Solver = typename Slots::Solver;
  static constexpr int max_threads = 128;
  Slots slots;
  int width;

  /// The order of the columns follows the solver's work. Odd steps keep the banks apart.
  HEDDLE_INLINE int step() const { return (slots.size() + slots.n()) | 1; }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Group group(block, Slots::order > 0 ? 1 : width);
    [[maybe_unused]] const GroupOrCta threads(block, width);
    T* const all = shared_array<T>(block, group.count() * step());
    const auto slot = [&](int b) { return all + b * step(); };
    const Index first = block.index() * group.count();
    const int count = static_cast<int>(lesser<Index>(group.count(), slots.task.batch - first));
    slots.read(block, first, count, slot);
    block.sync();
    if (group.index() < count) {
      T* const mine = slot(group.index());
      if constexpr (Slots::order > 0) {
        T work[Slots::fixed_size];
        solve(OneThread{}, first + group.index(), mine, work);
        HEDDLE_UNROLL
        for (int k = 0; k < Slots::results; ++k) mine[k] = work[k];
      } else {
        solve(threads, first + group.index(), mine, mine);
      }
    }
    block.sync();
    slots.write(block, first, count, slot,
                [&](int b, int k) { return static_cast<int>(slot(b)[slots.size() + k]); });
  }

  template <Team Threads>
  HEDDLE_SIMT void solve(const Threads& team, Index at, T* slot, T* work) const {
    Solver solver = slots.in(work);
    slots.load(team, solver, slot);
    Solver::template solve<1>(team, &solver, 1);
    solver.finish(team);
    if constexpr (decltype(slots.task)::holds_function) solver.apply(team, slots.task.function);
    share<Slots::order>(team, 0, slots.n(), [&](int j) HEDDLE_LAMBDA_INLINE {
      slot[slots.size() + static_cast<int>(solver.places()[j])] = static_cast<T>(j);
    });
    if (team.rank() == 0) slots.task.status[at](0, 0) = solver.faults().at(0);
  }
};

/// The lanes for a matrix with this many rows or columns to share. Part of the work is one lane's,
/// so narrow groups waste less, until shared memory limits how many there are.
inline int lanes_for(const simt::Device& device, int side) {
  return std::min(side <= 8 ? 4 : side <= 16 ? 8 : side <= 24 ? 16 : 32, device.warp_size);
}

/// As many groups as leave room for several blocks on a multiprocessor, but a warp's worth if they
/// fit at all.
inline int groups_in_block(const simt::Device& device, int width, int bytes_each) {
  int groups = 128 / width;
  const auto limit = [&] {
    return groups * width > device.warp_size ? 32 << 10 : device.shared_bytes - cta_bytes - 16;
  };
  while (groups > 1 && groups * bytes_each > limit()) groups /= 2;
  return groups;
}

template <int N, bool General, Scalar S, std::copy_constructible F>
EigenSlots<EigenTask<S, F>, N, General> slots_of(const EigenTask<S, F>& task) {
  return {task};
}

template <int N, bool General, Scalar S>
SvdSlots<S, N> slots_of(const SvdTask<S>& task) {
  return {task};
}

/// With N > 0 by Jacobi's method at that order, and with N = 0 by reflectors and QR. A matrix
/// beyond 32 x 32 has a block to itself.
template <int N, bool General, OnGpu X, AnyTask Task>
void solve_small(const X& exec, const Task& task) {
  using T = typename X::Real;
  const SolveSmall<decltype(slots_of<N, General>(task))> kernel{
      slots_of<N, General>(task), N > 0 ? 1
                                  : task.area() <= 32 * 32
                                      ? lanes_for(exec.device(), static_cast<int>(task.longer()))
                                  : task.longer() <= 64 ? 64
                                                        : 128};
  const int groups = kernel.width > 32
                         ? 1
                         : groups_in_block(exec.device(), kernel.width, kernel.step() * sizeof(T));
  exec.launch(ceil_div(exec.batch, groups),
              {groups * kernel.width, cta_bytes + array_bytes<T>(groups * kernel.step())}, kernel);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
