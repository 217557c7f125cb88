"""Linear elasticity on a grid of bilinear or trilinear elements."""

import itertools

import numpy as np
import scipy.sparse as sp


def element_stiffness(axes, poisson):
    """Of the unit square (in plane strain) or cube, with a Young's modulus of 1."""
    lame, shear = poisson / ((1 + poisson) * (1 - 2 * poisson)), 1 / (2 * (1 + poisson))
    corners = np.array(list(itertools.product((0, 1), repeat=axes)))
    stiffness = 0
    for point in itertools.product(0.5 + np.array([-1, 1]) / np.sqrt(12), repeat=axes):
        shapes = np.where(corners, point, 1 - np.array(point))
        slopes = (2 * corners - 1) * shapes.prod(axis=1, keepdims=True) / shapes
        pairs = np.einsum("ai,bj->aibj", slopes, slopes)
        dots = np.einsum("ak,bk,ij->aibj", slopes, slopes, np.eye(axes))
        stiffness += lame * pairs + shear * (pairs.transpose(0, 3, 2, 1) + dots)
    return stiffness.reshape(corners.size, -1) / len(corners), corners


def rigid_body_modes(nodes):
    axes = nodes.shape[1]
    modes = [np.tile(shift, len(nodes)) for shift in np.eye(axes)]
    for i, j in itertools.combinations(range(axes), 2):
        turn = np.zeros(nodes.shape)
        turn[:, i], turn[:, j] = -nodes[:, j], nodes[:, i]
        modes.append(turn.ravel())
    return np.column_stack(modes)


def body(cells, poisson=0.3, modulus=None, clamped=True):
    """The matrix and its rigid-body modes. `modulus` is a function of the cells' centres, which
    run from 0 to 1. A clamped body has lost the nodes of its first face."""
    axes, shape = len(cells), np.add(cells, 1)
    element, corners = element_stiffness(axes, poisson)
    origins = np.indices(cells).reshape(axes, -1).T
    vertices = np.ravel_multi_index((origins[:, None] + corners).transpose(2, 0, 1), shape)
    unknowns = (axes * vertices[..., None] + np.arange(axes)).reshape(len(origins), -1)
    moduli = modulus((origins + 0.5) / cells) if modulus else np.ones(len(origins))
    rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
    values = moduli[:, None, None] * element
    matrix = sp.csr_matrix((values.ravel(), (rows.ravel(), columns.ravel())))
    modes = rigid_body_modes(np.indices(shape).reshape(axes, -1).T)
    first = axes * shape[1:].prod() if clamped else 0
    return matrix[first:, first:], modes[first:]
