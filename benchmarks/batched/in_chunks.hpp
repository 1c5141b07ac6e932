// A peer's batched routine on as much of a batch at once as it takes.
#pragma once

#include <exception>
#include <iostream>

#include <heddle/core/text.hpp>

#include "batched/problem.hpp"

namespace bench {

template <Number N>
using Solve = std::function<void(const Problem<N>&)>;

/// prepare(chunk) gives a routine for problems of at most that many matrices, and prove(run) throws
/// if it fails. A routine may refuse a long batch, or want more memory than there is, so chunks are
/// halved until it works. If it never does, stderr says why.
template <Number N, std::invocable<const Problem<N>&> Prepare,
          std::invocable<const std::function<void()>&> Prove>
void add_in_chunks(Ways& ways, const std::string& name, const Problem<N>& p, const Prepare& prepare,
                   const Prove& prove) {
  for (Index chunk = p.count;; chunk = (chunk + 1) / 2) {
    try {
      const std::function<void()> run = [p, chunk, solve = Solve<N>(prepare(p.part(0, chunk)))] {
        for (Index first = 0; first < p.count; first += chunk)
          solve(p.part(first, std::min(chunk, p.count - first)));
      };
      prove(run);
      ways.emplace_back(
          chunk == p.count ? name : heddle::detail::concat(name, " in chunks of ", chunk), run);
      return;
    } catch (const std::exception& error) {
      // Shorter chunks would only time the launches.
      if (chunk > 16) continue;
      std::cerr << "without " << name << ": " << error.what() << '\n';
      return;
    }
  }
}

}  // namespace bench
