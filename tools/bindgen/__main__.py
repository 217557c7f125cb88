"""Generates each binding's raw layer and the C reference from the public headers, and the Python
reference from the docstrings.
"""

import argparse
import sys
from pathlib import Path

import emit_fortran
import emit_julia
import emit_python
import emit_python_reference
import emit_reference
from headers import HeaderError, read_api

ROOT = Path(__file__).resolve().parents[2]
EMITTERS = {
    **emit_python.FILES,
    **emit_fortran.FILES,
    **emit_julia.FILES,
    **emit_reference.FILES,
    **emit_python_reference.FILES,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/bindgen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one is stale")
    check = parser.parse_args().check
    try:
        api = read_api(ROOT / "include/gpushim.h")
    except HeaderError as error:
        print(f"bindgen: {error}", file=sys.stderr)
        return 2

    status = 0
    for name, emit in EMITTERS.items():
        path, text = ROOT / name, emit(api)
        if path.exists() and path.read_text() == text:
            continue
        if check:
            print(f"{name} is stale; run `python tools/bindgen`", file=sys.stderr)
            status = 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())
