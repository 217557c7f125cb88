"""arange and linspace give NumPy's values bit for bit."""

import numpy as np
import pytest

import gpushim as gs
from arrays import INTEGERS
from sort_keys import assert_same_bits

INEXACT = [None, "float16", "float32", "float64", "complex64", "complex128"]
RANDOM = np.random.default_rng(0).uniform(-50, 50, (20, 2)).tolist()


@pytest.mark.parametrize("dtype", INTEGERS + INEXACT)
def test_arange_counts_in_whole_numbers(dev, dtype):
    for numbers in (0,), (1,), (3000,), (5, 2), (3, 100, 7), (100, 3, -7), (2.0, 9.0, 2.0):
        got = dev.arange(*numbers, dtype=dtype).download()
        assert_same_bits(got, np.arange(*numbers, dtype=dtype))


@pytest.mark.parametrize("dtype", INEXACT)
def test_arange_rounds_as_numpy_does(dev, dtype):
    single = np.float32(0.1), np.float32(9), np.float32(0.7)
    cases = [(0, 1, 0.1), (1, 1.3, 0.1), (-0.0, 3, 1), (0.5, -99, -0.03), (0, 1, np.inf), single]
    for numbers in cases + [(a, b, (b - a) / 333.3) for a, b in RANDOM]:
        got = dev.arange(*numbers, dtype=dtype).download()
        assert_same_bits(got, np.arange(*numbers, dtype=dtype))


def test_arange_keeps_large_integers_exactly(dev):
    for numbers, dtype in ((2**63 - 9, 2**63 - 1, 3), None), ((2**64 - 1, 0, -(2**62) - 1), "u8"):
        assert dev.arange(*numbers, dtype=dtype).download().tolist() == list(range(*numbers))
    assert dev.arange(np.int8(-100), np.int8(100)).download().tolist() == list(range(-100, 100))


@pytest.mark.parametrize("dtype", [*INEXACT, "int16", "int64"])
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_rounds_as_numpy_does(dev, dtype, endpoint):
    narrow = [(np.float32(0.1), 7), (np.float16(-3), np.float16(0.7)), (np.int8(-99), np.int8(99))]
    for ends in [(0, 1), (2, 2), (0, 1e-323), *narrow, *RANDOM[:8]]:
        for num in 0, 1, 2, 7, 1001:
            got = dev.linspace(*ends, num, endpoint, dtype=dtype).download()
            assert_same_bits(got, np.linspace(*ends, num, endpoint, dtype=dtype))


def test_linspace_goes_between_complex_numbers(dev):
    for ends in (0.1, 3 + 0.7j), (np.complex64(1 - 2j), 0.3j):
        assert_same_bits(dev.linspace(*ends, 38).download(), np.linspace(*ends, 38))


def test_an_integer_type_need_not_hold_an_end_that_is_left_out(dev):
    assert dev.linspace(0, 256, 4, False, dtype="uint8").download().tolist() == [0, 64, 128, 192]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda dev: dev.arange(0, 5, 0), ValueError, "from 0 to 5 in steps of 0"),
        (lambda dev: dev.arange(np.nan), ValueError, "from 0 to nan"),
        (lambda dev: dev.arange(1e30), ValueError, "overflows 64 bits"),
        (lambda dev: dev.arange(2**63 - 2, 2**63 + 2), ValueError, "int64 cannot hold"),
        (lambda dev: dev.arange(0, 5, 0.5, "int32"), ValueError, "int32 cannot go in steps of 0.5"),
        (lambda dev: dev.arange(-1, 5, dtype="uint8"), ValueError, "uint8 cannot hold.* -1"),
        (lambda dev: dev.arange(2, dtype=bool), TypeError, "cannot be bool"),
        (lambda dev: dev.arange(1j), TypeError, "real numbers"),
        (lambda dev: dev.arange("5"), TypeError, "stop must be one number, not str"),
        (lambda dev: dev.linspace([0, 1], 2), TypeError, "start must be one number, not list"),
        (lambda dev: dev.linspace(0, 1, -1), ValueError, "num is -1"),
        (lambda dev: dev.linspace(0, 1, 2.0), TypeError, "num must be an integer"),
        (lambda dev: dev.linspace(0, 256, dtype="uint8"), ValueError, "uint8 cannot hold.* 256"),
        (lambda dev: dev.linspace(0, 1j, dtype=float), TypeError, "complex number"),
    ],
)
def test_bad_input_is_refused_by_name(dev, call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call(dev)
    assert isinstance(caught.value, gs.Error)
