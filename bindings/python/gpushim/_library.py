"""Finds and loads the C library."""

import ctypes
import os
import sys
from collections.abc import Callable

from ._errors import LibraryError

SONAME = "libgpushim.so.1"

# Where a wheel has it: beside the package, unless the system keeps binary packages apart.
WHEEL_FOLDER = ".gpushim.mesonpy.libs"


def list_wheel_places(name: str) -> list[str]:
    sites = [os.path.dirname(os.path.dirname(__file__)), *filter(os.path.isabs, sys.path)]
    return [os.path.join(site, WHEEL_FOLDER, name) for site in sites]


def _load() -> tuple[str, ctypes.CDLL]:
    places = list_wheel_places(SONAME)
    if path := os.environ.get("GPUSHIM_LIBRARY"):
        advice = "GPUSHIM_LIBRARY names it; correct or unset that variable"
    elif path := next(filter(os.path.exists, places), None):
        advice = "reinstall the package"
    else:
        path = SONAME
        advice = f"it is not at {places[0]} either; install it, or set GPUSHIM_LIBRARY to its path"
    try:
        # CDLL, unlike PyDLL, lets other threads run during each call.
        return path, ctypes.CDLL(path)
    except OSError as error:
        raise LibraryError(f"cannot load {path} ({error}): {advice}") from None


path, library = _load()


def declare(name: str, result: type | None, *parameters: type) -> Callable[..., int]:
    """Gives the library's function of that name, with its C types set."""
    try:
        function = library[name]
    except AttributeError:
        raise LibraryError(
            f"{path} has no {name}: it is not gpushim, or is older than this package"
        ) from None
    function.restype = result
    function.argtypes = parameters
    return function


def declare_unconverted(name: str) -> Callable[..., int]:
    """Gives a function that returns a status, without the cost of converting its arguments.

    Each must be a pointer, such as `bytes`, or come from `unconverted`: an int would lose 32 bits.
    """
    return library[name]


unconverted: Callable[[int], object] = ctypes.c_uint64.from_param
