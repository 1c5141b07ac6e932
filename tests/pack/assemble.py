"""Fills a pack's folder: its programs, their libraries and input, and the runner."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
import programs

HERE = Path(__file__).resolve().parent
RUNNER = ["run.py", "jobs.py", "suites.py", "programs.py"]
CASES = ["sod.ini", "taylor-green.ini", "sphere.ini"]
TEST_DATA = ["stcollection", "hard-matrices"]

# The C library and the GPU's own are the other machine's.
THEIRS = re.compile(
    r"(ld-linux|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl)\.so"
    r"|lib(cuda|cublas|cusolver|cusparse|nv|nccl|amd|hsa-|hip|roc))"
)


def libraries_of(file: Path) -> dict[str, Path]:
    """Of Debian's alternatives for BLAS and LAPACK, which only p4est links, the small ones."""
    plain = [
        str(path) for name in ("blas", "lapack") for path in Path("/usr/lib").glob(f"*/{name}")
    ]
    path = ":".join([*plain, *filter(None, [os.environ.get("LD_LIBRARY_PATH")])])
    listing = subprocess.check_output(
        ["ldd", file], text=True, env={**os.environ, "LD_LIBRARY_PATH": path}
    )
    found = dict(re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE))
    ours = {name: Path(place) for name, place in found.items() if not THEIRS.match(name)}
    if absent := [name for name, place in ours.items() if not place.exists()]:
        sys.exit(f"{file} needs {', '.join(absent)}, which cannot be found")
    return ours


def add_open_mpi(pack: Path, libraries: dict[str, Path]) -> None:
    """It loads its parts at run time. Those that need a network's library are left out."""
    if "libopen-pal" not in " ".join(libraries):
        return
    paths = subprocess.check_output(["ompi_info", "--parsable", "--path", "all"], text=True)
    folders = dict(re.findall(r"^path:(\w+):(.*)", paths, re.MULTILINE))
    shutil.copytree(folders["pkgdatadir"], pack / "share/openmpi")
    (pack / "lib/openmpi").mkdir()
    for part in Path(folders["pkglibdir"]).glob("mca_*.so"):
        further = {name: at for name, at in libraries_of(part).items() if name not in libraries}
        if all(name.startswith("libmca_common_") for name in further):
            shutil.copy(part, pack / "lib/openmpi")
            libraries |= further


def add_programs(pack: Path, built: list[Path]) -> None:
    libraries: dict[str, Path] = {}
    for program in built:
        subprocess.run(["strip", program, "-o", pack / "bin" / program.name], check=True)
        if (kernels := Path(f"{program}.kernels")).exists():  # for the stand-in runtime
            shutil.copy(kernels, pack / "bin")
        libraries |= libraries_of(program)
    add_open_mpi(pack, libraries)
    for name, library in libraries.items():
        shutil.copy(library, pack / "lib" / name)


def add_input(pack: Path) -> None:
    inputs.write_all(pack / "input")
    for case in CASES:
        shutil.copy(HERE.parent.parent / "examples/flow/cases" / case, pack / "input")
    if not (data := os.environ.get("HEDDLE_TEST_DATA")):
        print(
            "HEDDLE_TEST_DATA is not set, so the tests on outside data will skip", file=sys.stderr
        )
        return
    for folder in TEST_DATA:
        shutil.copytree(Path(data, folder), pack / "data" / folder, copy_function=shutil.copyfile)
        (pack / "data" / folder).chmod(0o755)
    shutil.copyfile(Path(data, "meshes/hemi.re2"), pack / "input/hemi.re2")
    shutil.copyfile(Path(data, "meshes/SOURCES.md"), pack / "input/SOURCES.md")


def add_expected(pack: Path, for_cpu: Path) -> None:
    expected = {}
    variables = {name: text for name, text in os.environ.items() if not name.startswith("HEDDLE_")}
    for name, command in programs.commands(for_cpu, pack / "input"):
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                command, cwd=folder, env=variables, text=True, capture_output=True
            )
        if done.returncode != 0:
            sys.exit(f"'{name}' fails on the CPU:\n{done.stderr}")
        expected[name] = json.loads(done.stdout)
        expected[name].pop("file", None)
    (pack / "expected.json").write_text(json.dumps(expected))


def add_runner(pack: Path) -> None:
    for name in RUNNER:
        shutil.copy(HERE / name, pack / "runner")
    (pack / "run").symlink_to("runner/run.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path, help="the folder to make")
    parser.add_argument("for_cpu", type=Path, help="the folder of the programs for this CPU")
    parser.add_argument("programs", nargs="+", type=Path, help="those for the GPU")
    arguments = parser.parse_args()
    pack = arguments.pack.resolve()
    for folder in ("bin", "lib", "input", "runner"):
        (pack / folder).mkdir(parents=True)
    add_programs(pack, arguments.programs)
    add_input(pack)
    add_expected(pack, arguments.for_cpu.resolve())
    add_runner(pack)


if __name__ == "__main__":
    main()
