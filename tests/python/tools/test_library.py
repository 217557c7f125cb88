"""The shared library as a file: what it exports, what it needs, and what loading it does."""

import ctypes
import re
import sys

import pytest

import mock_driver
from mock_driver import MockDriver
from native import (
    INCLUDE,
    LIBRARY,
    find_device,
    gpuinfo,
    output_of,
    program,
    toolkit_version,
)

HEADERS = [
    "gpushim.h",
    *sorted(f"gpushim/{path.name}" for path in INCLUDE.glob("gpushim/*.h") if path.stem != "mpi"),
]

# Written out from view.h, as the author of a new binding would.
ROUND_TRIP = """
import sys
from ctypes import *

class Handle(Structure):
    _fields_ = [("id", c_uint64)]

class View(Structure):
    _fields_ = [
        ("struct_size", c_int64), ("buffer", Handle), ("host", c_void_p), ("offset", c_int64),
        ("dtype", c_int32), ("ndim", c_int32), ("flags", c_int32), ("reserved", c_int32),
        ("shape", c_int64 * 8), ("strides", c_int64 * 8),
    ]

INT32, STRIDED, INVALID_HANDLE = 4, 4, 2
library = CDLL(sys.argv[1])
library.gsh_library_count_handles.restype = c_int64

def check(status):
    message = create_string_buffer(1024)
    library.gsh_error_get_message(message, c_int64(1024))
    assert status == 0, message.value

def view(shape, **fields):
    return byref(View(sizeof(View), dtype=INT32, ndim=2, shape=shape, **fields))

device, stream, buffer = Handle(), Handle(), Handle()
sent, received = (c_int32 * 6)(1, 2, 3, 4, 5, 6), (c_int32 * 6)()
check(library.gsh_device_find(None, byref(device)))
check(library.gsh_device_get_stream(device, byref(stream)))
check(library.gsh_buffer_allocate(stream, c_int64(24), None, byref(buffer)))
check(library.gsh_view_copy(
    stream, view((2, 3), buffer=buffer), view((2, 3), host=addressof(sent))))
transposed = view((3, 2), buffer=buffer, flags=STRIDED, strides=(4, 12))
check(library.gsh_view_copy(stream, view((3, 2), host=addressof(received)), transposed))
check(library.gsh_buffer_release(buffer))
assert library.gsh_buffer_release(buffer) == INVALID_HANDLE
assert library.gsh_library_count_handles() == 0
print(*received)
"""


def dynamic_section():
    return output_of(program("readelf"), "--dynamic", "--wide", LIBRARY, env={"LC_ALL": "C"})


def exported_symbols():
    """Gives each export's type letter by its name. Version nodes, of type A, are no symbols."""
    listing = output_of(program("nm"), "--dynamic", "--defined-only", LIBRARY)
    rows = [line.split() for line in listing.splitlines()]
    return {name.partition("@")[0]: kind for _, kind, name in rows if kind != "A"}


def declared_functions():
    compiler = program("cc", "gcc")
    source = "".join(f"#include <{header}>\n" for header in HEADERS)
    text = output_of(compiler, "-E", "-P", "-I", INCLUDE, "-x", "c", "-", input=source)
    # Those of helpers.h are inline, and end in an underscore.
    return set(re.findall(r"\b(gsh_\w*[^\W_])\s*\((?!\s*\*)", text))


def test_bare_ctypes_makes_a_round_trip_without_the_package():
    # -I and -S leave neither gpushim nor NumPy importable.
    assert output_of(sys.executable, "-I", "-S", "-c", ROUND_TRIP, LIBRARY) == "1 4 2 5 3 6\n"


def test_only_functions_named_gsh_are_exported():
    symbols = exported_symbols()
    assert "gsh_view_copy" in symbols
    assert [name for name in symbols if not re.fullmatch(r"gsh(_[a-z0-9]+){2,}", name)] == []
    assert set(symbols.values()) == {"T"}


def test_the_exports_are_exactly_the_functions_in_the_headers():
    assert set(exported_symbols()) == declared_functions()


def test_a_released_version_node_has_gained_no_export():
    listing = output_of(program("nm"), "--dynamic", "--defined-only", LIBRARY)
    nodes = re.findall(r" T \w+@@(\S+)", listing)
    assert (len(nodes), nodes.count("GPUSHIM_1")) == (len(exported_symbols()), 149)


def test_the_library_needs_only_the_c_library_to_load():
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", dynamic_section())
    assert "libc.so.6" in needed
    glibc = r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*"
    assert [name for name in needed if not re.fullmatch(glibc, name)] == []


def test_the_soname_is_libgpushim_so_1():
    assert re.findall(r"\(SONAME\).*\[(.+)\]", dynamic_section()) == ["libgpushim.so.1"]


def test_the_library_is_never_unloaded():
    assert "NODELETE" in dynamic_section()


def test_the_loaded_version_is_that_of_the_headers():
    header = (INCLUDE / "gpushim/base.h").read_text()
    parts = [ctypes.c_int32(-1) for _ in range(3)]
    ctypes.CDLL(str(LIBRARY)).gsh_library_get_version(*map(ctypes.byref, parts))
    assert [str(part.value) for part in parts] == re.findall(r"GSH_VERSION_\w+ = (\d+)", header)


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_each_header_compiles_alone_and_includes_no_cuda_header(header, language, standard):
    compiler = program("cc", "gcc") if language == "c" else program("c++", "g++")
    command = [compiler, f"-std={standard}", "-I", INCLUDE, "-x", language, "-"]
    source = f"#include <{header}>\n#include <{header}>\n"
    strict = ["-Wall", "-Wextra", "-Wpadded", "-pedantic-errors", "-Werror", "-fsyntax-only"]
    output_of(*command, *strict, input=source)
    foreign = set(re.findall(r"#\s*include\s*<(.+)>", (INCLUDE / header).read_text()))
    assert foreign <= {"stddef.h", "stdint.h"}
    for name in re.findall(r'#\s*include\s*"(.+)"', (INCLUDE / header).read_text()):
        assert ((INCLUDE / header).parent / name).exists()


def test_a_cpp_program_links_against_the_library(tmp_path):
    source = "#include <gpushim.h>\nint main() { return gsh_property_get_count() > 0 ? 0 : 1; }\n"
    flags = ["-I", INCLUDE, "-x", "c++", "-", "-x", "none", LIBRARY, "-o", tmp_path / "user"]
    output_of(program("c++", "g++"), *flags, input=source)
    assert output_of(tmp_path / "user", env={"LD_LIBRARY_PATH": LIBRARY.parent}) == ""


@pytest.mark.skipif(not toolkit_version(), reason="the library was built without CUDA")
def test_the_driver_is_opened_only_once_a_gpu_is_asked_for(tmp_path):
    driver = MockDriver(tmp_path).build(init=mock_driver.NO_DEVICE)
    assert find_device("cpu", driver.env) == ("GSH_OK", "cpu")
    on_the_cpu = driver.env | {"GPUSHIM_DEVICE": "cpu"}
    assert output_of(sys.executable, "-c", ROUND_TRIP, LIBRARY, env=on_the_cpu) == "1 4 2 5 3 6\n"
    assert driver.events() == []

    assert gpuinfo("--all", "--device", "cpu", env=driver.env).returncode == 0
    assert "cuInit" not in driver.events()

    find_device("cuda", driver.env)
    assert {"loaded", "cuInit"} <= set(driver.events())
