// The little of parallel HDF5 that the solver needs: numbers as attributes, and arrays that ranks
// share in runs. Every call is collective, and fails on all ranks or none.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>

namespace solver {

template <class T>
concept Stored =
    std::same_as<T, double> || std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t>;

class Hdf5File {
 public:
  /// Opens a file for reading.
  Hdf5File(const heddle::mpi::Communicator& ranks, const std::filesystem::path& path)
      : Hdf5File(ranks, path, false) {}
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  /// Has `fill` write a file under another name, and `verify` read that, before it replaces the one
  /// at `path`. So that one stays whole, whatever happens. `bytes` is about the new one's size.
  static void replace(const heddle::mpi::Communicator& ranks, const std::filesystem::path& path,
                      double bytes, const std::function<void(const Hdf5File&)>& fill,
                      const std::function<void(const std::filesystem::path&)>& verify = {});

  template <Stored T>
  void set(const char* name, const std::vector<T>& values) const;
  template <Stored T>
  std::vector<T> get(const char* name, std::size_t count) const;
  bool has(const char* name) const;

  /// An array of rows x columns, of which this rank has the rows from `first` on. One column makes
  /// it one-dimensional.
  template <Stored T>
  void write(const std::string& name, std::int64_t rows, std::int64_t columns, std::int64_t first,
             const std::vector<T>& own) const;
  std::int64_t rows(const char* name, std::int64_t columns) const;
  template <Stored T>
  std::vector<T> read(const char* name, std::int64_t columns, std::int64_t first,
                      std::int64_t count) const;

 private:
  Hdf5File(const heddle::mpi::Communicator& ranks, std::filesystem::path path, bool create);

  /// Takes the result of a call, which is negative if it failed.
  hid_t checked(hid_t result) const;

  heddle::mpi::Communicator ranks_;
  std::filesystem::path path_;
  bool writing_;
  hid_t file_ = -1;
};

}  // namespace solver
