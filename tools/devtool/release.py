"""What `tools/dev package` has built, as the steps for each language see it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Release:
    version: str
    url: str | None  # where the files of `folder` will be served, with no slash at the end
    folder: Path
    archives: dict[str, Path]  # by machine, "x86_64" or "aarch64"
    prefixes: dict[str, Path]  # each archive's one folder, unpacked

    @property
    def top(self) -> str:
        """The name of that folder."""
        return f"gpushim-{self.version}"
