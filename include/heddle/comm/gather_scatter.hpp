#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <heddle/comm/declarations.hpp>
#include <heddle/comm/detail/fields.hpp>
#include <heddle/comm/detail/shared_groups.hpp>
#include <heddle/comm/exchange.hpp>
#include <heddle/tune/guard.hpp>

namespace heddle::comm {

/// The most points that one process may hold.
inline constexpr std::int64_t max_local_points = 4'000'000'000;

struct GatherScatterOptions {
  Op op = Op::add;
  bool transpose = false;  ///< negative ids contribute and do not receive, instead of the reverse
  int components =
      0;  ///< in all; 0 takes them from the views, which a rank without points may misjudge
};

/// Replaces each copy of a point by the sum, product, minimum or maximum of all its copies.
///
/// Ids follow gslib: |id| names the point, id 0 is left alone, and a negative id receives but does
/// not contribute. Copies combine by ascending position, and ranks by ascending rank, so every
/// copy gets the same bits in every run. Copies of this object share its tables and buffers.
template <ExecutionSpace Space, Communicator Comm, simd::InstructionSet Isa>
class GatherScatter {
 public:
  /// Collective, as all its calls are. The ids are in host memory, one for each local point.
  GatherScatter(const Space& space, std::span<const std::int64_t> ids, const Comm& comm = {},
                const ExchangeOptions<Comm>& options = {})
      : space_(space),
        points_(std::ssize(ids)),
        exchange_(space, survey(ids, comm), comm, options) {}

  /// The same, with the ids in a contiguous view in any memory.
  template <AnyView View>
  GatherScatter(const Space& space, const View& ids, const Comm& comm = {},
                const ExchangeOptions<Comm>& options = {})
      : GatherScatter(space, together(comm, [&] { return to_vector(space, ids); }), comm, options) {
  }

  const Space& space() const { return space_; }
  std::int64_t points() const { return points_; }
  const Comm& communicator() const { return exchange_.communicator(); }

  /// It tells the transport, why that was chosen, and the messages.
  const Exchange<Comm>& exchange() const { return exchange_; }
  const tune::Choice& choice() const { return exchange_.choice(); }
  std::string describe() const { return exchange_.describe(); }

  /// Whether any rank has one.
  bool has_negative_ids() const { return has_negative_ids_; }

  /// In place, on a view of real numbers or integers. It holds one field, flat or contiguous of any
  /// rank; or several, as u(component, point) in any layout or as u(component, e, k, j, i).
  /// Separate fields of one layout go in one round too: `gs(std::array{u, v, w})`.
  template <detail::Fields U>
  void operator()(const U& u, const GatherScatterOptions& options = {}) const {
    const heddle::detail::ProfilingRegion region("comm", "gather_scatter");
    const Round round = begin(detail::components_of<Space>(u, points_), options);
    round.end(*this, round);
  }

  /// The same in two halves. This one reads only the points that other ranks hold too. Until
  /// `finish`, those must stay as they are, and the other points may be written.
  template <detail::Fields U>
  void start(const U& u, const GatherScatterOptions& options = {}) const {
    const heddle::detail::ProfilingRegion region("comm", "gather_scatter_start");
    const auto call = one_call_.enter("this gather-scatter");
    *started_ = begin(detail::components_of<Space>(u, points_), options);
  }

  /// Combines the local points while the messages travel, and then the shared ones.
  void finish() const {
    const heddle::detail::ProfilingRegion region("comm", "gather_scatter_finish");
    const auto call = one_call_.enter("this gather-scatter");
    if (!started_->end) heddle::detail::fail("finish needs a round to have been started");
    const Round round = std::exchange(*started_, {});
    round.end(*this, round);
  }

 private:
  static constexpr bool on_host = heddle::detail::on_host<Space>;
  static constexpr int block_threads = on_host ? 1 : 128, shared_run = on_host ? 512 : 1;
  static constexpr bool alone = std::same_as<Comm, SingleProcess>;

  template <class T>
  using Array = heddle::detail::Array<Space, T>;

  struct Groups {
    Array<detail::Local> start, points;
    Array<unsigned char> negative;

    std::int64_t size() const { return static_cast<std::int64_t>(start.size()) - 1; }
    operator detail::GroupRows() const { return {start.data(), points.data(), negative.data()}; }
  };

  template <int N>
  struct Tuples {
    Array<detail::Local> tuples, runs;

    operator detail::TupleRows<N>() const { return {tuples.data(), runs.data()}; }
  };

  /// What its second half needs to know, whatever the type and the operation.
  struct Round {
    detail::Components<char> fields;
    bool transpose = false;
    void (*end)(const GatherScatter&, const Round&) = nullptr;
  };

