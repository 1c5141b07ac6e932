"""Runs heddle-flow on problems with known answers, prints the errors, and plots them.

usage: validate.py PROGRAM FOLDER [PROBLEM...]
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

EXAMPLES = Path(__file__).parents[2] / "examples/flow"
PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
failures: list[str] = []


def run(case: str, *changes: str) -> dict[str, Any]:
    command = [PROGRAM, EXAMPLES / f"cases/{case}.ini", "--json", "--overwrite"]
    command += ["--output-dir", FOLDER / case]
    for change in ("IO.it_save=0", "IO.restart_save=0", *changes):
        command += ["--set", change]
    quiet = os.environ | {"HEDDLE_LOG_LEVEL": "0"}
    report = json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE, env=quiet).stdout
    )
    return report | {"slice": FOLDER / f"{case}/{case}-slice1-{report['steps']:09}.csv"}


def table(path: Path) -> np.ndarray:
    return np.genfromtxt(path, delimiter=",", names=True)


def cells(section: str, **counts: int) -> list[str]:
    return [f"{section}.{key}={count}" for key, count in counts.items()]


def check(name: str, value: float, least: float, most: float) -> None:
    right = least <= value <= most
    print(f"{name}: {value:.4g}" + ("" if right else f", not in [{least}, {most}]"), flush=True)
    if not right:
        failures.append(name)


def panels(name: str, *labels: tuple[str, str]) -> np.ndarray:
    figure = Figure(figsize=(4.5 * len(labels), 3.2), layout="constrained", dpi=100)
    figure.set_label(name)
    all_axes = np.atleast_1d(figure.subplots(1, len(labels)))
    for axes, (across, up) in zip(all_axes, labels, strict=True):
        axes.set(xlabel=across, ylabel=up)
    return all_axes


def save(*all_axes: Axes) -> None:
    for axes in all_axes:
        axes.legend(fontsize="small")
    figure = all_axes[0].figure
    figure.savefig(FOLDER / f"{figure.get_label()}.png")


def tubes() -> None:
    left, right = panels("tubes", ("x", "density"), ("x", "density"))
    sod = table(run("sod")["slice"])
    speed, sound = (sod["x"] - 0.5) / 0.2, np.sqrt(1.4)
    contact, before, after = 0.9274526200, 0.4263194282, 0.2655737117
    fan = np.clip(((5 - speed / sound) / 6) ** 5, before, 1)
    shock = contact * after / (after - 0.125)
    exact = np.select([speed < contact, speed < shock], [fan, after], 0.125)
    check("Sod, 200 cells: L1 error of density", np.abs(sod["rho"] - exact).mean(), 0, 3.3e-3)
    left.plot(sod["x"], exact, "k", linewidth=0.8, label="Sod, exact")
    left.plot(sod["x"], sod["rho"], ".", markersize=3, label="200 cells")

    fine = table(run("shu-osher", "grid.ni=6400", "slice_1.ni=6400")["slice"])
    means = fine["rho"].reshape(400, 16).mean(axis=1)
    coarse = table(run("shu-osher")["slice"])
    check("Shu-Osher, 6400 cells averaged to 400: peak", means.max(), 4.66, 4.685)
    check("Shu-Osher, 400 cells: peak", coarse["rho"].max(), 4.5, 4.685)
    check("Shu-Osher, 400 cells: L1 error", 10 * np.abs(coarse["rho"] - means).mean(), 0, 0.28)
    right.plot(fine["x"], fine["rho"], "k", linewidth=0.8, label="Shu-Osher, 6400 cells")
    right.plot(coarse["x"], coarse["rho"], ".", markersize=3, label="400 cells")
    save(left, right)


def vortex() -> None:
    """It moves by an eighth of the box, which is a whole number of cells."""
    errors = []
    for side in (64, 128, 256):
        grid = cells("grid", ni=side // 4, nj=side // 4, nk=1) + cells("slice_1", ni=side, nj=side)
        grid += ["amr.markers_number=0", "runge_kutta.scheme=runge-kutta-ssp-54"]
        start, end = (table(run("vortex", *grid, f"time.time_max={t}")["slice"]) for t in (0, 0.25))
        moved = np.roll(start["rho"].reshape(side, side), side // 8, axis=1)
        errors.append(np.abs(end["rho"] - moved.ravel()).mean())
        check(f"vortex, {side}^2 cells: L1 error of density", errors[-1], 0, 1e-3)
    check("vortex: order", np.log2(errors[0] / errors[2]) / 2, 4.5, 6.5)


def taylor_green() -> None:
    """The flow is symmetric, so an eighth of the box between inviscid walls stands for all."""
    if not os.environ.get("HEDDLE_TEST_DATA"):
        print("Taylor-Green: skipped, since HEDDLE_TEST_DATA is not set")
        return
    data = Path(os.environ["HEDDLE_TEST_DATA"]) / "flow-reference/spectral_Re1600_512.gdiag"
    time, energy, loss, _ = np.loadtxt(data)[:1101].T
    left, right = panels("taylor-green", ("time", "kinetic energy"), ("time", "-dE/dt"))
    left.plot(time, energy, "k", label="spectral, $512^3$")
    right.plot(time, loss, "k", label="spectral, $512^3$")
    eighth = [f"grid.emax_{axis}={np.pi!s}" for axis in "xyz"] + ["time.time_max=11"]
    eighth += [f"bc_{axis}_{end}.type=wall-inviscid" for axis in "xyz" for end in ("min", "max")]
    for side, most in ((32, 0.055), (64, 0.025), (96, 0.015)):
        run("taylor-green", *eighth, *cells("grid", ni=side // 4, nj=side // 4, nk=side // 4))
        history = table(FOLDER / "taylor-green/taylor-green-residuals.csv")
        t, found = history["time"], history["kinetic_energy"] / history["mass"]
        rate = -np.gradient(found, t)
        name = f"Taylor-Green, {side}^3 cells:"
        error = np.abs(found - np.interp(t, time, energy)).max()
        check(f"{name} largest error of the energy", error, 0, most)
        check(f"{name} peak of -dE/dt, at t = {t[rate.argmax()]:.2f}", rate.max(), 0.01, 0.02)
        left.plot(t, found, label=f"${side}^3$")
        right.plot(t, rate, label=f"${side}^3$")
    save(left, right)


def bow_shock() -> None:
    """The wall is of first order, so two grids also give an estimate for an endless one."""
    billig = 0.143 * np.exp(3.24 / 9)
    (axes,) = panels("bow-shock", ("x / R", "pressure on the axis"))
    gaps = []
    for level in (1, 2, 3):
        levels = [f"amr.max_level={level}", f"amr.iu_ref_levels={level - 1}"]
        line = table(run("bow-shock", *levels, "amr_marker_1.delta_coarse=0.13")["slice"])
        gaps.append(-1 - line["x"][np.argmax(line["p"] > (1 + 31 / 3) / 2)])
        per_radius = 4 << level
        check(
            f"sphere at Mach 3, {per_radius} cells a radius: gap",
            gaps[-1],
            billig,
            billig + 1 / per_radius,
        )
        axes.plot(line["x"], line["p"], label=f"{per_radius} cells a radius")
    check(
        "sphere at Mach 3: extrapolated gap / Billig's", (2 * gaps[2] - gaps[1]) / billig, 0.9, 1.1
    )
    axes.axvline(-1 - billig, color="k", linestyle="--", label="Billig")
    axes.set(xlim=(-1.5, -1))
    save(axes)


def sphere() -> None:
    """The example, through the plotting script. Nothing but the inflow has met the sides yet."""
    start = run("sphere", "time.time_max=0")
    report = run("sphere", "time.time_max=1")
    gain = (report["mass"] - start["mass"]) / (5.1432 * 2.0451 * 16)
    check("shock on a sphere: mass gained / mass that flowed in", gain, 0.98, 1.02)
    plot = [
        sys.executable,
        EXAMPLES / "plot.py",
        report["slice"],
        "--output",
        FOLDER / "sphere.png",
    ]
    subprocess.run(plot, check=True)


FOLDER.mkdir(parents=True, exist_ok=True)
for problem in (tubes, vortex, sphere, bow_shock, taylor_green):
    if problem.__name__ in sys.argv[3:] or not sys.argv[3:]:
        problem()
sys.exit(f"failed: {'; '.join(failures)}" if failures else 0)
