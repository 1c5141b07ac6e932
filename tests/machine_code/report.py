"""Reads the GPU kernels in an object file, and prints their registers, spills and shared memory.

Fails unless each kernel has exactly the special instructions that belong in it.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SPECIAL = {
    "DMMA": r"\bDMMA\.",
    "UBLKCP": r"\bUBLKCP\b",
    "v_mfma_f32_16x16x4": r"\bv_mfma_f32_16x16x4_?f32",
    "v_mfma_f64_16x16x4": r"\bv_mfma_f64_16x16x4_?f64",
    "v_mfma_f64_4x4x4": r"\bv_mfma_f64_4x4x4(_4b_)?f64",
}
INSTRUCTIONS = {
    "Dmma8x8x4": "DMMA",
    "Mfma16x16x4<float>": "v_mfma_f32_16x16x4",
    "Mfma16x16x4<double>": "v_mfma_f64_16x16x4",
    "Mfma4x4x4": "v_mfma_f64_4x4x4",
}
ENUMERATORS = {
    "GeometryKind": ["affine", "trilinear", "stored"],
    "Staging": ["direct", "bulk", "bulk_batch"],
}


@dataclass
class Kernel:
    symbol: str
    registers: int
    spilled_bytes: int
    code: str


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def sections(text: str, heading: str) -> dict[str, str]:
    """The text after each heading, by the heading's one group."""
    parts = re.split(heading, text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def number(pattern: str, text: str) -> int:
    return int(re.findall(pattern, text)[0])


def cuda_kernels(file: Path, architecture: str) -> Iterator[Kernel]:
    dump = ["cuobjdump", "--gpu-architecture", architecture]
    code = sections(output(*dump, "--dump-sass", file), r"Function : (\S+)")
    usage = sections(output(*dump, "--dump-resource-usage", file), r"Function (\S+):")
    for symbol, text in usage.items():
        yield Kernel(symbol, number(r"REG:(\d+)", text), number(r"STACK:(\d+)", text), code[symbol])


def hip_kernels(file: Path, architecture: str) -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory() as folder:
        bundle, binary = Path(folder, "bundle"), Path(folder, "binary")
        output("objcopy", "-O", "binary", "--only-section=.hip_fatbin", file, bundle)
        target = f"--targets=hipv4-amdgcn-amd-amdhsa--{architecture}"
        files = [f"--input={bundle}", f"--output={binary}"]
        output("clang-offload-bundler-19", "--unbundle", "--type=o", target, *files)
        code = sections(output("llvm-objdump-19", "--disassemble", binary), r"^\w+ <(\S+)>:")
        notes = output("llvm-readelf-19", "--notes", binary)
    for symbol, text in sections(notes, r"^    \.name: +(\S+)").items():
        spilled = number(r"\.private_segment_fixed_size: +(\d+)", text)
        yield Kernel(symbol, number(r"\.vgpr_count: +(\d+)", text), spilled, code[symbol])


def short_name(mangled: str) -> str:
    """As in "KStepKernel<OpgradForm, stored, double, 8, 256>"."""
    name = re.sub(r"\w+::", "", output("llvm-cxxfilt-19", "--types", mangled).strip())
    name = re.sub(r"\((\w+)\)(\d)", lambda match: ENUMERATORS[match[1]][int(match[2])], name)
    return re.sub(r"^void run<(.*), Block>\(.*", r"\1", name)


def belonging(name: str, architecture: str) -> set[str]:
    """A kernel that the architecture cannot run has none."""
    wanted = {machine for tag, machine in INSTRUCTIONS.items() if tag in name}
    if "bulk" in name:
        return wanted | {"UBLKCP"} if architecture == "sm_90" else set()
    return wanted


def report(file: Path, architecture: str, shapes: dict[str, list[str]]) -> list[str]:
    """Prints a row for each kernel, and returns what is wrong."""
    nvidia = architecture.startswith("sm_")
    kernels = (cuda_kernels if nvidia else hip_kernels)(file, architecture)
    named = {short_name(each.symbol): each for each in kernels if "4simt3gpu3run" in each.symbol}
    expected = [name for name in shapes if ("Mfma" if nvidia else "Dmma") not in name]
    faults = [f"{name} is missing" for name in expected if name not in named]
    print(f"\n{architecture}: registers, spilled bytes, kernel, threads:shared bytes, instructions")
    for name, kernel in sorted(named.items()):
        counts = {key: len(re.findall(pattern, kernel.code)) for key, pattern in SPECIAL.items()}
        found = {key for key, count in counts.items() if count}
        if found != (wanted := belonging(name, architecture)):
            faults.append(f"{name} has {sorted(found)}, but should have {sorted(wanted)}")
        row = [*shapes[name], *(f"{counts[key]} {key}" for key in sorted(found))]
        print(f"{kernel.registers:4} {kernel.spilled_bytes:5}  {name}  {', '.join(row)}")
    return [f"{architecture}: {fault}" for fault in faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("object", type=Path)
    parser.add_argument("shapes", type=Path, help="the program that lists the same kernels")
    parser.add_argument("architectures", nargs="+")
    arguments = parser.parse_args()

    shapes: dict[str, list[str]] = {}
    for line in output(arguments.shapes, "--kokkos-disable-warnings").splitlines():
        mangled, threads, shared = line.split()
        shapes.setdefault(short_name(mangled), []).append(f"{threads}:{shared}")
    faults = [] if shapes else ["no kernel is listed"]
    for architecture in arguments.architectures:
        faults += report(arguments.object, architecture, shapes)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
