"""Writes outcomes as Markdown and as JSON, with the hardware and versions that gave them."""

import json
import platform
import statistics
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import gpushim as gs
from harness import Comparison, Outcome, Target, Timing, worst

TIMES = "\N{MULTIPLICATION SIGN}"
PACKAGES = {
    "gpushim": "gpushim",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "cupy": "CuPy",
    "torch": "PyTorch",
}

Outcomes = Mapping[str, Sequence[Outcome]]


def describe_gpu() -> str:
    try:
        device = gs.device()
    except gs.Error as error:
        return f"unusable: {error}"
    if device.kind != "cuda":
        return "none"
    facts = device.properties
    return (
        f"{device.name}; driver for CUDA {facts['driver_version']}, "
        f"built with CUDA {facts['toolkit_version']}"
    )


def describe_machine() -> dict[str, str]:
    """Names the hardware, and the version of each package that the rows have imported."""
    cpu = gs.device("cpu")
    cores, threads = cpu.properties["cores"], cpu.properties["host_threads"]
    versions = [
        f"{name} {sys.modules[module].__version__}"
        for module, name in PACKAGES.items()
        if module in sys.modules
    ]
    return {
        "GPU": describe_gpu(),
        "CPU": f"{cpu.name}; {cores} cores, {threads} threads",
        "Software": ", ".join([*versions, f"Python {platform.python_version()}"]),
    }


def format_timing(timing: Timing, nbytes: int) -> str:
    seconds = timing.seconds
    if timing.unit:
        return f"{seconds:.0f} {timing.unit}"
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    value = seconds * scale
    text = f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
    return f"{text}, {nbytes / seconds / 1e9:.1f} GB/s" if nbytes else text


def format_target(target: Target) -> str:
    return f"{'≥' if target.of == 'speed' else '≤'} {target.factor:g}{TIMES} its {target.of}"


def format_case(case: Comparison, target: Target) -> list[str]:
    return [
        format_timing(case.ours, case.nbytes),
        f"{case.peer.name}: {format_timing(case.peer, case.nbytes)}",
        f"{target.ratio(case):.2f}{TIMES} its {target.of}",
    ]


def format_outcome(outcome: Outcome) -> list[str]:
    work, target = outcome.row.work, outcome.row.target
    if not outcome.cases:
        return [work, "", "", "", format_target(target), f"{outcome.verdict}: {outcome.reason}"]
    case = worst(outcome.cases)
    if len(outcome.cases) > 1:
        median = statistics.median(map(target.ratio, outcome.cases))
        work += f" (median {median:.2f}{TIMES}; worst: {case.case})"
    return [work, *format_case(case, target), format_target(target), outcome.verdict]


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def format_line(cells: Sequence[str]) -> str:
        texts = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join(map(format_line, [header, ["---"] * len(header), *rows]))


def as_markdown(machine: Mapping[str, str], outcomes: Outcomes) -> str:
    parts = ["\n".join(f"- {name}: {text}" for name, text in machine.items())]
    columns = ["gpushim", "peer", "ratio"]
    for group, rows in outcomes.items():
        parts.append(f"## {group.replace('-', ' ').capitalize()}")
        parts.append(
            format_table(["work", *columns, "target", "result"], map(format_outcome, rows))
        )
        for outcome in rows:
            if len(outcome.cases) > 1:
                cases = [[c.case, *format_case(c, outcome.row.target)] for c in outcome.cases]
                parts.append(format_table([outcome.row.work, *columns], cases))
    return "\n\n".join(parts)


def as_json(machine: Mapping[str, str], outcomes: Outcomes) -> str:
    rows = [
        {
            "group": group,
            "work": outcome.row.work,
            "target": asdict(outcome.row.target),
            "has_peer": outcome.row.has_peer,
            "verdict": outcome.verdict,
            "reason": outcome.reason,
            "cases": [
                {**asdict(case), "ratio": outcome.row.target.ratio(case)} for case in outcome.cases
            ],
        }
        for group, group_outcomes in outcomes.items()
        for outcome in group_outcomes
    ]
    return json.dumps({"machine": machine, "rows": rows}, indent=1) + "\n"
