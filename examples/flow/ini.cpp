#include "flow/ini.hpp"

#include <algorithm>
#include <boost/property_tree/ini_parser.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

#include <heddle/core/log.hpp>

namespace solver {
namespace {

using heddle::detail::fail;
using heddle::detail::lower_case;
using heddle::detail::trim;

/// A comment starts at ; or !, or at a # that follows a blank. Quotes hide those. A formula's !=
/// is known by the ? or the bracket after it.
std::string without_comment(const std::string& line) {
  char quote = 0, last = 0;
  bool after_blank = true;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if ((c == '"' || c == '\'') && last == '=') {
      quote = c;
    } else if (line.compare(at, 2, "!=") == 0 && line.find('=') < at &&
               line.find_first_of("?)", at) != std::string::npos) {
      ++at;
    } else if (c == ';' || c == '!' || (c == '#' && after_blank)) {
      return line.substr(0, at);
    }
    after_blank = c == ' ' || c == '\t';
    if (!after_blank) last = c;
  }
  return line;
}

/// Turns NASTO's dialect into plain INI, line for line.
std::string plain(const std::string& name, std::string text) {
  if (text.find('\0') != std::string::npos) fail(name, " must be text in ASCII or UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines;
  std::optional<std::size_t> last_key;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) {
    const std::string content(trim(without_comment(line)));
    lines.push_back(content.empty() ? "" : line);
    if (content.starts_with('[')) {
      last_key.reset();
    } else if (content.find('=') != std::string::npos) {
      last_key = lines.size() - 1;
    } else if (!content.empty() && last_key) {
      heddle::logging::warn(name, ": line ", lines.size(), " has no '=', and is joined to line ",
                            *last_key + 1);
      lines[*last_key] += ' ' + content;
      lines.back().clear();
    }
  }
  text.clear();
  for (const std::string& line : lines) text += without_comment(line) + '\n';
  return text;
}

std::string unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

template <class Number>
  requires std::is_arithmetic_v<Number>
std::optional<Number> number(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + text.starts_with('+'), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

Ini::Ini(std::string name, const std::string& text, const std::vector<std::string>& changes)
    : name_(std::move(name)) {
  boost::property_tree::iptree tree;
  const std::string cleaned = plain(name_, text);
  std::istringstream in(cleaned);
  try {
    boost::property_tree::read_ini(in, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    std::istringstream again(cleaned);
    std::string line;
    for (unsigned long n = 0; n < error.line(); ++n) std::getline(again, line);
    fail(name_, ": line ", error.line(), ", \"", trim(line).substr(0, 80), "\": ", error.message());
  }
  for (const auto& [section, keys] : tree) {
    if (keys.empty()) fail(name_, ": the key ", section, " must come after a [section]");
    for (const auto& [key, value] : keys) sections_[section][key] = {unquoted(value.data())};
  }
  for (const std::string& change : changes) {
    const auto dot = change.find('.'), equals = change.find('=');
    if (equals == std::string::npos || dot > equals)
      fail("--set takes SECTION.KEY=VALUE, but has \"", change, '"');
    const std::string section(trim(change.substr(0, dot))),
        key(trim(change.substr(dot + 1, equals - dot - 1)));
    sections_[section][key] = {unquoted(change.substr(equals + 1)), true};
  }
}

Key::Key(const Ini& ini, std::string section, std::string key)
    : ini_(&ini), section_(std::move(section)), key_(std::move(key)) {
  const auto keys = ini.sections().find(section_);
  if (keys != ini.sections().end() && keys->second.contains(key_)) value_ = &keys->second.at(key_);
}

std::string Key::where() const {
  return ini_->name() + ": [" + section_ + "] " + key_ + (from_command() ? ", from --set," : "");
}

std::string Key::text(const std::optional<std::string>& fallback) const {
  if (!given() && fallback) return *fallback;
  if (!given() || value_->text.empty()) refuse("must be given");
  return value_->text;
}

bool Key::flag(bool fallback) const {
  if (!given()) return fallback;
  std::string word = lower_case(value_->text);
  std::erase(word, '.');
  if (word != "true" && word != "t" && word != "false" && word != "f")
    refuse("must be .true. or .false.");
  return word[0] == 't';
}

int Key::integer(int least, int most, std::optional<int> fallback) const {
  const auto value = given() ? number<int>(value_->text) : fallback;
  if (!value || *value < least || *value > most) {
    if (least == most) refuse("must be ", least);
    refuse("must be an integer from ", least, " to ", most);
  }
  return *value;
}

bool Key::is_number() const { return given() && number<double>(value_->text); }

double Key::real(std::optional<double> fallback) const {
  const auto value = given() ? number<double>(value_->text) : fallback;
  if (!value || !std::isfinite(*value)) refuse("must be a number, such as 1.5e-3");
  return *value;
}

double Key::positive(std::optional<double> fallback) const {
  if (real(fallback) <= 0) refuse("must be positive");
  return real(fallback);
}

double Key::not_negative(std::optional<double> fallback) const {
  if (real(fallback) < 0) refuse("must not be negative");
  return real(fallback);
}

int Key::choice(const std::vector<std::string>& words, std::optional<int> fallback) const {
  if (!given() && fallback) return *fallback;
  const auto found = std::ranges::find(words, given() ? lower_case(value_->text) : "");
  if (found == words.end()) refuse("must be one of ", heddle::detail::join(words));
  return static_cast<int>(found - words.begin());
}

}  // namespace solver
