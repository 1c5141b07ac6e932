// Nek field files, such as run0.f00001, which Nek5000, nekRS, Neko and ParaView read. Needs no
// Kokkos.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include <heddle/backends/files/fld_index.hpp>
#include <heddle/backends/files/fld_reader.hpp>
#include <heddle/backends/files/fld_writer.hpp>

namespace heddle::files {

/// Collective. Reads the elements with this rank's labels, in their order. `path` is any one file
/// of the output; every rank must be able to open them. An error is thrown on every rank.
template <comm::Communicator Comm>
Fld read_fld(const Comm& comm, const std::filesystem::path& path,
             std::span<const std::int64_t> labels) {
  return mesh::detail::naming_file("read the fields", path,
                                   [&] { return detail::FldReader(comm, path).read(labels); });
}

inline Fld read_fld(const std::filesystem::path& path, std::span<const std::int64_t> labels) {
  return read_fld(comm::SingleProcess(), path, labels);
}

/// Reads all elements, in ascending order of their labels.
inline Fld read_fld(const std::filesystem::path& path) {
  return mesh::detail::naming_file("read the fields", path, [&] {
    const detail::FldReader reader(comm::SingleProcess(), path);
    return reader.read(reader.sorted_ids());
  });
}

/// Collective. Writes all ranks' elements, numbered from 1 in ascending order of their labels.
/// `path` is the first file of the output. Earlier files are replaced only once all the new ones
/// are whole. An error is thrown on every rank.
template <comm::Communicator Comm>
void write_fld(const Comm& comm, const std::filesystem::path& path, const FldSpans& fields,
               const FldOptions& options = {}) {
  mesh::detail::naming_file("write the fields", path,
                            [&] { detail::FldWriter(comm, fields, options).write(path); });
}

inline void write_fld(const std::filesystem::path& path, const FldSpans& fields,
                      const FldOptions& options = {}) {
  write_fld(comm::SingleProcess(), path, fields, options);
}

}  // namespace heddle::files
