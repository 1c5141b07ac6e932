"""The installed heddle.linalg against numpy.linalg, on one thread, in turns within one run."""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import heddle
import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

LONE_SIZES = (2, 3, 5, 9, 14, 23, 37, 60, 100, 170, 300, 550, 1000)
LONE = "eigh eigvalsh svd svdvals solve inv det slogdet cholesky qr pinv lstsq matmul".split()
SPECTRAL_TARGETS = {3: 18.0, 8: 7.0, 32: 3.5}


@dataclass
class Case:
    function: str
    batch: tuple[int, ...]
    n: int
    target: float | None

    @property
    def name(self) -> str:
        return f"{'stack' if self.batch else 'one'}/{self.function}/{self.n}"

    def arguments(self, dtype: str) -> list[Any]:
        random = np.random.default_rng(self.n)

        def draw(*shape: int) -> Any:
            x = random.uniform(-1, 1, (*self.batch, *shape, 2))
            return (x[..., 0] + (1j * x[..., 1] if dtype.isupper() else 0)).astype(dtype)

        a = draw(self.n, self.n)
        if self.function in ("eigh", "eigvalsh", "cholesky"):
            a = a @ a.conj().swapaxes(-1, -2) + np.eye(self.n, dtype=dtype)
        if self.function == "lstsq":
            return [draw(2 * self.n, self.n), draw(2 * self.n, 1)]
        if self.function in ("det", "slogdet"):
            a = (a * np.sqrt(3 * np.e / self.n)).astype(dtype)
        columns = {"solve": 1, "matmul": self.n}.get(self.function)
        return [a, draw(self.n, columns)] if columns else [a]


def cases() -> Iterator[Case]:
    def stack(function: str, n: int, target: float | None) -> Case:
        return Case(function, (200_000 // n**2,), n, target)

    for function in "eigh", "svd":
        yield from (stack(function, n, target) for n, target in SPECTRAL_TARGETS.items())
    for function in "solve", "inv", "cholesky":
        yield from (stack(function, n, 4) for n in (3, 4, 6, 8, 11, 16))
    for function in "eigvalsh", "svdvals", "det", "qr", "pinv", "matmul":
        yield from (stack(function, n, None) for n in (3, 8, 32))
    yield from (Case(function, (), n, 0.85) for function in LONE for n in LONE_SIZES)


def check(case: Case, found: Any, expected: Any) -> None:
    """Compares the part of the results that is unique. The tests see to the rest."""
    part = {"eigh": 0, "svd": 1, "slogdet": 1, "qr": 1, "lstsq": 0}.get(case.function)
    if part is not None:
        found, expected = abs(found[part]), abs(expected[part])
    error = np.abs(found - expected) / np.abs(expected).max()
    if not np.quantile(error, 0.99) < 30 * np.sqrt(np.finfo(error.dtype).eps):
        raise SystemExit(f"{case.name} is wrong by {error.max()}")


def seconds_of(function: Callable[..., Any], arguments: list[Any], calls: int) -> float:
    start = perf_counter()
    for _ in range(calls):
        function(*arguments)
    return (perf_counter() - start) / calls


def race(case: Case, dtype: str, rounds: int) -> dict[str, Any]:
    arguments = case.arguments(dtype)
    peer = np if case.function == "matmul" else np.linalg
    sides = getattr(heddle.linalg, case.function), getattr(peer, case.function)
    check(case, sides[0](*arguments), sides[1](*arguments))
    calls = [max(1, int(2e-3 / seconds_of(side, arguments, 1))) for side in sides]
    times = [
        [seconds_of(side, arguments, count) for side, count in zip(sides, calls, strict=True)]
        for _ in range(rounds)
    ]
    ours, theirs = (median(column) / (case.batch or (1,))[0] for column in zip(*times, strict=True))
    row = {"case": case.name, "peer": "numpy", "ratio": theirs / ours, "rate": ours * 1e6}
    return row | ({"target": case.target} if case.target else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, help="write the rows to this file")
    parser.add_argument("--filter", default=".", help="run the cases that match this expression")
    parser.add_argument("--rounds", type=int, default=9, help="turns of each side")
    parser.add_argument("--dtype", choices=list("fdFD"), default="d", help="NumPy's letter for it")
    given = parser.parse_args()

    kernels = [pool["architecture"] for pool in threadpool_info() if "architecture" in pool]
    peer = " ".join([f"NumPy {np.__version__}", *kernels])
    print(f"Heddle with {heddle.instruction_set()}, against {peer}")
    rows = []
    print(f"{'case':24} {'heddle, us':>12} {'ratio':>6} target; ratio = NumPy's time / Heddle's")
    with threadpool_limits(1), heddle.limit_threads(1):
        for case in cases():
            if re.search(given.filter, case.name):
                rows.append(row := race(case, given.dtype, given.rounds))
                verdict = f"{case.target or ''}{' below' * (row['ratio'] < (case.target or 0))}"
                print(
                    f"{case.name:24} {row['rate']:12.3f} {row['ratio']:6.2f} {verdict}", flush=True
                )
    lone = [row["ratio"] for row in rows if row["case"].startswith("one/")]
    if lone:
        print(f"one matrix: median {median(lone):.2f}, least {min(lone):.2f}")
    if given.json:
        models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        about = {
            "cpu": models[0] if models else "an unknown CPU",
            "isa": heddle.instruction_set(),
            "compiler": peer,
            "unit": "microseconds for a matrix",
        }
        given.json.write_text(json.dumps(about | {"rows": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main()
