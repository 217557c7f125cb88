"""CUDA's device functions, one by one. The same source runs on every device, so a GPU confirms
what the CPU's headers take each function to mean."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import special

f16, f32, f64 = np.float16, np.float32, np.float64
i32, u32, i64, u64 = np.int32, np.uint32, np.int64, np.uint64
C_NAMES = {f16: "__half", f32: "float", f64: "double"}
C_NAMES |= {i32: "int", u32: "unsigned", i64: "long long", u64: "unsigned long long"}
MODES = {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}


def evaluate(dev, expressions, inputs, result, prelude="", variables=""):
    """Gives each expression's values over the rows a, b, c of `inputs`, from one kernel."""
    inputs = np.asarray(inputs)
    n, argument = inputs.shape[1], C_NAMES[inputs.dtype.type]
    names = ", ".join(f"{'abc'[k]} = in[{k * n} + i]" for k in range(len(inputs)))
    lines = "\n".join(f"out[{k * n} + i] = ({text});" for k, text in enumerate(expressions))
    source = f"""{prelude}
        __global__ void evaluate(const {argument} *in, {C_NAMES[result]} *out) {{
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i >= {n}) return;
            const {argument} {names};
            {variables}
            {lines}
        }}"""
    out = dev.zeros((len(expressions), n), result)
    dev.compile(source).kernel("evaluate")(dev.upload(inputs), out, threads=n, block=64)
    return dict(zip(expressions, out.download(), strict=True))


def assert_all_match(got, expected, rtol=0.0, atol=0.0):
    """Reports every expression that differs, with its first wrong column."""
    faults = []
    for text, values in expected.items():
        wanted = np.broadcast_to(np.array(values, got[text].dtype), got[text].shape)
        if wanted.dtype.kind == "f":
            right = np.isclose(got[text].astype(f64), wanted.astype(f64), rtol, atol, True)
        else:
            right = got[text] == wanted
        faults += [f"{text}[{i}]: {got[text][i]}, not {wanted[i]}" for i in np.where(~right)[0][:1]]
    assert not faults, "\n".join(faults)


def check(dev, expected, inputs, result, prelude="", variables="", **tolerance):
    got = evaluate(dev, expected, inputs, result, prelude, variables)
    assert_all_match(got, expected, **tolerance)


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def math_functions(a, b, c):
    """For a in (0, 1), b in (-4, 4) and c in (1, 9). A # stands for the suffix f or none."""
    length = np.sqrt(a * a + b * b + c * c)
    return {
        "rsqrt#(c)": c**-0.5,
        "rcbrt#(b)": 1 / np.cbrt(b),
        "exp10#(b)": 10**b,
        "sinpi#(b)": (-1) ** np.rint(b) * np.sin(np.pi * (b - np.rint(b))),
        "cospi#(b)": (-1) ** np.floor(b) * np.sin(np.pi * (np.floor(b) + 0.5 - b)),
        "(sincos#(b, &s, &t), s)": np.sin(b),
        "(sincos#(b, &s, &t), t)": np.cos(b),
        "(sincospi#(a / 4, &s, &t), s / t)": np.tan(np.pi * a / 4),
        "erfinv#(a)": special.erfinv(a),
        "erfinv#(-a / 1024)": special.erfinv(-a / 1024),
        "erfcinv#(2 * a)": special.erfcinv(2 * a),
        "erfcinv#(ldexp(a, -100))": special.erfcinv(a * 2.0**-100),
        "erfcx#(b)": special.erfcx(b),
        "erfcx#(8 * c)": special.erfcx(8 * c),
        "normcdf#(b)": special.ndtr(b),
        "normcdfinv#(a)": special.ndtri(a),
        "cyl_bessel_i0#(8 * b)": special.i0(8 * b),
        "cyl_bessel_i1#(8 * b)": special.i1(8 * b),
        "j0#(a)": special.j0(a),
        "tgamma#(c)": special.gamma(c),
        "pow#(c, b)": c**b,
        "atan2#(b, c)": np.arctan2(b, c),
        "fma#(a, a, c)": a * a + c,
        "rhypot#(a, b)": 1 / np.hypot(a, b),
        "norm3d#(a, b, c)": length,
        "rnorm3d#(a, b, c)": 1 / length,
        "norm4d#(a, b, c, 2)": np.hypot(length, 2),
        "rnorm4d#(a, b, c, 2)": 1 / np.hypot(length, 2),
        "(v[0] = a, v[1] = b, v[2] = c, norm#(3, v))": length,
        "rnorm#(3, v)": 1 / length,
        "min(a, b)": np.minimum(a, b),
        "max(a, b)": np.maximum(a, b),
        "max(b, 0.5) + min(0.25f, a)": np.maximum(b, 0.5) + np.minimum(a, 0.25),
        "abs(b)": abs(b),
    }


