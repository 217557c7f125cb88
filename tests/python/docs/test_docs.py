"""The manual's examples run, and its links lead somewhere.

Words after a fence's language say what the block needs: "```python gpu" runs only on a GPU, and
"```python needs=cupy" only where that module is installed. Such a block may use earlier blocks'
names, but later ones must not rely on its names.
"""

import re

import pytest

from manual import FENCE, find_blocks, is_met, run_c_block, run_page
from native import ROOT

PAGES = [ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")]
PAGES += sorted((ROOT / "docs").glob("*.md"))


def read_prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def find_links(page):
    prose = re.sub(r"`[^`]*`", "", read_prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def page_name(page):
    return page.name


@pytest.mark.parametrize("page", [p for p in PAGES if find_blocks(p, "python")], ids=page_name)
def test_a_pages_python_blocks_run_in_order(page, dev, tmp_path):
    run_page(page, dev, tmp_path)


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=f"{page.name}:{block.line}")
        for page in PAGES
        for block in find_blocks(page, "c")
        if "int main(" in block.code
    ],
)
def test_a_complete_c_program_compiles_cleanly_and_frees_what_it_made(block, dev, tmp_path):
    if not all(is_met(need, dev) for need in block.needs):
        pytest.skip(f"needs {block.needs}")
    run_c_block(block, ROOT, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_relative_links_resolve(page):
    for link in find_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in find_anchors(target), link


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in find_links(PAGES[0])}
    assert set(PAGES[1:]) <= linked
