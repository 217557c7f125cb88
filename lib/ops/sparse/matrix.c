/* The public calls on sparse matrices. */
#include "matrix.h"

#include "ghosts.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/profile.h>
#include <core/copy/copy.h>
#include <core/device/wait.h>
#include <inttypes.h>
#include <ops/operand.h>
#include <stdlib.h>

static const char label[] = "sparse matrix";

static void destroy(void *context) {
    sparse_matrix *self = context;
    csr_clear(&self->stored);
    object_drop(self->order.buffer);
    object_drop(self->run_starts.buffer);
    object_drop(self->stored_order);
    free(self);
}

static gsh_status allocate(device *owner, int64_t given_count, const char *name, const char *site,
                           sparse_matrix **out) {
    sparse_matrix *self =
        record_allocate(sizeof *self, offsetof(sparse_matrix, origin), name, site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy);
    self->device = owner;
    self->given_count = given_count;
    *out = self;
    return GSH_OK;
}

gsh_status matrix_resolve(gsh_csr handle, const stream *queue, sparse_matrix **out) {
    TRY(handle_resolve(KIND_CSR, handle.id, out));
    if ((*out)->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the matrix is on %s, but the stream is on %s",
                    (*out)->device->id, queue->device->id);
    return GSH_OK;
}

gsh_status vector_resolve(const stream *queue, const gsh_view *view, span_role role,
                          const char *name, int32_t dtype, int64_t count, span *out) {
    TRY(span_resolve(view, role, name, out));
    TRY(span_expect_dtype(out, name, dtype));
    gsh_view given;
    TRY(READ_DESCRIPTOR(gsh_view, view, &given));
    if (!(given.flags & GSH_VIEW_FIELD))
        TRY(span_expect_shape(out, name, 1, &count));
    if (span_count(out) != count)
        return fail(GSH_SHAPE_MISMATCH, "%s has shape %s, but must have %" PRId64 " elements", name,
                    text_shape(out->ndim, out->shape).chars, count);
    return span_expect_device(out, name, queue);
}

span vector_reshape(const span *plain, int32_t ndim, const int64_t *shape) {
    span shaped = span_dense(plain->data, plain->dtype, ndim, shape);
    shaped.buffer = plain->buffer;
    return shaped;
}

gsh_status vector_gather(stream *queue, const span *vector, const span *field) {
    const span target = vector_reshape(vector, field->ndim, field->shape);
    return span_copy(queue, &target, field);
}

gsh_status vector_scatter(stream *queue, const span *field, const span *vector) {
    const span source = vector_reshape(vector, field->ndim, field->shape);
    return span_copy(queue, field, &source);
}

static gsh_status resolve_array(const stream *queue, const gsh_view *view, const char *name,
                                int32_t narrow, int32_t wide, span *out) {
    TRY(span_resolve(view, SPAN_INPUT, name, out));
    if (out->dtype != narrow && out->dtype != wide)
        return fail(GSH_TYPE_MISMATCH, "the matrix's %s are %s, but must be %s or %s", name,
                    dtype_of(out->dtype)->name, dtype_of(narrow)->name, dtype_of(wide)->name);
    if (out->ndim != 1)
        return fail(GSH_SHAPE_MISMATCH, "the matrix's %s have shape %s, but must have one axis",
                    name, text_shape(out->ndim, out->shape).chars);
    return span_expect_device(out, name, queue);
}

static gsh_status check_sizes(int64_t rows, int64_t columns, const span *offsets,
                              const span *indices, const span *values) {
    if (rows < 0 || columns < 0)
        return fail(GSH_INVALID_ARGUMENT, "a matrix cannot have the shape %s",
                    text_tuple(2, (int64_t[]){rows, columns}).chars);
    if (offsets->shape[0] - 1 != rows)
        return fail(GSH_SHAPE_MISMATCH,
                    "there are %" PRId64 " row offsets, but %" PRId64 " rows need %" PRIu64,
                    offsets->shape[0], rows, (uint64_t)rows + 1);
    if (indices->shape[0] != values->shape[0])
        return fail(GSH_SHAPE_MISMATCH,
                    "there are %" PRId64 " column indices and %" PRId64
                    " values; each entry needs one of each",
                    indices->shape[0], values->shape[0]);
    return GSH_OK;
}

