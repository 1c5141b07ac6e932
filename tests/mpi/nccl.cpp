// The transport NCCL on a pretended library, which shows when it makes a communicator.
#include <heddle/backends/nccl/transport.hpp>

#include "mpi/support.hpp"

namespace {

using heddle::nccl::detail::Communicators;

}  // namespace

TEST_CASE("plans on the same ranks and stream share one of NCCL's communicators") {
  const Comm all = world();
  const int next = (all.rank() + 1) % all.size(), last = (all.rank() + all.size() - 1) % all.size();
  const int before = pretend_nccl::made;
  for (const int value : {100, 200, 300}) {
    const comm::Layout ring{
        .peers = {{{next, 1, 0}}, {{last, 0, 1}}}, .send = 1, .receive = 1, .item_bytes = 8};
    heddle::nccl::detail::Transport transport(world(), ring, {});
    *reinterpret_cast<int*>(transport.send_buffer()) = value + all.rank();
    transport.start(sizeof(int));
    CHECK(*reinterpret_cast<const int*>(transport.finish()) == value + last);
  }
  CHECK(pretend_nccl::made == before + 1);

  int streams[3];
  int* const usual = Communicators::of(all, nullptr);
  int* const other = Communicators::of(all, &streams[0]);
  CHECK((other != usual && Communicators::of(world(), &streams[0]) == other));
  if (all.size() == 1) return;
  CHECK(Communicators::of(all.split(all.rank() % 2), nullptr) != usual);

  // Ranks that would take different ones, or only some of which have one, all make a new one.
  for (void* const stream : {static_cast<void*>(nullptr), static_cast<void*>(&streams[1])}) {
    const int made = pretend_nccl::made;
    Communicators::of(all, all.rank() == 0 ? &streams[0] : stream);
    CHECK(pretend_nccl::made == made + 1);
  }
}
