// Include <heddle/backends/mpi.hpp>, which defines `transports` too.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <span>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/detail/crystal.hpp>
#include <heddle/comm/transport.hpp>

namespace heddle::mpi {
namespace detail {

using heddle::detail::fail;

/// Each kind of message has its own.
struct Tag {
  static constexpr int parcels = 1, messages = 2, round = 3, crystal = 4, never = 5;
};

inline void succeed(int status, const char* task) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail("MPI could not ", task, ": ", text.data());
}

inline bool running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started), MPI_Finalized(&ended);
  return started && !ended;
}

inline void wait_all(std::vector<MPI_Request>& requests) {
  succeed(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
          "complete its messages");
}

/// The new communicator of make(&comm), for a Communicator to take over.
struct Made {
  template <std::invocable<MPI_Comm*> Make>
  Made(const char* task, const Make& make) {
    succeed(make(&comm), task);
  }
  MPI_Comm comm = MPI_COMM_NULL;
};

}  // namespace detail

/// A duplicate of an MPI communicator, which its copies share. Its failures are heddle::Errors.
class Communicator {
 public:
  /// Collective. The given one may be freed afterwards.
  Communicator(MPI_Comm given) {
    if (!detail::running()) detail::fail("MPI must have been started, and not yet ended");
    if (given == MPI_COMM_NULL) detail::fail("the communicator must not be MPI_COMM_NULL");
    int between_groups = 0;
    MPI_Comm_test_inter(given, &between_groups);
    if (between_groups) detail::fail("the communicator must not be an intercommunicator");
    MPI_Comm copy = MPI_COMM_NULL;
    detail::succeed(MPI_Comm_dup(given, &copy), "duplicate a communicator");
    own(copy);
  }

  Communicator(detail::Made made) { own(made.comm); }

  MPI_Comm get() const { return *comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  Communicator duplicate() const { return {get()}; }

  /// The ranks that give this colour, which is not negative, in their order.
  Communicator split(int colour) const {
    return detail::Made{"split a communicator",
                        [&](MPI_Comm* part) { return MPI_Comm_split(get(), colour, rank_, part); }};
  }

  /// MPI only advises that all ranks get the same bits. Open MPI and MPICH heed that.
  void all_reduce(std::span<double> values, comm::Op op) const {
    const std::array<MPI_Op, 4> ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
    detail::succeed(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                                  MPI_DOUBLE, ops.at(static_cast<int>(op)), get()),
                    "reduce");
  }

  /// By the crystal router, in about log2(size) messages for each rank.
  comm::Parcels all_to_all(const comm::Parcels& parcels) const {
    Words held;  // each parcel as its destination, its source, its length and its words
    comm::together(*this, [&] {
      for (const auto& [to, words] : parcels) {
        if (to < 0 || to >= size_)
          detail::fail("a parcel must go to a rank below ", size_, ", not ", to);
        held.insert(held.end(), {to, rank_, std::ssize(words)});
        held.insert(held.end(), words.begin(), words.end());
      }
    });
    // A rank that is done takes part in idle stages, which pass on any rank's lack of memory.
    auto stages = comm::detail::crystal_stages(rank_, size_);
    stages.resize(std::bit_width(size_ - 1U), {0, true, MPI_PROC_NULL, {}});
    for (const auto& stage : stages) pass_on(stage, held);
    return comm::together(*this, [&] {
      comm::Parcels arrived;
      for (auto at = held.begin(); at != held.end(); at += 3 + at[2])
        arrived[static_cast<int>(at[1])].assign(at + 3, at + 3 + at[2]);
      return arrived;
    });
  }

  void exchange(std::span<const comm::Message> messages) const {
    std::vector<MPI_Request> requests;
    for (const comm::Message& one : messages) {
      post(MPI_Irecv, one.receive, one.peer, detail::Tag::messages, requests);
      post(MPI_Isend, one.send, one.peer, detail::Tag::messages, requests);
    }
    detail::wait_all(requests);
  }

 private:
  using Words = std::vector<std::int64_t>;

  void own(MPI_Comm made) {
    comm_.reset(new MPI_Comm(made), [](MPI_Comm* comm) {
      if (detail::running()) MPI_Comm_free(comm);
      delete comm;
    });
    MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN);
    MPI_Comm_rank(made, &rank_), MPI_Comm_size(made, &size_);
  }

  /// In pieces, whose sizes an int can hold.
  template <std::copy_constructible Call, std::copy_constructible Byte>
  void post(Call call, std::span<Byte> bytes, int peer, int tag,
            std::vector<MPI_Request>& requests) const {
    constexpr std::size_t piece = 1 << 30;
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      const int count = static_cast<int>(std::min(piece, bytes.size() - at));
      detail::succeed(call(&bytes[at], count, MPI_BYTE, peer, tag, get(), &requests.emplace_back()),
                      "post a message");
    }
  }

  /// Moves the parcels that the stage forwards out of `held`.
  static Words take_leaving(const comm::detail::CrystalStage& stage, Words& held) {
    Words out;
    auto kept = held.begin();
    for (auto at = held.begin(), end = at; at != held.end(); at = end) {
      end = at + 3 + at[2];
      if (stage.forwards(static_cast<int>(at[0]))) {
        out.insert(out.end(), at, end);
      } else {
        kept = kept == at ? end : std::copy(at, end, kept);
      }
    }
    held.erase(kept, held.end());
    return out;
  }

  void pass_on(const comm::detail::CrystalStage& stage, Words& held) const {
    const Words out = comm::together(*this, [&] { return take_leaving(stage, held); });
    const auto trade = [&](std::span<const std::int64_t> sent,
                           std::array<std::span<std::int64_t>, 2> room) {
      std::vector<MPI_Request> requests;
      for (std::size_t n = 0; n < stage.from.size(); ++n)
        post(MPI_Irecv, std::as_writable_bytes(room[n]), stage.from[n], detail::Tag::parcels,
             requests);
      post(MPI_Isend, std::as_bytes(sent), stage.to, detail::Tag::parcels, requests);
      detail::wait_all(requests);
    };
    std::int64_t leaving = std::ssize(out), first = 0, second = 0;
    trade({&leaving, 1}, {std::span(&first, 1), std::span(&second, 1)});
    comm::together(*this, [&] { held.resize(held.size() + first + second); });
    trade(out, {std::span(held).last(first + second).first(first), std::span(held).last(second)});
  }

  std::shared_ptr<MPI_Comm> comm_;
  int rank_ = 0, size_ = 0;
};

/// All that this program was built with.
inline std::vector<comm::TransportFactory<Communicator>> transports(const Communicator& comm,
                                                                    const comm::Memory& memory);

}  // namespace heddle::mpi
