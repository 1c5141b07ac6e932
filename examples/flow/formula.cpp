#include "flow/formula.hpp"

#include <muParser.h>

#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <regex>

namespace solver {
namespace {

struct Expression {
  mu::Parser parser;
  std::array<double, 4> values{};
};

}  // namespace

Formula::Formula(const Key& key, const std::string& variables, std::optional<double> fallback) {
  if (!key.given() || key.is_number()) {
    value_ = [number = key.real(fallback)](const Point&, double) { return number; };
    return;
  }
  constexpr std::size_t longest = 10000;
  std::string text = heddle::detail::lower_case(key.text());
  if (text.size() > longest) key.refuse("a formula may have ", longest, " characters");
  text = std::regex_replace(text, std::regex(R"(\*\*)"), "^");
  text = std::regex_replace(text, std::regex(R"(([0-9.])d([-+]?[0-9]))"), "$1e$2");
  if (std::regex_search(text, std::regex("(^|[^<>=!])=($|[^=])")))
    key.refuse("a formula compares with ==, not with =");

  const auto expression = std::make_shared<Expression>();
  mu::Parser& parser = expression->parser;
  std::vector<std::string> names;
  try {
    parser.DefineConst("pi", std::numbers::pi);
    for (const char letter : variables)
      parser.DefineVar(names.emplace_back(1, letter),
                       &expression->values.at(std::string_view("xyzt").find(letter)));
    parser.SetExpr(text);
    parser.Eval();
    if (parser.GetNumResults() != 1)
      key.refuse("must be one value, with a point before its decimals");
    varies_ = !parser.GetUsedVar().empty();
  } catch (const mu::ParserError& error) {
    key.refuse("must be a number or a formula in ", heddle::detail::join(names), ": ",
               error.GetMsg());
  }
  value_ = [expression](const Point& x, double time) {
    expression->values = {x[0], x[1], x[2], time};
    return expression->parser.Eval();
  };
  if (!varies_ && !std::isfinite(value_({}, 0))) key.refuse("must be finite");
}

}  // namespace solver
