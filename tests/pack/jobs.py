"""Runs commands, each in a process of its own and within a time limit, and keeps their log."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

MOST_LOGGED = 200_000  # bytes of each stream of a job


@dataclass(frozen=True)
class Finished:
    """A process that has ended by itself. `folder` is its working folder, which is its own."""

    status: int
    out: str
    err: str
    folder: Path


class SkipError(Exception):
    """The job has said that it cannot run here."""


def judge_status(process: Finished) -> list[str]:
    """With the last line on stderr before Kokkos's backtrace, which usually holds the cause."""
    if process.status == 0:
        return []
    how = f"status {process.status}" if process.status > 0 else signal.strsignal(-process.status)
    err = re.split(r"^(?:Traceback functionality|Backtrace:)", process.err, flags=re.M)[0]
    return [f"it ended with {how}", *(x.strip()[:200] for x in err.strip().splitlines()[-1:])]


@dataclass(frozen=True)
class Job:
    name: str
    command: list[str]
    judge: Callable[[Finished], list[str]] = judge_status  # says what is wrong


@dataclass(frozen=True)
class Result:
    name: str
    verdict: str  # passed, skipped, failed or not run
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.verdict:8} {self.name}" + (f": {self.reason}" if self.reason else "")


def abridged(text: str) -> str:
    if len(text) <= MOST_LOGGED:
        return text
    half = MOST_LOGGED // 2
    return f"{text[:half]}\n[{len(text) - MOST_LOGGED} characters are left out]\n{text[-half:]}"


def say(text: str) -> None:
    """If the reader has gone, the run goes on into its log."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def kill(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Runner:
    """Every job has ended by the deadline. The log is whole after each, in case this is killed."""

    def __init__(
        self, log: Path, environment: dict[str, str], seconds: float, job_seconds: float
    ) -> None:
        self.log = log
        self.environment = environment
        self.deadline = time.monotonic() + seconds
        self.job_seconds = job_seconds
        self.stopped = False
        self.running: set[subprocess.Popen[bytes]] = set()
        self.lock = threading.RLock()

    def write(self, text: str) -> None:
        with self.lock, self.log.open("a", encoding="utf-8") as log:
            log.write(text)

    def stop(self) -> None:
        with self.lock:
            self.stopped = True
            for process in self.running:
                kill(process)

    def run_all(self, jobs: Iterable[Job], at_once: int) -> list[Result]:
        with ThreadPoolExecutor(at_once) as pool:
            return list(pool.map(self.run, jobs))

    def run(self, job: Job, quietly: bool = False) -> Result:
        """Quietly, only a failure is shown and logged."""
        start = time.monotonic()
        if self.stopped or start >= self.deadline:
            return Result(job.name, "not run", "interrupted" if self.stopped else "time was up")
        with tempfile.TemporaryDirectory(prefix="heddle-") as folder:
            result, output = self.attempt(job, Path(folder))
        line = f"{result} ({time.monotonic() - start:.1f} s)"
        if quietly and result.verdict == "passed":
            return result
        with self.lock:
            self.write(f"\n=== {line}\n{output}")
            say(line)
        return result

    def attempt(self, job: Job, folder: Path) -> tuple[Result, str]:
        limit = min(self.job_seconds, self.deadline - time.monotonic())
        streams = [folder / "stdout", folder / "stderr"]
        try:
            status = self.execute(job.command, streams, limit)
        except OSError as error:
            return Result(job.name, "failed", f"it cannot be started: {error}"), ""
        out, err = (stream.read_text("utf-8", "replace") for stream in streams)
        output = abridged(out) + abridged(err)
        if status is None:
            return Result(job.name, "failed", f"it was stopped after {limit:.3g} s"), output
        if self.stopped and status == -signal.SIGKILL:
            return Result(job.name, "not run", "interrupted"), output
        try:
            faults = job.judge(Finished(status, out, err, folder))
        except SkipError:
            return Result(job.name, "skipped"), output
        except (OSError, ValueError, LookupError, TypeError) as error:
            faults = [f"its results cannot be read: {error!r}"]
        return Result(job.name, "failed" if faults else "passed", "; ".join(faults)), output

    def execute(self, command: list[str], streams: list[Path], limit: float) -> int | None:
        """The exit status, or None if time ran out."""
        with streams[0].open("wb") as out, streams[1].open("wb") as err, self.lock:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=streams[0].parent,
                env=self.environment,
                start_new_session=True,
            )
            self.running.add(process)
        try:
            return process.wait(0 if self.stopped else limit)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with self.lock:
                self.running.remove(process)
            kill(process)
            process.wait()
