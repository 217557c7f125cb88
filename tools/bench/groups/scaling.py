"""What a call costs in a program that holds a great deal, beside one that holds little."""

from functools import cache, partial

from harness import Row
from results import Comparison, Target
from rig import compare_in_c

# The program's own names for its crowds.
CROWDS = {
    "100,000 buffers": "100,000 live buffers",
    "1,000 streams": "1,000 streams",
    "500 releases": "500 releases that wait",
}

measure = cache(partial(compare_in_c, "scaling"))


def among(crowd: str) -> list[Comparison]:
    return [each for each in measure() if each.case.endswith(crowd)]


ROWS = [
    Row(f"a call among {words}", partial(among, crowd), [Target(1.2, "time")])
    for crowd, words in CROWDS.items()
]
