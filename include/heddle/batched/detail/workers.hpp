// A host space's threads, each with its memory. They share a batch, or work on one matrix together.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/batched/large/work.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// What the choice of threads knows of a batch.
struct Load {
  Index batch, longer, shorter;
  Index together = 1;     ///< matrices that cost no more than one
  bool divisible = true;  ///< whether threads can share one matrix
};

template <ExecutionSpace Space, Real T>
class Workers {
  static_assert(heddle::detail::on_host<Space>,
                "Heddle: the eigen and SVD solvers need a host, CUDA or HIP execution space");

 public:
  /// Each matrix needs `room` numbers. No product has a side over `side`.
  Workers(const Space& space, Index batch, Index room, Index side)
      : space_(space),
        threads_(space.concurrency()),
        rooms_(std::min<Index>(threads_, batch)),
        room_(round_up(room, 64)),
        packing_(side > 0 ? round_up(Work<T>::packing_size(side), 64) : 0),
        memory_(heddle::detail::uninitialised<T>(space, "heddle::batched",
                                                 rooms_ * room_ + threads_ * packing_)) {}

  /// Calls f(work, first, end) with shares of the batch, and returns when they are done.
  template <std::invocable<const Work<T>&, Index, Index> F>
  void run(const Load& load, const Knobs& knobs, const F& f) const {
    if (load.batch == 0) return;
    const auto size = [](Index count) { return static_cast<double>(count); };
    const Index groups = ceil_div(load.batch, load.together);
    const double cycles =
        size(groups) * size(load.longer + 8) * size(load.shorter + 8) * size(load.shorter + 8);
    const Index sharers =
        std::min({rooms_, groups, static_cast<Index>(std::clamp(cycles / 32768, 1.0, 1e9))});
    // All threads on one matrix are about as fast as one thread for each 256 of its order.
    const bool crowd = load.divisible && load.together == 1 && load.batch < threads_ &&
                       load.batch <= load.shorter / 256;
    if (sharers == 1 || crowd) return f(work(0, knobs, {threads_, this, launch}), 0, load.batch);
    heddle::detail::launch("heddle::batched", space_, sharers, [&](Index worker) {
      const auto border = [&](Index at) {
        return std::min(load.batch, groups * at / sharers * load.together);
      };
      f(work(worker, knobs, {}), border(worker), border(worker + 1));
    });
  }

  Index bytes() const { return static_cast<Index>(memory_.size() * sizeof(T)); }

 private:
  Work<T> work(Index worker, const Knobs& knobs, const Crew& crew) const {
    T* const packings = memory_.data() + rooms_ * room_;
    return {memory_.data() + worker * room_,
            room_,
            packings + worker * packing_,
            packing_,
            knobs,
            crew};
  }

  static void launch(const void* self, int count, Crew::Call call, const void* body) {
    heddle::detail::launch("heddle::batched", static_cast<const Workers*>(self)->space_, count,
                           [=](Index worker) { call(body, static_cast<int>(worker)); });
  }

  Space space_;
  int threads_;
  Index rooms_, room_, packing_;
  heddle::detail::Array<Space, T> memory_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