/* The two kinds of device round differently, and the ranks must decide alike. */
gsh_status matrix_expect_alike(const stream *queue, const csr *outline) {
    const shared_setting settings[] = {
        setting_word("the device", queue->device->backend->is_host ? "the CPU" : "a GPU"),
        setting_word("the element type", dtype_of(outline->dtype)->name),
        setting_number("the base of the indices", outline->index_base)};
    return ranks_expect_alike(csr_ranks(outline), settings, sizeof settings / sizeof *settings);
}

static gsh_status spread_rows(const stream *queue, communicator *ranks, int64_t columns,
                              csr *stored) {
    const shared_setting width = setting_number("the number of columns", (double)columns);
    TRY(ranks_expect_alike(ranks, &width, 1));
    TRY(partition_create(ranks, stored->row_count, &stored->parts));
    TRY(partition_follow_holder(stored->parts, &stored->dtype));
    TRY(matrix_expect_alike(queue, stored));
    if (stored->parts->total == columns)
        return GSH_OK;
    return ranks_blame(ranks, NO_RANK,
                       fail(GSH_SHAPE_MISMATCH,
                            "the ranks have %" PRId64 " rows in all, and the matrix %" PRId64
                            " columns, but it must be square; give each rank its own rows, with "
                            "the columns of the whole matrix",
                            stored->parts->total, columns));
}

/* The halo's memory notes no uses, so no work on it may outlast the call. */
static gsh_status finish_spread_work(stream *queue, const csr *matrix, gsh_status status) {
    if (!matrix->halo)
        return status;
    error_mute();
    const gsh_status waited = stream_synchronize(queue);
    error_unmute();
    return status != GSH_OK ? status : error_raise(waited);
}

static gsh_status create(gsh_stream stream, int64_t rows, int64_t columns, const gsh_view *offsets,
                         const gsh_view *indices, const gsh_view *values,
                         const gsh_csr_desc *settings, communicator *ranks, gsh_csr *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD span starts = {0};
    HELD span places = {0};
    HELD span numbers = {0};
    TRY(queue_open(stream, queue));
    TRY(check_reserved("gsh_csr_desc", settings->reserved));
    if (settings->base != 0 && settings->base != 1)
        return fail(GSH_INVALID_ARGUMENT, "base is %d; indices count from 0 or 1", settings->base);
    TRY(resolve_array(queue, offsets, "offsets", GSH_INT32, GSH_INT64, &starts));
    TRY(resolve_array(queue, indices, "indices", GSH_INT32, GSH_INT64, &places));
    TRY(resolve_array(queue, values, "values", GSH_FLOAT32, GSH_FLOAT64, &numbers));
    TRY(check_sizes(rows, columns, &starts, &places, &numbers));

    HELD sparse_matrix *self = NULL;
    TRY(allocate(queue->device, numbers.shape[0], settings->label, settings->site, &self));
    ATTRIBUTE_TO(&self->origin);
    csr *stored = &self->stored;
    TRY(csr_allocate_rows(queue, numbers.dtype, rows, ranks ? rows : columns, label, stored));
    stored->index_base = settings->base;
    self->stamp = ranks_stamp(ranks);
    if (ranks)
        TRY(spread_rows(queue, ranks, columns, stored));
    TRY(matrix_take_structure(queue, self, &starts, &places));
    numbers.dtype = stored->dtype; /* it differs only if there are none */
    TRY(matrix_take_values(queue, self, &numbers, GSH_ENTRY_ORDER_GIVEN));
    if (stored->halo)
        TRY(finish_spread_work(queue, stored, csr_mirror_rows(queue, stored, false, label)));
    if (self->order.buffer) {
        TRY(host_allocate(sizeof *self->stored_order, &self->stored_order));
        object_init(&self->stored_order->base, free);
    }
    return handle_create(KIND_CSR, self, &out->id);
}

gsh_status gsh_csr_create(gsh_stream stream, int64_t rows, int64_t columns, const gsh_view *offsets,
                          const gsh_view *indices, const gsh_view *values, const gsh_csr_desc *desc,
                          gsh_csr *out) {
    PROFILED_CALL;
    gsh_csr_desc settings;
    HELD communicator *ranks = NULL;
    ranks_call call;
    if (out)
        out->id = 0;
    TRY(READ_DESCRIPTOR(gsh_csr_desc, desc, &settings));
    TRY(communicator_resolve(settings.communicator, &ranks));
    TRY(ranks_begin(ranks, __func__, 0, &call));
    const gsh_status status =
        create(stream, rows, columns, offsets, indices, values, &settings, ranks, out);
    return ranks_end_creation(&call, status, KIND_CSR, out ? &out->id : NULL);
}

