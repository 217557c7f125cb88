#include "ring.h"

#include <math.h>

slab slabs[MAX_RANKS];

static double exact(const slab *own, int64_t row) {
    const int64_t at = (row + own->total) % own->total;
    return (double)(1 + at * at % 7);
}

void set_diagonal(const job *over, double diagonal) {
    for (slab *own = slabs; own < slabs + over->size; own++)
        for (int64_t i = 0, row = own->first; i < own->rows; i++, row++) {
            own->values[3 * i] = diagonal;
            own->values[3 * i + 1] = own->values[3 * i + 2] = -1;
            own->b[i] = diagonal * exact(own, row) - exact(own, row - 1) - exact(own, row + 1);
        }
}

void lay_out_ring(const job *over, const int64_t *rows, double diagonal, const char *options) {
    int64_t total = 0, first = 0;
    for (int r = 0; r < over->size; r++)
        total += rows[r];
    for (int r = 0; r < over->size; first += rows[r++]) {
        slab *own = memset(&slabs[r], 0, sizeof *own);
        own->first = first, own->rows = rows[r], own->total = total;
        own->settings = (gsh_solver_desc){sizeof own->settings, .options = options};
        own->update.struct_size = sizeof own->update;
        own->report.struct_size = sizeof own->report;
        for (int64_t i = 0; i < own->rows; i++) {
            own->offsets[i + 1] = 3 * (i + 1);
            for (int k = 0; k < 3; k++)
                own->columns[3 * i + k] = (first + i + INDICES(0, 1, total - 1)[k]) % total;
            own->exact[i] = exact(own, first + i);
        }
    }
    set_diagonal(over, diagonal);
}

gsh_view slab_vector(const slab *own, const double *numbers) {
    return HOST(numbers, GSH_FLOAT64, own->rows);
}

gsh_status make_matrix(rank *self) {
    slab *own = &slabs[self->number];
    const gsh_csr_desc desc = {sizeof desc, .communicator = self->ranks};
    return gsh_csr_create(stream, own->rows, own->total,
                          AT(HOST(own->offsets, GSH_INT64, own->rows + 1)),
                          AT(HOST(own->columns, GSH_INT64, 3 * own->rows)),
                          AT(HOST(own->values, GSH_FLOAT64, 3 * own->rows)), &desc, &own->matrix);
}

gsh_status make_solver(rank *self) {
    slab *own = &slabs[self->number];
    return gsh_solver_create(stream, own->matrix, &own->settings, &own->solver);
}

gsh_status multiply(rank *self) {
    const slab *own = &slabs[self->number];
    return gsh_csr_multiply(stream, own->matrix, 1, AT(slab_vector(own, own->exact)), 0,
                            AT(slab_vector(own, own->x)));
}

gsh_status solve(rank *self) {
    slab *own = &slabs[self->number];
    return gsh_solver_solve(stream, own->solver, AT(slab_vector(own, own->b)), NULL, NULL,
                            AT(slab_vector(own, own->x)), &own->report);
}

gsh_status update_values(rank *self) {
    const slab *own = &slabs[self->number];
    const gsh_view values = HOST(own->values, GSH_FLOAT64, 3 * own->rows);
    gsh_update_desc desc = own->update;
    desc.values = &values;
    desc.order = GSH_ENTRY_ORDER_GIVEN;
    return gsh_solver_update(stream, own->solver, &desc);
}

gsh_status release_matrix(rank *self) {
    const gsh_csr matrix = slabs[self->number].matrix;
    slabs[self->number].matrix.id = 0;
    return gsh_csr_release(matrix);
}

gsh_status release_solver(rank *self) {
    const gsh_solver solver = slabs[self->number].solver;
    slabs[self->number].solver.id = 0;
    return gsh_solver_release(solver);
}

static void expect_x(slab *own, const double *expected, double tolerance) {
    for (int64_t i = 0; i < own->rows; i++) {
        if (!(fabs(own->x[i] - expected[i]) <= tolerance))
            ck_abort_msg("row %d has %g, not %g", (int)(own->first + i), own->x[i], expected[i]);
        own->x[i] = -99;
    }
}

void expect_product(const job *over) {
    for (slab *own = slabs; own < slabs + over->size; own++)
        expect_x(own, own->b, 1e-13);
}

/* The least eigenvalue is the diagonal less 2, and the default tolerance is 1e-8. */
void expect_solution(const job *over) {
    double b_squared = 0, least = 0;
    for (const slab *own = slabs; own < slabs + over->size; own++)
        for (int64_t i = 0; i < own->rows; i++)
            b_squared += own->b[i] * own->b[i], least = own->values[0] - 2;
    for (slab *own = slabs; own < slabs + over->size; own++) {
        expect_x(own, own->exact, 1e-8 * sqrt(b_squared) / least);
        SAME_BYTES(&own->report, &slabs[0].report, sizeof own->report);
    }
}

void release_ring(job *over) {
    ALL_OK(over, release_solver);
    ALL_OK(over, release_matrix);
}
