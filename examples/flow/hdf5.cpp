#include "flow/hdf5.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include <heddle/backends/posix/draft.hpp>

namespace solver {
namespace {

namespace fs = std::filesystem;
using heddle::comm::together;
using heddle::detail::fail;

struct Handle {
  hid_t id;
  Handle(hid_t given) : id(given) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  /// Any call clears HDF5's account of a failure, so that is put aside.
  ~Handle() {
    const hid_t errors = H5Eget_current_stack();
    H5Idec_ref(id);
    H5Eset_current_stack(errors);
  }
  operator hid_t() const { return id; }
};

template <Stored T>
hid_t type_of() {
  return std::same_as<T, double> ? H5T_NATIVE_DOUBLE
         : sizeof(T) == 4        ? H5T_NATIVE_INT32
                                 : H5T_NATIVE_INT64;
}

/// HDF5's innermost account of its last failure.
std::string cause() {
  std::string text = "HDF5 gives no cause";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned, const H5E_error2_t* error, void* to) {
        *static_cast<std::string*>(to) = error->desc;
        return 0;
      },
      &text);
  return text.substr(0, text.find('\n'));
}

/// Calls move(array, memory, file, done) for some rows of an array at a time, since MPI counts in
/// an int.
template <std::invocable<hid_t, hid_t, hid_t, std::int64_t> Move>
herr_t in_parts(hid_t array, std::int64_t columns, std::int64_t first, std::int64_t count,
                const Move& move) {
  constexpr std::int64_t most = 1 << 27;
  const std::int64_t rows = std::max<std::int64_t>(1, most / columns);
  const Handle file = H5Dget_space(array);
  for (std::int64_t row = 0; row < count; row += rows) {
    for (std::int64_t column = 0; column < columns; column += most) {
      const std::array<hsize_t, 2> start{hsize_t(first + row), hsize_t(column)};
      const std::array<hsize_t, 2> size{hsize_t(std::min(rows, count - row)),
                                        hsize_t(std::min(most, columns - column))};
      const Handle memory = H5Screate_simple(columns > 1 ? 2 : 1, size.data(), nullptr);
      if (H5Sselect_hyperslab(file, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr) <
              0 ||
          move(array, memory, file, row * columns + column) < 0)
        return -1;
    }
  }
  return 0;
}

void sync(const fs::path& path) {
  if (const std::error_code error = heddle::detail::sync_to_disk(path))
    fail(path.string(), " cannot be written: ", error.message());
}

}  // namespace

Hdf5File::Hdf5File(const heddle::mpi::Communicator& ranks, fs::path path, bool create)
    : ranks_(ranks), path_(std::move(path)), writing_(create) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, ranks.get(), MPI_INFO_NULL);
  const std::string name = path_;
  file_ = checked(create ? H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                         : H5Fopen(name.c_str(), H5F_ACC_RDONLY, access));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

hid_t Hdf5File::checked(hid_t result) const {
  together(ranks_, [&] {
    if (result < 0)
      fail(path_.string(), " cannot be ", writing_ ? "written" : "read", ": ", cause());
  });
  return result;
}

