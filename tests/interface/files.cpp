#include <heddle/backends/files.hpp>

#include "interface/support.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace interface::of_files {

namespace files = heddle::files;

TEST_CASE("matrices go to a file and back, from any layout") {
  const ScratchFile file(".npy");
  const Kokkos::View<Kokkos::complex<float>***, Kokkos::LayoutLeft, Host> a("a", 2, 3, 4);
  a(1, 2, 0) = Kokkos::complex<float>(5, -6);
  files::write_npy(file.path, a);
  const files::Matrices x = files::read_matrices(file.path);
  CHECK((x.count == 2 && x.m == 3 && x.n == 4 && x.complex && x.single_precision));
  CHECK((x(1, 2, 0) == std::complex<double>(5, -6) && x(0, 2, 0) == 0.0));
  CHECK(files::to_view<Kokkos::complex<double>, Host>(x)(1, 2, 0).imag() == -6);
  CHECK_THROWS_AS(files::to_view<double>(x), heddle::Error);

  const auto columns =
      Kokkos::subview(matrix(2, 3, {1, 2, 3, 4, 5, 6}), Kokkos::ALL, std::pair(1, 3));
  files::write_npy(file.path, columns);
  CHECK(files::read_matrices(file.path).entries == std::vector<std::complex<double>>{2, 5, 3, 6});

  std::ofstream(file.path) << "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 7\n";
  CHECK(files::to_view<float, Host>(files::read_matrices(file.path))(0, 0, 1) == 7);
  const auto refuse = [](const files::Matrices&) { throw heddle::Error("too large"); };
  CHECK_THROWS_AS(files::read_matrices(file.path, refuse), heddle::Error);

  files::write_npy(file.path, matrix(1, 1, {1e300}));
  CHECK_ERROR(files::to_view<float>(files::read_matrices(file.path)), "too large");
  std::ofstream(file.path)
      << "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 2 7\n";
  CHECK_ERROR(files::read_matrices(file.path), "line 3 is on the diagonal");
}

TEST_CASE("fields go to ParaView") {
  const ScratchFile folder("-fields");
  create_directories(folder.path);
  const std::vector<double> x(8);
  const auto list = folder.path / "u.pvtu";
  files::write_vtu(files::piece_of(list, 0), 2, x, x, x, {{"u", x}});
  files::write_pvtu(list, 1, {{"u", x}});
  CHECK(contents(list).find("u_0.vtu") != std::string::npos);
  CHECK(contents(folder.path / "u_0.vtu").find("NumberOfPoints=\"8\"") != std::string::npos);
  CHECK_ERROR(files::write_pvtu(list, 0, {}), "pieces must be 1 or more");
  CHECK_ERROR(files::write_pvtu(list, 1, {{"u", x}, {"u", x}}), "two fields are named u");
  CHECK_ERROR(files::write_vtu(list, 2, x, x, x, {{"", x}}), "no name");
  CHECK_ERROR(files::piece_of(list, -1), "piece must be 0 or more");
}

TEST_CASE("fields go to Nek's files and back") {
  const ScratchFile folder("-nek");
  create_directories(folder.path);
  const auto index = folder.path / "run.nek5000";
  const auto path = files::fld_path(index, 1, 2);
  const std::vector<double> a(16, 0.5);
  const files::FldSpans fields{.lx = 2,
                               .dimension = 3,
                               .time = 1.5,
                               .step = 3,
                               .labels = {2, 1},
                               .x = a,
                               .y = a,
                               .z = a,
                               .u = a,
                               .v = a,
                               .w = a,
                               .p = a,
                               .t = a,
                               .scalars = {a}};
  const heddle::comm::SingleProcess comm;
  files::write_fld(comm, path, fields,
                   files::FldOptions{.word_size = 4, .files = 2, .byte_order = std::endian::big});
  files::write_fld_index(index, 1, 1, 2);
  CHECK(files::read_fld_index(index).at(0) == path);
  const files::Fld all = files::read_fld(path);
  CHECK((all.time == 1.5 && all.step == 3 && all.scalars.at(0) == a));
  files::write_fld(files::fld_path(index, 2), all);
  CHECK((files::read_fld(path, fields.labels).t == a &&
         files::read_fld(comm, path, fields.labels).w == a));
}

}  // namespace interface::of_files
