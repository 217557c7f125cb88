/* The public calls on operators, and the calls of a user's function. */
#include "operator.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <base/locks.h>
#include <base/poll.h>
#include <base/profile.h>
#include <core/copy/copy.h>
#include <core/device/wait.h>
#include <inttypes.h>
#include <math.h>
#include <ops/sparse/matrix.h>
#include <stdlib.h>

enum { LINE_ELEMENTS = 64 };

static void destroy(void *context) {
    linear_operator *self = context;
    object_drop(self->built);
    csr_clear(&self->matrix);
    if (self->deleter && !host_is_exiting())
        error_shelter(self->deleter, self->context);
    free(self);
}

gsh_status operator_allocate(device *owner, const char *label, const char *site,
                             linear_operator **out) {
    linear_operator *self =
        record_allocate(sizeof *self, offsetof(linear_operator, origin), label, site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy);
    self->device = owner;
    *out = self;
    return GSH_OK;
}

gsh_status operator_resolve(gsh_operator handle, const stream *queue, linear_operator **out) {
    TRY(handle_resolve(KIND_OPERATOR, handle.id, out));
    if ((*out)->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the operator is on %s, but the stream is on %s",
                    (*out)->device->id, queue->device->id);
    return GSH_OK;
}

/* A turn from before a fork is over, since its thread was left behind. */
static gsh_status take_turn(void *context, bool *taken) {
    linear_operator *self = context;
    const int here = forks_count() + 1;
    *taken = atomic_exchange(&self->user, here) != here;
    return GSH_OK;
}

void operator_begin_turn(linear_operator *self) {
    poll_until(take_turn, self, INFINITY, &(int32_t){0});
}

/* stream_synchronize could run a deleter. */
gsh_status operator_end_turn(linear_operator *self, stream *queue, gsh_status status) {
    error_mute();
    const gsh_status waited = CALL(queue->device, stream_synchronize, queue->native);
    error_unmute();
    self->user = 0;
    return status != GSH_OK ? status : error_raise(waited);
}

static void release_view(gsh_view *view) {
    error_mute();
    gsh_buffer_release(view->buffer);
    error_unmute();
}

static gsh_status publish(const span *vector, gsh_view *view) {
    *view = span_view(vector, false);
    view->struct_size = sizeof *view;
    return buffer_publish(vector->buffer, &view->buffer);
}

typedef struct function_call {
    const linear_operator *map;
    gsh_view x, y;
    gsh_status status;
    char message[sizeof(phrase) * 4]; /* if a call of gpushim's has failed in it */
} function_call;

static void run_function(void *context) {
    function_call *call = context;
    ATTRIBUTE_TO(NULL);
    error_write("%s", "");
    call->status = call->map->function(call->map->context, &call->x, &call->y);
    text_copy(error_published(), call->message, sizeof call->message);
}

static gsh_status explain_failure(const function_call *call) {
    const bool is_outcome = call->status >= GSH_OUT_OF_ITERATIONS && call->status <= GSH_STAGNATED;
    return fail(is_outcome ? GSH_BACKEND_ERROR : call->status,
                "an operator's function failed with status %d%s%s", call->status,
                call->message[0] ? ": " : "", call->message);
}

gsh_status operator_call(const linear_operator *self, stream *queue, communicator *ranks,
                         const span *x, span *product) {
    static const char label[] = "operator's vectors";
    __attribute__((cleanup(release_view))) gsh_view given = {0};
    __attribute__((cleanup(release_view))) gsh_view made = {0};
    HELD span copy = {0};
    TRY(vector_allocate(queue, x->dtype, span_count(x), label, &copy));
    TRY(vector_gather(queue, &copy, x));
    TRY(vector_zeros(queue, x->dtype, span_count(x), label, product));
    TRY(publish(&copy, &given));
    TRY(publish(product, &made));
    TRY(stream_synchronize(queue));
    TRY(ranks_check(ranks));
    function_call call = {.map = self, .x = given, .y = made};
    error_shelter(run_function, &call);
    if (call.status != GSH_OK)
        return explain_failure(&call);
    return gsh_buffer_poll(made.buffer, INFINITY, &(int32_t){0});
}

