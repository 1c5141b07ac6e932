"""The pack's runner, on programs that only pretend."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import assemble
import programs
from jobs import Finished

# It lists its cases as Catch2 does, and each does what its name says.
TESTS = r"""
case $1 in
  --list-tests) echo '<MatchingTests>'
    for name in $CASES; do echo "<TestCase><Name>$name</Name></TestCase>"; done
    echo '</MatchingTests>' ;;
  fails) echo 'a.cpp:1: FAILED:'; exit 4 ;;
  skips) exit 4 ;;
  crashes) kill -SEGV $$ ;;
  hangs*) echo started; sleep 100 & echo $! >"$MEET/$1"; wait ;;
  meets-*) touch "$MEET/$1"
    until [ -e "$MEET/meets-1" ] && [ -e "$MEET/meets-2" ]; do sleep 0.05; done ;;
  'a\,\[b\]') ;;
  *) [ "$1" = passes ] ;;
esac
"""

BENCHMARK = r"""
[ "$1" = --list ] && exec printf 'fast\nlonely\nplain\n'
ratio=2 kernel=DMMA
case $2 in
  *fast*) name=fast ;;
  *lonely*) name=lonely ratio=null ;;
  *) name=plain kernel=REFERENCE ;;
esac
cat >"$6" <<END
{"unit": "GFLOP/s", "rows": [{"case": "$name", "peer": "cublas", "ratio": $ratio, "target": 3,
 "rate": 7, "kernel": "$kernel"}]}
