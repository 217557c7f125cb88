"""The controls of the simulated GPUs, which tests/c/simulated/controls.h describes."""

import ctypes
from ctypes import c_int, c_int64, c_void_p

import gpushim as gs

SIGNATURES = {
    "begin_capture": (None, c_int, c_void_p),
    "end_capture": (c_void_p, c_int, c_void_p),
    "run_graph": (None, c_int, c_void_p, c_void_p),
    "copy": (None, c_int, c_void_p, c_void_p, c_void_p, c_int64),
    "synchronize": (None, c_int, c_void_p),
    "lock": (None, c_int, c_void_p, c_void_p, c_int64),
    "unlock": (None, c_void_p, c_void_p),
    "set_taken": (None, c_int, c_int),
    "is_pool_shared": (c_int, c_int),
}

_library = ctypes.CDLL(str(gs.get_library()))
IS_SIMULATED = hasattr(_library, "simulated_copy")


def __getattr__(name):
    if name not in SIGNATURES:
        raise AttributeError(name)
    function = _library[f"simulated_{name}"]
    function.restype, *function.argtypes = SIGNATURES[name]
    return function
