// The keys of an INI file as NASTO's users write it, with errors that name the file, section and
// key.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <heddle/core/error.hpp>

namespace solver {

inline constexpr std::size_t max_case_bytes = 1 << 24;

class Ini {
 public:
  struct Value {
    std::string text;
    bool from_command = false;
  };
  using Keys = std::map<std::string, Value, heddle::detail::AnyCase>;
  using Sections = std::map<std::string, Keys, heddle::detail::AnyCase>;

  /// `name` stands for the text in messages. A change is "section.key=value".
  Ini(std::string name, const std::string& text, const std::vector<std::string>& changes);

  const std::string& name() const { return name_; }
  const Sections& sections() const { return sections_; }

 private:
  std::string name_;
  Sections sections_;
};

/// One key, which may be absent. Without a fallback, reading an absent key is an error.
class Key {
 public:
  Key(const Ini& ini, std::string section, std::string key);

  bool given() const { return value_ != nullptr; }
  bool from_command() const { return given() && value_->from_command; }

  std::string text(const std::optional<std::string>& fallback = {}) const;
  bool flag(bool fallback) const;
  int integer(int least, int most, std::optional<int> fallback = {}) const;
  bool is_number() const;
  /// A finite one.
  double real(std::optional<double> fallback = {}) const;
  double positive(std::optional<double> fallback = {}) const;
  double not_negative(std::optional<double> fallback = {}) const;
  /// The value's place among the words.
  int choice(const std::vector<std::string>& words, std::optional<int> fallback = {}) const;

  /// As in "sod.ini: [grid] ni".
  std::string where() const;

  /// Throws, with the key's place and value before the parts.
  template <heddle::detail::Printable... Parts>
  [[noreturn]] void refuse(const Parts&... must) const {
    heddle::detail::fail(where(), given() ? " is \"" + value_->text + '"' : " is missing", ", but ",
                         must...);
  }

 private:
  const Ini* ini_;
  std::string section_, key_;
  const Ini::Value* value_ = nullptr;
};

struct Section {
  const Ini& ini;
  std::string name;

  Key operator[](const std::string& key) const { return {ini, name, key}; }
};

}  // namespace solver
