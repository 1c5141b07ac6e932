// One thread's way through its elements, shared by all operators and both SIMD formulations:
//   Dt on the element;  for each slab: Dr, Ds, the form, Dr', Ds';  Dt' on the element.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <heddle/core/arena.hpp>
#include <heddle/sem/cpu/interleave.hpp>
#include <heddle/sem/cpu/pointwise.hpp>
#include <heddle/sem/cpu/stages.hpp>

namespace heddle::sem::detail {

/// What a pipeline needs beside the operands.
template <Real T>
struct Recipe {
  Signature form;
  Stages<T> stages;
  SweepMatrix<T> forward, backward;
  PointwiseStage<T> pointwise;
  bool prefetch;
};

/// Takes one element at a time or, if Across, as many as a vector has lanes.
template <Real T, simd::InstructionSet Isa, bool Across>
class Pipeline {
 public:
  using V = simd::Pack<T, simd::width<T, Isa>, Isa>;
  static constexpr int lanes = Across ? V::size : 1;

  /// The planes in a slab, of which a sweep takes `swept` at a time. With vectors of up to 32
  /// bytes, stored factors stream a fifth faster in runs of a page. The other kinds lose by long
  /// slabs.
  static int planes_for(GeometryKind kind, int n, int swept) {
    if (Across || sizeof(V) > 32 || kind != GeometryKind::stored) return swept;
    return std::clamp(4900 / (swept * n * n * static_cast<int>(sizeof(T))), 1, n / swept) * swept;
  }

  /// Arrays lie at least a cache line apart, so that those with sizes of a power of two do not meet
  /// in the cache.
  static std::int64_t padded(std::int64_t size) {
    constexpr int line = 64 / sizeof(T);
    return heddle::detail::round_up(size + line, line);
  }

  /// An upper bound on the values that the constructor takes from its workspace.
  static std::int64_t workspace(const Signature& form, int n, int swept) {
    const int planes = planes_for(GeometryKind::stored, n, swept);
    const std::int64_t slab = padded(std::int64_t{planes} * n * n * lanes);
    const std::int64_t cube = padded(std::int64_t{n} * n * n * lanes);
    return fields_of(form) * (2 * cube + 6 * slab) + (1 + slot::count) * slab +
           padded(element_value_count(GeometryKind::trilinear) * lanes);
  }

  /// The same for the prefetch list.
  static std::int64_t list_capacity(const Signature& form, int n, int swept) {
    const int planes = planes_for(GeometryKind::stored, n, swept);
    int most = 0;
    for (int variant = 0; variant < 6; ++variant) {
      const PrefetchShares shares(form, static_cast<GeometryKind>(variant / 2), variant % 2 == 0);
      most = std::max(most, list_size(n, planes, shares));
    }
    return most;
  }

  Pipeline(const Recipe<T>& recipe, const Operands<T>& all, std::span<T> workspace,
           std::span<std::uintptr_t> list)
      : recipe_(recipe),
        form_(recipe.form),
        all_(all),
        area_(all.grid.lx * all.grid.lx),
        cube_(all.grid.cube()),
        planes_(planes_for(all.kind, all.grid.lx, recipe.stages.planes)),
        slab_points_(planes_ * area_),
        list_(list) {
    // Where packs overlap, fluxes cannot replace the derivatives: those along r and s get arrays
    // of their own, and those along t go one slab further down.
    const bool overlaps = !Across && area_ % V::size != 0;
    const int slab = slab_points_ * lanes;
    shift_ = overlaps ? slab : 0;
    heddle::detail::Arena arena(workspace.data(), workspace.size_bytes());
    const auto take = [&](std::int64_t size) { return arena.take<T>(padded(size)); };
    for (int n = 0; n < fields_of(form_); ++n) {
      for (int a = 0; a < 2; ++a) {
        slab_.gradient[n][a] = derivative_[n][a] = take(slab);
        slab_.flux[n][a] = overlaps ? take(slab) : derivative_[n][a];
      }
      along_t_[n] = take(cube_ * lanes + shift_);
      cube_values_[n] = take(cube_ * lanes);
      if (all.with_mass) slab_.out[n] = take(slab);
    }
    partial_ = take(slab);
    element_values_ = take(element_value_count(all.kind) * lanes);
    for (int n = 0; n < slot::count; ++n) {
      if (!all.pointwise[n].data) continue;
      slots_[slot_count_++] = n;
      if (Across) slab_.pointwise[n] = staged_[n] = take(slab);
    }
  }