END
"""


class Runner(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(" a&b"))
        self.addCleanup(shutil.rmtree, self.folder)
        for name in ("bin", "runner"):
            (self.folder / name).mkdir()
        assemble.add_runner(self.folder)
        self.out = self.folder / "new/results"

    def install(self, name: str, script: str) -> None:
        (self.folder / "bin" / name).write_text("#!/bin/sh\n" + script)
        (self.folder / "bin" / name).chmod(0o755)

    def start(self, verb: str, *options: str, cases: str = "") -> "subprocess.Popen[str]":
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        return subprocess.Popen(
            [sys.executable, self.folder / "run", verb, "--out", self.out, *options],
            env={**os.environ, "CASES": cases, "MEET": str(self.folder), "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def summary(self, status: int, verb: str, *options: str, cases: str = "") -> str:
        process = self.start(verb, *options, cases=cases)
        output = process.communicate(timeout=60)[0]
        self.assertEqual(process.returncode, status, output)
        return output.split("\n\n")[-1]

    def test_goes_on_after_failures_and_names_each(self) -> None:
        self.install("test-sem", TESTS)
        self.install("test-broken", r"printf 'no driver\nBacktrace:\n[0x1]\n' >&2; exit 1")
        cases = "fails crashes hangs skips passes a,[b]"
        text = self.summary(1, "test", "--seconds", "2", cases=cases)
        self.assertIn("sem: fails: it ended with status 4", text)
        self.assertIn("sem: crashes: it ended with Segmentation fault", text)
        self.assertIn("sem: hangs: it was stopped after 2 s", text)
        self.assertIn("skipped  sem: skips", text)
        self.assertIn("broken: its list of cases: it ended with status 1; no driver", text)
        self.assertIn("test: 2 passed, 4 failed, 1 skipped, 0 not run", text)
        log = (self.out / "test.log").read_text()
        self.assertIn("a.cpp:1: FAILED:", log)
        self.assertIn("started", log)
        child = Path("/proc", (self.folder / "hangs").read_text().strip(), "cmdline")
        self.assertFalse(child.exists() and child.read_text())

    def test_runs_several_at_once_and_filters(self) -> None:
        self.install("test-sem", TESTS)
        cases = "meets-1 fails meets-2"
        text = self.summary(0, "test", "--jobs", "2", "--filter", "SEM: meets", cases=cases)
        self.assertIn("2 passed, 0 failed", text)
        self.assertIn("no case matches", self.summary(1, "test", "--filter", "x", cases=cases))
        self.assertIn("no regular expression", self.summary(2, "test", "--filter", "("))

    def test_starts_with_the_vocabulary(self) -> None:
        for name in ("test-blas", "test-simt", "test-sem"):
            self.install(name, TESTS)
        names = self.summary(0, "test", "--list", cases="a b").splitlines()
        self.assertEqual(names, ["simt: a", "simt: b", "blas: a", "sem: a", "blas: b", "sem: b"])

    def test_ends_in_time(self) -> None:
        self.install("test-sem", TESTS)
        text = self.summary(1, "test", "--jobs", "1", "--minutes", "0.05", cases="hangs passes")
        self.assertIn("sem: passes: time was up", text)

    def test_sums_up_when_it_is_stopped(self) -> None:
        self.install("test-sem", TESTS)
        process = self.start("test", "--jobs", "1", cases="passes hangs fails")
        while not (self.folder / "hangs").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        self.assertIn("1 passed, 0 failed, 0 skipped, 2 not run", process.communicate()[0])
        self.assertEqual(process.returncode, 1)

    def test_goes_on_when_its_reader_has_gone(self) -> None:
        self.install("test-sem", TESTS)
        with self.start("test", "--jobs", "1", cases="passes skips") as process:
            assert process.stdout
            process.stdout.close()
            self.assertEqual(process.wait(60), 0)
        self.assertIn("1 passed, 0 failed, 1 skipped", (self.out / "test.log").read_text())

    def test_names_what_is_wrong_with_an_option(self) -> None:
        self.assertIn("below a million", self.summary(2, "test", "--seconds", "1e6"))
        self.assertIn("above 0", self.summary(2, "test", "--jobs", "0"))
        for name in ("", __file__):
            self.assertIn("is not a folder", self.summary(2, "test", "--out", name))

    def test_keeps_and_names_damaged_results(self) -> None:
        self.install("bench-blas", BENCHMARK)
        self.out.mkdir(parents=True)
        for text in ("", '{"sem": {"ro', "[]", '{"sem": 1}', '{"sem": {"rows": [{}]}}'):
            (self.out / "bench.json").write_text(text)
            output = self.summary(1, "bench", "--filter", "fast")
            self.assertIn("bench.json: it holds no benchmark results", output)
            self.assertEqual((self.out / "bench.json").read_text(), text)

    def test_runs_any_program_with_its_libraries(self) -> None:
        self.install("heddle-info", 'echo "$2 $LD_LIBRARY_PATH"')
        command = [sys.executable, self.folder / "run", "exec", "heddle-info", "--out", "a b"]
        self.assertIn(f"a b {self.folder / 'lib'}:", subprocess.check_output(command, text=True))

    def test_the_sanitizer_decides(self) -> None:
        self.install("test-sem", TESTS)
        self.install("compute-sanitizer", '[ "$2" = racecheck ] && exit "$4"; shift 4; exec "$@"')
        self.assertIn("1 passed", self.summary(0, "memcheck", cases="passes"))
        self.assertIn("has found errors", self.summary(1, "racecheck", cases="passes"))

    def test_benchmarks_need_their_peers_and_keep_earlier_rows(self) -> None:
        self.install("bench-blas", BENCHMARK)
        text = self.summary(1, "bench", "--filter", ".")
        self.assertRegex(text, r"fast +2.00 x cublas, below 3; 7 GFLOP/s")
        self.assertIn("blas: lonely: the peer cublas is missing", text)
        self.assertIn("blas: plain: the reference kernel ran", text)
        self.summary(0, "bench", "--filter", "fast")
        rows = json.loads((self.out / "bench.json").read_text())["blas"]["rows"]
        self.assertEqual(sorted(row["case"] for row in rows), ["fast", "lonely", "plain"])


class Programs(unittest.TestCase):
    poisson = {"space": "Cuda", "policy": "DMMA(warps=4)", "elements": 8, "unique_points": 27}
    poisson |= {"geometry": "stored", "volume": 1.0, "iterations": 100, "max_error": 1e-6}
    matrix = {"status": "ok", "values": [1.0, 2.0], "residual": 1, "orthogonality": 1}
    eig = {"space": "HIP", "kernel": "gfx942: Jacobi's", "type": "f64", "rows": 2, "columns": 2}
    eig |= {"matrices": [matrix]}
    flow = {"space": "Cuda", "kernel": "FACES(threads=64)", "momentum": [1.0, 0.0, 0.0]}
    flow |= dict.fromkeys(["finished", "steps", "blocks", "cells", "time", "mass", "energy"], 1)
    flow |= dict.fromkeys(["kinetic_energy", "min_density", "max_density", "min_pressure"], 1)

    def faults(self, program: str, err: str = "", **changes: object) -> str:
        right = getattr(self, program)
        process = Finished(0, json.dumps(right | changes), err, Path())
        return "; ".join(programs.judge(f"{program}: a run", right, process))

    def test_rounding_passes(self) -> None:
        self.assertEqual(self.faults("poisson", iterations=103, max_error=1.001e-6), "")
        self.assertEqual(
            self.faults("eig", matrices=[self.matrix | {"values": [1 + 4e-16, 2]}]), ""
        )
        self.assertEqual(self.faults("flow", mass=1 + 1e-13, momentum=[1, 1e-14, 0]), "")

    def test_another_result_fails(self) -> None:
        self.assertIn("max_error is 2e-06", self.faults("poisson", max_error=2e-6))
        self.assertIn("max_error is None", self.faults("poisson", max_error=None))
        self.assertIn("min_pressure", self.faults("flow", min_pressure=1 + 1e-7))
        self.assertIn("momentum", self.faults("flow", momentum=[1, 1e-7, 0]))
        self.assertIn("has 0 matrices", self.faults("eig", matrices=[]))
        for change in ({"values": [1 + 1e-12, 2]}, {"residual": 51}, {"status": "not finite"}):
            self.assertIn("in matrix 0", self.faults("eig", matrices=[self.matrix | change]))

    def test_only_a_tuned_kernel_on_a_gpu_passes(self) -> None:
        self.assertIn("reference kernel ran", self.faults("poisson", policy="REFERENCE"))
        self.assertIn("reference kernel ran", self.faults("flow", kernel="REFERENCE"))
        self.assertIn("not a GPU", self.faults("eig", space="Serial"))
        warning = "heddle: warning: sem/helmholtz: 1D: dropped, because it is wrong\n"
        self.assertIn("1D: dropped", self.faults("poisson", warning))


if __name__ == "__main__":
    unittest.main()
