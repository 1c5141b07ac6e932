#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include <heddle/mesh/distribute.hpp>
#include <heddle/mesh/parallel/part.hpp>
#include <heddle/mesh/read.hpp>

namespace heddle::mesh {
namespace detail {

/// The file, opened by this rank, if ranks can read it together.
class SharedFile {
 public:
  SharedFile(const std::filesystem::path& path, std::int64_t whole_up_to)
      : forced_(whole_up_to == 0) {
    try {
      Input& input = input_.emplace(path);
      const std::string stamp = std::to_string(input.size()) + input.head(4096);
      const Format format = format_of(input, path);
      if (format != Format::re2 && format != Format::nmsh) return;
      if (format == Format::re2) reader_.emplace(std::in_place_type<Re2Reader>, input);
      if (format == Format::nmsh) reader_.emplace(std::in_place_type<NmshReader>, input);
      const auto suits = [&](const auto& reader) {
        return reader.dimension() == 3 && reader.elements() > whole_up_to;
      };
      if (reader_ && std::visit(suits, *reader_)) stamp_ = stamp;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): rank 0 then reads it alone
    }
  }

  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  /// Collective. Nothing, unless every rank has such a file with rank 0's length and start.
  template <comm::Communicator Comm>
  std::optional<Mesh> read(const Comm& comm) {
    const bool same = broadcast(comm, stamp_) == stamp_ && !stamp_.empty();
    if (comm::all_reduce(comm, same ? 1 : 0, comm::Op::min) == 0 || !reader_) return std::nullopt;
    // Rank 0 would hold most of a thin periodic mesh anyway, and with more beside it.
    const auto read = [&](auto& reader) {
      return detail::read_part(comm, reader, reader.elements() / (forced_ ? 1 : 2));
    };
    return std::visit(read, *reader_);
  }

 private:
  bool forced_;
  std::optional<Input> input_;
  std::optional<std::variant<Re2Reader, NmshReader>> reader_;
  std::string stamp_;
};

}  // namespace detail

/// Collective. This rank's subset of a file's mesh. If it is a solid .re2 or .nmsh mesh of more
/// than `whole_up_to` elements that all ranks can see, they read it together and bisect it, and
/// none holds all of it. Otherwise this is `distribute` of `read`, with the partitioner.
template <comm::Communicator Comm, Partitioner Cut = decltype(&bisect)>
Mesh read_part(const Comm& comm, const std::filesystem::path& path,
               const Cut& partitioner = &bisect, std::int64_t whole_up_to = 100'000) {
  if (comm.size() > 1) {
    std::optional<Mesh> part = detail::naming_file(
        "read the mesh", path, [&] { return detail::SharedFile(path, whole_up_to).read(comm); });
    if (part) return std::move(*part);
  }
  return distribute(comm, [&] { return read(path); }, partitioner);
}

}  // namespace heddle::mesh
