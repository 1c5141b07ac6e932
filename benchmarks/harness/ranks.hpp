// Contests on two ranks. Rank 0 holds them, and has the other do its part of each turn.
#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <chrono>
#include <iostream>
#include <memory>
#include <thread>

#include "harness/contest.hpp"

namespace bench {

using Work = std::function<void()>;

/// What both ranks do on rank 0's word. Both list the same work in the same order.
class Orders {
 public:
  Work both(const Work& work) {
    listed_.push_back(work);
    return [this, n = static_cast<int>(listed_.size()) - 1] { tell(n), run(n); };
  }

  std::size_t size() const { return listed_.size(); }
  void keep(std::size_t count) { listed_.resize(count); }
  static void dismiss() { tell(-1); }

  void follow() {
    for (int n = 0; (n = tell(0)) >= 0;) run(n);
  }

 private:
  void run(int n) const {
    const Work copy = listed_[n];  // it may change the list
    copy();
  }

  /// A rank that waits sleeps, so that it does not slow a turn of the other alone. Its naps grow
  /// with the wait, since short ones take a quarter of a virtual core from the other's second
  /// thread. A barrier then puts them in step, at a cost to every side that is small beside a turn.
  static int tell(int n) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) {
      const auto waited = std::chrono::steady_clock::now() - start;
      std::this_thread::sleep_for(std::chrono::microseconds(20) + waited / 200);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return n;
  }

  std::vector<Work> listed_;
};

inline Orders orders;
/// Both ranks make the contest, and free it when rank 0 lets go of it.
inline void add_on_both(const std::string& name, const std::function<Contest()>& make,
                        const std::map<std::string, double>& targets) {
  static Contest made;
  static std::size_t lasting;
  const Work make_both = orders.both([=] { lasting = orders.size(), made = make(); });
  const Work free_both = orders.both([] { made = {}, orders.keep(lasting); });
  const auto lead = [=] {
    make_both();
    Contest contest = made;
    const std::shared_ptr<void> end(nullptr, [=](void*) { free_both(); });
    contest.heddle.check = [end, check = contest.heddle.check] { check(); };
    return contest;
  };
  add_case(name, lead, targets);
}

/// As `run_cases`, between MPI's start and end. The second rank has one thread.
inline int run_on_two_ranks(int argc, char** argv, int threads, const Unit& unit,
                            const Work& add_cases) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  add_cases();
  if (ranks != 2) {
    if (rank == 0) std::cerr << argv[0] << " needs 2 ranks, but has " << ranks << '\n';
    status = 1;
  } else if (rank == 0) {
    status = run_cases(argc, argv, threads, unit);
    orders.dismiss();
  } else {
    setenv("KOKKOS_NUM_THREADS", "1", 1), setenv("HEDDLE_LOG_LEVEL", "0", 1);
    int program_name_only = 1;
    const Kokkos::ScopeGuard kokkos(program_name_only, argv);
    orders.follow();
  }
  MPI_Finalize();
  return status;
}

}  // namespace bench
