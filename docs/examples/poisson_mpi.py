"""Poisson's equation in the unit cube, with u = 0 on its faces, over MPI.

    mpirun -n 4 python poisson_mpi.py [POINTS]

Each rank assembles the rows of its own planes of the grid, and no rank holds the whole of anything.
"""

import argparse
import sys

import numpy as np
import scipy.sparse as sp
from mpi4py import MPI

import gpushim as gs


def main() -> None:
    parser = argparse.ArgumentParser(description="Solves Poisson's equation over MPI.")
    parser.add_argument("points", type=int, nargs="?", default=64, help="along a side")
    n, comm = parser.parse_args().points, MPI.COMM_WORLD
    if n < 1:
        parser.error("a side needs at least 1 point")
    planes = slice(n * comm.rank // comm.size, n * (comm.rank + 1) // comm.size)

    # These are this rank's rows of the 7-point Laplacian, with the whole grid's column numbers.
    line = (n + 1) ** 2 * sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    rows = sp.kron(line.tocsr()[planes], sp.eye_array(n * n), "csr")
    rows += sp.kron(sp.eye_array(n, format="csr")[planes], sp.kronsum(line, line), "csr")

    # The exact solution is g(x) g(y) g(z), and `bend` is minus the second derivative of g.
    t = np.arange(1, n + 1) / (n + 1)
    g, bend = t * (1 - t) * np.exp(t), t * (t + 3) * np.exp(t)
    face, face_bend = np.kron(g, g), np.kron(bend, g) + np.kron(g, bend)
    exact = np.kron(g[planes], face)
    b = np.kron(bend[planes], face) + np.kron(g[planes], face_bend)

    # By default, the ranks of a node take its GPUs in turn.
    result = gs.sparse.solve(rows, b, preconditioner="amg", comm=comm)

    error = comm.allreduce(abs(result.x - exact).max(initial=0), MPI.MAX)
    if comm.rank == 0:
        print(f"{n}^3 unknowns on {comm.size} ranks: {result.iterations} iterations")
        print(f"largest error {error:.3e}")
    if not error < 0.1 / (n + 1) ** 2:
        sys.exit("the error is more than the grid's spacing explains")


if __name__ == "__main__":
    main()
