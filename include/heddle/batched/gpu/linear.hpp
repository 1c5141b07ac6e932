// A linear task's small matrices, each solved by a group of lanes in shared memory.
#pragma once

#include <heddle/batched/gpu/small.hpp>
#include <heddle/batched/lapack/linear_task.hpp>
#include <heddle/batched/small/least_squares.hpp>
#include <heddle/batched/small/linear.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

template <Method M, Scalar S>
struct SolveLinear {
  using T = RealOf<S>;
  static constexpr int max_threads = 128;
  LinearTask<S> task;
  int width;

  /// The faults follow the slots. Odd steps keep the banks apart.
  HEDDLE_INLINE int step() const {
    return parts<S> * static_cast<int>((Slots<M, S>::size(task.job) / parts<S> + 1) | 1);
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Group group(block, width);
    T* const all = shared_array<T>(block, group.count() * step());
    const Index first = block.index() * group.count();
    const int count = static_cast<int>(lesser<Index>(group.count(), task.batch - first));
    const auto faults = [&](int b) -> T& { return all[(b + 1) * step() - 1]; };
    const auto each = [&](const auto& x, int m, int n, auto slot, Diagonals part, const auto& f) {
      spread(block, x, {count, m, n}, [&](int b, int i, int j) {
        if (!part.contain(i, j)) return;
        f(b, x[first + b](i, j), (&slot(i, j))[b * step() * sizeof(T) / sizeof(*slot.data)]);
      });
    };
    const Slots<M, S> slots{task.job, all};
    task.template inputs<M>(slots, [&](const auto& x, int m, int n, auto slot, Diagonals part) {
      each(x, m, n, slot, part, [](int, const auto& given, auto& held) {
        held = static_cast<std::remove_reference_t<decltype(held)>>(given);
      });
    });
    block.sync();
    if (group.index() < count) {
      const Faults<T> found = run(group, Slots<M, S>{task.job, all + group.index() * step()});
      if (group.rank() == 0) {
        faults(group.index()) = found.code;
        if (task.status.data) task.status[first + group.index()](0, 0) = found.at(0);
      }
    }
    block.sync();
    task.template outputs<M>(slots, [&](const auto& x, int m, int n, auto slot, Diagonals part) {
      each(x, m, n, slot, part, [&](int b, auto& result, const auto& held) {
        if (task.on_fault == OnFault::skip && is_bad_input(Faults<T>{faults(b)}.at(0))) return;
        result = static_cast<std::remove_reference_t<decltype(result)>>(held);
      });
    });
  }
};

template <Method M, OnGpu X, Scalar S>
void solve_small(const X& exec, const LinearTask<S>& task) {
  using T = RealOf<S>;
  const SolveLinear<M, S> kernel{
      task, lanes_for(exec.device(), std::max(task.job.shorter(), task.job.columns))};
  // Run dry, a task of any size only loads the kernel.
  const int step = exec.is_dry() ? 1 : kernel.step();
  const int groups = groups_in_block(exec.device(), kernel.width, step * sizeof(T));
  exec.launch(ceil_div(exec.batch, groups), {groups * kernel.width, array_bytes<T>(groups * step)},
              kernel);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
