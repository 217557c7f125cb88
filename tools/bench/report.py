"""Writes outcomes as Markdown, with the hardware and versions that gave them."""

from collections.abc import Iterable, Sequence

from groups import GROUPS
from results import Comparison, Outcome, Run, Target, Timing, middle, rank

TIMES = "\N{MULTIPLICATION SIGN}"
LEGEND = (
    "A ratio is gpushim's speed over that of the best peer, so more than 1 is a win. "
    "The two times are those of the median case."
)


def format_number(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def format_timing(timing: Timing) -> str:
    cost = timing.cost
    if timing.unit:
        return f"{cost:,.{0 if cost >= 100 else 1}f}".removesuffix(".0") + f" {timing.unit}"
    scale, unit = (1, "s") if cost >= 1 else (1e3, "ms") if cost >= 1e-4 else (1e6, "µs")
    return f"{format_number(cost * scale)} {unit}"


def format_ratio(case: Comparison) -> str:
    if case.ours.unit:
        return f"{format_number(1 / case.speedup)}{TIMES} as much"
    if case.speedup < 0.1:
        return f"1/{1 / case.speedup:.0f}"
    return f"{format_number(case.speedup)}{TIMES}"


def format_target(target: Target, cases: Sequence[Comparison]) -> str:
    """A target for time is shown as one for speed, like the ratios beside it."""
    is_memory, found = target.of == "memory", target.find_speedup(cases)
    bound = f"≤ {target.factor:g}" if is_memory else f"≥ {round(target.speedup, 3):.3g}"
    words = [bound + TIMES, target.peer, target.case and f"for {target.case}"]
    text = " ".join(filter(None, [*words, "at the median" if target.at == "median" else ""]))
    if found is None:
        return f"{text}: not measured"
    figure = f" ({format_number(1 / found if is_memory else found)}{TIMES})" if target.peer else ""
    return f"{text}: {'reached' if found >= target.speedup else '**missed**'}{figure}"


def format_outcome(outcome: Outcome) -> list[str]:
    cases, ranked = outcome.cases, rank(outcome.cases)
    if not cases:
        return [outcome.work, f"{outcome.status}: {outcome.reason}", "", "", "", ""]
    targets = "; ".join(format_target(target, cases) for target in outcome.targets)
    if not ranked:
        figures = (f"{each.case}: {format_timing(each.ours)}".lstrip(": ") for each in cases)
        return [outcome.work, "; ".join(figures), "", "", "", targets]
    median, worst = middle(ranked), ranked[0]
    rival = "" if worst.peer.name == median.peer.name else f", beside {worst.peer.name}"
    is_alone = len(ranked) == 1
    return [
        outcome.work if is_alone else f"{outcome.work} ({len(ranked)} cases)",
        format_timing(median.ours),
        f"{median.peer.name}: {format_timing(median.peer)}",
        format_ratio(median),
        "" if is_alone else f"{format_ratio(worst)} ({worst.case}{rival})",
        targets,
    ]


def format_case(case: Comparison) -> list[str]:
    peers = "; ".join(f"{peer.name}: {format_timing(peer)}" for peer in case.peers)
    return [case.case, format_timing(case.ours), peers, peers and format_ratio(case)]


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def format_line(cells: Sequence[str]) -> str:
        texts = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join(map(format_line, [header, ["---"] * len(header), *rows]))


def format_notes(outcome: Outcome) -> list[str]:
    notes = [note for case in outcome.cases for note in case.notes]
    return [
        f"- {outcome.work}, in {notes.count(note)} of {len(outcome.cases)} cases: "
        + " ".join(note.split())
        for note in dict.fromkeys(notes)
    ]


def describe(run: Run) -> str:
    software = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    return "- " + "; ".join([*(f"{name}: {text}" for name, text in run.machine.items()), software])


def as_markdown(runs: Sequence[Run], outcomes: Sequence[Outcome], with_cases: bool) -> str:
    parts = ["\n".join(dict.fromkeys(map(describe, runs))), LEGEND]
    header = ["work", "gpushim", "best peer", "median", "worst", "target"]
    for name, group in GROUPS.items():
        rows = [outcome for outcome in outcomes if outcome.group == name]
        if rows:
            parts += [f"## {group.title}", format_table(header, map(format_outcome, rows))]
            parts.append("\n".join(line for row in rows for line in format_notes(row)))
        if with_cases:
            parts += [
                format_table([row.work, "gpushim", "peers", "ratio"], map(format_case, row.cases))
                for row in rows
                if row.cases
            ]
    return "\n\n".join(filter(None, parts))
