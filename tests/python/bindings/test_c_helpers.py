"""<gpushim/helpers.h> describes what it is given, in each dialect, and refuses what it cannot."""

import re
from pathlib import Path

import numpy as np
import pytest

from native import INCLUDE, LIBRARY, output_of, program, run

DIALECTS = [("gcc", "c99"), ("clang", "c11"), ("g++", "c++11"), ("clang++", "c++17")]
OTHER_DIALECTS = [("gcc", "c11"), ("clang", "c99")]
STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wcast-qual", "-Wpedantic", "-Werror"]
PROGRAM = Path(__file__).with_name("helpers.c")

KERNEL = """
#include <gpushim/kernel.cuh>
struct pair { int first, second; };
__global__ void gather(double *out, float a, double b, int n, unsigned long long big, float seven,
                       double2 z, pair p, const float *none, cudaTextureObject_t image) {
    const double all[] = {a, b, (double)n, (double)(big >> 60), seven, z.x, z.y, (double)p.second,
                          (double)!none, tex1D<float>(image, 1.5f)};
    for (int i = 0; i < 10; i++)
        out[i] = all[i];
}
GSH_EXPORT_KERNEL(gather)
"""

EXPECTED = f"""\
bool[1]: bool 1
int8_t[2]: int8 2
int16_t[2][1]: int16 2 1
int32_t[1][2][3]: int32 1 2 3
int64_t[2]: int64 2
long long[2]: int64 2
uint8_t[1][2][3][4][5][6][7][8]: uint8 1 2 3 4 5 6 7 8
uint16_t[2]: uint16 2
uint32_t[2]: uint32 2
size_t[2]: uint64 2
unsigned long long[2]: uint64 2
COMPLEX(float)[2]: complex64 2
COMPLEX(double)[2]: complex128 2
table: float32 2 3 const
row: float32 3 const
const pointer: float32 6 const
pointer: float64 2 4
evaluated: 1 3
varying: float32 3 4
launched: {float(np.float32(0.1)):.17g} 0.25 -3 15 7 1 2 9 1 6
refused: 1 1 1 1
threads: 3 4 6
""".splitlines()

DECLARATIONS = (
    "float *pointer, double parameter[4], void *untyped, float **rows, gsh_buffer buffer, "
    "gsh_launch_desc shape"
)
RIGHT = "GSH_HOST_VIEW(pointer, 4), GSH_THREADS(1), take(GSH_ARGUMENTS(1))"
MISTAKES = [
    "GSH_VIEW(pointer)",
    "GSH_VIEW(parameter)",
    "GSH_VIEW(*pointer)",
    "GSH_VIEW(pointers)",
    "GSH_VIEW(text)",
    "GSH_VIEW(nine_axes)",
    "GSH_HOST_VIEW(untyped, 4)",
    "GSH_HOST_VIEW(rows, 2, 2)",
    "GSH_HOST_VIEW(pointer, 2.5)",
    "GSH_HOST_VIEW(pointer, 1, 1, 1, 1, 1, 1, 1, 1, 1)",
    "GSH_BUFFER_VIEW(buffer, long double, 4)",
    "GSH_BUFFER_VIEW(buffer, GSH_FLOAT32, 4)",
    "GSH_BUFFER_VIEW(pointer, float, 4)",
    "GSH_THREADS(1, 1, 1, 1)",
    "GSH_DESC(gsh_argument)",
    "take(GSH_ARGUMENTS(pointer))",
    "take(GSH_ARGUMENTS(buffer))",
    "take(GSH_ARGUMENTS(shape))",
]


def compiler(name, standard):
    language = "c++" if "++" in standard else "c"
    return [program(name), f"-std={standard}", f"-I{INCLUDE}", "-x", language]


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("helpers") / "gather.so"
    output_of(*compiler("g++", "c++17"), "-shared", "-fPIC", "-", "-o", path, input=KERNEL)
    return path


@pytest.mark.parametrize(("name", "standard"), DIALECTS + OTHER_DIALECTS)
def test_views_and_arguments_take_their_types_from_the_program(name, standard, module, tmp_path):
    link = ["-x", "none", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", tmp_path / "helpers"]
    output_of(*compiler(name, standard), *STRICT, PROGRAM, *link)
    expected = [line for line in EXPECTED if "++" not in name or "varying" not in line]
    assert output_of(tmp_path / "helpers", module).splitlines() == expected


@pytest.mark.parametrize(("name", "standard"), DIALECTS)
def test_each_mistake_is_an_error_even_with_warnings_off(name, standard):
    source = "#include <gpushim/helpers.h>\nint take(const gsh_argument *, int);\n"
    source += "float *pointers[2], nine_axes[1][1][1][1][1][1][1][1][1]; char text[4];\n"
    for index, use in enumerate([RIGHT, *MISTAKES]):
        source += f"#line {1000 + index}\nvoid f{index}({DECLARATIONS}) {{ (void)({use}); }}\n"
    limit = "-ferror-limit=0" if "clang" in name else "-fmax-errors=0"
    said = run(*compiler(name, standard), "-w", limit, "-fsyntax-only", "-", input=source).stderr
    lines = {int(line) - 1000 for line in re.findall(r"<stdin>:(1\d\d\d):", said)}
    assert [use for index, use in enumerate([RIGHT, *MISTAKES]) if index not in lines] == [RIGHT]
