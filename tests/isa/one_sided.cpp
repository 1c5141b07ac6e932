// A wait that is a plain spin, as some libraries' are. The lane `isa` reads what Arm's compiler
// makes of the protocol around it.
#include <heddle/comm/detail/one_sided.hpp>

namespace {

struct Spinning {
  volatile std::int64_t* signals;
  std::byte* boxes;

  std::byte* outbox() const { return boxes; }
  std::byte* inbox() const { return boxes; }
  void put(const heddle::comm::Layout::Peer&, std::int64_t, const std::byte*, std::int64_t) const {}
  void signal(std::int64_t) const {}
  void await(std::int64_t round) const {
    while (*signals < round) {
    }
  }
};

}  // namespace

std::byte first_to_arrive(void* transport) {
  return *static_cast<heddle::comm::detail::OneSided<Spinning>*>(transport)->finish();
}