void Hdf5File::replace(const heddle::mpi::Communicator& ranks, const fs::path& path, double bytes,
                       const std::function<void(const Hdf5File&)>& fill,
                       const std::function<void(const fs::path&)>& verify) {
  const fs::path part = path.string() + ".part", folder = fs::absolute(path).parent_path();
  const auto on_first = [&](const auto& work) {
    together(ranks, [&] {
      if (ranks.rank() == 0) work();
    });
  };
  // MPI-IO does not always report a full disk or a limit on a file's size, so the room is tried
  // first.
  on_first([&] {
    const int file = open(part.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    const int error = file < 0                                                            ? errno
                      : fallocate(file, 0, 0, static_cast<off_t>(bytes) + (1 << 14)) != 0 ? errno
                                                                                          : 0;
    if (file >= 0) close(file), fs::remove(part);
    if (error != 0 && error != EOPNOTSUPP)
      fail(path.string(), " cannot be written: ", std::generic_category().message(error));
  });
  try {
    {
      Hdf5File file(ranks, part, true);
      fill(file);
      file.checked(H5Fclose(std::exchange(file.file_, -1)));
    }
    together(ranks, [&] { sync(part); });
    if (verify) verify(part);
  } catch (const heddle::Error&) {
    std::error_code ignored;
    fs::remove(part, ignored);
    throw;
  }
  on_first([&] { fs::rename(part, path), sync(folder); });
}

template <Stored T>
void Hdf5File::set(const char* name, const std::vector<T>& values) const {
  const hsize_t size = values.size();
  const Handle space = H5Screate_simple(1, &size, nullptr);
  const Handle attribute =
      checked(H5Acreate2(file_, name, type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type_of<T>(), values.data()));
}

template <Stored T>
std::vector<T> Hdf5File::get(const char* name, std::size_t count) const {
  const Handle attribute = checked(H5Aopen(file_, name, H5P_DEFAULT)),
               space = H5Aget_space(attribute);
  if (H5Sget_simple_extent_npoints(space) != static_cast<hssize_t>(count))
    fail(path_.string(), " is damaged: its ", name, " must have ", count, " values");
  std::vector<T> values(count);
  checked(H5Aread(attribute, type_of<T>(), values.data()));
  return values;
}

bool Hdf5File::has(const char* name) const { return checked(H5Aexists(file_, name)) > 0; }

template <Stored T>
void Hdf5File::write(const std::string& name, std::int64_t rows, std::int64_t columns,
                     std::int64_t first, const std::vector<T>& own) const {
  const std::array<hsize_t, 2> size{hsize_t(rows), hsize_t(columns)};
  const Handle space = H5Screate_simple(columns > 1 ? 2 : 1, size.data(), nullptr);
  const Handle array = checked(
      H5Dcreate2(file_, name.c_str(), type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(in_parts(array, columns, first, std::ssize(own) / columns,
                   [&](hid_t id, hid_t memory, hid_t file, std::int64_t done) {
                     return H5Dwrite(id, type_of<T>(), memory, file, H5P_DEFAULT, &own[done]);
                   }));
}

std::int64_t Hdf5File::rows(const char* name, std::int64_t columns) const {
  const Handle array = checked(H5Dopen2(file_, name, H5P_DEFAULT)), space = H5Dget_space(array);
  std::array<hsize_t, H5S_MAX_RANK> size{};
  if (H5Sget_simple_extent_dims(space, size.data(), nullptr) != 2 || size[1] != hsize_t(columns))
    fail(path_.string(), " is damaged: its ", name, " must have ", columns, " columns");
  return static_cast<std::int64_t>(size[0]);
}

template <Stored T>
std::vector<T> Hdf5File::read(const char* name, std::int64_t columns, std::int64_t first,
                              std::int64_t count) const {
  if (first + count > rows(name, columns)) count = -1;
  std::vector<T> values = together(ranks_, [&] {
    if (count < 0) fail(path_.string(), " is damaged: its ", name, " has too few rows");
    return std::vector<T>(count * columns);
  });
  const Handle array = checked(H5Dopen2(file_, name, H5P_DEFAULT));
  checked(in_parts(array, columns, first, count,
                   [&](hid_t id, hid_t memory, hid_t file, std::int64_t done) {
                     return H5Dread(id, type_of<T>(), memory, file, H5P_DEFAULT, &values[done]);
                   }));
  return values;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_STORED(T)                                                                        \
  template void Hdf5File::set(const char*, const std::vector<T>&) const;                        \
  template std::vector<T> Hdf5File::get(const char*, std::size_t) const;                        \
  template void Hdf5File::write(const std::string&, std::int64_t, std::int64_t, std::int64_t,   \
                                const std::vector<T>&) const;                                   \
  template std::vector<T> Hdf5File::read(const char*, std::int64_t, std::int64_t, std::int64_t) \
      const;
// NOLINTEND(bugprone-macro-parentheses)
HEDDLE_STORED(double)
HEDDLE_STORED(std::int32_t)
HEDDLE_STORED(std::int64_t)

}  // namespace solver
