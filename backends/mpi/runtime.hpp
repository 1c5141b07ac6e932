// An optional scope guard for MPI, Kokkos and the transports' runtimes. Link heddle::mpi.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <heddle/backends/mpi.hpp>
#include <heddle/backends/mpi/fatal.hpp>
#include <heddle/backends/mpi/placement.hpp>
#include <heddle/comm/detail/transport_filter.hpp>
#include <heddle/comm/runtime_settings.hpp>

namespace heddle::mpi {

struct RuntimeOptions {
  /// Tells the user of a fatal error.
  std::function<void(const std::string&)> report = [](const std::string& cause) {
    std::fputs(("heddle: error: " + cause + '\n').c_str(), stderr);
  };
};

namespace detail {

/// The filter, with every name taken as known: it may be a user's transport, and plans check it.
inline comm::detail::TransportFilter any_filter() {
  std::string text = heddle::detail::look_up(settings::gs_tune).text;
  std::ranges::replace(text, ',', ' ');
  std::vector<std::string> names{
      std::string(heddle::detail::trim(heddle::detail::look_up(settings::gs_comm).text))};
  std::istringstream words(text);
  for (std::string word; words >> word;)
    names.push_back(word.substr(word[0] == '+' || word[0] == '-'));
  return comm::detail::TransportFilter(names);
}

/// MPI from its start to its end. A malformed setting waits until there are ranks to report it.
class Session {
 public:
  Session(int& argc, char**& argv) {
    int started = 0;
    MPI_Initialized(&started);
    if (started)
      fail("MPI must not have been started before heddle::mpi::Runtime, which starts it");
    // Under MULTIPLE, Open MPI 4 refuses windows on networks without remote memory access.
    int wanted = may_be_concurrent() ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED;
    try {
      wanted = demanded().value_or(wanted);
#if defined(HEDDLE_WITH_SHMEM) && defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4
      // With that component, its OpenSHMEM crashes at the end.
      if (any_filter().names("SHMEM")) setenv("OMPI_MCA_memory", "^patcher", 0);
#endif
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
    succeed(MPI_Init_thread(&argc, &argv, wanted, &granted_), "start");
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    if (running()) MPI_Finalize();  // OpenSHMEM's end may have been MPI's too
  }

  static std::optional<int> demanded() {
    const auto& names = heddle::detail::thread_levels;
    const auto at = std::ranges::find(names, read(settings::mpi_thread_level).text) - names.begin();
    return at == 0 ? std::nullopt : std::optional(levels.at(at - 1));
  }

  void check_level() const {
    if (granted_ >= demanded().value_or(granted_)) return;
    const auto at = std::ranges::find(levels, granted_) - levels.begin();
    fail(settings::mpi_thread_level.name, " is ", read(settings::mpi_thread_level).text,
         ", but MPI grants only ", heddle::detail::thread_levels.at(at + 1));
  }

 private:
  static constexpr std::array<int, 4> levels{MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED,
                                             MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE};
  int granted_ = MPI_THREAD_SINGLE;
};

}  // namespace detail

/// Starts MPI and Kokkos, and the runtimes of the transports that rank 0's settings name, and ends
/// them. Every rank of the job makes one, first in `main`. While it lives, only rank 0 of
/// `communicator()` logs on this thread, and an exception that nothing catches ends the job.
class Runtime {
 public:
  Runtime(int& argc, char**& argv, const RuntimeOptions& options = {})
      : session_(argc, argv),
        errors_(options.report),
        world_(MPI_COMM_WORLD),
        own_(world_.split(comm::together(world_, [] { return read(settings::comm_id).integer; }))),
        node_(detail::Made("find a node's ranks",
                           [this](MPI_Comm* node) {
                             return MPI_Comm_split_type(world_.get(), MPI_COMM_TYPE_SHARED, 0,
                                                        MPI_INFO_NULL, node);
                           })),
        log_(own_.rank() == 0 ? Settings{} : Settings{{settings::log_level, 0}}) {
    comm::together(world_, [this] {
      backtraces_.emplace(world_.rank());
      session_.check_level();
    });
    detail::share_cores(node_);
    detail::share_devices(node_);
    comm::together(world_, [&] { kokkos_.emplace(argc, argv); });
    start_transports();
  }

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { errors_.abort_if_unwinding_alone(); }

  /// The ranks that have this one's HEDDLE_COMM_ID.
  const Communicator& communicator() const { return own_; }
  const Communicator& world() const { return world_; }

  /// The job's ranks on this node, whatever their HEDDLE_COMM_ID.
  const Communicator& node() const { return node_; }

  /// Reports the cause and ends the job with status 1. Any ranks may call it; if all do, with one
  /// cause, that is reported once.
  [[noreturn]] void fail(const std::string& cause) const { errors_.end_job(cause); }

 private:
  /// Plans drop a transport whose runtime any rank lacks.
  template <std::constructible_from<> Guard>
  static void try_to_start(std::optional<Guard>& guard) {
    try {
      guard.emplace();
    } catch (const Error& error) {
      logging::warn(error.what());
    }
  }

  void start_transports() {
    const SettingsScope agreed(
        comm::detail::settings_of_first_rank(world_, heddle::detail::comm_table));
    [[maybe_unused]] const comm::detail::TransportFilter filter = detail::any_filter();
    if (world_.size() == 1) return;
#ifdef HEDDLE_WITH_SHMEM
    if (filter.names("SHMEM")) {
      try_to_start(shmem_);
      const bool has_level = !shmem_ || shmem::detail::has_level_of_mpi;
      comm::together(world_, [&] {
        if (has_level || !detail::Session::demanded()) return;
        detail::fail(settings::mpi_thread_level.name, " is ", read(settings::mpi_thread_level).text,
                     ", but OpenSHMEM grants less");
      });
    }
#endif
#ifdef HEDDLE_WITH_PORTALS
    if (filter.names("PORTALS")) try_to_start(portals_);
#endif
#ifdef HEDDLE_WITH_COARRAY
    if (filter.names("CAF")) try_to_start(coarray_);
#endif
#ifdef HEDDLE_WITH_NVSHMEM
    if (filter.names("NVSHMEM")) try_to_start(nvshmem_);
#endif
  }

  // They end in the reverse order. OpenSHMEM may take MPI with it, so all that needs MPI ends
  // before.
  detail::Session session_;
#ifdef HEDDLE_WITH_SHMEM
  std::optional<shmem::Runtime> shmem_;
#endif
  mutable detail::FatalErrors errors_;
  Communicator world_, own_, node_;
  SettingsScope log_;
  std::optional<detail::Backtraces> backtraces_;
  std::optional<Kokkos::ScopeGuard> kokkos_;
#ifdef HEDDLE_WITH_PORTALS
  std::optional<portals::Runtime> portals_;
#endif
#ifdef HEDDLE_WITH_COARRAY
  std::optional<coarray::Runtime> coarray_;
#endif
#ifdef HEDDLE_WITH_NVSHMEM
  std::optional<nvshmem::Runtime> nvshmem_;
#endif
};

}  // namespace heddle::mpi
