// The kernels that a Residual may choose from.
#pragma once

#include <heddle/flow/detail/faces.hpp>
#include <heddle/flow/detail/tiles.hpp>
#include <heddle/tune/candidate.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle::flow {

/// On a CPU: tiles in the cache, with this many cells along i at once; 0 fills a vector.
template <int Lanes = 0, simd::InstructionSet Isa = simd::Native>
struct AlongI {};

/// On a GPU: a thread for each face, in blocks of this many; 0 tries several.
template <int Threads = 0>
struct Faces {};

namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct Offer {
  tune::Candidate candidate;
  std::function<Kernel<T>(const BlockShape&, int blocks)> build;
};

/// Collects the candidates of a policy. `add` has no overload for one that cannot run on the space.
template <ExecutionSpace Space, Real T, int Highest>
struct Offers {
  Space space;
  BlockShape shape;
  int order;
  std::vector<Offer<T>> all = {};

  void add(Reference, bool fallback = false) {
    all.push_back({{.formulation = "REFERENCE", .preference = -1, .fallback = fallback},
                   [space = space](const BlockShape& shape, int blocks) {
                     return FaceKernel<Space, T, Highest, false>(space, shape, blocks);
                   }});
  }

  template <int Count, simd::InstructionSet Isa>
    requires on_host<Space>
  void add(AlongI<Count, Isa>) {
    using V =
        std::conditional_t<Count == 1, T, simd::Pack<T, Count ? Count : simd::width<T, Isa>, Isa>>;
    constexpr int tiles[][2] = {{32, 16}, {64, 8}, {32, 8}, {16, 16}, {64, 16}};
    for (const auto& tile : tiles) {
      const int width = std::min(tile[0], shape.cells[0]),
                height = std::min(tile[1], shape.cells[1]);
      const tune::Candidate candidate{
          "ALONG_I", {{"lanes", concat(simd::lanes_of<V>)}, {"tile", concat(width, 'x', height)}}};
      if (std::ranges::any_of(
              all, [&](const Offer<T>& other) { return other.candidate.knobs == candidate.knobs; }))
        continue;
      all.push_back(
          {candidate, [space = space, order = order, width, height](const BlockShape&, int) {
             return TileKernel<Space, V, Highest>(space, order, width, height);
           }});
    }
  }

  template <int Threads>
    requires(simt::GpuSpace<Space> && Threads >= 0 && Threads <= 256)
  void add(Faces<Threads>) {
    for (const int threads : Threads ? std::vector{Threads} : std::vector{128, 64, 256}) {
      all.push_back({{"FACES", {{"threads", concat(threads)}}},
                     [space = space, threads](const BlockShape& shape, int blocks) {
                       return FaceKernel<Space, T, Highest, true>(space, shape, blocks, threads);
                     }});
    }
  }

  template <Policy... Policies>
  void add(OneOf<Policies...>) {
    (add_if_possible(Policies{}), ...);
  }

  void add(Auto) {
    add(OneOf<AlongI<>, Faces<>>{});
    add(Reference{}, true);
  }

  /// Without `this->`, nvcc takes the condition as false on the device, and leaves the kernels out.
  template <Policy P>
  void add_if_possible([[maybe_unused]] P policy) {
    if constexpr (requires { this->add(policy); }) add(policy);
  }
};

}  // namespace detail::inline HEDDLE_BUILD
}  // namespace heddle::flow
