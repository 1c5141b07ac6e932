// Vectors at the points that a rotation joins.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/faces.hpp>
#include <heddle/sem/detail/strided_field.hpp>
#include <heddle/sem/detail/tensor.hpp>

namespace heddle::sem::detail {

enum class Turn {
  to_common,
  back,
  equalise  ///< makes the entries of a diagonal matrix equal, so that it turns with the vector
};

template <Real T>
struct TurnVectors {
  const std::int64_t* points;
  const double* frames;
  Triple<T*> u;
  Turn turn;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const std::int64_t p = points[n];
    if (turn == Turn::equalise) {
      u[0][p] = u[1][p] = u[2][p] = simd::min(u[0][p], simd::min(u[1][p], u[2][p]));
      return;
    }
    Tensor<double> frame{};
    for (int at = 0; at < 9; ++at) frame.row[at / 3][at % 3] = frames[9 * n + at];
    const Triple<double> given{{u[0][p], u[1][p], u[2][p]}};
    const Triple<double> turned =
        turn == Turn::back ? frame.transposed_times(given) : frame.times(given);
    for (int c = 0; c < 3; ++c) u[c][p] = static_cast<T>(turned[c]);
  }
};

template <ExecutionSpace Space>
class Frames {
 public:
  Frames(const Space& space, std::vector<mesh::PeriodicFrame> list, std::int64_t size)
      : space_(space), list_(std::move(list)) {
    std::vector<std::int64_t> points;
    std::vector<double> frames;
    for (const auto& [point, frame] : list_) {
      if (point < 0 || point >= size)
        fail("frames must be for points from 0 to ", size - 1, ", but one is for ", point);
      points.push_back(point);
      for (int at = 0; at < 9; ++at) frames.push_back(frame[at / 3][at % 3]);
    }
    points_ = upload<std::int64_t>(space, "heddle::sem frames", points);
    frames_ = upload<double>(space, "heddle::sem frames", frames);
  }

  template <Real T>
  void operator()(const Triple<T*>& u, Turn turn) const {
    launch("heddle::turn", space_, std::ssize(list_),
           TurnVectors<T>{points_.data(), frames_.data(), u, turn});
  }

  /// Throws if a frame mixes a masked component with a free one. `masked` ascends.
  void check_mask(std::span<const std::int64_t> masked, std::int64_t size) const {
    for (const auto& [point, frame] : list_) {
      const auto is_masked = [&, p = point](int c) {
        return std::ranges::binary_search(masked, c * size + p);
      };
      for (int at = 0; at < 9; ++at) {
        if (std::abs(frame[at / 3][at % 3]) < 1e-4 || is_masked(at / 3) == is_masked(at % 3))
          continue;
        fail("a periodic rotation turns ", "xyz"[at / 3], " into ", "xyz"[at % 3],
             ", so on its faces both or neither must be prescribed");
      }
    }
  }

 private:
  Space space_;
  std::vector<mesh::PeriodicFrame> list_;
  Array<Space, std::int64_t> points_;
  Array<Space, double> frames_;
};

}  // namespace heddle::sem::detail
