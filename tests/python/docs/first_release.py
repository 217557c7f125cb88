"""Unpacks release 1.0's manual and headers from the git history into build/.

The tests do this themselves. Run it by hand before copying the tree to a machine with no history.
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

COMMIT = "f086343"
ROOT = Path(__file__).resolve().parents[3]
FOLDER = ROOT / "build/release-1.0"
MISSING = (
    f"needs commit {COMMIT}, which is not in this tree's git history; run `git fetch --unshallow`, "
    f"or run {Path(__file__).relative_to(ROOT)} in a full clone and copy {FOLDER.relative_to(ROOT)}"
)


def unpack():
    """Gives whether FOLDER is now there."""
    if not FOLDER.is_dir():
        FOLDER.parent.mkdir(exist_ok=True)
        # Another test run may be doing the same, and then one of the renames fails.
        with suppress(OSError), tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
            archive = ["git", "archive", "--prefix=tree/", COMMIT, "README.md", "docs", "include"]
            packed = subprocess.run(archive, cwd=ROOT, capture_output=True)
            if packed.returncode == 0:
                subprocess.run(["tar", "-x"], cwd=scratch, input=packed.stdout, check=True)
                Path(scratch, "tree").rename(FOLDER)
    return FOLDER.is_dir()


if __name__ == "__main__":
    sys.exit(0 if unpack() else MISSING)
