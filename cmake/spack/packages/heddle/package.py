from pathlib import Path

from spack.package import CMakePackage, depends_on, license, variant, version


class Heddle(CMakePackage):
    """Tuned kernels for Kokkos codes: spectral elements, batched eigenproblems and SVDs, matrix
    products and compressible flow. It is a library of C++20 headers."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("json", default=False, description="Tuning profiles as files")
    variant("metis", default=False, description="Partition meshes with METIS")
    variant("hypre", default=False, when="+mpi", description="Solve coarse levels with BoomerAMG")
    variant("mpi", default=False, description="Gather-scatter and ghost cells between ranks")
    variant("p4est", default=False, when="+mpi", description="Adaptive octrees")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("kokkos@3.4:")
    depends_on("nlohmann-json@3", when="+json")
    depends_on("metis@5", when="+metis")
    depends_on("hypre@2.20:+mpi~cuda~rocm", when="+hypre")
    depends_on("mpi@3:", when="+mpi")
    depends_on("p4est@2+mpi", when="+p4est")

    def cmake_args(self) -> list[str]:
        return [self.define("HEDDLE_BUILD_EXAMPLES", False)]
