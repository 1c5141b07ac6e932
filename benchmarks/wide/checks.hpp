// A case's matrices, and whether a side's results for one of them are right.
#pragma once

#include <vector>

#include "common/dense.hpp"
#include "wide/case.hpp"

namespace bench::wide {

using examples::Dense;

struct Inputs {
  Dense a, b;
};

struct Outputs {
  Dense x, y;
  std::vector<double> w;
};

/// Of matrix `number` of the batch. ormqr's B is left as zeros.
Inputs inputs_of(const Case& c, int number, examples::Precision precision);

/// Throws heddle::Error unless they are.
void check(const Case& c, const Inputs& in, const Outputs& out, examples::Precision precision);

/// Heddle's side. `run` does the batch; `clear` sets its results to zero, and `read` gives them.
struct Side {
  std::string name;
  std::function<void()> run, clear;
  std::function<Outputs(int number)> read;
};

/// `all` holds the batch, one matrix after another.
template <class N>
  requires std::is_object_v<N>
Side by_heddle(const Case& c, const Arrays<N>& all);

}  // namespace bench::wide
