"""Cuts a system that every rank holds into slabs, and judges the solution that they give."""

from contextlib import contextmanager

import numpy as np
import pytest

import gpushim as gs
from matrices import true_residual

LAYOUTS = ["even", "uneven", "gaps"]


def on_ranks(*sizes):
    return pytest.mark.parametrize("comm", sizes, ids=lambda size: f"{size} ranks")


def slab(comm, rows, layout="even", block=1):
    """This rank's rows. Uneven slabs begin with one of a single block, and grow fourfold. With
    gaps, the first rank and every third have none."""
    ranks, nodes = np.arange(comm.size), rows // block
    shares = {"even": ranks * 0 + 1, "uneven": 4.0**ranks, "gaps": ranks % 3 > 0}[layout]
    ends = np.cumsum(shares) * nodes // max(1, shares.sum())
    if layout == "uneven":
        ends = np.maximum(ends, ranks + 1)
        ends[0] = 1
    starts = block * np.r_[0, ends[:-1], nodes].astype(int)
    return slice(*starts[comm.rank : comm.rank + 2].tolist())


def gathered(comm, part):
    return np.concatenate(comm.allgather(part.download() if isinstance(part, gs.Buffer) else part))


def summary(result):
    return result.outcome, result.method, result.iterations, result.residual, list(result.history)


def solve_in_slabs(comm, A, b, *how, layout="even", **settings):
    """Gives the result, which must be the same on all ranks, and the whole of x."""
    own = slab(comm, len(b), layout, settings.get("block_size", 1))
    parts = {name: settings[name][own] for name in ("x0", "near_null") if name in settings}
    result = gs.sparse.solve(A.tocsr()[own], b[own], *how, **settings | parts, comm=comm)
    assert comm.allgather(summary(result)) == [summary(result)] * comm.size
    return result, gathered(comm, result.x)


def assert_converged(result, A, b, x, rtol=1e-8):
    """The two tests of docs/solvers.md, by SciPy."""
    assert result.outcome == "converged", result
    plain = true_residual(A, b, x)
    assert plain <= rtol, plain
    assert result.history[-1] == result.residual == pytest.approx(plain, rel=1e-2, abs=1e-14)
    is_cg = result.method == "cg"
    sizes = abs(A.diagonal()) if is_cg else abs(A).max(axis=1).toarray().ravel()
    if sizes.max() > 10 * sizes.min() > 0:
        for scale in [sizes, np.sqrt(sizes)][: 1 + is_cg]:
            assert np.linalg.norm((b - A @ x) / scale) <= rtol * np.linalg.norm(b / scale)


@contextmanager
def fails_on_all(comm, culprit, kind, text, others=None):
    """The rank at fault raises `kind` and the rest `others`, and each names it and the cause."""
    expected = kind if comm.rank == culprit else others or kind
    with pytest.raises(expected, match=f"(?s)rank {culprit}\\b") as caught:
        yield
    caught.match(text)
    assert str(caught.value).count(f"rank {culprit}: ") <= 1, caught.value