  void run(std::int64_t first, std::int64_t end) {
    bool aimed = false;
    for (std::int64_t e = first; e < end; e += lanes) {
      const int count = static_cast<int>(std::min<std::int64_t>(lanes, end - e));
      if (recipe_.prefetch && !aimed) aimed = aim(e);
      ahead_.seek(e * cube_ * value_bytes);
      load(e, count);
      for (int k = 0; k < all_.grid.lx; k += planes_) run_slab(e, count, k);
      finish(e, count);
    }
  }

 private:
  /// A bound on the lines that one stage requests. The smallest planes take up to 3 narrow packs.
  static int list_size(int n, int planes, const PrefetchShares& shares) {
    const int packs = std::max(3, (n * n * lanes + V::size - 1) / V::size);
    const int pointwise = planes * packs * Lookahead::lines(shares.pointwise * sizeof(V));
    const int sweep = std::max(packs, planes * n) * Lookahead::lines(n * sizeof(V));
    return Lookahead::max_slots + std::max(pointwise, shares.sweeps > 0 ? sweep : 0);
  }

  static int fields_of(const Signature& form) { return std::max(form.gradients, form.outputs()); }

  /// Each stream is requested a little before its first use. A lead of less than a whole step keeps
  /// lines in the first-level cache, but works only where the next element follows in memory.
  /// Returns whether that holds for all streams, so that the aim is good for later elements too.
  bool aim(std::int64_t e) {
    std::uintptr_t streams[Lookahead::max_slots];
    int count = 0;
    bool lasting = true;
    const auto add = [&](const auto& field, std::int64_t lead) {
      lasting &= field.e == cube_;
      const std::int64_t start = field.e == cube_ ? lead : (e + lanes) * field.e - e * cube_;
      streams[count++] = reinterpret_cast<std::uintptr_t>(field.data) + start * value_bytes;
    };
    const std::int64_t step = std::int64_t{cube_} * lanes;
    const std::int64_t slab_lead = Across ? step : slab_points_ + cube_ / 8 + margin;
    for (int n = 0; n < form_.gradients; ++n) add(all_.differentiated[n], step + margin);
    for (int n = 0; n < slot_count_; ++n) add(all_.pointwise[slots_[n]], slab_lead);
    for (int n = 0; n < form_.results; ++n) add(all_.out[n], Across ? margin : slab_lead);
    for (int n = 0; n < form_.divergences; ++n) add(all_.out[n], step / 4 + margin);

    const PrefetchShares shares(form_, all_.kind, is_plain(form_, all_));
    ahead_.in_sweeps = shares.sweeps > 0;
    slab_.prefetch = true;
    ahead_.aim(list_.first(list_size(all_.grid.lx, planes_, shares)), std::span(streams, count),
               shares.sweeps + shares.pointwise);
    return lasting;
  }

  void load(std::int64_t e, int count) {
    if (const int values = element_value_count(all_.kind); values > 0) {
      slab_.element_values = all_.element_values + e * values;
      if constexpr (Across) {
        interleave<T, Isa>(slab_.element_values, values, count, values, element_values_);
        slab_.element_values = element_values_;
      }
    }
    for (int n = 0; n < form_.gradients; ++n) {
      const StridedField<const T>& u = all_.differentiated[n];
      input_[n] = Across ? cube_values_[n] : u.element(e);
      if constexpr (Across) interleave<T, Isa>(u.element(e), u.e, count, cube_, cube_values_[n]);
      recipe_.stages.along_k(recipe_.forward, input_[n], nullptr, along_t_[n] + shift_, ahead_);
    }
  }

