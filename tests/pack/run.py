#!/usr/bin/env python3
"""Runs Heddle's pack on this machine's GPU. Each case has its own process and time limit."""

from __future__ import annotations

import argparse
import glob
import os
import re
import shutil
import signal
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import programs
import suites
from jobs import Finished, Job, Result, Runner, judge_status, say

PACK = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Verb:
    help: str
    filter: str  # of the cases that run unless others are asked for
    at_once: int
    case_seconds: int


# compute-sanitizer slows a kernel tenfold or more, so it leaves out the long sweeps.
QUICK = r"^(?!sweep|batched-gpu: .*(STCollection|larger matrices|a long tridiagonal))"
AIMS = (
    r"helmholtz/(stored|affine)/lx8$|weno5/simd|batched-gemm/f64/n\d+(/batch-fastest)?$"
    r"|(eigh|svd)/f64/n(3|8|16|32|64|128|256|512)(/batch-fastest)?$"
)
VERBS = {
    "test": Verb("the tests of every family", "", 12, 240),
    "programs": Verb("the three programs, against their results on a CPU", "", 4, 120),
    "bench": Verb("the benchmarks, one at a time", AIMS, 1, 90),
    "memcheck": Verb("the tests, for accesses out of bounds", QUICK, 12, 300),
    "racecheck": Verb("the tests, for races in shared memory", QUICK, 12, 300),
    "synccheck": Verb("the tests, for misused barriers", QUICK, 12, 300),
}


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"{text} must be above 0 and below a million")
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


