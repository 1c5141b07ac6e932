// Writes Nek field files, with the elements in ascending order, since Neko takes them as they come.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/backends/files/element_directory.hpp>
#include <heddle/backends/files/fld_fields.hpp>
#include <heddle/backends/files/fld_header.hpp>
#include <heddle/backends/files/funnel.hpp>

namespace heddle::files {

struct FldOptions {
  int word_size = 8;  ///< 4 or 8 bytes
  int files = 1;      ///< over which the output is split; as many ranks then write at once
  std::endian byte_order = std::endian::native;
};

namespace detail {

template <comm::Communicator Comm>
class FldWriter {
 public:
  /// Collective. Checks the arguments.
  FldWriter(const Comm& comm, const FldSpans& fields, const FldOptions& options)
      : comm_(comm), fields_(fields), swapped_(options.byte_order != std::endian::native) {
    header_.word_size = options.word_size;
    header_.lx = fields.lx;
    header_.dimension = fields.dimension;
    header_.time = fields.time;
    header_.step = fields.step;
    header_.files = options.files;
    comm::together(comm, [&] { check_numbers(); });
    check_agreement();
    find_groups();
    comm::together(comm, [&] { check_sizes(); });
    const ElementDirectory directory(comm, fields.labels);
    header_.all_elements = directory.size();
    check_range("the count of elements", directory.size(), 1, FldHeader::most_elements);
    check_range("files", options.files, 1,
                std::min<std::int64_t>(directory.size(), FldHeader::most_files));
    ids_ = directory.ordinals(fields.labels);
  }

  /// Collective.
  void write(const std::filesystem::path& path) const {
    Funnel out(comm_, ids_, header_.all_elements, header_.files,
               [&](int file) { return sibling_file(path, 0, file, header_.files); });
    out.write_text([&](int file) {
      FldHeader header = header_;
      header.file = file;
      header.elements = out.count(file);
      std::string text = print_fld_header(header) + "mark";
      put(&text[FldHeader::bytes], mesh::detail::nek_byte_order_mark);
      return text;
    });
    out.write_records(
        4, [&](std::int64_t e, char* to) { put(to, static_cast<std::int32_t>(ids_[e])); });
    write_groups(out, header_.points() * header_.word_size, &FldWriter::put_values);
    if (header_.dimension == 3) write_groups(out, 2 * sizeof(float), &FldWriter::put_range);
    out.commit();
  }

 private:
  using Component = NamedComponent<const std::span<const double>>;
  using Put = void (FldWriter::*)(char*, const char*, std::span<const double>) const;
  static constexpr double float_max = std::numeric_limits<float>::max();

  std::int64_t element_points() const { return std::int64_t{header_.lx} * header_.lx * header_.lx; }

  void check_numbers() const {
    check_range("lx", header_.lx, 2, FldHeader::most_points);
    check_range("dimension", header_.dimension, 2, 3);
    check_range("step", header_.step, 0, FldHeader::most_steps);
    check_range("the count of scalars", std::ssize(fields_.scalars), 0, FldHeader::most_scalars);
    if (!std::isfinite(header_.time)) fail("time must be finite, not ", header_.time);
    if (header_.word_size != 4 && header_.word_size != 8)
      fail("word_size must be 4 or 8, not ", header_.word_size);
  }

  void check_agreement() const {
    const auto agree = [&](const char* name, double value) {
      if (comm::all_reduce(comm_, value, comm::Op::min) !=
          comm::all_reduce(comm_, value, comm::Op::max))
        fail(name, " must be the same on all ranks");
    };
    agree("lx", header_.lx);
    agree("dimension", header_.dimension);
    agree("time", header_.time);
    agree("step", static_cast<double>(header_.step));
    agree("the count of scalars", static_cast<double>(fields_.scalars.size()));
    agree("word_size", header_.word_size);
    agree("files", header_.files);
    agree("byte_order", swapped_ ? 1 : 0);
  }

  /// A rank without elements has only empty arrays, so a group is present if any rank has it.
  void find_groups() {
    for (const char letter : std::string_view("XUPT")) {
      const auto arrays = group_components(fields_, letter, 0, header_.dimension);
      const bool here =
          std::ranges::any_of(arrays, [](const Component& c) { return !c.values->empty(); });
      if (comm::all_reduce(comm_, here ? 1 : 0, comm::Op::max) == 0) continue;
      header_.letters += letter;
      groups_.push_back(arrays);
    }
    header_.scalars = static_cast<int>(fields_.scalars.size());
    for (int n = 0; n < header_.scalars; ++n)
      groups_.push_back(group_components(fields_, 'S', n, header_.dimension));
    if (groups_.empty()) fail("all fields are empty");
  }

  void check_sizes() const {
    const std::size_t size = fields_.labels.size() * element_points();
    for (const auto& group : groups_) {
      for (const auto& [name, values] : group) {
        if (values->size() == size) continue;
        fail(name, " must hold lx^3 values for each of the ", fields_.labels.size(),
             " labels, which is ", size, ", not ", values->size());
      }
    }
  }

  /// `bytes` is what `encode` writes for one component of an element.
  void write_groups(Funnel<Comm>& out, std::int64_t bytes, Put encode) const {
    for (const auto& group : groups_) {
      out.write_records(bytes * std::ssize(group), [&](std::int64_t e, char* to) {
        for (const auto& [name, values] : group) {
          (this->*encode)(to, name, values->subspan(e * element_points(), header_.points()));
          to += bytes;
        }
      });
    }
  }

  template <mesh::detail::Number T>
  void put(char* to, T value) const {
    std::memcpy(to, &value, sizeof value);
    if (swapped_) std::reverse(to, to + sizeof value);
  }

  void put_values(char* to, const char* name, std::span<const double> values) const {
    for (const double value : values) {
      if (header_.word_size == 8) {
        put(to, value);
      } else if (std::isfinite(value) && std::abs(value) > float_max) {
        fail(name, " holds ", value, ", which is too large for words of 4 bytes");
      } else {
        put(to, static_cast<float>(value));
      }
      to += header_.word_size;
    }
  }

  /// The trailer's least and greatest value, by which a viewer may skip an element.
  void put_range(char* to, const char* /*name*/, std::span<const double> values) const {
    double low = float_max;
    double high = -float_max;
    for (const double value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    put(to, static_cast<float>(std::max(low, -float_max)));
    put(to + sizeof(float), static_cast<float>(std::min(high, float_max)));
  }

  Comm comm_;
  const FldSpans& fields_;
  bool swapped_;
  FldHeader header_;
  std::vector<std::vector<Component>> groups_;
  std::vector<std::int64_t> ids_;
};

}  // namespace detail
}  // namespace heddle::files
