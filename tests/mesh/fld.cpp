#include <algorithm>
#include <bit>
#include <cstdio>
#include <numeric>
#include <random>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/backends/files/fld.hpp>

#include "measures.hpp"
#include "support/data.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/thread_communicator.hpp"

namespace fld_test {

using namespace heddle::files;
using Labels = std::vector<std::int64_t>;

struct Layout {
  int lx = 3, dimension = 3, word_size = 8;
  bool big_endian = false;

  int points() const { return lx * lx * (dimension == 3 ? lx : 1); }
  FldOptions options(int files = 1) const {
    return {word_size, files, big_endian ? std::endian::big : std::endian::little};
  }
};

/// Of x, y, z, u, v, w, p, t and two scalars, as fields 0 to 9. A float holds it exactly.
double value(int field, std::int64_t id, int point) {
  return static_cast<double>(4096 * id + 10 * point + field) / 8 - 600;
}

/// What reading should give for the elements with these ids.
Fld fields_of(const Layout& layout, const Labels& ids) {
  Fld f{.lx = layout.lx,
        .dimension = layout.dimension,
        .time = -0.25,
        .step = 42,
        .labels = ids,
        .scalars = {{}, {}}};
  int field = 0;
  for (auto* array :
       {&f.x, &f.y, &f.z, &f.u, &f.v, &f.w, &f.p, &f.t, &f.scalars[0], &f.scalars[1]}) {
    for (const std::int64_t id : ids) {
      for (int n = 0; n < f.lx * f.lx * f.lx; ++n)
        array->push_back(value(field, id, n % layout.points()));
    }
    ++field;
  }
  if (f.dimension == 2) {
    f.z.clear();
    std::ranges::fill(f.w, 0);
  }
  return f;
}

bool same_fields(const Fld& a, const Fld& b) {
  const auto all = [](const Fld& f) {
    return std::tie(f.lx, f.dimension, f.time, f.step, f.labels, f.x, f.y, f.z, f.u, f.v, f.w, f.p,
                    f.t, f.scalars);
  };
  return all(a) == all(b);
}

/// One file's bytes, made without the library.
std::string file_of(const Layout& layout, const Labels& ids, int all, int file = 0, int files = 1) {
  std::string bytes(133, ' ');
  bytes[std::snprintf(bytes.data(), bytes.size(),
                      "#std %d %2d %2d %2d %10zu %10d %20.12E %9d %6d %6d %-10s%15.7E F",
                      layout.word_size, layout.lx, layout.lx, layout.dimension == 3 ? layout.lx : 1,
                      ids.size(), all, -0.25, 42, file, files, "XUPTS02", 1.0)] = ' ';
  bytes.pop_back();
  const auto put = [&](auto number) {
    auto raw = std::bit_cast<std::array<char, sizeof number>>(number);
    if (layout.big_endian == (std::endian::native == std::endian::little))
      std::ranges::reverse(raw);
    bytes.append(raw.data(), raw.size());
  };
  const auto each_block = [&](const auto& write) {
    for (const auto& [first, count] :
         {std::pair{0, layout.dimension}, {3, layout.dimension}, {6, 1}, {7, 1}, {8, 1}, {9, 1}}) {
      for (const std::int64_t id : ids) {
        for (int field = first; field < first + count; ++field) write(field, id);
      }
    }
  };
  put(6.54321F);
  for (const std::int64_t id : ids) put(static_cast<std::int32_t>(id));
  each_block([&](int field, std::int64_t id) {
    for (int n = 0; n < layout.points(); ++n)
      layout.word_size == 4 ? put(static_cast<float>(value(field, id, n)))
                            : put(value(field, id, n));
  });
  if (layout.dimension == 2) return bytes;
  each_block([&](int field, std::int64_t id) {
    for (const int n : {0, layout.points() - 1}) put(static_cast<float>(value(field, id, n)));
  });
  return bytes;
}

Labels ids_from(int first, int last) {
  Labels ids(last - first + 1);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

struct Folder : ScratchFile {
  Folder() : ScratchFile("-fld") { create_directories(path); }

  std::filesystem::path put(const std::string& name, const std::string& bytes) const {
    create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }
  std::ptrdiff_t size() const {
    return std::distance(std::filesystem::directory_iterator(path), {});
  }
};

TEST_CASE("field files are read and written in every layout") {
  const Layout layout{3, GENERATE(2, 3), GENERATE(4, 8), GENERATE(false, true)};
  const Folder folder;
  const auto path = folder.put("a0.f00001", file_of(layout, {3, 1, 4, 2}, 4));
  CHECK(same_fields(read_fld(path), fields_of(layout, {1, 2, 3, 4})));
  CHECK(same_fields(read_fld(path, Labels{4, 1, 4}), fields_of(layout, {4, 1, 4})));
  write_fld(path, fields_of(layout, {2, 4, 3, 1}), layout.options());
  CHECK((contents(path) == file_of(layout, {1, 2, 3, 4}, 4)));
}

TEST_CASE("a field file may hold any of the fields") {
  const Folder folder;
  const Fld all = fields_of({}, {1, 2});
  const Fld some{.lx = 3, .time = -1e-300, .labels = {1, 2}, .p = all.p, .scalars = {all.x}};
  write_fld(folder.path / "a", some);
  CHECK(contents(folder.path / "a").substr(83, 5) == "PS01 ");
  CHECK(same_fields(read_fld(folder.path / "a"), some));

  std::string gauss = file_of({}, {1, 2}, 2);
  gauss[gauss.find(" F") + 1] = 'T';
  const Fld read = read_fld(folder.put("b", gauss));
  CHECK((read.p.empty() && read.t == all.t));
}

TEST_CASE("an output may be split over files, and over folders") {
  const Folder folder;
  const auto path = folder.put("A1/a1.f00001", file_of({}, {5, 2}, 5, 1, 3));
  folder.put("A0/a0.f00001", file_of({}, {}, 5, 0, 3));
  CHECK_ERROR(read_fld(path), "a2.f00001' cannot be used: the file does not exist");
  folder.put("A2/a2.f00001", file_of({.lx = 2}, {4, 1, 3}, 5, 2, 3));
  CHECK_ERROR(read_fld(path), "another output");
  folder.put("A2/a2.f00001", file_of({}, {4, 1}, 5, 2, 3));
  CHECK_ERROR(read_fld(path), "5 elements in all, but there are 4");
  folder.put("A2/a2.f00001", file_of({}, {4, 1, 3}, 5, 2, 3));
  CHECK(same_fields(read_fld(path), fields_of({}, ids_from(1, 5))));

  write_fld(folder.path / "b00.f00001", fields_of({}, ids_from(1, 25)), Layout{}.options(10));
  CHECK((contents(folder.path / "b09.f00001") == file_of({}, {23, 24, 25}, 25, 9, 10)));
  CHECK(same_fields(read_fld(folder.path / "b03.f00001"), fields_of({}, ids_from(1, 25))));
}

TEST_CASE("ranks write and read their own elements") {
  const int ranks = GENERATE(2, 5);
  const int files = GENERATE(1, 3);
  const bool sparse = GENERATE(false, true);
  // A vector of one file takes more than one round of 4 MB.
  const Layout layout{.lx = files == 1 && ranks == 2 ? 7 : 2};
  const int count = layout.lx == 7 ? 600 : 30;
  const auto share = [&](int rank, unsigned seed) {
    std::minstd_rand random(seed);
    Labels ids = ids_from(1, count);
    std::ranges::shuffle(ids, random);
    std::erase_if(ids, [&](std::int64_t) {
      return static_cast<int>(random() % std::min(ranks, 4)) != ranks - 1 - rank;
    });
    Fld fields = fields_of(layout, ids);
    for (std::int64_t& label : fields.labels) label = sparse ? label * label - 1 : label;
    return fields;
  };
  const Folder folder;
  const auto path = folder.path / "a0.f00001";
  ThreadCommunicator::run(ranks, [&](const ThreadCommunicator& comm) {
    write_fld(comm, path, share(comm.rank(), 1), layout.options(files));
    const Fld other = share(comm.rank(), 2);
    CHECK(same_fields(read_fld(comm, path, other.labels), other));
  });
  CHECK(folder.size() == files);
  CHECK((contents(path) == file_of(layout, ids_from(1, count / files), count, 0, files)));
}

TEST_CASE("a failure on one rank reaches all, and leaves the earlier output") {
  const Folder folder;
  const auto path = folder.put("a0.f00001", "earlier");
  const auto good = folder.put("good", file_of({}, {1, 2}, 2));
  ThreadCommunicator::run(3, [&](const ThreadCommunicator& comm) {
    Fld fields = fields_of({}, {comm.rank() + 1});
    if (comm.rank() == 2) fields.t[5] = 1e300;
    CHECK_ERROR(write_fld(comm, path, fields, {4, 2}), "t holds 1e+300, which is too large");
    CHECK_ERROR(write_fld(comm, path / "b", fields), "cannot be written");
    CHECK_ERROR(read_fld(comm, good, fields.labels), "element 3 is not among its 2");
    fields.labels[0] = comm.rank() % 2;
    CHECK_ERROR(write_fld(comm, path, fields), "element 0 comes twice");
    if (comm.rank() == 1) fields.p.clear();
    CHECK_ERROR(write_fld(comm, path, fields), "on rank 1, p must hold");
    fields.step = comm.rank();
    CHECK_ERROR(write_fld(comm, path, fields), "step must be the same on all ranks");
  });
  CHECK((contents(path) == "earlier" && folder.size() == 2));
}

TEST_CASE("what cannot be a field file is refused") {
  const Folder folder;
  const auto path = folder.path / "a.f00001";
  const std::vector<double> a(16);
  CHECK_ERROR(write_fld(path, {.labels = {1, 2}, .p = a}), "lx must be from 2 to 99, not 0");
  CHECK_ERROR(write_fld(path, {.lx = 2, .labels = {1, 2}}), "all fields are empty");
  CHECK_ERROR(write_fld(path, {.lx = 2, .p = a}), "each of the 0 labels");
  CHECK_ERROR(write_fld(path, {.lx = 2, .labels = {1, 2}, .u = a, .v = a}), "w must hold");
  CHECK_ERROR(write_fld(path, fields_of({}, {1, 2}), {2}), "word_size must be 4 or 8");
  CHECK_ERROR(write_fld(path, fields_of({}, {1, 2}), {8, 3}), "files must be from 1 to 2");
  CHECK_ERROR(write_fld(path, fields_of({}, {1, 2}), {8, 2}), "a name that ends in 0");
  CHECK_ERROR(read_fld(path), "a.f00001': the file does not exist");

  const std::string file = file_of({.lx = 2, .dimension = 2}, {1, 2}, 2);
  const auto with = [&](std::size_t at, const std::string& text) {
    return read_fld(folder.put("b", std::string(file).replace(at, text.size(), text)));
  };
  CHECK_ERROR(with(0, "#v00"), "does not start with #std");
  CHECK_ERROR(with(5, "6"), "words have 6 bytes");
  CHECK_ERROR(with(11, "3"), "2 x 3 x 1 points");
  CHECK_ERROR(with(16, "2000000000 2000000000"), "too short");
  CHECK_ERROR(with(83, "UX"), "names the fields 'UXPTS02'");
  CHECK_ERROR(with(132, "mark"), "byte-order mark");
  CHECK_ERROR(with(136, "\2"), "element 2 comes twice");
  for (std::size_t size = 0; size < file.size(); ++size)
    CHECK_THROWS_AS(read_fld(folder.put("b", file.substr(0, size))), heddle::Error);
}

TEST_CASE("an index lists the outputs") {
  using Paths = std::vector<std::filesystem::path>;
  const Folder folder;
  const auto index = folder.path / "run.nek5000";
  CHECK(fld_path(index, 7) == folder.path / "run0.f00007");
  write_fld_index(index, 0, 1, 12);
  CHECK(contents(index) == "filetemplate: run%02d.f%05d\nfirsttimestep: 0\nnumtimesteps: 2\n");
  CHECK(read_fld_index(index) == Paths{fld_path(index, 0, 12), folder.path / "run00.f00001"});
  folder.put(
      "run.nek5000",
      "NEK5000\r\n FileTemplate:  A%01d/b%01d.f%05d\r\n firsttimestep: 3\r\n numtimesteps:\t1");
  CHECK(read_fld_index(index) == Paths{folder.path / "A0/b0.f00003"});
  folder.put("run.nek5000", "filetemplate: b%s\nfirsttimestep: 3\nnumtimesteps: 1");
  CHECK_ERROR(read_fld_index(index), "has '%s'");
  CHECK_ERROR(read_fld_index(folder.put("a", "filetemplate: a%d")), "a firsttimestep");
  CHECK_ERROR(write_fld_index(index, 3, 2), "last must be from 3");
  CHECK_ERROR(fld_path("my run.nek5000", 1), "no blank");
}

TEST_CASE("a real field file has the known volume, and is written with Nek5000's trailer") {
  const auto path = test_mesh("m12io_test0.f00001");
  const Fld fields = read_fld(path);
  REQUIRE((fields.lx == 6 && fields.labels == ids_from(1, 36) && fields.scalars.size() == 2));
  CHECK(std::abs(fields.time - mesh_test::pi) < 1e-12);
  double volume = 0;  // the elements are bricks
  for (std::size_t low = 0; low < fields.x.size(); low += 216) {
    const auto extent = [&](const std::vector<double>& a) { return a[low + 215] - a[low]; };
    volume += extent(fields.x) * extent(fields.y) * extent(fields.z);
  }
  CHECK(std::abs(volume - 1.539) < 1e-6);

  // The trailer ends with the last scalar's range in each element.
  const Folder folder;
  write_fld(folder.path / "a", fields, Layout{.word_size = 4}.options());
  const std::string theirs = contents(path);
  const std::string ours = contents(folder.path / "a");
  REQUIRE(ours.size() == theirs.size());
  const std::size_t ranges = ours.size() - 8 * 36;
  for (std::size_t n = 0; n < 36; ++n)
    CHECK(theirs.substr(ranges + 8 * n, 8) ==
          ours.substr(ranges + 8 * (theirs[136 + 4 * n] - 1), 8));
}

}  // namespace fld_test