def folder(text: str) -> Path:
    if not text or (os.path.lexists(text) and not os.path.isdir(text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder")
    return Path(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is no regular expression: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    for name, verb in VERBS.items():
        add = verbs.add_parser(name, help=verb.help, description=verb.help).add_argument
        add("--out", type=folder, default="results", metavar="FOLDER", help="for logs and JSON")
        add("--filter", type=pattern, default=verb.filter, metavar="REGEX", help="of cases' names")
        add("--list", action="store_true", help="print the names of the cases, and run none")
        add("--minutes", type=positive, default=7.5, help="for all of them (%(default)s)")
        add("--seconds", type=positive, default=verb.case_seconds, help="for one (%(default)s)")
        if name == "bench":
            add("--rounds", type=count, default=5, help="turns of each side (%(default)s)")
        else:
            at_once = min(verb.at_once, len(os.sched_getaffinity(0)))
            add("--jobs", type=count, default=at_once, help="cases at once (%(default)s)")
    other = verbs.add_parser("exec", help="any of the programs in bin/, with the pack's libraries")
    other.add_argument("program", choices=sorted(file.name for file in PACK.glob("bin/*")))
    other.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser.parse_args()


def toolkits() -> list[Path]:
    """Where the CUDA toolkit may be."""
    nvcc = shutil.which("nvcc")
    found = [Path(nvcc).resolve().parent.parent] if nvcc else []
    return [*found, Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))]


def environment() -> dict[str, str]:
    """cuBLAS and cuSOLVER come from the toolkit, or from Python's `nvidia` packages."""
    wheels = [lib for path in sys.path for lib in glob.glob(f"{glob.escape(path)}/nvidia/*/lib")]
    given = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    libraries = [PACK / "lib", *given, *(toolkit / "lib64" for toolkit in toolkits()), *wheels]
    foreign = ("OMPI_", "PMIX_", "PMI_", "SLURM_")  # the pack's own MPI runs without a launcher
    variables = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    variables |= {"LD_LIBRARY_PATH": ":".join(str(path) for path in libraries if path)}
    variables |= {"KOKKOS_DISABLE_WARNINGS": "1"}
    if (PACK / "lib/openmpi").is_dir():
        variables["OPAL_PREFIX"] = str(PACK)
        variables["OPAL_PKGDATADIR"] = variables["OPAL_SYSCONFDIR"] = str(PACK / "share/openmpi")
        variables["OMPI_MCA_mca_base_component_path"] = str(PACK / "lib/openmpi")
        variables["OMPI_MCA_ess_singleton_isolated"] = "1"
        variables["OMPI_MCA_btl"] = "self"
    return variables


def environment_of_cases() -> dict[str, str]:
    """Neither a pin nor a profile may decide a case."""
    variables = {name: text for name, text in environment().items() if name[:7] != "HEDDLE_"}
    if (PACK / "data").is_dir():
        variables["HEDDLE_TEST_DATA"] = str(PACK / "data")
    return variables


def sanitizer(tool: str) -> list[str]:
    path = os.pathsep.join([*os.get_exec_path(), *(str(toolkit / "bin") for toolkit in toolkits())])
    program = shutil.which("compute-sanitizer", path=path)
    if not program:
        sys.exit("run: compute-sanitizer is neither on the PATH nor in the CUDA toolkit")
    return [program, "--tool", tool, "--error-exitcode", str(suites.SANITIZER_STATUS)]


def collect(arguments: argparse.Namespace, runner: Runner) -> tuple[list[Job], list[Result]]:
    """The verb's jobs, and a failure for each program that cannot list its cases."""
    failures = []

    def list_cases(name: str, command: list[str]) -> str | None:
        listed: list[str] = []

        def keep(process: Finished) -> list[str]:
            listed.append(process.out)
            return judge_status(process)

        result = runner.run(Job(f"{name}: its list of cases", command, keep), quietly=True)
        if result.verdict == "passed":
            return listed[0]
        failures.append(result)
        return None

    if arguments.verb == "programs":
        jobs = programs.jobs(PACK)
    elif arguments.verb == "bench":
        jobs = suites.benchmarks(PACK, list_cases, arguments.out / "bench.json", arguments.rounds)
    else:
        plain = arguments.verb == "test" or arguments.list
        jobs = suites.tests(PACK, list_cases, [] if plain else sanitizer(arguments.verb))
    return [job for job in jobs if arguments.filter.search(job.name)], failures


def summary(arguments: argparse.Namespace, results: list[Result]) -> str:
    lines = [""]
    if arguments.verb == "bench":
        ran = {result.name for result in results if result.verdict == "passed"}
        lines += suites.table(arguments.out / "bench.json", ran)
    lines += [str(result) for result in results if result.verdict != "passed"]
    counts = Counter(result.verdict for result in results)
    tally = ", ".join(f"{counts[v]} {v}" for v in ("passed", "failed", "skipped", "not run"))
    return "\n".join([*lines, f"{arguments.verb}: {tally}; see {arguments.out}"])


def main() -> int:
    arguments = parse_arguments()
    if arguments.verb == "exec":
        program = PACK / "bin" / arguments.program
        os.execve(program, [program, *arguments.arguments], environment())
    log = Path(os.devnull) if arguments.list else arguments.out / f"{arguments.verb}.log"
    runner = Runner(log, environment_of_cases(), 60 * arguments.minutes, arguments.seconds)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: runner.stop())
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        runner.write(f"##### {' '.join(sys.argv[1:])}, at {time.strftime('%F %T')}\n")
        if arguments.verb == "bench" and not arguments.list:
            suites.read_results(arguments.out / "bench.json")
        jobs, failures = collect(arguments, runner)
    except OSError as error:
        sys.exit(f"run: {error.filename}: {error.strerror}")
    if not jobs and not failures:
        sys.exit(f"run: no case matches '{arguments.filter.pattern}'; --list --filter . names all")
    if arguments.list:
        say("\n".join(map(str, [*(job.name for job in jobs), *failures])))
        return bool(failures)
    results = failures + runner.run_all(jobs, getattr(arguments, "jobs", 1))
    text = summary(arguments, results)
    runner.write(text + "\n")
    say(text)
    return any(result.verdict in ("failed", "not run") for result in results)


if __name__ == "__main__":
    sys.exit(main())
