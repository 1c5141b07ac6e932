// A value of a case that may depend on the place and the time.
#pragma once

#include <functional>

#include <heddle/core/values.hpp>

#include "flow/ini.hpp"

namespace solver {

/// Copies share a parser, so one thread may call them.
class Formula {
 public:
  using Point = heddle::detail::Triple<double>;

  /// A number, or an expression in the variables, each a letter of "xyzt".
  Formula(const Key& key, const std::string& variables, std::optional<double> fallback = {});

  bool varies() const { return varies_; }

  double operator()(const Point& x, double time = 0) const { return value_(x, time); }

 private:
  std::function<double(const Point&, double)> value_;
  bool varies_ = false;
};

}  // namespace solver
