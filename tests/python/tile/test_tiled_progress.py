"""Work in tiles shows how far it is, and stops for Ctrl-C."""

import inspect
import re
import signal

import numpy as np
import pytest

from arrays import assert_same, random
from gpushim import ndimage
from tiling import room_for

# In this order, the CPU device too needs a copy of it.
VOLUME = np.asfortranarray(random((29, 37, 43)))

CALLS = {
    "filter": lambda **options: ndimage.gaussian_filter(VOLUME, 0.5, **options),
    "rotation": lambda **options: ndimage.rotate(VOLUME, 30, order=1, **options),
    "points": lambda **options: ndimage.map_coordinates(
        VOLUME, np.indices(VOLUME.shape), order=1, **options
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_bar_climbs_to_the_end_of_one_line_and_only_when_asked_for(dev, capfd, name):
    with room_for(dev, VOLUME.nbytes // 4):
        CALLS[name]()
        assert capfd.readouterr() == ("", "")
        CALLS[name](progress=True)
    output, errors = capfd.readouterr()
    shares = [int(share) for share in re.findall(r"\r\[[#.]{40}\] +(\d+)%", errors)]
    assert shares == sorted(set(shares))
    assert (output, shares[-1], errors.count("\n"), errors[-1]) == ("", 100, 1, "\n")
    # On a GPU other threads take tiles too, and may leave few to the one that draws.
    assert len(shares) > 5 or dev.kind != "cpu"


@pytest.mark.parametrize("name", ndimage.__all__)
def test_every_function_takes_progress(name):
    assert inspect.signature(getattr(ndimage, name)).parameters["progress"].default is False


def test_ctrl_c_stops_the_work_and_an_input_that_was_to_be_replaced_is_whole(dev):
    # In tiles this small, the whole would take minutes.
    before = random((300, 300, 30), "uint8")
    data = before.copy()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with room_for(dev, 40_000), pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            ndimage.gaussian_filter(data, 2, output=data)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert_same(data, before)
