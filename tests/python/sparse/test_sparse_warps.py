"""The product and the sums that only a GPU runs, with their warps and barriers, run on the CPU."""

import numpy as np
import pytest

import gpushim as gs
from arrays import assert_same
from matrices import ROW_LENGTHS, whole_numbers, with_row_lengths
from native import ROOT

SOURCE = """
#include <kernels/precondition/single.cu>
#include <kernels/solve/krylov_vectors.cuh>
#include <kernels/sparse/sparse.cu>

__global__ void step(int number, const int *offsets, const int *columns, const double *values,
                     int rows, int lane_bits, const double *x, double *y, double *segment_sums,
                     int *segments, int *count, double *state, double *sums) {
    krylov_arguments job = {{offsets, columns, values, segment_sums, rows, lane_bits},
                            (krylov_state *)state, sums + 2, sums};
    if (number == 0)
        return list_segments({job.matrix, (csr_segment *)segments, count});
    if (number == 1)
        return csr_sum_segments<double>({job.matrix, (csr_segment *)segments, *count, x});
    double total = 0, squares = 0;
    for_each_product(job.matrix, x, [&](int64_t row, double sum) {
        y[row] += sum;
        total += sum;
        squares += sum * sum;
    });
    contribute(job, 0, total);
    contribute(job, 1, squares);
    conclude(job, 2, [&](krylov_state &, const double *whole) {
        y[rows] += whole[0];
        y[rows + 1] += whole[1];
    });
}

__global__ void step_in_float32(int number, const int *offsets, const int *columns,
                                const double *values, int rows, int lane_bits, const float *x,
                                float *y, double *segment_sums, int *segments, int *count,
                                float *rounded) {
    csr_rows matrix = {offsets, columns, values, segment_sums, rows, lane_bits};
    if (number == 0) {
        round_values({matrix, nullptr, nullptr, rounded});
        return list_segments({matrix, (csr_segment *)segments, count});
    }
    matrix.values = rounded;
    if (number == 1)
        return csr_sum_segments<float>({matrix, (csr_segment *)segments, *count, x});
    pass({matrix, x, y, y, 2, -1, y});
}

__global__ void step_over_ranks(int number, const int *offsets, const int *columns,
                                const double *values, int rows, int own, const double *ghosts,
                                double *y, int *runs, int *found, double *state, double *sums,
                                double *mail) {
    if (number == 0)
        return find_border({{offsets, columns, values, nullptr, rows}, own, (border_run *)runs,
                            found, found + 1});
    if (number == 1)
        return halo_add<double>({{(border_run *)runs, found[0], found[1]}, columns, values, ghosts,
                                 own, {y, 2}});
    krylov_arguments job = {{}, (krylov_state *)state, sums + 1, sums};
    job.mail = (mailbox *)mail;
    job.reads_mail = number == 3;
    double total = 0;
    for_each_index(job.reads_mail ? 0 : rows, [&](int64_t row) { total += y[row]; });
    contribute(job, 0, total);
    conclude(job, 1, [&](krylov_state &, const double *whole) { y[rows] += whole[0]; });
}
"""


@pytest.fixture(scope="module")
def module(dev):
    if dev.kind != "cpu":
        pytest.skip("a GPU runs this code in every other test")
    with dev.compile(SOURCE, ["-O1"], [ROOT]) as compiled:
        yield compiled


@pytest.fixture(scope="module")
def step(module):
    with module.kernel("step") as kernel:
        yield kernel


def multiply_twice(step, A, x, lane_bits, blocks):
    """Gives the sum of two products, and after it the sums of their elements and their squares."""
    cpu, rows = gs.device("cpu"), A.shape[0]
    matrix = [cpu.upload(A.indptr, "i4"), cpu.upload(A.indices, "i4"), cpu.upload(A.data)]
    y = cpu.zeros(rows + 2, "f8")
    sizes = (A.nnz // 64 + 1, "f8"), (A.nnz, "i4"), (1, "i4"), (512, "f8"), (2 + 2 * blocks, "f8")
    rest = [cpu.upload(x), y, *(cpu.zeros(*size) for size in sizes)]
    for number in 0, 1, 2, 2:
        step(number, *matrix, rows, lane_bits, *rest, grid=blocks, block=256)
    return y.download()


@pytest.mark.parametrize(
    ("rows", "lane_bits", "blocks"),
    [
        *[(rows, lane_bits, 3) for rows in ROW_LENGTHS for lane_bits in (0, 2)],
        ("long among wide", 5, 1),
        ("about 300", 5, 200),
    ],
)
def test_each_row_is_finished_once_and_the_last_block_has_the_sums(step, rows, lane_bits, blocks):
    A = with_row_lengths(ROW_LENGTHS[rows], "f8")
    x = whole_numbers(A.shape[1], "f8")[::-1]
    y = A @ x
    assert_same(multiply_twice(step, A, x, lane_bits, blocks), 2 * np.append(y, [y.sum(), y @ y]))


@pytest.mark.parametrize("lane_bits", [0, 2, 5])
@pytest.mark.parametrize("rows", ["about 7", "at the limits", "long among wide"])
def test_multigrids_pass_in_float32_finishes_each_row_once(dev, module, rows, lane_bits):
    A = with_row_lengths(ROW_LENGTHS[rows], "f8")
    x, start = whole_numbers(A.shape[1], "f4")[::-1], whole_numbers(A.shape[0], "f4")
    matrix = [dev.upload(A.indptr, "i4"), dev.upload(A.indices, "i4"), dev.upload(A.data)]
    y = dev.upload(start)
    sizes = (A.nnz // 64 + 1, "f8"), (A.nnz, "i4"), (1, "i4"), (A.nnz, "f4")
    rest = [dev.upload(x), y, *(dev.zeros(*size) for size in sizes)]
    with module.kernel("step_in_float32") as step:
        for number in range(3):
            step(number, *matrix, A.shape[0], lane_bits, *rest, grid=3, block=256)
    np.testing.assert_array_equal(y.download(), 3 * start - A @ x)


@pytest.mark.parametrize("rows", ["about 7", "long among wide"])
def test_ghosts_are_added_once_and_a_sum_is_concluded_only_from_the_mail(dev, module, rows):
    A = with_row_lengths(ROW_LENGTHS[rows], "f8")
    A.sum_duplicates()
    count, own = A.shape[0], A.shape[1] // 3
    ghosts = whole_numbers(A.shape[1] - own, "f8")[::-1]
    matrix = [dev.upload(A.indptr, "i4"), dev.upload(A.indices, "i4"), dev.upload(A.data)]
    y = dev.zeros(count + 1, "f8")
    sizes = (3 * count, "i4"), (2, "i4"), (512, "f8"), (4, "f8"), (16, "f8")
    rest = [dev.upload(ghosts), y, *(dev.zeros(*size) for size in sizes)]
    with module.kernel("step_over_ranks") as step:
        for number, blocks in enumerate([3, 3, 3, 1]):
            step(number, *matrix, count, own, *rest, grid=blocks, block=256)
    added = 2 * (A[:, own:] @ ghosts)
    assert_same(y.download(), np.append(added, added.sum()))
