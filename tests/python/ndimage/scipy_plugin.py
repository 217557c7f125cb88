"""A pytest plugin that runs SciPy's own tests, where they are installed, on gpushim.ndimage."""

import inspect
import re

import pytest
import scipy.ndimage

from gpushim import ndimage

# Each difference is in the manual too. Not every SciPy has every test.
DIFFERENCES = {
    "test_gaussian_filter_float16": "float16 is filtered, where SciPy refuses it",
}

THEIRS = {getattr(scipy.ndimage, name): name for name in ndimage.__all__}
MENTION = re.compile(rf"\bndimage\.({'|'.join(ndimage.__all__)})\b|getattr\(ndimage|_complex_")
called = set()


def ours(name):
    def call(*arguments, **keywords):
        called.add(name)
        return getattr(ndimage, name)(*arguments, **keywords)

    call.__name__ = name
    return call


def pytest_collection_modifyitems(items):
    # Only now, since SciPy's decorators look its own functions up as the tests are imported.
    replacements = {name: ours(name) for name in ndimage.__all__}
    for name, function in replacements.items():
        setattr(scipy.ndimage, name, function)
    functions = {item.function for item in items}
    relevant = {function for function in functions if MENTION.search(inspect.getsource(function))}
    kept = []
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        swaps = {
            k: replacements[THEIRS[v]] for k, v in given.items() if callable(v) and v in THEIRS
        }
        given.update(swaps)
        if swaps or item.function in relevant:
            kept.append(item)
        if item.originalname in DIFFERENCES:
            item.add_marker(pytest.mark.xfail(reason=DIFFERENCES[item.originalname]))
    items[:] = kept


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"called: {' '.join(sorted(called))}")
