"""Draws the runs of one benchmark group: a line for each case, with a mark for each peer."""

import argparse
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Yardsticks and Heddle's own builds, which the column of the best peer leaves out if it can.
NOT_RIVALS = {"peak", "clang"}


@dataclass
class Case:
    rates: list[float] = field(default_factory=list)
    ratios: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    targets: dict[str, float] = field(default_factory=dict)

    def rate(self) -> str:
        """To three digits, padded with spaces that SVG keeps."""
        rounded = float(f"{median(self.rates):.3g}")
        return f"{rounded:g}".ljust(8, "\N{NO-BREAK SPACE}")

    def verdict(self) -> str:
        """The ratio against the fastest peer, with its range."""
        rivals = self.ratios.keys() - NOT_RIVALS or self.ratios.keys()
        runs = min((self.ratios[peer] for peer in rivals), key=median)
        return f"{median(runs):.2f} ({min(runs):.2f}-{max(runs):.2f})"

    def misses(self) -> bool:
        return any(median(self.ratios[peer]) < target for peer, target in self.targets.items())


def read_cases(files: list[Path], pattern: str) -> dict[str, Case]:
    cases: dict[str, Case] = defaultdict(Case)
    for file in files:
        for row in json.loads(file.read_text())["rows"]:
            if row["ratio"] is not None and re.search(pattern, row["case"]):
                case = cases[row["case"]]
                case.rates.append(row["rate"])
                case.ratios[row["peer"]].append(row["ratio"])
                if "target" in row:
                    case.targets[row["peer"]] = row["target"]
    return cases


def draw(cases: dict[str, Case], title: str, unit: str, image: Path) -> None:
    plt.rcParams.update({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "heddle"})
    figure, axes = plt.subplots(figsize=(8.5, 1.3 + 0.17 * len(cases)), layout="constrained")
    peers = list(dict.fromkeys(peer for case in cases.values() for peer in case.ratios))
    for number, peer in enumerate(peers):
        rows = [(y, case) for y, case in enumerate(cases.values()) if peer in case.ratios]
        lines, runs = [y for y, _ in rows], [case.ratios[peer] for _, case in rows]
        colour = f"C{number}"
        axes.hlines(lines, [min(x) for x in runs], [max(x) for x in runs], colour, linewidth=1)
        marker = "osD^vP<>Xh"[number % 10]
        axes.plot([median(x) for x in runs], lines, marker, color=colour, markersize=4, label=peer)
    targets = {(x, y) for y, case in enumerate(cases.values()) for x in case.targets.values()}
    if targets:
        axes.plot(*zip(*sorted(targets), strict=True), "k|", markersize=9, label="target")

    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    left, right = axes.get_xlim()
    axes.axvspan(min(left, 0.9), 1, color="mistyrose", zorder=0)
    axes.set(xlim=(min(left, 0.9), right), ylim=(len(cases) - 0.4, -0.6))
    axes.set_xlabel("the peer's time over Heddle's; in the shade Heddle is slower")
    axes.set_yticks(range(len(cases)), list(cases))
    axes.grid(linewidth=0.3)

    figures = axes.secondary_yaxis("right")
    labels = [
        case.rate() + case.verdict() + (" misses" if case.misses() else "")
        for case in cases.values()
    ]
    figures.set_yticks(range(len(cases)), labels, family="monospace")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=5, frameon=False)
    figure.suptitle(f"{title}\nOn the right: {unit}, then the ratio to the fastest peer")
    figure.savefig(image, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="the .svg file to write")
    parser.add_argument("runs", type=Path, nargs="+", help="files from ./dev bench")
    parser.add_argument("--filter", default=".", help="a regular expression for the cases")
    arguments = parser.parse_args()
    cases = read_cases(arguments.runs, arguments.filter)
    if not cases:
        parser.error(f"no case with a peer matches {arguments.filter}")
    first = json.loads(arguments.runs[0].read_text())
    title = "{cpu}; {isa}, {compiler}".format(**first)
    draw(
        cases, f"{title}; median and range of {len(arguments.runs)}", first["unit"], arguments.image
    )


if __name__ == "__main__":
    main()
