"""What exchange needs of CPython's C API: references held by C, and capsules."""

import ctypes
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p, py_object
from typing import Any, cast

from . import _raw as raw
from ._calls import check

_NEEDED_BY_C = {
    "is_initialized": "Py_IsInitialized",
    "gil_ensure": "PyGILState_Ensure",
    "gil_release": "PyGILState_Release",
    "decref": "Py_DecRef",
    "error_fetch": "PyErr_Fetch",
    "error_restore": "PyErr_Restore",
    "capsule_is_valid": "PyCapsule_IsValid",
    "capsule_get_pointer": "PyCapsule_GetPointer",
    "call": "PyObject_CallNoArgs",
    "long_as_pointer": "PyLong_AsVoidPtr",
    "check_signals": "PyErr_CheckSignals",
    "call_with": "PyObject_CallFunction",
}


def _declare(name: str, result: type | None, *parameters: type) -> Callable[..., Any]:
    # Indexing makes a new function. The attributes of pythonapi are shared with other packages.
    function = ctypes.pythonapi[name]
    function.restype = result
    function.argtypes = parameters
    return function


incref = _declare("Py_IncRef", None, py_object)
decref = _declare("Py_DecRef", None, py_object)
capsule_new = _declare("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_get_name = _declare("PyCapsule_GetName", c_char_p, py_object)
capsule_set_name = _declare("PyCapsule_SetName", c_int, py_object, c_char_p)
capsule_get_pointer = _declare("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)

# A DLPack capsule's name before and after it is consumed, by the flag for its kind of tensor.
CAPSULE_NAMES = {
    0: (b"dltensor_versioned", b"used_dltensor_versioned"),
    raw.GSH_DLPACK_UNVERSIONED: (b"dltensor", b"used_dltensor"),
}
# A capsule only points to its name, and may outlive this module.
incref(tuple(CAPSULE_NAMES.values()))


def _connect() -> tuple[int | None, int | None]:
    api = raw.gsh_python_api(ctypes.sizeof(raw.gsh_python_api))
    for field, name in _NEEDED_BY_C.items():
        setattr(api, field, ctypes.cast(ctypes.pythonapi[name], c_void_p))
    deleter, destructor = c_void_p(), c_void_p()
    check(raw.gsh_python_connect(api, deleter, destructor))
    return deleter.value, destructor.value


# The addresses of the functions that python.h describes.
OBJECT_DELETER, CAPSULE_DESTRUCTOR = _connect()
STREAM_GETTER = ctypes.cast(cast("Any", raw.gsh_python_get_stream), c_void_p).value
SIGNAL_CHECKER = ctypes.cast(cast("Any", raw.gsh_python_check_signals), c_void_p).value
OPERATOR_FUNCTION = ctypes.cast(cast("Any", raw.gsh_python_apply), c_void_p).value
