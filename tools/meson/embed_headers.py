"""Write the C file that embeds the kernels' headers: embed_headers.py OUTPUT DEPFILE INCLUDE"""

import hashlib
import re
import sys
from pathlib import Path

from embedding import embed


def for_make(path: Path) -> str:
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


def main(output: str, depfile: str, include: str) -> None:
    root = Path(include, "gpushim")
    folders = [root / "cpu", root / "kernel"]
    # Editors leave hidden files and backups beside the ones that they have open.
    found = sorted(path for folder in folders for path in folder.rglob("[!.#]*[!~]"))
    found += [*folders, root / "kernel.cuh", root / "references.cuh", root / "image_argument.h"]
    lines = ["#include <compiler/embedded_headers.h>"]
    rows = []
    digest = hashlib.sha256()
    for index, header in enumerate(filter(Path.is_file, found)):
        lines += embed(f"embedded_text_{index}", header)
        rows.append(f'{{"{header.relative_to(include)}", embedded_text_{index}}}')
        digest.update(rows[-1].encode() + header.read_bytes())
    lines.append(f'const char embedded_headers_digest[] = "{digest.hexdigest()}";')
    lines.append(f"const embedded_header embedded_headers[] = {{{', '.join(rows)}, {{0}}}};")
    Path(output).write_text("\n".join(lines) + "\n")
    # The folders are listed too, since a new header changes only its folder.
    Path(depfile).write_text(f"{for_make(Path(output))}: {' '.join(map(for_make, found))}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
