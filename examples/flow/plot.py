#!/usr/bin/env python3
"""Plots CSV files of heddle-flow: a plane slice as an image, and lines or histories as curves."""

import argparse
import sys
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def read(path: Path) -> np.ndarray:
    """The file's columns, by name."""
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True, encoding="utf-8-sig"))


def draw(axes: Axes, path: Path, name: str) -> None:
    table = read(path)
    columns = table.dtype.names or ()
    if name not in columns:
        raise ValueError(f"it has no column {name}, but only {', '.join(columns)}")
    values = table[name]
    if "phi" in columns and name != "phi":
        values = np.ma.masked_where(table["phi"] > 0, values)
    if "step" in columns:
        spans = ["time" if "time" in columns else "step"]
    else:
        spans = [axis for axis in "xyz" if np.ptp(table[axis]) > 0]
    if len(spans) == 1:
        kind = next((column for column in ("solid", "probe") if column in columns), None)
        numbers = table[kind] if kind else np.zeros(len(table))
        for number in np.unique(numbers):
            rows, label = numbers == number, f"{kind} {number:.0f}" if kind else path.stem
            axes.plot(table[spans[0]][rows], values[rows], label=label)
        axes.set(xlabel=spans[0], ylabel=name)
        axes.legend()
    elif len(spans) == 2:
        across, up = (np.unique(table[axis]) for axis in spans)
        image = axes.pcolormesh(across, up, values.reshape(len(up), len(across)))
        axes.set(xlabel=spans[0], ylabel=spans[1], aspect="equal")
        axes.figure.colorbar(image, ax=axes, label=name, shrink=0.8)
    else:
        raise ValueError(f"it must be a line or a plane, but spans {len(spans)} axes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.csv")
    parser.add_argument("--variable", default="rho", help="the column to show (default: rho)")
    parser.add_argument("--output", type=Path, help="default: the first file's name, with .png")
    arguments = parser.parse_args()
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    try:
        for path in arguments.files:
            draw(axes, path, arguments.variable)
        path = arguments.output or arguments.files[0].with_suffix(".png")
        figure.savefig(path, dpi=150)
    except (OSError, ValueError, IndexError) as error:
        sys.exit(f"{parser.prog}: {path}: {error}")
    print(path)


if __name__ == "__main__":
    main()
