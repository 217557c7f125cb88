"""The Julia package as a repository of its own, whose artifacts are a release's archives."""

import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from .julia import PACKAGE
from .release import Release
from .shell import ROOT, SetupError, capture, require, say

NAME = "GPUShim.jl"

ARTIFACT = """\
[[gpushim]]
os = "linux"
libc = "glibc"
arch = "{machine}"
git-tree-sha1 = "{tree}"

[[gpushim.download]]
url = {url}
sha256 = "{digest}"
"""


def write(release: Release) -> None:
    """Pkg looks for a package at the top of a repository, and this one's top is the C library's."""
    if release.url is None:
        say(f"{NAME} is made only with --url, since it must know where the archives will be")
        return
    repository = release.folder / NAME
    for name in "src", "ext":
        shutil.copytree(PACKAGE / name, repository / name)
    for path in PACKAGE / "Project.toml", ROOT / "LICENSE":
        shutil.copy(path, repository)
    entries = [
        ARTIFACT.format(
            machine=machine,
            tree=_hash_tree(archive),
            url=json.dumps(f"{release.url}/{quote(archive.name)}", ensure_ascii=False),
            digest=hashlib.sha256(archive.read_bytes()).hexdigest(),
        )
        for machine, archive in release.archives.items()
    ]
    (repository / "Artifacts.toml").write_text("\n".join(entries), encoding="utf-8")
    _add_all(repository)
    author = ["-c", "user.name=gpushim", "-c", "user.email=gpushim@invalid"]
    _git(repository, *author, "commit", "--message", f"GPUShim {release.version}")


def _hash_tree(archive: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="gpushim-artifact-") as scratch:
        require(["tar", "-xf", archive, "-C", scratch], f"cannot unpack {archive}", quiet=True)
        _add_all(Path(scratch))
        return _git(Path(scratch), "write-tree")


def _add_all(folder: Path) -> None:
    _git(folder, "init", "--initial-branch", "main")
    _git(folder, "add", "--all", "--force")


def _git(folder: Path, *arguments: str) -> str:
    # The user's settings could change line ends or modes, and GIT_DIR would name the checkout.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    result = capture(["git", "-C", folder, *arguments], env)
    if result.returncode != 0:
        raise SetupError(f"git cannot make the Julia package: {result.stdout}")
    return result.stdout.strip()
