"""The manual's examples run, and its links lead somewhere.

Words after a fence's language say what the block needs: "```python gpu" runs only on a GPU, and
"```python needs=cupy" only where that module is installed. Such a block may use earlier blocks'
names, but later ones must not rely on its names.
"""

import importlib.util
import os
import re
import sys

import pytest

from manual import FENCE, assert_runs_cleanly, find_blocks, join_blocks
from native import INCLUDE, LIBRARY, ROOT, output_of, program

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def read_prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def find_links(page):
    prose = re.sub(r"`[^`]*`", "", read_prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in link]


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_met(need, dev):
    if need == "gpu":
        return dev.kind == "cuda"
    assert need.startswith("needs="), f"a fence has the unknown word {need!r}"
    return importlib.util.find_spec(need.removeprefix("needs=")) is not None


def page_name(page):
    return page.name


@pytest.mark.parametrize("page", [p for p in PAGES if find_blocks(p, "python")], ids=page_name)
def test_a_pages_python_blocks_run_in_order(page, dev, tmp_path):
    blocks = [b for b in find_blocks(page, "python") if all(is_met(n, dev) for n in b.needs)]
    if not blocks:
        pytest.skip("every block needs a GPU or a module that is not here")
    script = tmp_path / f"{page.stem}_md.py"
    script.write_text(join_blocks(blocks), encoding="utf-8")
    # Dask would take the tests' folder `sparse` for the package of that name.
    paths = [path for path in sys.path if path != str(ROOT / "tests" / "python")]
    env = {"PYTHONPATH": os.pathsep.join(paths), "GPUSHIM_LIBRARY": LIBRARY}
    assert_runs_cleanly(sys.executable, script, cwd=tmp_path, env=env)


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
    (tmp_path / "example.c").write_text(join_blocks([block]), encoding="utf-8")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{INCLUDE}"]
    link = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    output_of(program("cc", "gcc", "clang"), *flags, "example.c", *link, cwd=tmp_path)
    assert_runs_cleanly(tmp_path / "a.out", cwd=tmp_path, env={"GPUSHIM_LEAKS": "1"})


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
