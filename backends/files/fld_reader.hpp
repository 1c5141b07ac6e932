// Reads Nek field files. The ranks share out the files' lists of ids, and then each fetches its own
// elements.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <heddle/backends/files/element_directory.hpp>
#include <heddle/backends/files/fld_fields.hpp>
#include <heddle/backends/files/fld_header.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::files::detail {

/// One file, whose size has been found to suit its header.
class FldFile {
 public:
  explicit FldFile(const std::filesystem::path& path)
      : input_(path), header_(parse_fld_header(input_.head(FldHeader::bytes))) {
    input_.seek(FldHeader::bytes);
    input_.read_nek_byte_order();
    input_.checked_count(header_.elements, header_.element_bytes(), "elements");
  }

  const FldHeader& header() const { return header_; }

  std::int64_t id(std::int64_t position) {
    input_.seek(first_id + 4 * position);
    return input_.binary<std::int32_t>();
  }

  /// One component of an element, in a group of `count` that has `before` components before it.
  void read(std::int64_t position, int before, int count, int component, std::span<double> values) {
    const std::int64_t block = header_.elements * before + position * count + component;
    input_.seek(first_id + 4 * header_.elements + block * header_.points() * header_.word_size);
    const std::span<double> stored = values.first(header_.points());
    if (header_.word_size == 4) {
      input_.binary_array<float>(stored);
    } else {
      input_.binary_array<double>(stored);
    }
    for (std::size_t n = stored.size(); n < values.size(); ++n)
      values[n] = values[n - stored.size()];
  }

 private:
  static constexpr std::int64_t first_id = FldHeader::bytes + 4;

  mesh::detail::Input input_;
  FldHeader header_;
};

template <comm::Communicator Comm>
class FldReader {
 public:
  /// Collective.
  FldReader(const Comm& comm, std::filesystem::path path)
      : comm_(comm),
        path_(std::move(path)),
        header_(comm::together(comm, [&] { return FldFile(path_).header(); })) {
    comm::together(comm, [&] {
      for (int file = comm.rank(); file < header_.files; file += comm.size()) read_ids(file);
    });
  }

  /// Those of the files that this rank has listed, in ascending order.
  std::vector<std::int64_t> sorted_ids() const {
    std::vector<std::int64_t> ids = ids_;
    std::ranges::sort(ids);
    return ids;
  }

  /// Collective.
  Fld read(std::span<const std::int64_t> labels) const {
    const std::vector<std::int64_t> places = locate(labels);
    return comm::together(comm_, [&] {
      Fld fields{header_.lx,
                 header_.dimension,
                 header_.time,
                 header_.step,
                 {labels.begin(), labels.end()}};
      fields.scalars.resize(header_.scalars);
      std::vector<std::int64_t> order(places.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::int64_t e) { return places[e]; });
      for (auto first = order.begin(); first != order.end();) {
        const auto file = static_cast<int>(places[*first] / per_file);
        const auto end = std::find_if(first, order.end(),
                                      [&](std::int64_t e) { return places[e] / per_file != file; });
        with_file(file, [&](FldFile& in) { read_elements(in, {first, end}, places, fields); });
        first = end;
      }
      if (header_.dimension == 2) fields.w.resize(fields.u.size());
      return fields;
    });
  }

 private:
  /// An element's place is its position in its file, plus this times the file's number.
  static constexpr std::int64_t per_file = FldHeader::most_elements;

  template <std::invocable<FldFile&> Work>
  void with_file(int file, const Work& work) const {
    const std::filesystem::path path = sibling_file(path_, header_.file, file, header_.files);
    try {
      FldFile in(path);
      FldHeader expected = header_;
      expected.elements = in.header().elements;
      if (header_.files > 1) expected.file = file;
      if (in.header() != expected) fail("its header is that of another output");
      work(in);
    } catch (const Error& cause) {
      if (path == path_) throw;
      fail("its part '", path.string(), "' cannot be used: ", cause.what());
    }
  }

  void read_ids(int file) {
    with_file(file, [&](FldFile& in) {
      for (std::int64_t position = 0; position < in.header().elements; ++position) {
        ids_.push_back(in.id(position));
        places_.push_back(file * per_file + position);
      }
    });
  }

  /// Labels that the file lacks stand for their ordinals, if there is one for each of its elements.
  std::vector<std::int64_t> locate(std::span<const std::int64_t> labels) const {
    const ElementDirectory directory(comm_, ids_, places_);
    if (directory.size() != header_.all_elements) {
      fail("it declares ", header_.all_elements, " elements in all, but there are ",
           directory.size());
    }
    const auto sum = [&](std::int64_t count) {
      return std::llround(comm::all_reduce(comm_, static_cast<double>(count), comm::Op::add));
    };
    std::vector<std::int64_t> places = directory.values(labels);
    if (sum(std::ranges::count(places, directory.absent)) > 0 &&
        sum(std::ssize(labels)) == directory.size()) {
      places = directory.values(ElementDirectory(comm_, labels).ordinals(labels));
    }
    comm::together(comm_, [&] {
      const auto missing = std::ranges::find(places, directory.absent);
      if (missing == places.end()) return;
      fail("element ", labels[missing - places.begin()], " is not among its ", directory.size());
    });
    return places;
  }

  void read_elements(FldFile& in, std::span<const std::int64_t> elements,
                     std::span<const std::int64_t> places, Fld& fields) const {
    const std::int64_t points = std::int64_t{header_.lx} * header_.lx * header_.lx;
    int before = 0;
    int scalar = 0;
    for (const char letter : header_.groups()) {
      const auto arrays =
          group_components(fields, letter, letter == 'S' ? scalar++ : 0, header_.dimension);
      const int count = header_.components(letter);
      if (letter != 'P' || !header_.gauss_pressure) {
        for (const auto& array : arrays) array.values->resize(places.size() * points);
        for (const std::int64_t e : elements) {
          for (int c = 0; c < count; ++c) {
            in.read(places[e] % per_file, before, count, c,
                    std::span(*arrays[c].values).subspan(e * points, points));
          }
        }
      }
      before += count;
    }
  }

  Comm comm_;
  std::filesystem::path path_;
  FldHeader header_;
  std::vector<std::int64_t> ids_, places_;
};

}  // namespace heddle::files::detail
