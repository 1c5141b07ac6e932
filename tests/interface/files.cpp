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

}  // namespace interface::of_files
