"""Draws, for each topic, gpushim's speed over that of the best peer: the median and the worst."""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from groups import GROUPS
from report import TIMES
from results import Outcome, Run, middle, rank

AHEAD, BEHIND = "#2b6cb0", "#dd6b20"


class Topic(NamedTuple):
    name: str
    median: float
    worst: float


def sum_up(outcomes: Sequence[Outcome], needs: str) -> list[Topic]:
    """Each row has one vote in its topic's median, however many cases it has."""
    rows: dict[str, list[Topic]] = {}
    for outcome in outcomes:
        ranked = rank(outcome.cases)
        if outcome.topic and ranked and GROUPS[outcome.group].needs == needs:
            row = Topic(outcome.work, middle(ranked).speedup, ranked[0].speedup)
            rows.setdefault(outcome.topic, []).append(row)
    topics = [
        Topic(name, statistics.median_low(r.median for r in own), min(r.worst for r in own))
        for name, own in rows.items()
    ]
    return sorted(topics, key=lambda topic: -topic.median)


def label(speedup: float) -> str:
    return f"{speedup:.{0 if speedup >= 10 else 1 if speedup >= 1.5 else 2}f}{TIMES}"


def draw_panel(axes: Any, title: str, topics: Sequence[Topic]) -> None:
    for place, (_, median, worst) in enumerate(topics):
        colour = AHEAD if median >= 1 else BEHIND
        axes.plot([worst, median], [place, place], color="0.7", linewidth=2)
        axes.plot(worst, place, "o", color="0.35", markerfacecolor="white", markersize=6)
        axes.plot(median, place, "o", color=colour, markersize=9)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        text = {"textcoords": "offset points", "va": "center", "size": 9, "bbox": box}
        axes.annotate(label(median), (median, place), (8, 0), color=colour, weight="bold", **text)
        if worst < median:
            axes.annotate(label(worst), (worst, place), (-7, 0), color="0.35", ha="right", **text)
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(topics)), [topic.name for topic in topics])
    axes.set_ylim(len(topics) - 0.4, -0.6)
    axes.set_title(title, loc="left", size=10, weight="bold")
    axes.tick_params(left=False)
    axes.spines[["top", "right", "left"]].set_visible(False)


def draw(runs: Sequence[Run], outcomes: Sequence[Outcome], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    gpu = next((run.machine["GPU"] for run in runs if "GPU" in run.machine), "GPU")
    titles = {
        "gpu": f"{gpu}, beside the best of CuPy, PyTorch and CUDA",
        "cpu": "Two CPU threads, beside NumPy, SciPy and PyAMG on one, or NumExpr on two",
    }
    panels = {title: found for needs, title in titles.items() if (found := sum_up(outcomes, needs))}
    if not panels:
        raise SystemExit("no row has a rival's time, so there is no chart to draw")
    heights = [len(topics) for topics in panels.values()]
    figure = Figure(figsize=(9, 1.6 + 0.3 * sum(heights)), layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, topics) in zip(column, panels.items(), strict=True):
        draw_panel(axes, title, topics)
    every = [topic for topics in panels.values() for topic in topics]
    axes.set_xscale("log")
    axes.set_xlim(min(1, *(t.worst for t in every)) / 2, max(1, *(t.median for t in every)) * 2)
    axes.xaxis.set_major_formatter(f"{{x:g}}{TIMES}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel(f"gpushim's speed over the best peer's: right of 1{TIMES}, gpushim is faster")
    keys = [
        Line2D([], [], marker="o", ls="", color="0.35", mfc="white", label="worst case"),
        Line2D([], [], marker="o", ls="", color=AHEAD, ms=9, label="median, gpushim ahead"),
        Line2D([], [], marker="o", ls="", color=BEHIND, ms=9, label="median, a peer ahead"),
    ]
    figure.legend(handles=keys, loc="outside lower right", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)