  void run_slab(std::int64_t e, [[maybe_unused]] int count, int k) {
    const Stages<T>& stages = recipe_.stages;
    const std::ptrdiff_t point = k * area_;
    const std::ptrdiff_t at = point * lanes;
    slab_.first_plane = k;
    slab_.planes = std::min(planes_, all_.grid.lx - k);
    const int size = slab_.planes * area_ * lanes, swept = stages.planes * area_ * lanes;
    for (int n = 0; n < form_.gradients; ++n) {
      slab_.value[n] = input_[n] + at;
      slab_.gradient[n][2] = along_t_[n] + shift_ + at;
      for (int p = 0; p < size; p += swept) {
        stages.along_i(recipe_.forward, slab_.value[n] + p, nullptr, derivative_[n][0] + p, ahead_);
        stages.along_j(recipe_.forward, slab_.value[n] + p, nullptr, derivative_[n][1] + p, ahead_);
      }
    }
    for (int n = 0; n < slot_count_; ++n) {
      const int s = slots_[n];
      const T* first = all_.pointwise[s].element(e) + point;
      if constexpr (Across) {
        interleave<T, Isa>(first, all_.pointwise[s].e, count, slab_points_, staged_[s]);
      } else {
        slab_.pointwise[s] = first;
      }
    }
    for (int n = 0; n < form_.divergences; ++n) slab_.flux[n][2] = along_t_[n] + at;
    for (int n = 0; n < form_.results; ++n) {
      slab_.out[n] = (Across ? cube_values_[n] : all_.out[n].element(e)) + at;
    }

    recipe_.pointwise(all_, slab_, ahead_);

    for (int n = 0; n < form_.divergences; ++n) {
      for (int p = 0; p < size; p += swept) {
        stages.along_i(recipe_.backward, slab_.flux[n][0] + p, nullptr, partial_, ahead_);
        if (all_.with_mass) add_term(slab_.out[n] + p, swept);
        stages.along_j(recipe_.backward, slab_.flux[n][1] + p, partial_, cube_values_[n] + at + p,
                       ahead_);
      }
    }
  }

  /// The last pack may run into the arrays' padding.
  void add_term(const T* term, int size) {
    for (int at = 0; at < size; at += V::size) {
      (V::load(partial_ + at) + V::load(term + at)).store(partial_ + at);
    }
  }

  void finish(std::int64_t e, [[maybe_unused]] int count) {
    for (int n = 0; n < form_.outputs(); ++n) {
      const StridedField<T>& out = all_.out[n];
      if (form_.divergences > 0) {
        recipe_.stages.along_k(recipe_.backward, along_t_[n], cube_values_[n],
                               Across ? cube_values_[n] : out.element(e), ahead_);
      }
      if constexpr (Across)
        deinterleave<T, Isa>(cube_values_[n], cube_, out.element(e), out.e, count);
    }
  }

  static constexpr std::int64_t value_bytes = sizeof(T);
  static constexpr std::int64_t margin = 256 / sizeof(T);  // covers the memory's latency

  const Recipe<T>& recipe_;
  const Signature& form_;
  const Operands<T>& all_;
  const int area_, cube_, planes_, slab_points_;
  std::span<std::uintptr_t> list_;
  int shift_ = 0;
  Lookahead ahead_;
  Slab<T> slab_;
  int slots_[slot::count] = {};  // those in use
  int slot_count_ = 0;

  const T* input_[3] = {};
  T* derivative_[3][2] = {};  // along r and s, of a slab
  T* along_t_[3] = {};        // the derivative, then the flux, of the whole element
  T* cube_values_[3] = {};    // the input if Across; then the sum of Dr' and Ds', or the result
  T* partial_ = nullptr;
  T* element_values_ = nullptr;
  T* staged_[slot::count] = {};
};

}  // namespace heddle::sem::detail