def math_inputs(rng, dtype):
    return rng.uniform([[0], [-4], [1]], [[1], [4], [9]], (3, 500)).astype(dtype)


@pytest.mark.parametrize(("dtype", "suffix"), [(f32, "f"), (f64, "")])
def test_math_functions_match_scipy(dev, rng, dtype, suffix):
    inputs = math_inputs(rng, dtype)
    table = math_functions(*inputs.astype(f64))
    expected = {text.replace("#", suffix): values for text, values in table.items()}
    variables = f"{C_NAMES[dtype]} s, t, v[3];"
    # CUDA documents up to 10 units of error for these, and SciPy's doubles can have as many.
    check(dev, expected, inputs, dtype, variables=variables, rtol=32 * np.finfo(dtype).eps)


def test_math_functions_give_the_limits_at_the_ends_of_their_domains(dev):
    inf, nan = np.inf, np.nan
    expected = {
        "erfinv(a)": [-inf, 0, inf, nan, nan, nan],
        "erfcinv(a)": [nan, inf, 0, -inf, nan, nan],
        "normcdfinv(a)": [nan, -inf, inf, nan, nan, nan],
        "erfcx(a * 1e308 * 4)": [inf, 1, 0, 0, 0, nan],
        "cyl_bessel_i0(a * 1e3)": [inf, 1, inf, inf, inf, nan],
        "rsqrt(2 * a * a * a * 2)": [nan, inf, 0.5, 32**-0.5, 0, nan],
        "sinpi(a * 1e9)": [0, 0, 0, 0, nan, nan],
        "cospi(a + 0.5)": [0, 0, 0, 0, nan, nan],
        "norm3d(a * 3e200, a * 4e200, 0)": [5e200, 0, 5e200, 1e201, inf, nan],
        "min(a, 1.0)": [-1, 0, 1, 1, 1, 1],
        "max(1.0, a)": [1, 1, 1, 2, inf, 1],
        "__saturatef(a / 2)": [0, 0, 0.5, 1, 1, 0],
    }
    check(dev, expected, [[-1, 0, 1, 2, inf, nan]], f64, rtol=1e-15)


def test_fast_intrinsics_are_near_the_exact_functions(dev, rng):
    inputs = math_inputs(rng, f32)
    a, b, c = inputs.astype(f64)
    expected = {
        "__expf(b)": np.exp(b),
        "__exp10f(a)": 10**a,
        "__logf(c)": np.log(c),
        "__log2f(c)": np.log2(c),
        "__log10f(c)": np.log10(c),
        "__sinf(a)": np.sin(a),
        "__cosf(a)": np.cos(a),
        "__tanf(a)": np.tan(a),
        "(__sincosf(a, &s, &t), s - t)": np.sin(a) - np.cos(a),
        "__powf(c, a)": c**a,
        "__fdividef(b, c)": b / c,
        "__frsqrt_rn(c)": c**-0.5,
        "__ldg(in + i) + __ldcs(in + i) + __ldcv(in + i)": 3 * a,
        "(s = clock64() >= 0, s)": 1,
    }
    check(dev, expected, inputs, f32, variables="float s, t;", rtol=2e-6, atol=2e-6)