  /// Fills the tables. An error on one rank is an error on all.
  std::vector<Neighbour> survey(std::span<const std::int64_t> ids, const Comm& comm) {
    bool negative = false;
    const detail::Copies copies = together(comm, [&] {
      if (points_ > max_local_points)
        heddle::detail::fail("ids must hold at most ", max_local_points, " points on a rank");
      const std::int64_t least = ids.empty() ? 0 : std::ranges::min(ids);
      if (least == std::numeric_limits<std::int64_t>::min())
        heddle::detail::fail("ids must not hold ", least, ", which has no magnitude");
      negative = least < 0;
      return detail::Copies(ids);
    });
    has_negative_ids_ = all_reduce(comm, negative ? 1 : 0, Op::max) > 0;
    const Parcels links = detail::find_links(comm, ids, copies);
    return together(comm, [&] {
      const detail::SharedGroups shared(comm.rank(), ids, copies, links);
      const detail::LocalGroups local(ids, copies, shared.is_shared,
                                      on_host ? 1024 : 4 * block_threads, on_host);
      blocks_ = upload(local.blocks), pairs_ = upload(local.pairs), quads_ = upload(local.quads);
      plain_ = upload(local.plain), signs_ = upload(local.signs);
      shared_ = upload(shared.groups), slots_ = upload(shared.slots);
      group_of_ = upload(shared.group_of), lone_ = upload(shared.lone);
      slots_below_ = shared.slots_below;
      return shared.neighbours;
    });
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
  template <int N>
  Tuples<N> upload(const detail::TupleList<N>& list) const {
    return {upload(list.tuples), upload(list.runs)};
  }
  Groups upload(const detail::GroupList& list) const {
    return {upload(list.start), upload(list.points), upload(list.negative)};
  }

  template <detail::Number T>
  Round begin(detail::Components<T> fields, const GatherScatterOptions& options) const {
    if (options.components > 0 && points_ == 0)
      fields.arrays = 1, fields.per_array = options.components;
    if (options.components != 0 && options.components != fields.size())
      heddle::detail::fail("components is ", options.components, ", but u holds ", fields.size());
    switch (options.op) {
      case Op::add:
        return send<detail::Reducer<Op::add, T>>(fields, options.transpose);
      case Op::mul:
        return send<detail::Reducer<Op::mul, T>>(fields, options.transpose);
      case Op::min:
        return send<detail::Reducer<Op::min, T>>(fields, options.transpose);
      case Op::max:
        return send<detail::Reducer<Op::max, T>>(fields, options.transpose);
    }
    heddle::detail::fail("op must be add, mul, min or max");
  }

  /// The entries for a range of peers, where the index after the last peer stands for the groups
  /// that have several.
  detail::SharedRows<shared_run> rows(int first, int end) const {
    const Layout& layout = exchange_.layout();
    const auto at = [&](int n) {
      const auto peers = std::ssize(layout.peers);
      return n < peers    ? layout.peers[n].send_at
             : n == peers ? layout.send
                          : static_cast<std::int64_t>(group_of_.size());
    };
    return {shared_,     slots_,       group_of_.data(), lone_.data(),
            layout.send, slots_below_, at(first),        at(end)};
  }

  template <detail::AnyReducer R, detail::Number T>
  Round send(const detail::Components<T>& fields, bool transpose) const {
    if (started_->end) heddle::detail::fail("start needs the last round to have been finished");
    if constexpr (!alone) {
      exchange_.start(std::max(fields.size(), 1) * sizeof(T),
                      [&](std::byte* to, int first, int end) {
                        const detail::PackShared<R, Isa, shared_run> pack{
                            fields, rows(first, end), transpose, reinterpret_cast<T*>(to)};
                        heddle::detail::launch("heddle::gs pack", space_, pack.rows.runs(), pack);
                      });
    }
    return {std::bit_cast<detail::Components<char>>(fields), transpose, combine<R>};
  }

  template <detail::AnyReducer R>
  static void combine(const GatherScatter& gs, const Round& round) {
    using T = typename R::Value;
    const auto fields = std::bit_cast<detail::Components<T>>(round.fields);
    heddle::detail::launch(
        "heddle::gs", gs.space_, (static_cast<std::int64_t>(gs.blocks_.size()) - 1) * block_threads,
        detail::CombineLocal<R, Isa, block_threads>{fields, gs.blocks_.data(), gs.pairs_, gs.quads_,
                                                    gs.plain_, gs.signs_, round.transpose});
    if constexpr (!alone) {
      gs.exchange_.finish([&](const std::byte* from, int first, int end) {
        const detail::UnpackShared<R, Isa, shared_run> unpack{
            fields, gs.rows(first, end), round.transpose, reinterpret_cast<const T*>(from)};
        heddle::detail::launch("heddle::gs peer", gs.space_, unpack.rows.runs(), unpack);
      });
    }
  }

  tune::detail::Guard<Space> guard_;
  Space space_;
  std::int64_t points_;
  bool has_negative_ids_ = false;
  Array<detail::BlockStart> blocks_;
  Tuples<2> pairs_;
  Tuples<4> quads_;
  Array<detail::Local> group_of_, lone_;
  Groups plain_, signs_, shared_, slots_;
  std::int64_t slots_below_ = 0;
  heddle::detail::OneCall one_call_;
  std::shared_ptr<Round> started_ = std::make_shared<Round>();
  Exchange<Comm> exchange_;  // last, since `survey` fills the others on the way to it
};

}  // namespace heddle::comm
