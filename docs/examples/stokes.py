"""Slow flow in a square box whose lid slides, by MINRES with a block preconditioner.

    python stokes.py [CELLS ...]

The Stokes equations are discretized on a staggered grid, with each velocity on the faces that it
crosses and the pressure in the cells. That gives a symmetric system with a zero block:

    [ K   G ] [ velocity ]   [ the lid's pull ]
    [ G'  0 ] [ pressure ] = [ 0              ]

The side, the lid's speed and the viscosity are 1. The unknown pressure is times a cell's width.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

import gpushim as gs


class Flow(NamedTuple):
    """Each field is indexed [y, x], and the lid is past the last y. Walls' faces are left out."""

    u: NDArray[np.float64]
    v: NDArray[np.float64]
    pressure: NDArray[np.float64]
    iterations: int


def assemble(n: int) -> tuple[Any, Any, NDArray[np.float64]]:
    """Gives K, G and the right-hand side, for n by n cells."""
    cells = sp.eye_array(n)
    step = sp.eye_array(n - 1, n, k=1) - sp.eye_array(n - 1, n)
    # A wall is a whole cell from the nearest face along its velocity, and half a cell across it.
    along = step @ step.T
    across = step.T @ step + sp.diags_array(np.r_[2.0, np.zeros(n - 2), 2.0])
    K = sp.block_diag([sp.kronsum(along, across), sp.kronsum(across, along)], format="csr")
    G = sp.vstack([sp.kron(cells, step), sp.kron(step, cells)])
    b = np.zeros(sum(G.shape))
    b[(n - 1) ** 2 : n * (n - 1)] = 2
    return K, G, b


def solve_cavity(n: int) -> Flow:
    K, G, b = assemble(n)
    A, split = sp.block_array([[K, G], [G.T, None]]), K.shape[0]

    with gs.sparse.as_matrix(K) as friction, gs.sparse.preconditioner(friction, "amg") as cycle:
        # Two cycles of multigrid stand for the inverse of K. The Schur complement is near the
        # identity on every grid, so the pressure is copied. x and y are Buffers on the device.
        def blocks(x: gs.Buffer, y: gs.Buffer) -> None:
            first = cycle @ x[:split]
            y[:split] = first + cycle @ (x[:split] - friction @ first)
            y[split:] = x[split:]

        with gs.sparse.operator(blocks, len(b)) as M:
            result = gs.sparse.solve(A, b, method="minres", preconditioner=M)

    u, v, pressure = np.split(result.x, [split // 2, split])
    # Walls all round fix the pressure only up to a constant.
    pressure = n * (pressure - pressure.mean())
    return Flow(u.reshape(n, n - 1), v.reshape(n - 1, n), pressure.reshape(n, n), result.iterations)


def main() -> None:
    parser = argparse.ArgumentParser(description="Solves the lid-driven cavity in Stokes flow.")
    parser.add_argument("cells", type=int, nargs="*", default=[32, 64, 128], help="along a side")
    sizes = parser.parse_args().cells
    if min(sizes) < 2:
        parser.error("a side needs at least 2 cells")
    print("cells  iterations  flow around the vortex")
    for n in sizes:
        flow = solve_cavity(n)
        print(f"{n:5}  {flow.iterations:10}  {abs(flow.u.cumsum(axis=0)).max() / n:.5f}")


if __name__ == "__main__":
    main()