def test_overloads_give_the_types_that_cuda_gives(dev):
    names = ["sqrt", "rsqrt", "exp10", "sin", "sinpi", "erfinv", "normcdf", "j0", "floor", "abs"]
    expected = {f"sizeof {name}(a)": 4 for name in names}
    expected |= {f"sizeof {name}(1.0 * a)": 8 for name in names}
    expected |= {"sizeof pow(a, a)": 4, "sizeof min(a, 1.0)": 8, "sizeof max(1ll, 2ull)": 8}
    expected |= {"sizeof pow(a, 2)": 4, "pow(a + 1, 3)": 8, "sizeof __shfl_sync(1, 'c', 0)": 4}
    expected |= {"max(int64_t(-3), -4LL)": -3, "min(5ULL, uint64_t(6))": 5}
    expected |= {"min(-1, 2u)": 2, "max(short(-1), char(2))": 2, "abs(-3ll)": 3}
    check(dev, expected, np.ones((1, 1), f32), i32)


def test_vector_types_have_cudas_sizes_and_alignments(dev):
    sizes = {"char": 1, "short": 2, "int": 4, "long": 8, "longlong": 8}
    sizes |= {f"u{name}": size for name, size in sizes.items()} | {"float": 4, "double": 8}
    expected = {"dim3(5).x * dim3(5).y * dim3(5, 3).z": 5, "uint3(dim3(1, 2, 3)).z": 3}
    for name, size in sizes.items():
        for n in range(1, 5):
            made = f"make_{name}{n}({', '.join('1234'[:n])})"
            expected[f"sizeof({name}{n})"] = n * size
            expected[f"alignof({name}{n})"] = size if n == 3 else min(n * size, 16)
            expected[f"{made}.{'xyzw'[n - 1]}"] = n
    expected["make_char1(-1).x"] = -1
    check(dev, expected, np.ones((1, 1), i32), i32)


def signed(value, bits=32):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def dot_of_bytes(a, b, read):
    return sum(read(a >> k & 255) * read(b >> k & 255) for k in range(0, 32, 8))


def permute_bytes(a, b, c):
    pool = (b << 32 | a).to_bytes(8, "little")
    return int.from_bytes(bytes(pool[c >> k & 7] for k in range(0, 16, 4)), "little")


INTEGER_FUNCTIONS = {
    u32: {
        "__popc(a)": lambda a, b, c: a.bit_count(),
        "__clz(a)": lambda a, b, c: 32 - a.bit_length(),
        "__ffs(a)": lambda a, b, c: (a & -a).bit_length(),
        "__brev(a)": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
        "__mul24(a, b)": lambda a, b, c: signed(a, 24) * signed(b, 24),
        "__umul24(a, b)": lambda a, b, c: (a % 2**24) * (b % 2**24),
        "__mulhi(a, b)": lambda a, b, c: signed(a) * signed(b) >> 32,
        "__umulhi(a, b)": lambda a, b, c: a * b >> 32,
        "__hadd(int(a), int(b))": lambda a, b, c: signed(a) + signed(b) >> 1,
        "__rhadd(a, b)": lambda a, b, c: signed(a) + signed(b) + 1 >> 1,
        "__uhadd(a, b)": lambda a, b, c: a + b >> 1,
        "__urhadd(a, b)": lambda a, b, c: a + b + 1 >> 1,
        "__sad(a, b, c)": lambda a, b, c: abs(signed(a) - signed(b)) + c,
        "__usad(a, b, c)": lambda a, b, c: abs(a - b) + c,
        "__byte_perm(a, b, c)": permute_bytes,
        "__funnelshift_l(a, b, c)": lambda a, b, c: (b << 32 | a) << c % 32 >> 32,
        "__funnelshift_r(a, b, c)": lambda a, b, c: (b << 32 | a) >> c % 32,
        "__funnelshift_lc(a, b, c)": lambda a, b, c: (b << 32 | a) << min(c, 32) >> 32,
        "__funnelshift_rc(a, b, c)": lambda a, b, c: (b << 32 | a) >> min(c, 32),
        "__dp4a(a, b, c)": lambda a, b, c: dot_of_bytes(a, b, int) + c,
        "__dp4a(int(a), int(b), 0)": lambda a, b, c: dot_of_bytes(a, b, lambda x: signed(x, 8)),
        "min(int(a), int(b))": lambda a, b, c: min(signed(a), signed(b)),
        "max(int(a), b)": lambda a, b, c: max(a, b),
        "umin(a, b)": lambda a, b, c: min(a, b),
        "__float_as_uint(float(a >> 8))": lambda a, b, c: int(f32(a >> 8).view(u32)),
        "__uint_as_float(a >> 2) > 1": lambda a, b, c: int(u32(a >> 2).view(f32) > 1),
    },
    u64: {
        "__popcll(a)": lambda a, b, c: a.bit_count(),
        "__clzll(a)": lambda a, b, c: 64 - a.bit_length(),
        "__ffsll(a)": lambda a, b, c: (a & -a).bit_length(),
        "__brevll(a)": lambda a, b, c: int(f"{a:064b}"[::-1], 2),
        "__mul64hi(a, b)": lambda a, b, c: signed(a, 64) * signed(b, 64) >> 64,
        "__umul64hi(a, b)": lambda a, b, c: a * b >> 64,
        "llmax(a, b)": lambda a, b, c: max(signed(a, 64), signed(b, 64)),
        "ullmin(a, b)": lambda a, b, c: min(a, b),
        "__double2hiint(__longlong_as_double(a))": lambda a, b, c: signed(a >> 32),
        "__double2loint(__longlong_as_double(a))": lambda a, b, c: signed(a),
        "__double_as_longlong(__hiloint2double(a, b))": lambda a, b, c: a << 32 | b % 2**32,
    },
}


