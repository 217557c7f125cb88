"""What each function of a formula must give: NumPy's type, and NumPy's value or the true one."""

import ctypes
import operator

import numpy as np

from arrays import DTYPES

# The most that CUDA and glibc document for a function that formulas have: both for erfc.
REAL_ULPS = 5
# Of the larger part. Each part is a product or a sum of up to four real functions.
COMPLEX_ULPS = 16

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "and": np.logical_and,
    "or": np.logical_or,
}
PREFIXES = {"-a": operator.neg, "+a": operator.pos, "~a": operator.invert, "not a": np.logical_not}

EXACT_UFUNCS = """add subtract multiply divide floor_divide remainder fmod negative positive equal
    not_equal less less_equal greater greater_equal bitwise_and bitwise_or bitwise_xor invert
    left_shift right_shift logical_and logical_or logical_xor logical_not minimum maximum fmin fmax
    absolute fabs sign square reciprocal sqrt copysign heaviside floor ceil trunc rint isnan isinf
    isfinite signbit conjugate""".split()  # noqa: SIM905
ROUNDED_UFUNCS = """power cbrt exp exp2 expm1 log log2 log10 log1p logaddexp sin cos tan arcsin
    arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh hypot radians
    degrees""".split()  # noqa: SIM905
ROUNDED = {*ROUNDED_UFUNCS, "**", "angle", "erf", "erfc"}
ROUNDED_IF_COMPLEX = {
    "*",
    "/",
    "multiply",
    "divide",
    "absolute",
    "sign",
    "square",
    "reciprocal",
    "sqrt",
}
# NumPy's choice between 0.0 and -0.0 depends on the processor.
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax", "clip"}
LOGICAL = {"and", "or", "logical_and", "logical_or", "logical_xor"}
COMPARISONS = {"<", "<=", ">", ">=", "==", "!=", "less", "less_equal", "greater", "greater_equal"}
COMPARISONS |= {"equal", "not_equal"}
# NumPy has these, and formulas refuse them.
REAL_ONLY = {"arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"}


