#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <ios>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

#include <heddle/core/text.hpp>
#include <heddle/mesh/detail/hexahedron.hpp>

namespace heddle::mesh::detail {

using heddle::detail::trim;

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <Number T>
T swap_bytes(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

/// The number that is all of the text, outer spaces aside.
template <Number T>
std::optional<T> parse(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value);
  return error == std::errc{} && end == first + text.size() ? std::optional(value) : std::nullopt;
}

/// The start of some text from a file, quoted and fit for a message.
inline std::string excerpt(std::string_view text) {
  std::string result(text.substr(0, 32));
  std::replace_if(result.begin(), result.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + result + "'";
}

inline constexpr float nek_byte_order_mark = 6.54321F;

/// One of several readers of a file, each of which takes a stretch of every list.
struct Share {
  int reader = 0, readers = 1;

  std::int64_t first(std::int64_t count) const { return count * reader / readers; }
  std::int64_t end(std::int64_t count) const { return count * (reader + 1) / readers; }
};

/// A file that is read as text or as binary. Reading past its end throws.
class Input {
 public:
  explicit Input(const std::filesystem::path& path) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (status.type() == std::filesystem::file_type::not_found) fail("the file does not exist");
    if (is_directory(status)) fail("it is a directory");
    if (!error && !is_regular_file(status)) fail("it is not a regular file");
    size_ = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
    left_ = size_;
    if (error || !file_.open(path, std::ios::in | std::ios::binary)) {
      fail("the file cannot be opened");
    }
    if (left_ == 0) fail("the file is empty");
  }

  bool swapped = false;  ///< whether binary numbers have the other byte order

  std::int64_t size() const { return size_; }
  bool at_end() const { return left_ == 0; }
  std::int64_t line_number() const { return line_number_; }

  /// The first bytes, without moving on.
  std::string head(std::int64_t count) {
    std::string text = bytes(std::min(count, left_));
    seek(0);
    return text;
  }

  /// Goes on from a byte within the file.
  void seek(std::int64_t offset) {
    if (offset == size_ - left_) return;
    if (offset > size_ || file_.pubseekpos(offset) != offset) truncated();
    left_ = size_ - offset;
  }

  std::string bytes(std::int64_t count) {
    std::string text(count, '\0');
    take(text.data(), count);
    return text;
  }

  template <Number T>
  T binary() {
    std::array<char, sizeof(T)> raw;
    take(raw.data(), sizeof(T));
    return decode<T>(raw.data());
  }

  /// Fills `values` from as many numbers of type T.
  template <std::floating_point T>
  void binary_array(std::span<double> values) {
    text_.resize(values.size() * sizeof(T));
    take(text_.data(), std::ssize(text_));
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = decode<T>(&text_[n * sizeof(T)]);
  }

  /// Sets `swapped` by the float 6.54321, with which Nek5000's files start their binary part.
  void read_nek_byte_order() {
    const auto is_mark = [](float value) { return std::abs(value - nek_byte_order_mark) < 1e-4F; };
    const auto mark = binary<float>();
    swapped = !is_mark(mark);
    if (swapped && !is_mark(swap_bytes(mark))) fail("the byte-order mark is damaged");
  }

  /// Returns `count` if the rest of the file has room for so many records of at least `size` bytes.
  std::int64_t checked_count(std::int64_t count, std::int64_t size, std::string_view what) const {
    if (count < 0) fail("the file is damaged: it declares ", count, " ", what);
    if (count > left_ / size) {
      fail("the file is truncated or damaged: it is too short for the ", count, " ", what,
           " that it declares");
    }
    return count;
  }

  /// Calls read(n) at each of a share's records, of `size` bytes each, and goes on behind the last
  /// of all `count`.
  template <std::invocable<std::int64_t> Read>
  void each_record(Share share, std::int64_t count, std::int64_t size, std::string_view what,
                   const Read& read) {
    const std::int64_t start = size_ - left_;
    seek(start + share.first(checked_count(count, size, what)) * size);
    for (std::int64_t n = share.first(count); n < share.end(count); ++n) read(n);
    seek(start + count * size);
  }

  /// Skips white space, and returns whether anything follows.
  bool skip_blanks() {
    while (!at_end() && is_blank(file_.sgetc())) next();
    return !at_end();
  }

  /// The next run of characters that are not blank. It is valid until the next read.
  std::string_view word() {
    if (!skip_blanks()) truncated();
    text_.clear();
    while (!at_end() && !is_blank(file_.sgetc())) keep(next());
    return text_;
  }

  /// The rest of the line. It is valid until the next read.
  std::string_view untrimmed_line() {
    text_.clear();
    for (char c = next(); !ends_line(c); c = at_end() ? '\n' : next()) keep(c);
    return text_;
  }

  std::string_view line() { return trim(untrimmed_line()); }

  [[noreturn]] static void truncated() { fail("the file is truncated"); }

 private:
  static bool is_blank(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  /// For the character just read.
  bool ends_line(int c) { return c == '\n' || (c == '\r' && file_.sgetc() != '\n'); }

  template <Number T>
  T decode(const char* bytes) const {
    std::array<char, sizeof(T)> raw;
    std::copy_n(bytes, sizeof(T), raw.begin());
    if (swapped) std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
  }

  void take(char* out, std::int64_t count) {
    if (count > left_ || file_.sgetn(out, count) != count) truncated();
    left_ -= count;
  }

  char next() {
    const int c = file_.sbumpc();
    if (at_end() || c == std::filebuf::traits_type::eof()) truncated();
    --left_;
    if (ends_line(c)) ++line_number_;
    return static_cast<char>(c);
  }

  void keep(char c) {
    if (text_.size() < 4096) text_ += c;
  }

  std::filebuf file_;
  std::int64_t size_ = 0, left_ = 0, line_number_ = 1;
  std::string text_;
};

/// Returns work(). An error becomes "cannot ACTION 'PATH': " and its cause.
template <std::invocable Work>
auto naming_file(const char* action, const std::filesystem::path& path, const Work& work) {
  const auto refuse = [&](const std::exception& cause) {
    return Error(
        heddle::detail::concat("cannot ", action, " '", path.string(), "': ", cause.what()));
  };
  try {
    return work();
  } catch (const Error& cause) {
    throw refuse(cause);
  } catch (const std::ios_base::failure& cause) {
    throw refuse(cause);
  }
}

}  // namespace heddle::mesh::detail
