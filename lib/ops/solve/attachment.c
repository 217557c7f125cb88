#include "attachment.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <ops/sparse/matrix.h>
#include <stdlib.h>

typedef struct attachment {
    preconditioner base;
    linear_operator *map;
    workspace *memory;
    csr outline; /* of the solver's rows, which a message counts as the operator does */
    const char *role;
    krylov_arguments mask; /* with no state, none */
} attachment;

/* Only a method that has diverged gives it a vector that is not finite, and that method finds out.
 */
static gsh_status check_product(const attachment *self, stream *queue, const span *x,
                                const span *product) {
    int32_t row = NO_FAULT, given_row = NO_FAULT;
    TRY(vector_find_nonfinite(queue, product, &row));
    bool spoiled = row != NO_FAULT;
    TRY(ranks_any(csr_ranks(&self->outline), &spoiled));
    if (!spoiled)
        return GSH_OK;
    TRY(vector_find_nonfinite(queue, x, &given_row));
    bool diverged = given_row != NO_FAULT;
    TRY(ranks_any(csr_ranks(&self->outline), &diverged));
    if (diverged || row == NO_FAULT)
        return GSH_OK;
    return fail(GSH_INVALID_ARGUMENT,
                "the %s's function gave a NaN or an infinity in %s, from a finite vector",
                self->role, csr_name_row(&self->outline, row).chars);
}

static gsh_status call(const attachment *self, stream *queue, const void *r, void *z,
                       const int32_t *done) {
    int32_t over = 0;
    if (done) {
        span flag = span_dense((void *)done, GSH_INT32, 1, &(int64_t){1});
        flag.buffer = self->memory->state.buffer;
        TRY(vector_read(queue, &flag, 0, 1, &over));
    }
    if (over)
        return GSH_OK;
    const int64_t rows = self->map->matrix.row_count;
    const span x = workspace_vector(self->memory, (void *)r, rows);
    const span y = workspace_vector(self->memory, z, rows);
    HELD span product = {0};
    TRY(operator_call(self->map, queue, csr_ranks(&self->outline), &x, &product));
    TRY(check_product(self, queue, &x, &product));
    return span_copy(queue, &y, &product);
}

static gsh_status launch(linear_operator *map, stream *queue, const void *r, void *z,
                         const int32_t *done) {
    if (!map->built)
        return GSH_OK;
    if (queue->recording)
        return map->built->apply(map->built, queue, r, z, done);
    operator_begin_turn(map);
    return operator_end_turn(map, queue, map->built->apply(map->built, queue, r, z, done));
}

static gsh_status apply(const preconditioner *base, stream *queue, const void *r, void *z,
                        const int32_t *done) {
    const attachment *self = (const attachment *)base;
    const csr *matrix = &self->map->matrix;
    TRY(self->map->function
            ? call(self, queue, r, z, done)
            : launch(self->map, queue, r, z, done ? done : &self->memory->job.state->never));
    if (!self->mask.state)
        return GSH_OK;
    krylov_arguments job = self->mask;
    job.q = z;
    return sparse_launch(queue, matrix->row_count,
                         krylov_adjust_product_kernel(matrix->dtype, &job));
}

static void destroy(void *context) {
    attachment *self = context;
    csr_clear(&self->outline);
    object_drop(self->map);
    object_drop(self->memory);
    free(self);
}

gsh_status attachment_create(linear_operator *map, workspace *memory, partition *parts,
                             const char *role, const krylov_arguments *mask, preconditioner **out) {
    attachment *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base.base, destroy);
    self->base.apply = apply;
    self->map = object_hold(map);
    self->memory = object_hold(memory);
    self->outline = csr_outline(map->matrix.dtype, map->matrix.row_count, map->matrix.index_base);
    csr_spread(&self->outline, parts, NULL);
    self->role = role;
    if (mask)
        self->mask = *mask;
    *out = &self->base;
    return GSH_OK;
}
