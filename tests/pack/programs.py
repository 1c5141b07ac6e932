"""The runs of heddle-poisson, heddle-eig and heddle-flow, and how they must agree with a CPU's."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from jobs import Finished, Job, judge_status

Report = dict[str, Any]

# The arguments of each run. A file's name starts with @, and lies in the pack's folder `input`.
RUNS = {
    "poisson: box": "--box 12",
    "poisson: curved bend": "--mesh @bend.msh --lx 8",
    "poisson: curved bend at a high order": "--mesh @bend.msh --lx 11",
    "poisson: hemisphere": "--mesh @hemi.re2 --lx 5",
    "eig: a thread for each matrix": "@symmetric-3.npy",
    "eig: part of a warp for each matrix": "@symmetric-20.npy",
    "eig: blocked": "@symmetric-150.npy",
    "eig: blocked in float": "@symmetric-150.npy --precision f32",
    "eig: Hermitian": "@hermitian-40.npy",
    "eig: Matrix Market": "@laplacian.mtx",
    "eig: small SVDs": "@symmetric-3.npy --svd",
    "eig: tall SVDs": "@tall.npy --svd",
    "flow: shock tube": "@sod.ini",
    "flow: viscous vortex": "@taylor-green.ini --set time.it_max=5",
    "flow: sphere on several levels": "@sphere.ini --set time.it_max=12 --set amr.max_level=3",
}

GPU_SPACES = {"Cuda", "HIP"}
LAPACK_LIMIT = 50


def commands(programs: Path, inputs: Path) -> Iterator[tuple[str, list[str]]]:
    """Each run whose input is there."""
    for name, line in RUNS.items():
        files = {word: inputs / word[1:] for word in line.split() if word.startswith("@")}
        if all(file.exists() for file in files.values()):
            program = programs / f"heddle-{name.partition(':')[0]}"
            yield name, [str(program), *(str(files.get(w, w)) for w in line.split()), "--json"]


def differ(key: str, found: Report, right: Report, tolerance: float = 0) -> Iterator[str]:
    """JSON has null for a NaN."""
    x, y = found[key], right[key]
    if x != y and not (tolerance and x is not None and abs(x - y) <= tolerance):
        yield f"{key} is {x}, but {y} on the CPU"


def compare_poisson(found: Report, right: Report) -> Iterator[str]:
    for key in ("elements", "unique_points", "geometry"):
        yield from differ(key, found, right)
    yield from differ("volume", found, right, 1e-11 * right["volume"])
    yield from differ("iterations", found, right, 2 + 0.05 * right["iterations"])
    yield from differ("max_error", found, right, 1e-9 + 0.01 * right["max_error"])


def compare_eig(found: Report, right: Report) -> Iterator[str]:
    """By the limits of LAPACK's tests. The first matrix that is wrong is named."""
    epsilon = 2.0**-23 if right["type"] in ("f32", "c64") else 2.0**-52
    unit = LAPACK_LIMIT * max(right["rows"], right["columns"]) * epsilon
    if len(found["matrices"]) != len(right["matrices"]):
        yield f"it has {len(found['matrices'])} matrices, but {len(right['matrices'])} on the CPU"
    for index, (one, other) in enumerate(zip(found["matrices"], right["matrices"], strict=False)):
        faults = list(differ("status", one, other))
        if not faults:
            gap = max(abs(x - y) for x, y in zip(one["values"], other["values"], strict=True))
            if not gap <= unit * max(abs(value) for value in other["values"]):
                faults.append(f"its values differ from the CPU's by {gap:.3g}")
            for key in ("residual", "orthogonality"):
                if one[key] is None or one[key] > LAPACK_LIMIT:
                    faults.append(f"its {key} is {one[key]}, above {LAPACK_LIMIT}")
        if faults:
            yield f"in matrix {index}, {' and '.join(faults)}"
            return


def compare_flow(found: Report, right: Report) -> Iterator[str]:
    for key in ("finished", "steps", "blocks", "cells"):
        yield from differ(key, found, right)
    extremes = ("min_density", "max_density", "min_pressure")
    for key in ("time", "mass", "energy", "kinetic_energy", *extremes):
        yield from differ(key, found, right, 1e-9 * abs(right[key]))
    scale = (right["mass"] * right["kinetic_energy"]) ** 0.5
    for x, y in zip(found["momentum"], right["momentum"], strict=True):
        yield from differ("momentum", {"momentum": x}, {"momentum": y}, 1e-9 * scale)


COMPARISONS: dict[str, Callable[[Report, Report], Iterator[str]]] = {
    "poisson": compare_poisson,
    "eig": compare_eig,
    "flow": compare_flow,
}


def judge(name: str, right: Report, process: Finished) -> list[str]:
    if faults := judge_status(process):
        return faults
    found = json.loads(process.out)
    if found["space"] not in GPU_SPACES:
        faults.append(f"it ran on {found['space']}, which is not a GPU")
    if (found.get("policy") or found["kernel"]).startswith("REFERENCE"):
        faults.append("the reference kernel ran in place of a tuned one")
    # A search that finds a kernel wrong goes on with the others.
    faults += re.findall(r"^heddle: warning: (.*dropped.*)", process.err, re.MULTILINE)
    return [*faults, *COMPARISONS[name.partition(":")[0]](found, right)]


def jobs(pack: Path) -> list[Job]:
    expected = json.loads((pack / "expected.json").read_text())
    runs = dict(commands(pack / "bin", pack / "input"))
    return [Job(name, runs[name], partial(judge, name, right)) for name, right in expected.items()]
