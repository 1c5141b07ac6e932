// Between two levels: the restriction of a residual, and the addition of a correction.
#pragma once

#include <cstdint>

#include <heddle/sem/detail/roles.hpp>
#include <heddle/sem/detail/vector_pass.hpp>
#include <heddle/sem/gpu/tensor_map.hpp>

namespace heddle::sem::detail {

/// The elements' shares of b - A x, masked, from an assembled b and an A x that is not.
struct ShareResidual {
  static constexpr int sums = 0;
  const float* role;
  const float* b;
  const float* ax;
  float* out;

  ShareResidual from(std::int64_t point, float* to) const {
    return {role + point, b + point, ax + point, to};
  }

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(out, if_free(at(role), if_owned(at(role), at(b)) - at(ax)));
  }
};

struct AddCorrection {
  static constexpr int sums = 0;
  const float* role;
  float* x;
  const float* correction;

  AddCorrection from(std::int64_t point, const float* given) const {
    return {role + point, x + point, given};
  }

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(x, at(x) + if_free(at(role), at(correction)));
  }
};

/// The two directions of `map_element` between two orders.
struct ElementMaps {
  using Map = void (*)(const float* matrix, int from, int to, const float* u, float* out, float*);
  Map down = nullptr;
  Map up = nullptr;
};

/// A CPU does the pass and the contractions together, an element at a time.
template <ExecutionSpace Space, simd::InstructionSet Isa>
class Transfer {
 public:
  Transfer(const Space& space, Grid fine, int lx, const ElementMaps& maps)
      : space_(space),
        maps_(maps),
        fine_(fine),
        coarse_{fine.elements, lx},
        pass_(space, fine.points()),
        workspace_(space, on_host<Space> ? 3 * fine.cube() : 0) {
    const std::vector<double> matrix = Basis(lx).interpolation(Basis(fine.lx).nodes());
    up_ = upload_matrix<float>(space, matrix);
    down_ = upload_matrix<float>(space, transposed(matrix, fine.lx));
    if constexpr (!on_host<Space>) {
      map_up_ = dense_tensor_map<float, Isa>(space, up_, coarse_, fine.lx);
      map_down_ = dense_tensor_map<float, Isa>(space, down_, fine, lx);
    }
  }

  /// `share.out` is workspace, and may be its `ax`. The result is not assembled.
  void restrict_to(const ShareResidual& share, float* coarse) const {
    if constexpr (on_host<Space>) {
      for_elements([&](std::int64_t e, float* cube, float* work) {
        run(share.from(e * fine_.cube(), cube), {share.role, share.b, share.ax}, e);
        maps_.down(down_.data(), fine_.lx, coarse_.lx, cube, coarse + e * coarse_.cube(), work);
      });
    } else {
      pass_(share);
      map_down_(Field::dense(share.out, fine_.lx), Field::dense(coarse, coarse_.lx));
    }
  }

  void add_from(float* coarse, const float* role, float* x, float* workspace) const {
    const AddCorrection add{role, x, workspace};
    if constexpr (on_host<Space>) {
      for_elements([&](std::int64_t e, float* cube, float* work) {
        maps_.up(up_.data(), coarse_.lx, fine_.lx, coarse + e * coarse_.cube(), cube, work);
        run(add.from(e * fine_.cube(), cube), {role, x}, e);
      });
    } else {
      map_up_(Field::dense(coarse, coarse_.lx), Field::dense(workspace, fine_.lx));
      pass_(add);
    }
  }

 private:
  using Field = StridedField<float>;

  /// On element e. Meanwhile it requests the fields two elements on, which then arrive during the
  /// contractions.
  template <PassBody Body, std::size_t Count>
  [[gnu::flatten]] void run(const Body body, const float* const (&fields)[Count],
                            std::int64_t e) const {
    using V = simd::Pack<float, simd::width<float, Isa>, Isa>;
    const std::int64_t ahead = std::min(e + 2, fine_.elements - 1) * fine_.cube();
    for_items<V>(0, fine_.cube(), [&](const auto& at) {
      HEDDLE_UNROLL
      for (std::size_t n = 0; n < Count; ++n) simd::prefetch(fields[n] + ahead + at.at);
      body(at, static_cast<V*>(nullptr));
    });
  }

  template <std::invocable<std::int64_t, float*, float*> Body>
  void for_elements(const Body& body) const {
    threads_of(space_).share(workspace_.workers(), fine_.elements,
                             [&](int worker, std::int64_t first, std::int64_t end) {
                               float* const cube = workspace_[worker].data();
                               for (std::int64_t e = first; e < end; ++e)
                                 body(e, cube, cube + fine_.cube());
                             });
  }

  Space space_;
  ElementMaps maps_;
  Grid fine_, coarse_;
  VectorPass<Space, float, Isa> pass_;
  PerWorker<Space, float> workspace_;
  Array<Space, float> up_, down_;
  TensorMap<float> map_up_, map_down_;
};

}  // namespace heddle::sem::detail
