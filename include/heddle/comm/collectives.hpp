// What any communicator can do with its all_reduce.
#pragma once

#include <concepts>
#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <heddle/comm/communicator.hpp>
#include <heddle/core/error.hpp>

namespace heddle::comm {

/// The sum, product, minimum or maximum of all ranks' values.
template <Communicator Comm>
double all_reduce(const Comm& comm, double value, Op op) {
  comm.all_reduce(std::span(&value, 1), op);
  return value;
}

namespace detail {

template <Communicator Comm>
void barrier(const Comm& comm) {
  all_reduce(comm, 0, Op::max);
}

/// The short text of the lowest rank that has one, on all ranks. `from` gets that rank.
template <Communicator Comm>
std::optional<std::string> first_text(const Comm& comm, const std::optional<std::string>& text,
                                      int& from) {
  from = static_cast<int>(-all_reduce(comm, text ? -comm.rank() : -comm.size(), Op::max));
  if (from == comm.size()) return std::nullopt;
  std::vector<double> letters;
  if (text && comm.rank() == from) letters.assign(text->begin(), text->end());
  letters.resize(
      static_cast<std::size_t>(all_reduce(comm, static_cast<double>(letters.size()), Op::max)));
  comm.all_reduce(letters, Op::add);
  return std::string(letters.begin(), letters.end());
}

template <Communicator Comm>
Comm duplicate(const Comm& comm) {
  if constexpr (requires { comm.duplicate(); }) {
    return comm.duplicate();
  } else {
    return comm;
  }
}

}  // namespace detail

/// Collective. Runs `work`, which must not communicate, and returns its result. If it throws on any
/// rank, all throw an Error with the message of the lowest such rank.
template <Communicator Comm, std::invocable Work>
auto together(const Comm& comm, const Work& work) {
  using Result = std::invoke_result_t<Work>;
  if constexpr (std::same_as<Comm, SingleProcess>) {
    return work();
  } else if constexpr (std::is_void_v<Result>) {
    std::optional<std::string> fault;
    try {
      work();
    } catch (const std::exception& error) {
      fault = error.what();
    }
    int from = 0;
    fault = detail::first_text(comm, fault, from);
    if (fault && from == 0) heddle::detail::fail(*fault);
    if (fault) heddle::detail::fail("on rank ", from, ", ", *fault);
  } else {
    std::optional<Result> result;
    together(comm, [&] { result.emplace(work()); });
    return Result(std::move(*result));  // NOLINT(bugprone-unchecked-optional-access)
  }
}

}  // namespace heddle::comm