@pytest.mark.parametrize("dtype", [u32, u64])
def test_integer_intrinsics_match_pythons_integers(dev, rng, dtype):
    bits = np.iinfo(dtype).bits
    edges = np.array([0, 1, 31, 32, 2 ** (bits - 1) - 1, 2 ** (bits - 1), 2**bits - 1], dtype)
    corners = np.reshape(np.meshgrid(edges, edges, edges), (3, -1))
    inputs = np.hstack([corners, rng.integers(0, 2**bits, (3, 200), dtype)])
    expected = {
        text: [function(*row) % 2**bits for row in inputs.T.tolist()]
        for text, function in INTEGER_FUNCTIONS[dtype].items()
    }
    check(dev, expected, inputs, dtype)


def rounded(exact, dtype, mode):
    """Rounds a rational number to a float as IEEE 754 defines it."""
    info = np.finfo(dtype)
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    value = MODES[mode](exact / step) * step
    if abs(value) <= float(info.max):
        return float(value)
    outwards = mode in ("rn", "ru" if exact > 0 else "rd")
    return math.copysign(math.inf if outwards else float(info.max), exact)


def in_every_mode(formulas, inputs, dtype):
    rows = [[Fraction(value) for value in row] for row in inputs.T.tolist()]
    return {
        text.replace("#", mode): [rounded(formula(*row), dtype, mode) for row in rows]
        for text, formula in formulas.items()
        for mode in MODES
    }


@pytest.mark.parametrize(
    ("dtype", "prefix", "fma"), [(f32, "__f", "__fmaf"), (f64, "__d", "__fma")]
)
def test_arithmetic_rounds_in_the_stated_direction(dev, rng, dtype, prefix, fma):
    inputs = math_inputs(rng, dtype)[:, :60]
    formulas = {
        f"{prefix}add_#(a, b)": lambda a, b, c: a + b,
        f"{prefix}sub_#(b, c)": lambda a, b, c: b - c,
        f"{prefix}mul_#(a, b)": lambda a, b, c: a * b,
        f"{prefix}div_#(b, c)": lambda a, b, c: b / c,
        f"{prefix}rcp_#(b)": lambda a, b, c: 1 / b,
        f"{prefix}sqrt_#(c)": lambda a, b, c: Fraction(math.isqrt(int(c * 4**200)), 2**200),
        f"{fma}_#(a, b, c)": lambda a, b, c: a * b + c,
    }
    expected = in_every_mode(formulas, inputs, dtype)
    expected |= in_every_mode({"__double2float_#(b)": lambda a, b, c: b}, inputs, f32)
    expected[f"{prefix}mul_rn(a, b) + c"] = inputs[0] * inputs[1] + inputs[2]
    check(dev, expected, inputs, dtype)


