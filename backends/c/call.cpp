#include <cstring>
#include <utility>

#include <heddle/backends/c/call.hpp>
#include <heddle/backends/c/threads.hpp>

namespace heddle::c {
namespace {

/// What this thread's last call without a plan has left, since fresh pages can double a call's
/// time.
thread_local Scratch spare;
constexpr std::size_t largest_spare = 16 << 20;

}  // namespace

Call::Call(heddle_plan* plan, std::initializer_list<Parameter> parameters,
           const heddle_array* status, unsigned flags, unsigned allowed)
    : entered_(plan ? plan->one_call.enter("this plan") : nullptr),
      status_at_(static_cast<int>(parameters.size())),
      operands_(operands_of(parameters, status)),
      batch_(std::span(operands_).first(parameters.size() + 1)),
      own_(plan ? Scratch{} : std::exchange(spare, {})),
      scratch_(plan ? plan->scratch : own_),
      resources_{threads_for(plan ? plan->threads : 0), &scratch_.workspace} {
  if (flags & ~allowed) fail("flags holds ", flags & ~allowed, ", which this call does not take");
}

Call::~Call() {
  if (&scratch_ == &own_ && own_.workspace.size() + own_.statuses.size() <= largest_spare)
    spare = std::move(own_);
}

Call::Operands Call::operands_of(std::initializer_list<Parameter> parameters,
                                 const heddle_array* status) {
  const Parameter& lead = *parameters.begin();
  const heddle_type scalars = checked(lead.name, lead.array).type;
  if (scalars == HEDDLE_INT32) fail(lead.name, " must hold real or complex numbers, not integers");
  const bool single = scalars == HEDDLE_FLOAT32 || scalars == HEDDLE_COMPLEX64;
  const std::array types{scalars, single ? HEDDLE_FLOAT32 : HEDDLE_FLOAT64, HEDDLE_INT32};
  Operands operands;
  std::size_t at = 0;
  for (const Parameter& p : parameters)
    operands.at(at++) = {p.name, p.array, p.rank, types.at(static_cast<int>(p.holds)), p.use};
  operands.at(at) = {"status", status, 0, HEDDLE_INT32, Operand::Use::write_if_given};
  return operands;
}

ArrayRef<Status> Call::statuses_of(const Batch::Run& run) {
  if (operands_[status_at_].array) return run.get<Status>(status_at_);
  Status* const own = run.length() <= 1
                          ? &lone_status_
                          : scratch_.statuses.take<Status>(run.length() * Index{sizeof(Status)});
  return {own, 1, {run.length()}, {1}};
}

void Call::note_failures(const Batch::Run& run, const ArrayRef<Status>& statuses) {
  const Index length = run.length(), step = statuses.stride[0];
  const bool all_alike =
      length <= 1 || (step == 1 && std::memcmp(statuses.data, statuses.data + 1,
                                               (length - 1) * sizeof(Status)) == 0);
  if (length == 0 || (all_alike && statuses.data[0] == Status::ok)) return;
  for (Index at = 0; at < length; ++at) {
    const Status status = statuses.data[at * step];
    if (status == Status::ok) continue;
    if (failure_.count++ > 0 && run.place(at) > failure_.index) continue;
    failure_.index = run.place(at);
    failure_.status = static_cast<heddle_status>(status);
  }
}

heddle_error Call::outcome() const {
  using heddle::detail::concat;
  if (failure_.count == 0) return HEDDLE_OK;
  const char* const cause = heddle_status_name(failure_.status);
  if (batch_.size() == 1) return report(failure_, concat("the matrix failed: ", cause));
  return report(failure_, concat("matrix ", batch_.index_of(failure_.index), " failed: ", cause,
                                 " (", failure_.count, " of ", batch_.size(), " failed)"));
}

}  // namespace heddle::c

heddle_error heddle_plan_create(heddle_plan** plan, int threads) {
  return heddle::c::guarded([&] {
    if (!plan) heddle::detail::fail("plan must not be null");
    *plan = nullptr;
    *plan = new heddle_plan{heddle::c::checked_threads(threads), {}, {}};
  });
}

void heddle_plan_destroy(heddle_plan* plan) { delete plan; }
