// The little of HDF5 that a flow needs: numbers as attributes, and arrays that ranks share in runs.
// Every call is collective, and fails on all ranks or none.
#pragma once

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <functional>
#include <system_error>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/comm/collectives.hpp>

namespace heddle::hdf5::detail {

using heddle::detail::concat;
using heddle::detail::fail;

template <class T>
concept Stored = std::same_as<T, double> || std::same_as<T, float> ||
                 std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t>;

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

/// While it lasts, HDF5 prints no errors of its own.
class Silence {
 public:
  Silence() {
    H5Eget_auto2(H5E_DEFAULT, &print_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence() { H5Eset_auto2(H5E_DEFAULT, print_, data_); }

 private:
  H5E_auto2_t print_ = nullptr;
  void* data_ = nullptr;
};

template <Stored T>
hid_t type_of() {
  if (std::floating_point<T>) return sizeof(T) == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  return sizeof(T) == 4 ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64;
}

/// HDF5's innermost account of its last failure.
inline std::string cause() {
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

inline void sync(const std::filesystem::path& path) {
  if (const std::error_code error = heddle::detail::sync_to_disk(path))
    fail(path.string(), " cannot be written: ", error.message());
}

/// MPI-IO does not always report a full disk or a limit on a file's size, so the room is tried
/// first. Returns an errno.
inline int try_room(const std::filesystem::path& path, double bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (file < 0) return errno;
  const int error = fallocate(file, 0, 0, static_cast<off_t>(bytes) + (1 << 14)) != 0 ? errno : 0;
  close(file);
  std::filesystem::remove(path);
  return error == EOPNOTSUPP ? 0 : error;
}

/// Collective, though the first rank alone does the work.
template <comm::Communicator Comm, std::invocable Work>
void on_first(const Comm& ranks, const Work& work) {
  comm::together(ranks, [&] {
    if (ranks.rank() == 0) work();
  });
}

template <comm::Communicator Comm>
class File {
 public:
  /// Opens a file for reading.
  File(const Comm& ranks, const std::filesystem::path& path) : File(ranks, path, false) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (file_ >= 0) H5Fclose(file_);
  }

  /// Has `fill` write a file under another name, and `verify` read that, before it replaces the one
  /// at `path`. So that one stays whole, whatever happens. `bytes` is about the new one's size.
  static void replace(const Comm& ranks, const std::filesystem::path& path, double bytes,
                      const std::function<void(const File&)>& fill,
                      const std::function<void(const std::filesystem::path&)>& verify = {}) {
    const std::filesystem::path part = path.string() + ".part";
    on_first(ranks, [&] {
      if (const int error = try_room(part, bytes))
        fail(path.string(), " cannot be written: ", std::generic_category().message(error));
    });
    try {
      {
        File file(ranks, part, true);
        fill(file);
        file.checked(H5Fclose(std::exchange(file.file_, -1)));
      }
      comm::together(ranks, [&] { sync(part); });
      if (verify) verify(part);
    } catch (const Error&) {
      std::error_code ignored;
      std::filesystem::remove(part, ignored);
      throw;
    }
    on_first(ranks, [&] {
      std::filesystem::rename(part, path);
      sync(std::filesystem::absolute(path).parent_path());
    });
  }

  const Comm& ranks() const { return ranks_; }
  std::string name() const { return path_; }

  template <Stored T>
  void set(const char* name, const std::vector<T>& values) const {
    const hsize_t size = values.size();
    const Handle space = H5Screate_simple(1, &size, nullptr);
    const Handle attribute =
        checked(H5Acreate2(file_, name, type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type_of<T>(), values.data()));
  }

  template <Stored T>
  std::vector<T> get(const char* name, std::size_t count) const {
    const Handle attribute = checked(H5Aopen(file_, name, H5P_DEFAULT)),
                 space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != static_cast<hssize_t>(count))
      fail(path_.string(), " is damaged: its ", name, " must have ", count, " values");
    std::vector<T> values(count);
    checked(H5Aread(attribute, type_of<T>(), values.data()));
    return values;
  }

  bool has(const char* name) const { return checked(H5Aexists(file_, name)) > 0; }

  /// To the array of that name in another file of the folder.
  void link(const char* name, const std::string& other) const {
    checked(H5Lcreate_external(other.c_str(), name, file_, name, H5P_DEFAULT, H5P_DEFAULT));
  }

  /// An array of rows x columns, of which this rank has the rows from `first` on. One column makes
  /// it one-dimensional.
  template <Stored T>
  void write(const char* name, std::int64_t rows, std::int64_t columns, std::int64_t first,
             const std::vector<T>& own) const {
    const std::array<hsize_t, 2> size{hsize_t(rows), hsize_t(columns)};
    const Handle space = H5Screate_simple(columns > 1 ? 2 : 1, size.data(), nullptr);
    const Handle array = checked(
        H5Dcreate2(file_, name, type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(in_parts(array, columns, first, std::ssize(own) / columns,
                     [&](hid_t id, hid_t memory, hid_t file, std::int64_t done) {
                       return H5Dwrite(id, type_of<T>(), memory, file, H5P_DEFAULT, &own[done]);
                     }));
  }

  /// One that all ranks have.
  template <Stored T>
  void write_whole(const char* name, std::int64_t columns, const std::vector<T>& all) const {
    write(name, std::ssize(all) / columns, columns, 0, ranks_.rank() == 0 ? all : std::vector<T>());
  }

  std::int64_t rows(const char* name, std::int64_t columns) const {
    const Handle array = checked(H5Dopen2(file_, name, H5P_DEFAULT)), space = H5Dget_space(array);
    std::array<hsize_t, H5S_MAX_RANK> size{};
    if (H5Sget_simple_extent_dims(space, size.data(), nullptr) != 2 || size[1] != hsize_t(columns))
      fail(path_.string(), " is damaged: its ", name, " must have ", columns, " columns");
    return static_cast<std::int64_t>(size[0]);
  }

  template <Stored T>
  std::vector<T> read(const char* name, std::int64_t columns, std::int64_t first,
                      std::int64_t count) const {
    if (first + count > rows(name, columns)) count = -1;
    std::vector<T> values = comm::together(ranks_, [&] {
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

  template <Stored T>
  std::vector<T> read_whole(const char* name, std::int64_t columns) const {
    return read<T>(name, columns, 0, rows(name, columns));
  }

 private:
  File(const Comm& ranks, std::filesystem::path path, bool create)
      : ranks_(ranks), path_(std::move(path)), writing_(create) {
    const Handle access = H5Pcreate(H5P_FILE_ACCESS);
    if constexpr (!std::same_as<Comm, comm::SingleProcess>)
      H5Pset_fapl_mpio(access, ranks.get(), MPI_INFO_NULL);
    file_ = checked(create ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                           : H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access));
  }

  /// Takes the result of a call, which is negative if it failed.
  hid_t checked(hid_t result) const {
    comm::together(ranks_, [&] {
      if (result < 0)
        fail(path_.string(), " cannot be ", writing_ ? "written" : "read", ": ", cause());
    });
    return result;
  }

  Silence silence_;
  Comm ranks_;
  std::filesystem::path path_;
  bool writing_;
  hid_t file_ = -1;
};

}  // namespace heddle::hdf5::detail