def test_integers_become_floats_in_the_stated_direction(dev, rng):
    inputs = rng.integers(0, 2**64, (1, 60), u64)
    to_double = {"__ll2double_#(a)": lambda a: signed(a, 64), "__ull2double_#(a)": lambda a: a}
    to_float = {text.replace("double", "float"): formula for text, formula in to_double.items()}
    to_float |= {"__int2float_#(a)": signed, "__uint2float_#(a)": lambda a: a % 2**32}
    expected = in_every_mode(to_double, inputs, f64) | in_every_mode(to_float, inputs, f32)
    check(dev, expected, inputs, f64)


@pytest.mark.parametrize("dtype", [f32, f64])
def test_floats_become_integers_in_the_stated_direction_and_saturate(dev, dtype):
    sizes = [0, 0.3, 0.5, 1.5, 2.5, 7.9, 2**31 - 0.5, 2**31, 2**32, 2**63, 2**64, 1e30, np.inf]
    inputs = np.array([[*sizes, *np.negative(sizes), np.nan]], dtype)
    expected = {}
    for name, target in {"int": i32, "uint": u32, "ll": i64, "ull": u64}.items():
        limits = np.iinfo(target)
        numbers = [min(max(x, limits.min), limits.max) for x in inputs[0, :-1].tolist()]
        # What NaN gives is in the description of PTX's cvt instruction.
        of_nan = 0 if dtype == f32 and limits.bits == 32 else limits.min or limits.max // 2 + 1
        for mode, to_whole in MODES.items():
            values = [*map(to_whole, numbers), of_nan]
            expected[f"__{C_NAMES[dtype]}2{name}_{mode}(a)"] = [x % 2**64 for x in values]
    check(dev, expected, inputs, u64)


FP16 = "#include <cuda_fp16.h>"


def test_halves_convert_in_the_stated_direction(dev, rng):
    edges = [0, 2.0**-25, 3 * 2.0**-25, 2.0**-14 - 2.0**-25, 2049, 2051, 65504, 65519, 65520, 1e30]
    sizes = np.hstack([edges, 2 ** rng.uniform(-27, 17, 200)])
    inputs = np.array([[*sizes, *-sizes]], f32)
    expected = in_every_mode({"__float2half_#(a)": lambda a: a}, inputs, f16)
    same = expected["__float2half_rn(a)"]
    expected |= {"__float2half(a)": same, "__double2half(a)": same, "a": same}
    check(dev, expected, inputs, f16, FP16)


def test_half_arithmetic_gives_numpys_bits_for_every_half(dev, rng):
    every = np.arange(2**16, dtype=np.uint16).view(f16)
    inputs = np.array([every, rng.permutation(every), rng.permutation(every)])
    pair, swapped = "__halves2half2(a, b)", "__lowhigh2highlow(make_half2(a, c))"
    with np.errstate(all="ignore"):
        a, b, c = inputs.astype(f64)
        exact = {
            "a + b": a + b,
            "__hsub(a, b)": a - b,
            "a * b": a * b,
            "__hfma(a, b, c)": a * b + c,
            "-a": -a,
            "__habs(a)": abs(a),
            "__hmin(a, b)": np.fmin(a, b),
            "__hmax(a, b)": np.fmax(a, b),
            "hfloor(a)": np.floor(a),
            "hrint(a)": np.rint(a),
            "__half2float(a)": a,
            "__ushort_as_half(__half_as_ushort(a) ^ 0x8000)": -a,
            "float(__half2int_rz(a) % 7)": np.fmod(
                np.nan_to_num(a, 1, 0, 2**31 - 1, -(2**31)), 7
            ).astype(int),
            "float(a < b)": a < b,
            "float(__hne(a, b))": (a < b) | (a > b),
            "float(__hgeu(a, b))": ~(a < b),
            "float(__hisnan(a))": np.isnan(a),
            "float(__hisinf(a))": np.where(np.isinf(a), np.sign(a), 0),
            f"__low2half({pair} + {swapped})": a + c,
            f"__high2float(__hmul2({pair}, {swapped}))": b * a,
            f"__half22float2(__hfma2({pair}, {pair}, {swapped})).y": b * b + a,
            f"__hlt2({pair}, {swapped}).x": a < c,
        }
        near = {
            "a / b": a / b,
            "hsqrt(a)": np.sqrt(a),
            "hrcp(a)": 1 / a,
            "hexp(a)": np.exp(a),
            f"h2log({pair}).y": np.log(b),
        }
        got = evaluate(dev, exact | near, inputs, f16, FP16)
        assert_all_match(got, exact)
        assert_all_match(got, near, rtol=2.0**-10, atol=2.0**-24)


