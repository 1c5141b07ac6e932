"""The cases of the pack's tests and benchmarks, as jobs."""

from __future__ import annotations

import errno
import json
import re
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from jobs import Finished, Job, SkipError, judge_status

# Runs a program that lists its cases, and returns what it printed, or None if it failed.
Lister = Callable[[str, list[str]], "str | None"]

SANITIZER_STATUS = 87
CATCH_SKIPPED = 4


def programs_like(pack: Path, pattern: str) -> list[Path]:
    return sorted(file for file in (pack / "bin").glob(pattern) if not file.suffix)


def judge_test(process: Finished) -> list[str]:
    if process.status == SANITIZER_STATUS:
        return ["compute-sanitizer has found errors"]
    # An older Catch2 gives the same status for four failed assertions.
    if process.status == CATCH_SKIPPED and not re.search(r"^\S+: FAILED:", process.out, re.M):
        raise SkipError
    return judge_status(process)


def tests(pack: Path, list_cases: Lister, prefix: list[str]) -> list[Job]:
    """The vocabulary's come first, since all others stand on it. The rest take turns."""
    suites: dict[str, list[Job]] = {}
    for program in programs_like(pack, "test-*"):
        suite = program.name.removeprefix("test-")
        listing = list_cases(suite, [str(program), "--list-tests", "--reporter", "xml"])
        names = ElementTree.fromstring(listing).iterfind("TestCase/Name") if listing else []
        suites[suite] = [
            Job(f"{suite}: {name}", [*prefix, str(program), escaped(name)], judge_test)
            for name in (str(element.text) for element in names)
        ]
    first = suites.pop("simt", [])
    return first + [job for turn in zip_longest(*suites.values()) for job in turn if job]


def escaped(name: str) -> str:
    """As a Catch2 filter for that test alone."""
    return re.sub(r'([\\,\[\]*~"])', r"\\\1", name)


def read_results(results: Path) -> dict[str, Any]:
    """By group. A file that holds anything else is refused, so that nothing overwrites it."""
    if not results.exists():
        return {}
    try:
        groups: dict[str, Any] = json.loads(results.read_bytes())
        if all("case" in row for group in groups.values() for row in group["rows"]):
            return groups
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise OSError(errno.EINVAL, "it holds no benchmark results; move it away", str(results))


def record_rows(results: Path, group: str, process: Finished) -> list[str]:
    """Puts a case's rows into the results, in place of its earlier ones."""
    if faults := judge_status(process):
        return faults
    new = json.loads((process.folder / "rows.json").read_text())
    rows = new["rows"]
    known = read_results(results)
    earlier = known.get(group, {}).get("rows", [])
    known[group] = {**new, "rows": [r for r in earlier if r["case"] != rows[0]["case"]] + rows}
    draft = results.with_suffix(".part")
    draft.write_text(json.dumps(known, indent=1) + "\n")
    draft.replace(results)
    faults = [f"the peer {row['peer']} is missing" for row in rows if row["ratio"] is None]
    if rows[0]["kernel"].startswith("REFERENCE"):
        faults.append("the reference kernel ran in place of a tuned one")
    return faults


def benchmarks(pack: Path, list_cases: Lister, results: Path, rounds: int) -> list[Job]:
    """The longest group comes last."""
    jobs = []
    for program in reversed(programs_like(pack, "bench-*")):
        group = program.name.removeprefix("bench-")
        for name in (list_cases(group, [str(program), "--list"]) or "").splitlines():
            # Google Benchmark adds the count of rounds to each name.
            options = ["--filter", f"^{name}/iterations:", "--rounds", str(rounds)]
            command = [str(program), *options, "--json", "rows.json"]
            jobs.append(Job(f"{group}: {name}", command, partial(record_rows, results, group)))
    return jobs


def table(results: Path, names: set[str]) -> list[str]:
    """The rows of the cases that have these names."""
    lines = []
    for group, found in read_results(results).items():
        for row in found["rows"]:
            if f"{group}: {row['case']}" not in names or row["ratio"] is None:
                continue
            target = row.get("target", 0)
            aim = f", {'below' if row['ratio'] < target else 'meets'} {target}" if target else ""
            lines.append(
                f"{row['case']:36} {row['ratio']:6.2f} x {row['peer']}{aim}; "
                f"{row['rate']:.4g} {found['unit']}"
            )
    return lines
