// NCCL, which is RCCL on HIP: sends and receives on the space's stream. Link heddle::nccl.
#pragma once

#include <vector>

#include <heddle/backends/mpi/two_sided.hpp>
#include <heddle/backends/nccl/communicators.hpp>

namespace heddle::nccl::detail {

using comm::Layout;

/// cudaStream_t or hipStream_t, as the last argument of ncclSend.
template <std::copyable Stream>
Stream stream_type(ncclResult_t (*)(const void*, std::size_t, ncclDataType_t, int, ncclComm_t,
                                    Stream));

/// The stream orders packing, messages and unpacking, so the host never waits.
class Transport {
 public:
  Transport(const mpi::Communicator& comm, const Layout& layout, const comm::Memory& memory)
      : buffers_(comm, layout, memory),
        peers_(layout.peers),
        stream_(static_cast<Stream>(memory.stream)),
        nccl_(Communicators::of(comm, memory.stream)) {}

  std::byte* send_buffer() const { return buffers_.out.get(); }

  /// As one group, or each send would wait for a receive behind it.
  void start(std::int64_t item_bytes) const {
    succeed(ncclGroupStart(), "start a group");
    for (const Layout::Peer& peer : peers_) {
      if (peer.send > 0) {
        succeed(ncclSend(buffers_.out.get() + peer.send_at * item_bytes, peer.send * item_bytes,
                         ncclUint8, peer.rank, nccl_, stream_),
                "send");
      }
      if (peer.receive > 0) {
        succeed(ncclRecv(buffers_.in.get() + peer.receive_at * item_bytes,
                         peer.receive * item_bytes, ncclUint8, peer.rank, nccl_, stream_),
                "receive");
      }
    }
    succeed(ncclGroupEnd(), "end a group");
  }

  const std::byte* finish() const { return buffers_.in.get(); }

 private:
  using Stream = decltype(stream_type(ncclSend));

  comm::detail::BufferPair buffers_;
  std::vector<Layout::Peer> peers_;
  Stream stream_;
  ncclComm_t nccl_;
};

inline comm::TransportFactory<mpi::Communicator> offer(const comm::Memory& memory) {
  auto made = comm::offer<Transport, mpi::Communicator>("NCCL", comm::Buffers::stream);
  if (!memory.on_device) made.candidate.unsupported_reason = "it needs a GPU's execution space";
  return made;
}

}  // namespace heddle::nccl::detail