def test_complex_functions_and_constants_match_numpy(dev, rng):
    inputs = math_inputs(rng, f64)
    a, b, c = inputs
    z, w = a + 1j * b, c + 1j * a
    prelude = "#include <cuComplex.h>\n#include <math_constants.h>"
    variables = "auto z = make_cuDoubleComplex(a, b), w = make_cuDoubleComplex(c, a);"
    results = {"cuCsub(z, w)": z - w, "cuCdiv(z, w)": z / w, "cuCfma(z, w, z)": z * w + z}
    expected = {"cuCabs(z)": abs(z), "cuCimag(cuConj(z))": -b}
    for text, values in results.items():
        expected |= {f"cuCreal({text})": values.real, f"cuCimag({text})": values.imag}
    expected["cuCimagf(cuConjf(cuComplexDoubleToFloat(z)))"] = -b.astype(f32)
    constants = {"PI": np.pi, "PIO4": np.pi / 4, "SQRT_HALF": 0.5**0.5, "L2E": np.log2(np.e)}
    constants |= {"LNT": np.log(10), "LG2": np.log10(2), "INF": np.inf, "NAN": np.nan}
    for name, value in constants.items():
        expected |= {f"CUDART_{name}": value, f"CUDART_{name}_F": f32(value)}
    check(dev, expected, inputs, f64, prelude, variables, rtol=1e-15, atol=1e-14)


def test_halves_step_and_pairs_of_them_compare(dev):
    expected = {"float(++h)": 2, "float(h--)": 2, "float(h)": 1}
    # Against (1, 1): (1, 2), which differs in one half, and a pair of NaNs.
    for op, name, mixed in [("==", "eq", 0), ("!=", "ne", 0), ("<", "lt", 0), ("<=", "le", 1)]:
        expected |= {f"p {op} q": mixed, f"__hb{name}2(p, q)": mixed, f"p {op} n": op == "!="}
        expected |= {f"__hb{name}2(p, n)": 0, f"__hb{name}u2(p, n)": 1}
    expected |= {"p == p": 1, "q >= p": 1, "q > p": 0}
    variables = """__half h = a; const __half2 p = __floats2half2_rn(a, a),
        q = __floats2half2_rn(a, 2), n = __floats2half2_rn(NAN, NAN);"""
    check(dev, expected, np.ones((1, 1), f32), i32, "#include <cuda_fp16.h>", variables)


def test_a_source_written_for_bare_nvrtc_compiles(dev):
    prelude = """typedef long long int64_t;
        typedef unsigned long long int uint64_t;
        __constant__ float gamma = 5;
        __device__ uint64_t total = 2;"""
    variables = "__shared__ alignas(256) float row[4]; __builtin_assume(i >= 0); __nanosleep(1);"
    expected = {"gamma": 5, "(atomicAdd(&total, 3ull), total)": 5, "(size_t)row % 256": 0}
    check(dev, expected, np.ones((1, 1), f32), i32, prelude, variables)
