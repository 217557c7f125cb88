"""The Stokes solver in docs/examples."""

import runpy
import sys

import numpy as np
import pytest

from native import ROOT

SCRIPT = str(ROOT / "docs/examples/stokes.py")


@pytest.fixture(scope="module")
def solve_cavity():
    return runpy.run_path(SCRIPT)["solve_cavity"]


def stream_function(n):
    """At the grid's corners, from the biharmonic equation, which has no pressure in it."""
    inner = np.eye((n - 1) ** 2 + 1)[:, :-1].reshape(-1, n - 1, n - 1)
    # Mirror images hold the walls still. The last field has only the lid's pull.
    fields = np.pad(np.pad(inner, [(0, 0), (1, 1), (1, 1)]), [(0, 0), (1, 1), (1, 1)], "reflect")
    fields[-1, -1] += 2 / n
    for _ in range(2):
        fields = np.diff(fields, 2, axis=1)[:, :, 1:-1] + np.diff(fields, 2, axis=2)[:, 1:-1]
    columns = fields.reshape(len(fields), -1)
    return np.pad(np.linalg.solve(columns[:-1].T, -columns[-1]).reshape(n - 1, n - 1), 1)


def test_the_flow_is_that_of_the_stream_function_and_the_pressure_drives_it(solve_cavity):
    n = 16
    flow, psi = solve_cavity(n), stream_function(n)
    u, v = n * np.diff(psi, axis=0), -n * np.diff(psi, axis=1)
    np.testing.assert_allclose(flow.u, u[:, 1:-1], atol=1e-6)
    np.testing.assert_allclose(flow.v, v[1:-1], atol=1e-6)
    friction = np.diff(u, 2, axis=0)[:, 1:-1] + np.diff(u, 2, axis=1)[1:-1]
    np.testing.assert_allclose(np.diff(flow.pressure)[1:-1], n * friction, atol=1e-4)


def test_iterations_hardly_grow_and_the_vortex_nears_its_published_strength(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [SCRIPT])
    runpy.run_path(SCRIPT, run_name="__main__")
    cells, iterations, strength = np.loadtxt(capsys.readouterr().out.splitlines()[1:]).T
    assert cells.tolist() == [32, 64, 128]
    assert iterations[-1] < 1.3 * iterations[0]
    assert strength[-1] == pytest.approx(0.10008, abs=1e-4)
