"""What a benchmark's figures are, how they are judged, and how they are kept as JSON."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True)
class Timing:
    """Samples in seconds; or, with a `unit`, of another cost, such as memory."""

    name: str
    samples: Sequence[float]
    unit: str = ""

    @property
    def cost(self) -> float:
        return statistics.median(self.samples)


@dataclass(frozen=True)
class Comparison:
    """One case of a row. With no peers it is a plain figure. `notes` say why a peer is absent."""

    ours: Timing
    peers: Sequence[Timing] = ()
    case: str = ""
    notes: Sequence[str] = ()

    @property
    def peer(self) -> Timing:
        return min(self.peers, key=lambda timing: timing.cost)

    @property
    def speedup(self) -> float:
        return self.peer.cost / self.ours.cost


def rank(cases: Sequence[Comparison]) -> list[Comparison]:
    """Gives the cases that have a peer, the worst first."""
    return sorted((case for case in cases if case.peers), key=lambda case: case.speedup)


def middle(ranked: Sequence[Comparison]) -> Comparison:
    """Of two middle cases, this is the worse."""
    return ranked[(len(ranked) - 1) // 2]


@dataclass(frozen=True)
class Target:
    """A least multiple of the peer's speed, or a greatest multiple of its time or other cost.

    It holds against the best peer in every case, unless it names the `peer` or the `case` for which
    it was set, or is for the median.
    """

    factor: float
    of: Literal["speed", "time", "memory"] = "speed"
    peer: str = ""
    case: str = ""
    at: Literal["worst", "median"] = "worst"

    @property
    def speedup(self) -> float:
        return self.factor if self.of == "speed" else 1 / self.factor

    def find_speedup(self, cases: Sequence[Comparison]) -> float | None:
        """Gives the figure that is judged, if it was measured."""
        ranked = rank(
            [
                Comparison(each.ours, [peer for peer in each.peers if self.peer in ("", peer.name)])
                for each in cases
                if self.case in ("", each.case)
            ]
        )
        if not ranked:
            return None
        return (ranked[0] if self.at == "worst" else middle(ranked)).speedup


@dataclass(frozen=True)
class Outcome:
    group: str
    place: int
    work: str
    status: Literal["measured", "skipped", "failed"]
    targets: Sequence[Target] = ()
    topic: str = ""
    cases: Sequence[Comparison] = ()
    reason: str = ""


@dataclass
class Run:
    machine: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    outcomes: list[Outcome] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """Replaces the file in one step, so that it is whole whenever the run is cut off."""
        draft = path.with_name(f"{path.name}.part")
        draft.write_text(json.dumps(asdict(self)) + "\n", encoding="utf-8")
        draft.replace(path)


def load(path: Path) -> Run:
    def read_case(case: Any) -> Comparison:
        peers = [Timing(**peer) for peer in case["peers"]]
        return Comparison(Timing(**case["ours"]), peers, case["case"], case["notes"])

    def read_outcome(row: Any) -> Outcome:
        targets = [Target(**target) for target in row["targets"]]
        return Outcome(**row | {"targets": targets, "cases": list(map(read_case, row["cases"]))})

    run = json.loads(path.read_text(encoding="utf-8"))
    return Run(run["machine"], run["versions"], list(map(read_outcome, run["outcomes"])))


def merge(runs: Sequence[Run]) -> list[Outcome]:
    """A later run's row replaces an earlier one's, unless only the earlier was measured."""
    rows: dict[tuple[str, str], Outcome] = {}
    for outcome in (outcome for run in runs for outcome in run.outcomes):
        earlier = rows.setdefault((outcome.group, outcome.work), outcome)
        if outcome.cases or not earlier.cases:
            rows[outcome.group, outcome.work] = outcome
    return sorted(rows.values(), key=lambda outcome: outcome.place)
