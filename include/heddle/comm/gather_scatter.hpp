#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <heddle/comm/detail/kernels.hpp>
#include <heddle/comm/detail/shared_groups.hpp>
#include <heddle/core/view_ref.hpp>

namespace heddle::comm {

/// The most points that one process may hold.
inline constexpr std::int64_t max_local_points = 4'000'000'000;

struct GatherScatterOptions {
  Op op = Op::add;
  bool transpose = false;  ///< negative ids contribute and do not receive, instead of the reverse
};

/// Replaces each copy of a point by the sum, product, minimum or maximum of all its copies.
///
/// Ids follow gslib: |id| names the point, id 0 is left alone, and a negative id receives but does
/// not contribute. Copies combine by ascending position, and ranks by ascending rank, so every
/// copy gets the same bits in every run. Copies of this object share its tables and buffers.
template <ExecutionSpace Space, Communicator Comm = SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class GatherScatter {
 public:
  /// Collective. The ids are in host memory, one for each local point.
  GatherScatter(const Space& space, std::span<const std::int64_t> ids, const Comm& comm = {})
      : space_(space), comm_(comm), points_(std::ssize(ids)) {
    survey(ids);
    const detail::Copies copies(ids);
    const detail::SharedGroups shared(comm, ids, copies);
    const detail::LocalGroups local(ids, copies, shared.is_shared,
                                    heddle::detail::on_host<Space> ? 1024 : 4 * block_threads);
    blocks_ = upload(local.blocks);
    pairs_ = upload(local.pairs);
    quads_ = upload(local.quads);
    plain_ = upload(local.plain);
    signs_ = upload(local.signs);
    shared_ = upload(shared.groups);
    slots_ = upload(shared.slots);
    peers_ = shared.peers;
    peer_start_ = shared.peer_start;
    messages_.resize(peers_.size());
  }

  /// The same, with the ids in a contiguous view in any memory.
  template <AnyView View>
  GatherScatter(const Space& space, const View& ids, const Comm& comm = {})
      : GatherScatter(space, to_vector(space, ids), comm) {}

  const Space& space() const { return space_; }
  std::int64_t points() const { return points_; }
  const Comm& communicator() const { return comm_; }

  /// Whether any rank has one.
  bool has_negative_ids() const { return has_negative_ids_; }

  /// In place, on a view of real numbers or integers. It holds one field, flat or contiguous of any
  /// rank; or several, as u(component, point) in any layout or as u(component, e, k, j, i).
  template <AnyView View>
  void operator()(const View& u, const GatherScatterOptions& options = {}) const {
    apply(components(Ref<View>(u)), options);
  }

  /// On separate fields of one layout, in one pass: `gs(std::array{u, v, w})`.
  template <AnyView View, std::size_t N>
  void operator()(const std::array<View, N>& fields,
                  const GatherScatterOptions& options = {}) const {
    static_assert(N >= 1 && N <= detail::max_arrays, "Heddle: a pass takes 1 to 16 separate views");
    auto all = components(Ref<View>(fields[0]));
    for (std::size_t n = 1; n < N; ++n) {
      const auto next = components(Ref<View>(fields[n]));
      if (next.point_stride != all.point_stride || next.per_array != all.per_array ||
          (all.per_array > 1 && next.component_stride != all.component_stride)) {
        heddle::detail::fail("field ", n, " must have the extents and strides of field 0");
      }
      if (points_ > 0 && std::count(all.array, all.array + n, next.array[0]) > 0) {
        heddle::detail::fail("field ", n, " is given twice");
      }
      all.array[all.arrays++] = next.array[0];
    }
    apply(all, options);
  }

 private:
  static constexpr int block_threads = heddle::detail::on_host<Space> ? 1 : 128;

  template <class T>
  using Array = heddle::detail::Array<Space, T>;

  template <AnyView View>
  using Ref = ViewRef<Space, typename View::non_const_value_type>;

  struct Groups {
    Array<detail::Local> start, points;
    Array<unsigned char> negative;

    std::int64_t size() const { return static_cast<std::int64_t>(start.size()) - 1; }
    operator detail::GroupRows() const { return {start.data(), points.data(), negative.data()}; }
  };

  /// Bad ids on one rank are an error on all.
  void survey(std::span<const std::int64_t> ids) {
    constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
    const bool too_many = points_ > max_local_points;
    const std::int64_t least = too_many || ids.empty() ? 0 : std::ranges::min(ids);
    std::array<double, 3> found{too_many ? 1.0 : 0.0, least == lowest ? 1.0 : 0.0,
                                least < 0 ? 1.0 : 0.0};
    comm_.all_reduce(found, Op::max);
    if (found[0] > 0) {
      heddle::detail::fail("ids must hold at most ", max_local_points, " points on a rank");
    }
    if (found[1] > 0) {
      heddle::detail::fail("ids must not hold ", lowest, ", which has no magnitude");
    }
    has_negative_ids_ = found[2] > 0;
  }

  template <AnyView View>
  static std::vector<std::int64_t> to_vector(const Space& space, const View& ids) {
    static_assert(std::signed_integral<typename View::non_const_value_type>,
                  "Heddle: ids must be signed integers");
    if (!ViewRef<Space, typename View::const_value_type>(ids).is_dense()) {
      heddle::detail::fail("ids must be contiguous with its last index fastest");
    }
    using Flat = Kokkos::View<typename View::const_value_type*, typename View::memory_space>;
    const auto host = heddle::detail::download(space, Flat(ids.data(), ids.size()));
    return {host.data(), host.data() + host.size()};
  }

  template <class T>
  Array<T> upload(const std::vector<T>& values) const {
    return heddle::detail::upload<T>(space_, "heddle::comm table", values);
  }
  Groups upload(const detail::GroupList& list) const {
    return {upload(list.start), upload(list.points), upload(list.negative)};
  }

  template <detail::Number T>
  detail::Components<T> components(const ViewRef<Space, T>& u) const {
    u.check_memory("u");
    detail::Components<T> fields{.array = {u.data}};
    if (u.rank == 1 && u.size() == points_) {
      fields.point_stride = u.stride[0];
    } else if (u.rank == 2 && u.extent[1] == points_) {
      fields.per_array = static_cast<int>(u.extent[0]);
      fields.component_stride = u.stride[0];
      fields.point_stride = u.stride[1];
    } else if (u.rank > 2 && u.size() != points_ && u.slice(0).size() == points_) {
      u.slice(0).check_dense("each component of u", points_);
      fields.per_array = static_cast<int>(u.extent[0]);
      fields.component_stride = u.stride[0];
    } else {
      u.check_dense("u", points_);
    }
    return fields;
  }

  template <detail::Number T>
  void apply(const detail::Components<T>& fields, const GatherScatterOptions& options) const {
    switch (options.op) {
      case Op::add:
        return reduce<detail::Reducer<Op::add, T>>(fields, options.transpose);
      case Op::mul:
        return reduce<detail::Reducer<Op::mul, T>>(fields, options.transpose);
      case Op::min:
        return reduce<detail::Reducer<Op::min, T>>(fields, options.transpose);
      case Op::max:
        return reduce<detail::Reducer<Op::max, T>>(fields, options.transpose);
    }
    heddle::detail::fail("op must be add, mul, min or max");
  }

  template <detail::AnyReducer R, detail::Number T>
  void reduce(const detail::Components<T>& fields, bool transpose) const {
    heddle::detail::launch(
        "heddle::gs", space_, (static_cast<std::int64_t>(blocks_.size()) - 1) * block_threads,
        detail::CombineLocal<R, Isa, block_threads>{fields, blocks_.data(), pairs_.data(),
                                                    quads_.data(), plain_, signs_, transpose});
    if (comm_.size() == 1) return;

    const std::size_t slot_bytes = fields.size() * sizeof(T);
    reserve(peer_start_.back() * slot_bytes);
    const auto combine = [&](bool sending) {
      heddle::detail::launch(
          "heddle::gs peer", space_, shared_.size(),
          detail::CombineShared<R, Isa>{fields, shared_, slots_, transpose, sending,
                                        reinterpret_cast<T*>(buffer_.data())});
    };
    combine(true);
    exchange(slot_bytes);
    combine(false);
  }

  /// Buffers grow to the widest call so far.
  void reserve(std::size_t bytes) const {
    if (bytes <= buffer_.size()) return;
    buffer_ = Array<unsigned char>("heddle::comm buffer", bytes);
    staging_ =
        Staging(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::comm staging"), 2 * bytes);
  }

  /// Replaces the buffer's contents by the peers' answers.
  void exchange(std::size_t slot_bytes) const {
    const std::size_t bytes = peer_start_.back() * slot_bytes;
    const Array<unsigned char> buffer(buffer_.data(), bytes);
    const Staging send(staging_.data(), bytes);
    const Staging receive(staging_.data() + bytes, bytes);
    for (std::size_t n = 0; n < peers_.size(); ++n) {
      const auto part = [&](const Staging& whole) {
        return std::as_writable_bytes(std::span(whole.data() + peer_start_[n] * slot_bytes,
                                                whole.data() + peer_start_[n + 1] * slot_bytes));
      };
      messages_[n] = {peers_[n], part(send), part(receive)};
    }
    heddle::detail::copy_on(space_, send, buffer);
    space_.fence();
    comm_.exchange(messages_);
    heddle::detail::copy_on(space_, buffer, receive);
  }

  using Staging = Kokkos::View<unsigned char*, Kokkos::HostSpace>;

  Space space_;
  Comm comm_;
  std::int64_t points_;
  bool has_negative_ids_ = false;
  Array<detail::BlockStart> blocks_;
  Array<detail::Local> pairs_, quads_;
  Groups plain_, signs_, shared_, slots_;
  std::vector<int> peers_;
  std::vector<detail::Local> peer_start_;
  mutable std::vector<Message> messages_;
  mutable Array<unsigned char> buffer_;
  mutable Staging staging_;
};

}  // namespace heddle::comm
