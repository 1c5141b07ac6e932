#pragma once

#include <atomic>
#include <cstring>
#include <exception>
#include <memory>
#include <tuple>

#include <heddle/backends/mpi/segments.hpp>
#include <heddle/backends/mpi/transports.hpp>
#include <heddle/comm/detail/first_fit.hpp>
#include <heddle/comm/detail/transport_filter.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::mpi {

/// Host memory in which every rank has the same views. A rank reaches those of its node directly,
/// and any others by put and get. The views last as long as the heap, whose end is collective.
class SymmetricHeap {
 public:
  template <class Data>
    requires std::is_trivially_copyable_v<std::remove_all_extents_t<Data>>
  using View = Kokkos::View<Data, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  /// Collective. It takes all of HEDDLE_SHARED_HEAP_SIZE at once.
  explicit SymmetricHeap(const Communicator& comm, const Settings& given = {})
      : comm_(comm.duplicate()), arena_(0) {
    const SettingsScope own(given);
    const SettingsScope agreed(
        comm::detail::settings_of_first_rank(comm_, heddle::detail::comm_table));
    arena_ = comm::detail::FirstFit(comm::detail::shared_heap_bytes());
    segments_ = std::make_unique<detail::Segments>(comm_, arena_.bytes(), [](int) { return true; });
    if (segments_->count() < comm_.size())
      far_ = detail::reach_heaps(comm_, arena_.bytes(), base());
  }

  SymmetricHeap(const SymmetricHeap&) = delete;
  SymmetricHeap& operator=(const SymmetricHeap&) = delete;

  /// An exception may be this rank's alone, so it then skips what is collective.
  ~SymmetricHeap() {
    if (far_ && std::uncaught_exceptions() > exceptions_)
      std::ignore = far_.release(), std::ignore = segments_.release();
  }

  /// Collective, with the same extents on all ranks: `allocate<double**>(m, n)`. It holds zeros.
  template <class Data, std::integral... Extents>
  View<Data> allocate(Extents... extents) {
    using Value = typename View<Data>::value_type;
    static_assert(sizeof...(Extents) >= View<Data>::traits::rank_dynamic,
                  "Heddle: allocate needs an extent for each * of its type");
    double each = sizeof(Value);
    for (int r = sizeof...(Extents); r < heddle::detail::rank_of<View<Data>>; ++r)
      each *= View<Data>::static_extent(r);
    const double bytes = comm::together(comm_, [&] {
      if ((std::cmp_less(extents, 0) || ...)) detail::fail("a view's extents must not be negative");
      return std::min((each * ... * static_cast<double>(extents)), 0x1p62);
    });
    check_same(bytes, "allocate a view of the same size");
    std::byte* const data = base() + arena_.take(static_cast<std::int64_t>(bytes));
    std::memset(data, 0, static_cast<std::size_t>(bytes));
    barrier();
    return View<Data>(reinterpret_cast<Value*>(data), extents...);
  }

  /// Collective.
  template <AnyView Allocated>
  void free(const Allocated& view) {
    const std::int64_t at = offset(view);
    comm::together(comm_, [&] {
      if (!arena_.starts_at(at)) detail::fail("view must be one that this heap has allocated");
    });
    check_same(static_cast<double>(at), "free the same view");
    arena_.give_back(at);
  }

  /// Whether `on` can reach that rank.
  bool is_near(int rank) const { return segments_->of(rank) != nullptr; }

  /// That rank's counterpart of a view of this heap, or of any subview.
  template <AnyView Part>
  Part on(int rank, Part part) const {
    const std::int64_t at = locate(rank, part);
    if (!is_near(rank)) detail::fail("rank ", rank, " is not on this node, so use put and get");
    part.assign_data(reinterpret_cast<typename Part::pointer_type>(segments_->of(rank) + at));
    return part;
  }

  /// Copies a host view into that rank's counterpart of `to`. It is there on return, and the other
  /// ranks see it after the next barrier. Both views are contiguous, with one shape and layout.
  template <AnyView To, AnyView From>
  void put(int rank, const To& to, const From& from) const {
    static_assert(!std::is_const_v<typename To::value_type>, "Heddle: `to` must not be const");
    move(true, rank, to, from);
  }

  /// The reverse: from that rank's counterpart of `from`.
  template <AnyView To, AnyView From>
  void get(int rank, const To& to, const From& from) const {
    static_assert(!std::is_const_v<typename To::value_type>, "Heddle: `to` must not be const");
    move(false, rank, from, to);
  }

  /// Collective. What any rank wrote before it, all can read after it. Fence your kernels first.
  void barrier() const {
    fence();
    comm::detail::barrier(comm_);
    fence();
  }

 private:
  std::byte* base() const { return segments_->of(comm_.rank()); }

  void fence() const {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (far_) far_->sync();
  }

  void check_same(double value, const char* task) const {
    std::array range{value, -value};
    comm_.all_reduce(range, comm::Op::max);
    if (range[0] != -range[1]) detail::fail("all ranks must ", task);
  }

  template <AnyView Part>
  std::int64_t offset(const Part& part) const {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(part.data()) -
                                     reinterpret_cast<std::uintptr_t>(base()));
  }

  template <AnyView Part>
  std::int64_t locate(int rank, const Part& part) const {
    if (rank < 0 || rank >= comm_.size())
      detail::fail("rank must be from 0 to ", comm_.size() - 1, ", but is ", rank);
    std::int64_t last = 0;  // a strided view's span may reach past its end
    for (int r = 0; r < heddle::detail::rank_of<Part>; ++r)
      last += (part.extent(r) - 1) * part.stride(r);
    if (!arena_.holds(offset(part),
                      part.size() == 0 ? 0 : (last + 1) * sizeof(typename Part::value_type)))
      detail::fail("the view of another rank must lie in one that this heap has allocated");
    return offset(part);
  }

  template <AnyView Remote, AnyView Local>
  void move(bool out, int rank, const Remote& remote, const Local& local) const {
    using Value = typename Remote::non_const_value_type;
    static_assert(std::same_as<Value, typename Local::non_const_value_type>,
                  "Heddle: put and get need views of one type");
    static_assert(
        Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Local::memory_space>::accessible,
        "Heddle: put and get need views that the host can reach");
    const std::int64_t at = locate(rank, remote);
    bool alike =
        remote.span_is_contiguous() && local.span_is_contiguous() && remote.size() == local.size();
    for (int r = 0; r < heddle::detail::rank_of<Remote>; ++r) {
      alike = alike && r < heddle::detail::rank_of<Local> && remote.extent(r) == local.extent(r) &&
              (remote.extent(r) < 2 || remote.stride(r) == local.stride(r));
    }
    if (!alike) detail::fail("put and get need contiguous views with the same extents and layout");
    move(out, rank, at, reinterpret_cast<std::byte*>(const_cast<Value*>(local.data())),
         local.size() * sizeof(Value));
  }

  void move(bool out, int rank, std::int64_t at, std::byte* local, std::int64_t bytes) const {
    if (bytes == 0) return;
    if (std::byte* const near = segments_->of(rank)) {
      std::memmove(out ? near + at : local, out ? local : near + at, bytes);
      return;
    }
    far_->move(out, rank, at, local, bytes);
  }

  Communicator comm_;
  comm::detail::FirstFit arena_;
  std::unique_ptr<detail::Segments> segments_;
  std::unique_ptr<detail::FarHeaps> far_;  ///< if some rank is on another node
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace heddle::mpi
