// What Heddle uses of NCCL, on MPI_COMM_WORLD and the host's memory. It counts its communicators.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
enum ncclResult_t { ncclSuccess };
enum ncclDataType_t { ncclUint8 };
using ncclComm_t = int*;

struct ncclUniqueId {
  char bytes[128];
};

namespace pretend_nccl {
inline int made = 0;
inline std::vector<MPI_Request> group;
}  // namespace pretend_nccl

inline const char* ncclGetErrorString(ncclResult_t) { return "no error"; }
inline ncclResult_t ncclGetUniqueId(ncclUniqueId*) { return ncclSuccess; }

inline ncclResult_t ncclCommInitRank(ncclComm_t* comm, int, ncclUniqueId, int) {
  *comm = new int(++pretend_nccl::made);
  return ncclSuccess;
}

inline ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  delete comm;
  return ncclSuccess;
}

inline ncclResult_t ncclCommAbort(ncclComm_t comm) { return ncclCommDestroy(comm); }
inline ncclResult_t ncclGroupStart() { return ncclSuccess; }

inline ncclResult_t ncclGroupEnd() {
  auto& requests = pretend_nccl::group;
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
  return ncclSuccess;
}

inline ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t, int peer,
                             ncclComm_t, void*) {
  MPI_Isend(from, static_cast<int>(count), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
            &pretend_nccl::group.emplace_back());
  return ncclSuccess;
}

inline ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t, int peer, ncclComm_t,
                             void*) {
  MPI_Irecv(to, static_cast<int>(count), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
            &pretend_nccl::group.emplace_back());
  return ncclSuccess;
}
// NOLINTEND(readability-identifier-naming)