gsh_status gsh_operator_create(gsh_device device, const gsh_operator_desc *desc,
                               gsh_operator *out) {
    REQUIRE_OUT(out);
    REQUIRE(desc);
    struct device *owner;
    gsh_operator_desc given;
    TRY(device_resolve(device, &owner));
    TRY(READ_DESCRIPTOR(gsh_operator_desc, desc, &given));
    REQUIRE(given.function);
    if (given.dtype != GSH_FLOAT32 && given.dtype != GSH_FLOAT64)
        return fail(GSH_TYPE_MISMATCH, "an operator's element type must be float32 or float64");
    if (given.rows < 0 || given.rows > CSR_MAX_COUNT)
        return fail(GSH_OUT_OF_RANGE, "an operator cannot have %" PRId64 " rows; it has 0 to %d",
                    given.rows, CSR_MAX_COUNT);
    if (given.base != 0 && given.base != 1)
        return fail(GSH_INVALID_ARGUMENT, "base is %d; rows count from 0 or 1", given.base);
    HELD linear_operator *self = NULL;
    TRY(operator_allocate(owner, NULL, NULL, &self));
    self->matrix = csr_outline(given.dtype, given.rows, given.base);
    self->function = given.function;
    self->context = given.context;
    TRY(handle_create(KIND_OPERATOR, self, &out->id));
    self->deleter = given.deleter;
    return GSH_OK;
}

/* The scratch has the vectors, padded as a solver's are, and then a flag that stays 0. */
static gsh_status apply_built(linear_operator *self, stream *queue, const span *x, span *product) {
    const int64_t rows = span_count(x);
    const int64_t length = divide_up(self->matrix.column_count, LINE_ELEMENTS) * LINE_ELEMENTS;
    TRY(vector_zeros(queue, x->dtype, 2 * length + 1, "operator's vectors", product));
    const int64_t step = length * product->strides[0];
    product->shape[0] = rows;
    span copy = *product;
    copy.data += step;
    TRY(vector_gather(queue, &copy, x));
    operator_begin_turn(self);
    return operator_end_turn(self, queue,
                             self->built->apply(self->built, queue, copy.data, product->data,
                                                (const int32_t *)(copy.data + step)));
}

static gsh_status apply(gsh_stream stream, gsh_operator op, const gsh_view *x, const gsh_view *y) {
    QUEUE(queue);
    HELD linear_operator *self = NULL;
    HELD span input = {0};
    HELD span output = {0};
    HELD span product = {0};
    TRY(queue_open(stream, queue));
    TRY(operator_resolve(op, queue, &self));
    const int64_t rows = self->matrix.row_count;
    TRY(vector_resolve(queue, x, SPAN_INPUT, "x", self->matrix.dtype, rows, &input));
    TRY(vector_resolve(queue, y, SPAN_OUTPUT, "y", self->matrix.dtype, rows, &output));
    if (csr_total_rows(&self->matrix) == 0)
        return GSH_OK;
    TRY(self->function ? operator_call(self, queue, NULL, &input, &product)
                       : apply_built(self, queue, &input, &product));
    TRY(vector_scatter(queue, &output, &product));
    return stream_synchronize(queue);
}

gsh_status gsh_operator_apply(gsh_stream stream, gsh_operator op, const gsh_view *x,
                              const gsh_view *y) {
    PROFILED_CALL;
    HELD linear_operator *self = NULL;
    ranks_call call;
    TRY(handle_resolve(KIND_OPERATOR, op.id, &self));
    TRY(ranks_begin(csr_ranks(&self->matrix), __func__, self->stamp, &call));
    return ranks_end(&call, apply(stream, op, x, y));
}

gsh_status gsh_operator_get_info(gsh_operator op, gsh_operator_info *info) {
    HELD linear_operator *self = NULL;
    TRY(handle_resolve(KIND_OPERATOR, op.id, &self));
    const gsh_operator_info value = {.device = device_handle(self->device),
                                     .rows = self->matrix.row_count,
                                     .dtype = self->matrix.dtype,
                                     .kind = self->kind};
    return WRITE_DESCRIPTOR(gsh_operator_info, info, &value);
}

gsh_status gsh_operator_release(gsh_operator op) {
    return handle_release(KIND_OPERATOR, op.id);
}
