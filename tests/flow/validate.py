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
    for scheme, side, most, off in (
        ("weno-u-9", 64, 0.025, 0.22),
        ("hybrid-6", 32, 0.009, 0.25),
        ("hybrid-6", 64, 0.006, 0.03),
    ):
        grid = cells("grid", ni=side // 4, nj=side // 4, nk=side // 4)
        run("taylor-green", *eighth, *grid, f"weno.scheme={scheme}")
        history = table(FOLDER / "taylor-green/taylor-green-residuals.csv")
        t, found = history["time"], history["kinetic_energy"] / history["mass"]
        rate = -np.gradient(found, t)
        name = f"Taylor-Green, {scheme}, {side}^3 cells:"
        error = np.abs(found - np.interp(t, time, energy)).max()
        check(f"{name} largest error of the energy", error, 0, most)
        peak = f"{name} peak of -dE/dt, at t = {t[rate.argmax()]:.2f}, over the reference's"
        check(peak, rate.max() / loss.max(), 1 - off, 1 + off)
        left.plot(t, found, label=f"{scheme}, ${side}^3$")
        right.plot(t, rate, label=f"{scheme}, ${side}^3$")
    save(left, right)


def gap(line: np.ndarray) -> float:
    """From a nose at x = -1 to where the pressure is half way up its jump at Mach 3."""
    return -1 - line["x"][np.argmax(line["p"] > (1 + 31 / 3) / 2)]


def write_sphere(path: Path, rings: int) -> None:
    """A binary STL file, with its poles away from the stream's axis."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings, endpoint=False)
    )
    a = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], -1)
    b = np.roll(a, -1, axis=0)
    halves = [(a[:, :-2], a[:, 1:-1], b[:, 1:-1]), (a[:, 1:-1], b[:, 2:], b[:, 1:-1])]
    corners = np.concatenate([np.stack(half, -2).reshape(-1, 9) for half in halves])
    records = np.zeros(len(corners), [("normal", "<3f4"), ("corners", "<9f4"), ("spare", "<u2")])
    records["corners"] = corners.round(12)
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())


def bow_shock() -> None:
    billig = 0.143 * np.exp(3.24 / 9)
    (axes,) = panels("bow-shock", ("x / R", "pressure on the axis"))
    write_sphere(FOLDER / "sphere.stl", 100)
    surface = ["solid_1.definition=file", f"solid_1.file={(FOLDER / 'sphere.stl').absolute()}"]
    gaps = {}
    for name, side, changes in (
        ("16 cells a radius", 16, []),
        ("16, from STL", 16, surface),
    ):
        grid = cells("grid", ni=side, nj=side, nk=side)
        grid += ["amr.iu_ref_levels=1", "amr.markers_number=0"]
        line = table(run("bow-shock", *grid, *changes)["slice"])
        gaps[name] = gap(line)
        check(f"sphere at Mach 3, {name}: gap", gaps[name], 0.96 * billig, 1.04 * billig)
        axes.plot(line["x"], line["p"], label=name)
    ratio = gaps["16, from STL"] / gaps["16 cells a radius"]
    check("sphere at Mach 3: gap from STL / analytic", ratio, 0.99, 1.01)
    axes.axvline(-1 - billig, color="k", linestyle="--", label="Billig")
    axes.set(xlim=(-1.5, -1))
    save(axes)

    plane = cells("grid", ni=16, nj=32, emax_y=4) + ["grid.null_z=T", "time.time_max=12"]
    plane += ["amr.iu_ref_levels=1", "amr.markers_number=0", "solid_1.sphere_center_z=1"]
    found = gap(table(run("bow-shock", *plane)["slice"]))
    check("cylinder at Mach 3, 16 cells a radius: gap", found, 0.685, 0.715)


def couette() -> None:
    errors = []
    for in_gap in (6, 12, 24):
        side = 52 * in_gap // 12
        grid = cells("grid", ni=side, nj=side) + cells("slice_1", ni=side, nj=side)
        report = run("couette", *grid)
        field = table(report["slice"])
        gas = field[field["phi"] < 0]
        rate = (1 / (gas["x"] ** 2 + gas["y"] ** 2) - 1) / 15
        errors.append(np.hypot(gas["u"] + gas["y"] * rate, gas["v"] - gas["x"] * rate).mean() / 0.1)
        name = f"circular Couette, {in_gap} cells in the gap:"
        check(f"{name} mean error / wall speed", errors[-1], 0, 0.02)
        off = 0.01 if in_gap > 6 else 0.03
        for load in report["loads"]:
            torque = abs(load["torque"][2]) / (4 * np.pi * 0.1 * 0.2 / 3)
            check(f"{name} torque / exact", torque, 1 - off, 1 + off)
    check("circular Couette: order", np.log2(errors[0] / errors[2]) / 2, 1.8, 3.5)


def ramp() -> None:
    for scale in (1, 2):
        size = {"ni": 60 * scale, "nj": 40 * scale}
        field = table(run("ramp", *cells("grid", **size), *cells("slice_1", **size))["slice"])
        wall = field[(field["phi"] < 0) & (field["phi"] > -0.02 / scale) & (field["x"] > 0.3)]
        error = np.abs(wall["p"] / 2.821562 - 1).max()
        check(
            f"ramp, cells of {0.02 / scale}: largest error of the wall's pressure", error, 0, 0.01
        )


def cylinder() -> None:
    report = run("cylinder")
    check("cylinder at Re 40: drag coefficient", 4 * report["loads"][0]["force"][0], 1.5, 1.58)


def flat_plate() -> None:
    line = table(run("flat-plate")["slice"])
    friction = 2 * 0.0005 * line["u"] / line["y"] / (0.664 / np.sqrt(2000 * line["x"]))
    check("flat plate: largest error of the friction", np.abs(friction - 1).max(), 0, 0.04)
    loads = FOLDER / "flat-plate/flat-plate-loads.csv"
    subprocess.run(
        [sys.executable, EXAMPLES / "plot.py", loads, "--variable", "force_x"], check=True
    )
    stream = table(FOLDER / "flat-plate/flat-plate-probes.csv")["u"][-1]
    check("flat plate: free stream", stream, 0.975, 1.025)


def sphere() -> None:
    """The example, through the plotting script. Nothing but the inflow has met the sides yet."""
    start = run("sphere", "time.time_max=0")
    report = run("sphere", "time.time_max=1")
    gain = (report["mass"] - start["mass"]) / (5.1432 * 2.0451 * 16)
    check("shock on a sphere: mass gained / mass that flowed in", gain, 1 - 1e-6, 1 + 1e-6)
    plot = [
        sys.executable,
        EXAMPLES / "plot.py",
        report["slice"],
        "--output",
        FOLDER / "sphere.png",
    ]
    subprocess.run(plot, check=True)


FOLDER.mkdir(parents=True, exist_ok=True)
for problem in (
    tubes,
    vortex,
    sphere,
    bow_shock,
    couette,
    ramp,
    cylinder,
    flat_plate,
    taylor_green,
):
    if problem.__name__ in sys.argv[3:] or not sys.argv[3:]:
        problem()
sys.exit(f"failed: {'; '.join(failures)}" if failures else 0)
