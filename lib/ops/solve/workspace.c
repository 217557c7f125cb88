#include "workspace.h"

#include "method.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <kernels/covers.h>
#include <stdlib.h>

enum { PACK_BYTES = 16, LINE_ELEMENTS = 64, SMALL_VECTORS = 4 };

static void destroy(void *context) {
    workspace *self = context;
    object_drop(self->vectors.buffer);
    object_drop(self->basis.buffer);
    object_drop(self->numbers.buffer);
    object_drop(self->state.buffer);
    object_drop(self->mail.buffer);
    object_drop(self->waiting_mail.buffer);
    free(self);
}

COVERS(gsh_method_constant, GSH_METHOD_CG, GSH_METHOD_FGMRES)
COVERS(gsh_preconditioner_constant, GSH_PRECONDITIONER_NONE, GSH_PRECONDITIONER_OPERATOR)

static gsh_status allocate_basis(stream *queue, const gsh_solver_info *settings, int64_t length,
                                 workspace *self) {
    const int64_t restart = settings->restart;
    const int64_t counts[] = {[GSH_METHOD_GMRES] = restart,
                              [GSH_METHOD_MINRES] = MINRES_VECTORS,
                              [GSH_METHOD_FGMRES] = 2 * restart};
    if (counts[settings->method] == 0)
        return GSH_OK;
    TRY(span_allocate(queue, settings->dtype, 2, (int64_t[]){counts[settings->method], length},
                      "solver's basis", &self->basis));
    self->job.basis = self->basis.data;
    self->job.basis_step = self->basis.strides[0] / PACK_BYTES;
    if (settings->method == GSH_METHOD_FGMRES)
        self->job.directions = self->basis.data + restart * self->basis.strides[0];
    return GSH_OK;
}

static gsh_status allocate_vectors(stream *queue, const gsh_solver_info *settings, int64_t room,
                                   workspace *self) {
    krylov_arguments *job = &self->job;
    void **places[9] = {&job->b, &job->x, &self->saved, &job->r, &job->p, &job->q};
    int64_t count = 6;
    if (settings->method == GSH_METHOD_BICGSTAB) {
        places[count++] = &job->shadow;
        places[count++] = &job->t;
    }
    const bool fused =
        settings->method == GSH_METHOD_CG && settings->preconditioner == GSH_PRECONDITIONER_JACOBI;
    if (settings->preconditioner != GSH_PRECONDITIONER_NONE && !fused)
        places[count++] = &job->z;

    /* Each starts a line of the cache, or a warp's every load would straddle two. */
    const int64_t shape[] = {count, divide_up(room ? room : 1, LINE_ELEMENTS) * LINE_ELEMENTS};
    TRY(span_allocate(queue, settings->dtype, 2, shape, "solver's vectors", &self->vectors));
    for (int64_t i = 0; i < count; i++)
        *places[i] = self->vectors.data + i * self->vectors.strides[0];
    job->packs = divide_up(settings->rows * dtype_of(settings->dtype)->size, PACK_BYTES);
    return allocate_basis(queue, settings, shape[1], self);
}

static gsh_status allocate_numbers(stream *queue, const gsh_solver_info *settings,
                                   workspace *self) {
    const int64_t columns = method_of(settings->method)->restarts ? settings->restart : 1;
    const int64_t height = columns < MOST_SUMS ? MOST_SUMS : columns + 1;
    const int64_t blocks = sparse_count_blocks(queue->device, INT64_MAX);
    const int64_t shape[] = {1 + SMALL_VECTORS + columns + blocks, height};
    TRY(span_allocate(queue, GSH_FLOAT64, 2, shape, "solver's sums", &self->numbers));
    double *sums = (double *)self->numbers.data, *small = sums + height;
    self->job.sums = sums;
    self->job.small = (least_squares){.cosines = small,
                                      .sines = small + height,
                                      .right_side = small + 2 * height,
                                      .weights = small + 3 * height,
                                      .triangle = small + SMALL_VECTORS * height,
                                      .height = height};
    self->job.partial_sums = self->job.small.triangle + columns * height;
    return GSH_OK;
}

gsh_status workspace_create(stream *queue, const gsh_solver_info *settings, int64_t room,
                            bool over_ranks, workspace **out) {
    TRY(host_allocate(sizeof **out, out));
    workspace *self = *out;
    object_init(&self->base, destroy);
    TRY(allocate_vectors(queue, settings, room, self));
    TRY(allocate_numbers(queue, settings, self));
    TRY(vector_allocate(queue, GSH_INT64, sizeof(krylov_state) / sizeof(int64_t), "solver's state",
                        &self->state));
    self->job.state = (krylov_state *)self->state.data;
    if (!over_ranks)
        return GSH_OK;
    TRY(mailbox_allocate(queue, self->job.small.height, "solver's sums", &self->mail));
    TRY(mailbox_allocate(queue, MOST_WAITING, "solver's sums", &self->waiting_mail));
    self->job.mail = (mailbox *)self->mail.data;
    return GSH_OK;
}

gsh_status workspace_reset(const workspace *self, stream *queue) {
    TRY(span_fill(queue, &self->state, &(int64_t){0}));
    if (self->mail.buffer) {
        TRY(span_fill(queue, &self->mail, &(double){0}));
        TRY(span_fill(queue, &self->waiting_mail, &(double){0}));
    }
    return span_fill(queue, &self->vectors, &(double){0});
}

gsh_status workspace_read_state(const workspace *self, stream *queue, krylov_state *state) {
    return vector_read(queue, &self->state, 0, self->state.shape[0], state);
}

gsh_status workspace_use(const workspace *self, stream *queue) {
    TRY(span_use(&self->vectors, queue));
    TRY(span_use(&self->basis, queue));
    TRY(span_use(&self->numbers, queue));
    TRY(span_use(&self->mail, queue));
    TRY(span_use(&self->waiting_mail, queue));
    return span_use(&self->state, queue);
}

span workspace_vector(const workspace *self, void *vector, int64_t rows) {
    span part = span_dense(vector, self->vectors.dtype, 1, &rows);
    part.buffer = self->vectors.buffer;
    return part;
}
