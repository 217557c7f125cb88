"""What a wheel holds beside the package: the headers and the gpuinfo program."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _library
from ._errors import LibraryError

PACKAGE = Path(__file__).resolve().parent


def get_include() -> str:
    """Gives the folder of gpushim.h and gpushim/kernel.cuh, for a compiler's -I."""
    # A wheel has it in the package, and a checkout at its top.
    for folder in PACKAGE / "include", *(top / "include" for top in PACKAGE.parents[2:3]):
        if (folder / "gpushim.h").is_file():
            return str(folder)
    raise LibraryError(f"there is no gpushim.h in {PACKAGE / 'include'}; reinstall the package")


def get_library() -> str:
    """Gives the path of the library in use, or its bare name if the dynamic loader found it."""
    return _library.path


def run_gpuinfo() -> NoReturn:
    # Python ignores this signal, and a program inherits what is ignored.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    search = filter(None, [os.path.dirname(_library.path), os.environ.get("LD_LIBRARY_PATH")])
    # The compiler that it reports is then the one in this environment.
    variables = {"LD_LIBRARY_PATH": os.pathsep.join(search), "VIRTUAL_ENV": sys.prefix}
    places = _library.list_wheel_places("gpuinfo")
    program = next(filter(os.path.exists, places), places[0])
    os.execve(program, ["gpuinfo", *sys.argv[1:]], {**os.environ, **variables})
