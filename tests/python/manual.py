"""The blocks of code in the manual's pages."""

import re
from typing import NamedTuple

from native import run

FENCE = re.compile(r"^```(\w*)(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    line: int
    needs: list[str]
    code: str


def find_blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return [
        Block(text.count("\n", 0, match.start(3)) + 1, match[2].split(), match[3])
        for match in FENCE.finditer(text)
        if match[1] == language
    ]


def join_blocks(blocks):
    """Makes one script in which each line has the number that it has on the page."""
    script = ""
    for block in blocks:
        script += "\n" * (block.line - 1 - script.count("\n")) + block.code
    return script


def assert_runs_cleanly(*command, **options):
    result = run(*command, **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
