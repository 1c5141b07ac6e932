// Memory that the ranks of a node share, on Linux. A segment's file loses its name as soon as it is
// open, and peers reach it through its owner's descriptor. So a killed run leaves nothing behind.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <system_error>

#include <heddle/backends/mpi/node.hpp>
#include <heddle/comm/settings.hpp>

namespace heddle::mpi::detail {

inline std::string last_error(int number = errno) {
  return std::generic_category().message(number);
}

/// The ranks that count as this one's node.
inline Communicator node_of(const Communicator& comm) {
  const Communicator node = machine_of(comm);
  const int most =
      read(settings::node_local_mem).text == "OFF" ? 1 : read(settings::node_ranks).integer;
  return most == 0 ? node : node.split(node.rank() / most);
}

class Segments {
 public:
  /// Collective. It maps this rank's segment, and those of the node's ranks that are wanted.
  template <std::predicate<int> Wanted>
  Segments(const Communicator& comm, std::int64_t bytes, const Wanted& wanted) {
    const Communicator node = node_of(comm);
    Descriptor file;
    const Card own = comm::together(comm, [&] { return create(comm.rank(), bytes, file); });
    std::vector<Card> cards(node.size());
    succeed(
        MPI_Allgather(&own, sizeof own, MPI_BYTE, cards.data(), sizeof own, MPI_BYTE, node.get()),
        "gather");
    comm::together(comm, [&] {
      for (const Card& card : cards) {
        if (card.rank != own.rank && wanted(static_cast<int>(card.rank))) attach(card);
      }
    });
  }

  /// Null if it is not mapped here.
  std::byte* of(int rank) const {
    const auto found = mapped_.find(rank);
    return found == mapped_.end() ? nullptr : found->second.get();
  }

  int count() const { return static_cast<int>(mapped_.size()); }

 private:
  struct Card {
    std::int64_t rank, bytes, process = 0, descriptor = 0;
    std::uint64_t device = 0, inode = 0;
  };

  /// Returns the folder.
  static std::string open_nameless(bool posix, Descriptor& file) {
    std::string folder = "/dev/shm";
    if (!posix) {
      folder = "/tmp";
      for (const char* variable : {"TMP", "TMPDIR"}) {
        if (const char* value = std::getenv(variable); value && *value) folder = value;
      }
    }
    std::string path = folder + "/heddle-XXXXXX";
    file.number = mkostemp(path.data(), O_CLOEXEC);  // for this user alone
    if (file.number < 0) {
      fail("shared memory cannot be made in ", folder, " (", last_error(), "), so change ",
           settings::node_local_mem.name);
    }
    unlink(path.c_str());
    return folder;
  }

  /// A page that could not be had later would be a SIGBUS.
  static void reserve(const Descriptor& file, std::int64_t bytes, const std::string& folder) {
    struct statvfs room{};
    const bool known = fstatvfs(file.number, &room) == 0 && room.f_blocks > 0;
    int error =
        known && room.f_bavail * room.f_frsize < static_cast<std::uint64_t>(bytes) ? ENOSPC : EINTR;
    while (error == EINTR) error = posix_fallocate(file.number, 0, bytes);
    if (error == 0) return;
    fail(folder, " has no room for ", bytes, " bytes of shared memory (", last_error(error),
         "), so lower ", settings::shared_heap_size.name, " or change ",
         settings::node_local_mem.name);
  }

  Card create(int rank, std::int64_t bytes, Descriptor& file) {
    Card card{rank, bytes};
    if (const std::string kind = read(settings::node_local_mem).text; kind != "OFF") {
      reserve(file, bytes, open_nameless(kind == "POSIX", file));
      struct stat status{};
      fstat(file.number, &status);
      card = {rank, bytes, getpid(), file.number, status.st_dev, status.st_ino};
    }
    std::byte* const data = map(card, file);
    const std::int64_t page = sysconf(_SC_PAGESIZE),
                       touched = read(settings::forcetouch).integer * bytes;
    for (std::int64_t at = 0; at < touched; at += page) data[at] = {};
    return card;
  }

  /// In another container, that number may be another process's.
  void attach(const Card& card) {
    const std::string path =
        heddle::detail::concat("/proc/", card.process, "/fd/", card.descriptor);
    struct stat status{};
    Descriptor file;
    if (stat(path.c_str(), &status) == 0 && status.st_dev == card.device &&
        status.st_ino == card.inode)
      file.number = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file.number < 0) {
      fail("the shared memory of rank ", card.rank, " cannot be reached as ", path, ", so set ",
           settings::node_local_mem.name, " to OFF");
    }
    map(card, file);
  }

  std::byte* map(const Card& card, const Descriptor& file) {
    const int flags = file.number < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void* const data = mmap(nullptr, card.bytes, PROT_READ | PROT_WRITE, flags, file.number, 0);
    if (data == MAP_FAILED) {
      fail(card.bytes, " bytes cannot be mapped (", last_error(), "), so lower ",
           settings::shared_heap_size.name);
    }
    auto& held = mapped_[static_cast<int>(card.rank)];
    held.reset(static_cast<std::byte*>(data),
               [bytes = card.bytes](std::byte* at) { munmap(at, bytes); });
    return held.get();
  }

  std::map<int, std::shared_ptr<std::byte>> mapped_;
};

}  // namespace heddle::mpi::detail
