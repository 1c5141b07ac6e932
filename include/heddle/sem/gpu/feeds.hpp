// How the kernel on matrix instructions gets its inputs. A feed's constructor starts the loads.
#pragma once

#include <algorithm>
#include <cstdint>

#include <heddle/sem/gpu/tiling.hpp>

namespace heddle::sem::detail {

/// Ordinary loads. The streamed slots are all requested at once, if the registers can hold them.
template <Form F, GeometryKind Kind, AnyTiling L>
struct DirectFeed {
  using T = typename L::T;
  using Values = Streamed<F, Kind, T>;
  static constexpr int shared_bytes = 0;
  static constexpr bool holds_values = L::tiles * L::held * Values::count * sizeof(T) <= 448;

  template <simt::Block B>
  class Reader {
   public:
    HEDDLE_SIMT Reader(B& block, const Operands<T>& all, const L& tiling)
        : all_(all), tiling_(tiling), first_(block.index() * L::elements) {
      request_field(block, 0);
      HEDDLE_DEVICE_UNROLL
      for (int m = 0; m < (holds_values ? points : 0); ++m) {
        values_[m] = fetch(m / L::held, m % L::held);
      }
    }

    HEDDLE_SIMT void request_field(B&, int component) {
      HEDDLE_DEVICE_UNROLL
      for (int m = 0; m < (Values::differentiates ? points : 0); ++m) {
        field_[m] = all_.differentiated[component].element(
            element(m / L::held))[tiling_.point(m / L::held, m % L::held)];
      }
    }

    HEDDLE_SIMT void await_field(B&, int) const {}
    HEDDLE_SIMT void await_values(B&) const {}
    HEDDLE_SIMT T field(int, int tile, int n) const { return field_[tile * L::held + n]; }
    HEDDLE_SIMT Values values(int tile, int n) const {
      return holds_values ? values_[tile * L::held + n] : fetch(tile, n);
    }

   private:
    static constexpr int points = L::tiles * L::held;

    HEDDLE_SIMT std::int64_t element(int tile) const {
      return clamped(first_ + tiling_.line(tile).member, all_.grid);
    }
    HEDDLE_SIMT Values fetch(int tile, int n) const {
      Values found;
      found.fetch(all_, element(tile), tiling_.point(tile, n));
      return found;
    }

    const Operands<T>& all_;
    L tiling_;
    std::int64_t first_;
    T field_[points];
    Values values_[holds_values ? points : 1];
  };
};

/// Bulk asynchronous copies on two barriers: one for the field, and one for what is not needed
/// until its gradient is ready. Further components come one at a time, or with those if Batch.
template <Form F, GeometryKind Kind, AnyTiling L, int Components, bool Batch>
struct BulkFeed {
  static_assert(L::elements == 1 && L::plane * sizeof(typename L::T) % 16 == 0);

  using T = typename L::T;
  using Values = Streamed<F, Kind, T>;
  static constexpr int fields = !Values::differentiates ? 0 : Batch ? Components : 1;

  // Planes are copied one by one, to leave a gap that keeps a warp's reads in different banks.
  static constexpr int plane_stride = L::plane + L::bank_step;
  static constexpr int size = (fields + Values::count) * L::lx * plane_stride;
  static constexpr int shared_bytes = 2 * simt::barrier_bytes + simt::shared_bytes<T>(size);

  /// Whether every element of every array that is copied starts at a multiple of 16 bytes.
  static bool accepts(const Operands<T>& all) {
    const auto aligned = [](const StridedField<const T>& field) {
      return (reinterpret_cast<std::uintptr_t>(field.data) | field.e * sizeof(T)) % 16 == 0;
    };
    for (int n = 0; n < slot::count; ++n) {
      if (Values::has(n) && !aligned(all.pointwise[n])) return false;
    }
    return std::ranges::all_of(all.differentiated, aligned);
  }

  template <simt::Block B>
  class Reader {
   public:
    HEDDLE_SIMT Reader(B& block, const Operands<T>& all, const L& tiling)
        : all_(all),
          tiling_(tiling),
          field_barrier_(block.barrier()),
          values_barrier_(block.barrier()),
          cubes_(block.template shared<T>(size)) {
      if (block.thread() == 0) {
        block.init(field_barrier_, L::warps);
        block.init(values_barrier_, L::warps);
      }
      block.sync();
      request_field(block, 0);
      if (block.lane() != 0) return;

      const int later_fields = fields > 1 ? fields - 1 : 0;
      const bool constant = Values::has(0) && !Values::is_field(all, 0);
      block.expect(values_barrier_, (later_fields + Values::count - constant) * warp_bytes);
      int cube = fields;
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < slot::count; ++n) {
        if (Values::is_field(all, n)) copy(block, cube, all.pointwise[n], values_barrier_);
        cube += Values::has(n);
      }
      HEDDLE_DEVICE_UNROLL
      for (int n = 1; n < fields; ++n) copy(block, n, all.differentiated[n], values_barrier_);
    }

    /// A barrier must lie between this and the reads of the component before.
    HEDDLE_SIMT void request_field(B& block, int component) const {
      if (fields == 0 || (Batch && component > 0) || block.lane() != 0) return;
      block.expect(field_barrier_, warp_bytes);
      copy(block, 0, all_.differentiated[component], field_barrier_);
    }

    HEDDLE_SIMT void await_field(B& block, int component) const {
      if (!Batch || component == 0) block.wait(field_barrier_, component);
    }
    HEDDLE_SIMT void await_values(B& block) const { block.wait(values_barrier_, 0); }

    HEDDLE_SIMT T field(int component, int tile, int n) const {
      return read(Batch ? component : 0, tile, n);
    }
    HEDDLE_SIMT Values values(int tile, int n) const {
      Values found;
      found.fill(all_, [&](int, int rank) { return read(fields + rank, tile, n); });
      return found;
    }

   private:
    using Barrier = typename B::CopyBarrier;
    static_assert(L::lx % L::warps == 0);
    static constexpr int warp_planes = L::lx / L::warps;
    static constexpr int warp_bytes = warp_planes * L::plane * sizeof(T);

    /// The warp's share of one cube.
    HEDDLE_SIMT void copy(B& block, int cube, const StridedField<const T>& from,
                          Barrier barrier) const {
      HEDDLE_DEVICE_UNROLL
      for (int n = 0; n < warp_planes; ++n) {
        const int k = tiling_.warp * warp_planes + n;
        block.copy_async(cubes_, (cube * L::lx + k) * plane_stride,
                         from.element(block.index()) + k * L::plane, L::plane, barrier);
      }
    }

    HEDDLE_SIMT T read(int cube, int tile, int n) const {
      return cubes_.load((cube * L::lx + tiling_.position(n)) * plane_stride +
                         tiling_.line(tile).number);
    }

    const Operands<T>& all_;
    L tiling_;
    Barrier field_barrier_, values_barrier_;
    simt::Shared<B, T> cubes_;
  };
};

}  // namespace heddle::sem::detail