def _from_libm(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble

    def call(a):
        dtype = np.cbrt(a).dtype
        return np.vectorize(function, "d")(a.astype("d")).astype(dtype)

    return call


def _clip(a, low, high):
    """NumPy's own loses the NaN of a complex bound."""
    clipped = np.clip(a, low, high)
    if clipped.dtype.kind != "c":
        return clipped
    a, low, high = (np.asarray(x).astype(clipped.dtype) for x in (a, low, high))
    has_nan = np.isnan(a) | np.isnan(low) | np.isnan(high)
    return np.where(has_nan, np.minimum(np.maximum(a, low), high), clipped)


def _cast_to(dtype):
    def cast(a):
        is_narrowing = np.iscomplexobj(a) and np.dtype(dtype).kind in "iuf"
        return (a.real if is_narrowing else a).astype(dtype)

    return cast


# Each spelling, with its number of arguments and NumPy's way to work it out.
CALLS = {
    **{symbol: (2, function) for symbol, function in OPERATORS.items()},
    **{spelling: (1, function) for spelling, function in PREFIXES.items()},
    **{name: (getattr(np, name).nin, getattr(np, name)) for name in EXACT_UFUNCS + ROUNDED_UFUNCS},
    **{name: (1, getattr(np, name)) for name in ("real", "imag", "angle", "round")},
    "where": (3, np.where),
    "clip": (3, _clip),
    **{name: (1, _from_libm(name + "l")) for name in ("erf", "erfc")},
    **{dtype: (1, _cast_to(dtype)) for dtype in DTYPES},
}


def spell(name, arguments="abc"):
    """Gives the text of a call. Only a function's arguments may be more than a name."""
    if name in OPERATORS:
        return f"{arguments[0]} {name} {arguments[1]}"
    if name in PREFIXES:
        return name[:-1] + arguments[0]
    return f"{name}({', '.join(arguments[: CALLS[name][0]])})"


def is_weak(value):
    return not isinstance(value, (np.ndarray, np.generic))


@np.errstate(all="ignore")
def predict(name, arguments):
    """Gives NumPy's result, or None if the call must be refused."""
    kinds = {np.asarray(x).dtype.kind for x in arguments}
    if name in LOGICAL or (name in COMPARISONS and kinds == {"b", "u"}):  # NumPy may overflow
        weak_or_byte = (bool(x) if is_weak(x) and name in LOGICAL else x for x in arguments)
        arguments = [x if is_weak(x) or x.dtype != bool else x.view("u1") for x in weak_or_byte]
    try:
        expected = np.asarray(CALLS[name][1](*arguments))
    except (TypeError, ValueError, OverflowError):
        return None
    kind = expected.dtype.kind
    if name in ("**", "power") and kind == "f" and np.array_equal(arguments[1], 0.5):
        return np.sqrt(np.asarray(arguments[0], expected.dtype))  # as NumPy has it in most cases
    if (name in REAL_ONLY and kind == "c") or (name == "reciprocal" and kind in "iu"):
        return None
    if name == "where" and kind in "iu":  # NumPy wraps a number here, and nowhere else
        limits = np.iinfo(expected.dtype)
        if any(is_weak(x) and not limits.min <= x <= limits.max for x in arguments[1:]):
            return None
    return expected


def agree(got, expected, signed_zeros=True):
    """Tells for each element whether the two are one number, or both NaN."""
    if got.dtype.kind == "c":
        parts = zip((got.real, got.imag), (expected.real, expected.imag), strict=True)
        return np.logical_and(*(agree(*pair, signed_zeros) for pair in parts))
    if got.dtype.kind != "f":
        return got == expected
    signs = np.signbit(got) == np.signbit(expected) if signed_zeros else True
    return (got == expected) & signs | np.isnan(got) & np.isnan(expected)


def _in_long_double(name, arguments, dtype):
    """Works the call out from the arguments as they are once converted."""
    is_complex = any(map(np.iscomplexobj, arguments))
    narrow = np.result_type(dtype, np.complex64) if is_complex else dtype
    wide = [np.asarray(x).astype(narrow).astype("G" if is_complex else "g") for x in arguments]
    if name == "log1p" and is_complex:  # NumPy's adds the 1 first
        (z,) = wide
        series = -sum((-z) ** n / n for n in range(12, 0, -1))
        return wide, np.where(abs(z) < 1 / 32, series, np.log1p(z))
    return wide, np.asarray(CALLS[name][1](*wide))


def _is_close(name, arguments, got):
    wide, true = _in_long_double(name, arguments, got.dtype)
    rounded, limits = true.astype(got.dtype), np.finfo(got.dtype)
    size = np.maximum(abs(true.real), abs(true.imag))
    if name == "logaddexp":  # The sum may cancel.
        size = np.maximum(size, np.log(2))
    step = np.maximum(np.exp2(np.floor(np.log2(size))) * limits.eps, limits.smallest_subnormal)
    if not np.iscomplexobj(wide[0]):
        # So that a result one step past the greatest number counts as one step off.
        past = np.longdouble(2) ** limits.maxexp
        error = abs(
            np.clip(got.astype("g"), -past, past) - np.clip(rounded.astype("g"), -past, past)
        )
        return agree(got, rounded) | (error <= REAL_ULPS * step) & (true != 0) & np.isfinite(true)
    if name in ("**", "power", "exp2"):  # These round the exponent that they give to exp.
        step = step * (1 + abs(wide[-1] * np.log(wide[0] if len(wide) == 2 else 2)))
    is_finite = np.isfinite(rounded) & np.isfinite(wide[0]) & np.isfinite(wide[-1])
    if name in ("/", "divide"):  # As in NumPy, sums of the parts may overflow or lose digits.
        is_finite &= (abs(wide[0]) > 1e-300) & (abs(wide[0]) < 1e300)
        is_finite &= (abs(wide[1]) > 1e-300) & (abs(wide[1]) < 1e300)
    return ~is_finite | (abs(got - true) <= COMPLEX_ULPS * step)


def _fits(values, dtype):
    """What a cast makes of other floats is left to the processor."""
    limits, whole = np.iinfo(dtype), np.trunc(np.real(values).astype("g"))
    return (whole >= limits.min) & (whole <= limits.max)


@np.errstate(all="ignore")
def assert_right(name, arguments, got, expected):
    kinds = [np.asarray(x).dtype.kind for x in arguments]
    call = spell(name, [repr(x) if np.ndim(x) == 0 else x.dtype.name for x in arguments])
    assert (got.dtype.name, got.shape) == (expected.dtype.name, expected.shape), call
    right = agree(got, expected, signed_zeros=name not in EITHER_ZERO)
    is_rounded = name in ROUNDED or (name in ROUNDED_IF_COMPLEX and "c" in kinds)
    if is_rounded and got.dtype.kind in "fc" and not right.all():
        right |= _is_close(name, arguments, got)
    elif name in DTYPES and got.dtype.kind in "iu" and kinds[0] in "fc":
        right |= ~_fits(arguments[0], got.dtype)
    if not right.all():
        at = np.unravel_index(np.argmin(right), right.shape)
        given = [np.broadcast_to(x, got.shape)[at] for x in arguments]
        raise AssertionError(f"{call} of {given} at {at} is {got[at]!r}, not {expected[at]!r}")
