// How a job ends when a rank fails.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <thread>
#include <utility>

#include <heddle/backends/mpi/backtraces.hpp>
#include <heddle/backends/mpi/communicator.hpp>

namespace heddle::mpi::detail {

/// While it lives, an exception that nothing catches is reported and ends the job. No stack is
/// unwound for such an exception, so the failing rank does not get stuck in a plan's collective
/// destructor.
class FatalErrors {
 public:
  using Report = std::function<void(const std::string&)>;

  /// Collective.
  explicit FatalErrors(Report report)
      : report_(std::move(report)), earlier_(std::set_terminate(on_terminate)) {
    active = this;
  }

  FatalErrors(const FatalErrors&) = delete;
  FatalErrors& operator=(const FatalErrors&) = delete;

  ~FatalErrors() {
    abort_if_unwinding_alone();
    std::set_terminate(earlier_);
    active = nullptr;
  }

  /// An exception that is caught further out may end the runtimes only if every rank has one.
  void abort_if_unwinding_alone() {
    if (std::uncaught_exceptions() <= exceptions_ || all_have_failed(Way::unwinding)) return;
    abort_job("an exception has left the scope of the runtime");
  }

  [[noreturn]] void end_job(const std::string& cause) {
    std::cout.flush();
    if (!all_have_failed(Way::ending)) abort_job(cause);
    int from = 0;
    const bool like_first = comm::detail::first_text(world_, cause, from) == cause;
    const bool speaks = world_.rank() == 0 || !like_first;
    if (speaks) report_(like_first ? cause : with_rank(cause));
    Backtraces::write(cause, speaks);
    std::fflush(nullptr);
    comm::detail::barrier(world_);           // a launcher stops the others when the first has gone
    if (world_.size() == 1) MPI_Finalize();  // there may be no launcher to clear up
    std::_Exit(EXIT_FAILURE);
  }

 private:
  enum class Way { unwinding = 1, ending = 2 };
  static constexpr std::chrono::seconds patience{3};
  static inline FatalErrors* active = nullptr;

  [[noreturn]] static void on_terminate() {
    std::set_terminate(std::abort);  // if the report itself fails
    std::string cause = "std::terminate was called";
    try {
      if (const auto pending = std::current_exception()) std::rethrow_exception(pending);
    } catch (const std::exception& error) {
      cause = error.what();
    } catch (...) {
      cause = "an exception of an unknown type was thrown";
    }
    active->end_job(cause);
  }

  std::string with_rank(const std::string& cause) const {
    return heddle::detail::concat("on rank ", world_.rank(), ", ", cause);
  }

  /// Whether all others come here too, soon and in the same way.
  bool all_have_failed(Way way) {
    if (ways_ != 0) return done_ && ways_ == static_cast<int>(way);
    if (std::this_thread::get_id() != thread_ || !running()) return false;
    MPI_Request request = MPI_REQUEST_NULL;
    ways_ = static_cast<int>(way);
    if (MPI_Iallreduce(MPI_IN_PLACE, &ways_, 1, MPI_INT, MPI_BOR, world_.get(), &request) !=
        MPI_SUCCESS)
      return false;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (MPI_Test(&request, &done_, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done_ &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return all_have_failed(way);
  }

  [[noreturn]] void abort_job(const std::string& cause) const {
    report_(with_rank(cause));
    Backtraces::write(cause);
    std::fflush(nullptr);
    if (running()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    std::_Exit(EXIT_FAILURE);
  }

  Communicator world_{MPI_COMM_WORLD};  // of its own, so that no other collective matches these
  Report report_;
  std::terminate_handler earlier_;
  std::thread::id thread_ = std::this_thread::get_id();
  int exceptions_ = std::uncaught_exceptions();
  int ways_ = 0, done_ = 0;
};

}  // namespace heddle::mpi::detail