gsh_status matrix_begin_call(gsh_csr handle, const char *name, ranks_call *out) {
    HELD sparse_matrix *self = NULL;
    TRY(handle_resolve(KIND_CSR, handle.id, &self));
    return ranks_begin(csr_ranks(&self->stored), name, self->stamp, out);
}

static void reveal_stored_order(const sparse_matrix *self) {
    if (self->stored_order)
        self->stored_order->known = true;
}

static gsh_status infer_order(const sparse_matrix *pattern, const span *values, int32_t *order) {
    const int64_t stored_count = pattern->stored.entry_count;
    *order = GSH_ENTRY_ORDER_GIVEN;
    if (!pattern->stored_order || values->ndim != 1 || values->shape[0] != stored_count)
        return GSH_OK;
    if (stored_count != pattern->given_count)
        *order = GSH_ENTRY_ORDER_STORED;
    else if (pattern->stored_order->known)
        return fail(GSH_INVALID_ARGUMENT,
                    "the order of the values is ambiguous, since the matrix was given with "
                    "unsorted rows and its sorted entries are in use too; pass the whole new "
                    "matrix, or the order \"given\" or \"stored\" (in C, a GSH_ENTRY_ORDER_ "
                    "constant, to the call that ends in _ordered)");
    return GSH_OK;
}

static gsh_status resolve_values(const sparse_matrix *pattern, const stream *queue,
                                 const gsh_view *view, int32_t *order, span *out) {
    TRY(check_choice("GSH_ENTRY_ORDER_", *order, GSH_ENTRY_ORDER_STORED));
    TRY(span_resolve(view, SPAN_INPUT, "values", out));
    TRY(span_expect_dtype(out, "values", pattern->stored.dtype));
    if (!*order)
        TRY(infer_order(pattern, out, order));
    const bool given = *order == GSH_ENTRY_ORDER_GIVEN;
    TRY(span_expect_shape(out, "values", 1,
                          given ? &pattern->given_count : &pattern->stored.entry_count));
    return span_expect_device(out, "values", queue);
}

gsh_status matrix_create_like(stream *queue, const sparse_matrix *pattern, const gsh_view *values,
                              int32_t order, sparse_matrix **out) {
    HELD span numbers = {0};
    TRY(resolve_values(pattern, queue, values, &order, &numbers));
    TRY(allocate(pattern->device, pattern->given_count, pattern->origin.label, pattern->origin.site,
                 out));
    sparse_matrix *self = *out;
    ATTRIBUTE_TO(&self->origin);
    self->order = pattern->order;
    self->run_starts = pattern->run_starts;
    self->stored_order = object_hold(pattern->stored_order);
    object_hold(self->order.buffer);
    object_hold(self->run_starts.buffer);
    csr *stored = &self->stored;
    TRY(csr_share(queue, &pattern->stored, stored));
    object_drop(stored->values.buffer);
    stored->values = (span){0};
    const span *model = &pattern->stored.values;
    TRY(vector_allocate(queue, stored->dtype, model->buffer->nbytes / model->strides[0], label,
                        &stored->values));
    csr_set_counts(stored, stored->row_count, stored->entry_count);
    self->stamp = ranks_stamp(csr_ranks(stored));
    TRY(matrix_take_values(queue, self, &numbers, order));
    if (stored->halo)
        TRY(finish_spread_work(queue, stored, csr_mirror_rows(queue, stored, true, label)));
    if (order == GSH_ENTRY_ORDER_STORED)
        reveal_stored_order(self);
    return GSH_OK;
}

static gsh_status create_like(gsh_stream stream, gsh_csr pattern, const gsh_view *values,
                              int32_t order, gsh_csr *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD sparse_matrix *model = NULL;
    HELD sparse_matrix *self = NULL;
    TRY(queue_open(stream, queue));
    TRY(matrix_resolve(pattern, queue, &model));
    TRY(matrix_create_like(queue, model, values, order, &self));
    return handle_create(KIND_CSR, self, &out->id);
}

gsh_status gsh_csr_create_like_ordered(gsh_stream stream, gsh_csr pattern, const gsh_view *values,
                                       int32_t order, gsh_csr *out) {
    PROFILED_CALL;
    ranks_call call;
    if (out)
        out->id = 0;
    TRY(matrix_begin_call(pattern, __func__, &call));
    return ranks_end_creation(&call, create_like(stream, pattern, values, order, out), KIND_CSR,
                              out ? &out->id : NULL);
}

