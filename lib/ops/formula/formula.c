/* The public calls. */
#include "run.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <core/device/queue.h>
#include <core/kernel/graph.h>

/* What the calls have in common. */
typedef struct formula_request {
    const char *text;
    const gsh_operand *operands;
    int64_t count;
    gsh_formula_desc settings;
    const gsh_view *out;
} formula_request;

static gsh_status read_request(formula_request *self, const gsh_formula_desc *desc) {
    if (!self->text)
        return fail(GSH_INVALID_ARGUMENT, "the formula's text is null");
    TRY(READ_DESCRIPTOR(gsh_formula_desc, desc, &self->settings));
    TRY(check_reserved("gsh_formula_desc", self->settings.reserved));
    TRY(check_choice("GSH_AXES_", self->settings.axes, GSH_AXES_FORTRAN));
    return operands_check(self->operands, self->count);
}

/* Declares `made`, and reads the request into it. */
#define PARSE(made, request)                                                                       \
    DEFAULT_FLOAT_MODES;                                                                           \
    FORMULA(made, (request)->operands, NULL, (request)->count,                                     \
            (request)->settings.axes == GSH_AXES_FORTRAN);                                         \
    TRY(formula_parse(&(made), (request)->text))

static gsh_status write_view(const span *result, gsh_buffer buffer, gsh_view *out) {
    gsh_view view = {.buffer = buffer, .dtype = result->dtype, .ndim = result->ndim};
    memcpy(view.shape, result->shape, sizeof view.shape);
    return WRITE_DESCRIPTOR(gsh_view, out, &view);
}

gsh_status gsh_formula_describe(const char *text, const gsh_operand *operands, int64_t count,
                                const gsh_formula_desc *desc, gsh_view *out) {
    TRY(view_clear_output(out));
    formula_request request = {.text = text, .operands = operands, .count = count};
    TRY(read_request(&request, desc));
    PARSE(made, &request);
    span result;
    TRY(formula_get_result(&made, &result));
    if (made.root->is_weak)
        TRY(tree_cast(&made.nodes, result.dtype, &made.root));
    return write_view(&result, (gsh_buffer){0}, out);
}

static gsh_status run_request(stream *queue, const void *context) {
    const formula_request *request = context;
    HELD span target = {0};
    PARSE(made, request);
    TRY(span_resolve(request->out, SPAN_OUTPUT, "out", &target));
    return formula_run(queue, &made, &target, true);
}

gsh_status gsh_formula_run(gsh_stream stream, const char *text, const gsh_operand *operands,
                           int64_t count, const gsh_formula_desc *desc, const gsh_view *out) {
    QUEUE(queue);
    PROFILED_IF(text, "%s", text);
    TRY(queue_open_capturable(stream, queue));
    formula_request request = {.text = text, .operands = operands, .count = count, .out = out};
    TRY(read_request(&request, desc));
    return run_request(queue, &request);
}

gsh_status gsh_graph_add_formula(gsh_graph graph, const char *text, const gsh_operand *operands,
                                 int64_t count, const gsh_formula_desc *desc, const gsh_view *out) {
    formula_request request = {.text = text, .operands = operands, .count = count, .out = out};
    TRY(read_request(&request, desc));
    return graph_add_work(graph, run_request, &request);
}

gsh_status gsh_formula_evaluate(gsh_stream stream, const char *text, const gsh_operand *operands,
                                int64_t count, const gsh_formula_desc *desc, gsh_view *out) {
    QUEUE(queue);
    TRY(view_clear_output(out));
    PROFILED_IF(text, "%s", text);
    TRY(queue_open(stream, queue));
    formula_request request = {.text = text, .operands = operands, .count = count};
    TRY(read_request(&request, desc));
    HELD span result = {0};
    PARSE(made, &request);
    TRY(formula_get_result(&made, &result));
    TRY(formula_follow_users(queue, &made, &result, false));
    const gsh_buffer_desc memory = {.struct_size = sizeof memory,
                                    .label = request.settings.label,
                                    .site = request.settings.site};
    TRY(buffer_allocate(queue, span_bytes(&result), &memory, &result.buffer));
    result.data = result.buffer->data;
    TRY(formula_run(queue, &made, &result, false));
    gsh_buffer handle;
    TRY(buffer_publish(result.buffer, &handle));
    return write_view(&result, handle, out);
}
