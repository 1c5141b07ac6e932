"""Reads which kernels nvcc has put into a file's device code."""

import argparse
import re
import sys
from pathlib import Path

from report import number, output, sections

# Heddle's and Kokkos's __global__ functions, as their symbols start. On the host nvcc 13 makes them
# static, which adds the L.
ENTRY = re.compile(
    r"(_ZN6heddle12experimental4simt3gpu|_ZN6Kokkos4Impl)L?(3runI|\d+cuda_parallel_launch_)"
)


def resources(file: Path) -> dict[str, dict[str, str]]:
    """By architecture, each kernel's line of registers and memory."""
    text = output("cuobjdump", "--dump-resource-usage", file)
    found: dict[str, dict[str, str]] = {}
    for part in re.split(r"^arch = ", text, flags=re.MULTILINE)[1:]:
        found.setdefault(part.split()[0], {}).update(sections(part, r"Function (\S+):"))
    return found


def missing(file: Path) -> list[str]:
    """The kernels of an object that the host can launch, and some architecture lacks."""
    symbols = [line.split()[-1] for line in output("nm", "--defined-only", file).splitlines()]
    # A dot marks a clone that the optimiser has made.
    host = {ENTRY.sub(r"\1\2", name) for name in symbols if ENTRY.match(name) and "." not in name}
    if not host:
        return []
    faults = []
    for architecture, kernels in (resources(file) or {"any architecture": {}}).items():
        device = {symbol for symbol in kernels if ENTRY.match(symbol)}
        # The two sides spell lambdas and unnamed namespaces differently, so the counts decide.
        if len(host) > len(device):
            names = output("c++filt", *sorted(host - device)).splitlines()
            faults.append(
                f"{file}: the device code for {architecture} lacks {len(host) - len(device)} "
                "of the kernels that the host can launch, among these:\n  " + "\n  ".join(names)
            )
    return faults


def write_table(program: Path) -> None:
    """PROGRAM.kernels, for the stand-in: each kernel's symbol, the bytes of its first argument, its
    registers, its static shared memory and its bound on threads, or 0."""
    details = sections(output("cuobjdump", "--dump-elf", program), r"^\.nv\.info\.(\S+)$")
    rows = []
    for symbol, usage in resources(program).get("sm_90", {}).items():
        first = re.search(r"Ordinal : 0x0\s+Offset\s+: \w+\s+Size\s+: (\w+)", details[symbol])
        bound = re.search(r"EIATTR_MAX_THREADS\s+Format:\s+\w+\s+Value:\s+(\w+)", details[symbol])
        # cuobjdump counts the kilobyte that the system keeps for each block.
        shared = max(0, number(r"SHARED:(\d+)", usage) - 1024)
        registers = number(r"REG:(\d+)", usage)
        size, threads = (int(match[1], 16) if match else 0 for match in (first, bound))
        rows.append(f"{symbol} {size} {registers} {shared} {threads}\n")
    Path(f"{program}.kernels").write_text("".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["check", "table"])
    parser.add_argument("files", nargs="+", type=Path, help="objects to check, or programs")
    arguments = parser.parse_args()
    if arguments.verb == "table":
        for program in arguments.files:
            write_table(program)
    elif faults := [fault for file in arguments.files for fault in missing(file)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