gsh_status gsh_csr_create_like(gsh_stream stream, gsh_csr pattern, const gsh_view *values,
                               gsh_csr *out) {
    return gsh_csr_create_like_ordered(stream, pattern, values, 0, out);
}

static gsh_status take_factor(stream *queue, const csr *matrix, const span *x, span *out) {
    if (!matrix->halo)
        return operand_input(queue, x, "x", out);
    TRY(vector_allocate(queue, x->dtype, matrix->column_count, "x", out));
    out->shape[0] = span_count(x);
    return vector_gather(queue, out, x);
}

static gsh_status multiply(stream *queue, const csr *matrix, double alpha, const span *x,
                           double beta, const span *y) {
    HELD span input = {0};
    HELD span addend = {0};
    HELD span output = {0};
    CSR_HELD csr own = {0};
    TRY(csr_share(queue, matrix, &own));
    TRY(take_factor(queue, matrix, x, &input));
    if (beta != 0)
        TRY(operand_input(queue, y, "y", &addend));
    TRY(operand_output(queue, y, "y", &input, &output));
    const csr_product product = {output.data, alpha, input.data, beta, addend.data, NULL};
    TRY(csr_multiply(queue, &own, &product));
    return operand_finish(queue, y, &output);
}

static gsh_status multiply_views(gsh_stream stream, gsh_csr matrix, double alpha, const gsh_view *x,
                                 double beta, const gsh_view *y) {
    QUEUE(queue);
    HELD sparse_matrix *self = NULL;
    HELD span input = {0};
    HELD span output = {0};
    TRY(queue_open(stream, queue));
    TRY(matrix_resolve(matrix, queue, &self));
    const csr *stored = &self->stored;
    TRY(vector_resolve(queue, x, SPAN_INPUT, "x", stored->dtype,
                       stored->halo ? stored->row_count : stored->column_count, &input));
    TRY(vector_resolve(queue, y, SPAN_OUTPUT, "y", stored->dtype, stored->row_count, &output));
    return finish_spread_work(queue, stored, multiply(queue, stored, alpha, &input, beta, &output));
}

gsh_status gsh_csr_multiply(gsh_stream stream, gsh_csr matrix, double alpha, const gsh_view *x,
                            double beta, const gsh_view *y) {
    PROFILED_CALL;
    ranks_call call;
    TRY(matrix_begin_call(matrix, __func__, &call));
    return ranks_end(&call, multiply_views(stream, matrix, alpha, x, beta, y));
}

gsh_status gsh_csr_get_info(gsh_csr matrix, gsh_csr_info *info) {
    HELD sparse_matrix *self = NULL;
    TRY(handle_resolve(KIND_CSR, matrix.id, &self));
    const gsh_csr_info value = {.device = device_handle(self->device),
                                .rows = self->stored.row_count,
                                .columns = matrix_count_columns(self),
                                .entries = self->stored.entry_count,
                                .given_entries = self->given_count,
                                .dtype = self->stored.dtype,
                                .reordered = self->order.buffer != NULL,
                                .first_row = csr_first_row(&self->stored)};
    return WRITE_DESCRIPTOR(gsh_csr_info, info, &value);
}

gsh_status gsh_csr_get_view(gsh_csr matrix, int32_t which, gsh_view *out) {
    HELD sparse_matrix *self = NULL;
    TRY(view_clear_output(out));
    TRY(handle_resolve(KIND_CSR, matrix.id, &self));
    TRY(check_choice("GSH_CSR_", which, GSH_CSR_VALUES));
    if (self->stored.halo)
        return fail(GSH_NOT_SUPPORTED, "a matrix that is spread over ranks keeps its entries in an "
                                       "order of its own, so they cannot be viewed");
    const span *const arrays[] = {[GSH_CSR_OFFSETS] = &self->stored.offsets,
                                  [GSH_CSR_INDICES] = &self->stored.columns,
                                  [GSH_CSR_VALUES] = &self->stored.values};
    buffer *memory = arrays[which]->buffer;
    gsh_view view = span_view(arrays[which], true);
    TRY(buffer_share(memory, memory->data, memory->nbytes, memory->flags | GSH_BUFFER_READ_ONLY,
                     &view.buffer));
    if (which != GSH_CSR_OFFSETS)
        reveal_stored_order(self);
    return WRITE_DESCRIPTOR(gsh_view, out, &view);
}

gsh_status gsh_csr_release(gsh_csr matrix) {
    return handle_release(KIND_CSR, matrix.id);
}
