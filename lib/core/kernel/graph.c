/* Graphs: recordings behind a handle. */
#include "graph.h"

#include "call.h"
#include "replay.h"
#include <base/error.h>
#include <base/locks.h>
#include <core/copy/copy.h>

#include <stdlib.h>

typedef struct graph {
    object base;
    device *device;
    recording steps; /* guarded by LOCK_GRAPHS until finished, and then unchanging */
    _Atomic bool finished;
} graph;

static void destroy(void *context) {
    graph *self = context;
    recording_clear(&self->steps);
    free(self);
}

gsh_status gsh_graph_create(gsh_device device, gsh_graph *out) {
    REQUIRE_OUT(out);
    struct device *owner;
    TRY(device_resolve(device, &owner));
    HELD graph *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy);
    self->device = owner;
    recording_init(&self->steps, owner);
    return handle_create(KIND_GRAPH, self, &out->id);
}

/* A step is recorded apart and then appended, so that a refusal leaves the graph as it was. */
static gsh_status append(graph *self, recording *step, gsh_status status) {
    if (status == GSH_OK) {
        lock(LOCK_GRAPHS);
        status = self->finished
                     ? fail(GSH_INVALID_ARGUMENT, "the graph has run, so it takes no more steps")
                     : recording_append(&self->steps, step);
        unlock(LOCK_GRAPHS);
    }
    recording_clear(step);
    return status;
}

gsh_status gsh_graph_add_launch(gsh_graph graph, gsh_launch launch) {
    HELD struct graph *self = NULL;
    HELD call *bound = NULL;
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    TRY(launch_get_call(launch, &bound));
    recording step;
    recording_init(&step, self->device);
    return append(self, &step, call_run(bound, &step.stream));
}

gsh_status graph_add_work(gsh_graph graph, gsh_status (*work)(stream *queue, const void *context),
                          const void *context) {
    HELD struct graph *self = NULL;
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    recording step;
    recording_init(&step, self->device);
    return append(self, &step, work(&step.stream, context));
}

static gsh_status resolve_end(const graph *self, const gsh_view *view, span_role role,
                              const char *name, span *out) {
    TRY(span_resolve(view, role, name, out));
    if (!out->buffer)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s is host memory, which a graph cannot keep; use a pinned buffer", name);
    if (out->buffer->device != self->device)
        return fail(GSH_WRONG_DEVICE, "%s is on %s, but the graph is on %s", name,
                    out->buffer->device->id, self->device->id);
    return GSH_OK;
}

gsh_status gsh_graph_add_copy(gsh_graph graph, const gsh_view *target, const gsh_view *source) {
    HELD struct graph *self = NULL;
    HELD span to = {0};
    HELD span from = {0};
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    TRY(resolve_end(self, target, SPAN_OUTPUT, "target", &to));
    TRY(resolve_end(self, source, SPAN_INPUT, "source", &from));
    TRY(span_expect_dtype(&from, "source", to.dtype));
    TRY(span_expect_shape(&from, "source", to.ndim, to.shape));
    /* Interleaved views, such as two faces of one grid, also count as overlapping here. */
    HELD span between = {0};
    if (spans_overlap(&to, &from))
        TRY(span_allocate(&self->device->default_stream, to.dtype, to.ndim, to.shape,
                          "graph scratch", &between));
    recording step;
    recording_init(&step, self->device);
    gsh_status status = between.buffer ? span_copy(&step.stream, &between, &from) : GSH_OK;
    if (status == GSH_OK)
        status = span_copy(&step.stream, &to, between.buffer ? &between : &from);
    return append(self, &step, status);
}

gsh_status gsh_graph_add_fill(gsh_graph graph, const gsh_view *target, const void *element) {
    REQUIRE(element);
    HELD struct graph *self = NULL;
    HELD span to = {0};
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    TRY(resolve_end(self, target, SPAN_OUTPUT, "target", &to));
    recording step;
    recording_init(&step, self->device);
    return append(self, &step, span_fill(&step.stream, &to, element));
}

static gsh_status finish(graph *self) {
    lock(LOCK_GRAPHS);
    const gsh_status status = self->finished ? GSH_OK : recording_finish(&self->steps);
    self->finished = status == GSH_OK;
    unlock(LOCK_GRAPHS);
    return status;
}

gsh_status gsh_graph_run(gsh_stream stream, gsh_graph graph) {
    QUEUE(queue);
    HELD struct graph *self = NULL;
    TRY(queue_open_capturable(stream, queue));
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    if (self->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the graph is on %s, but the stream is on %s",
                    self->device->id, queue->device->id);
    if (!self->finished)
        TRY(finish(self));
    return recording_replay(&self->steps, queue);
}

gsh_status gsh_graph_get_device(gsh_graph graph, gsh_device *out) {
    REQUIRE_OUT(out);
    HELD struct graph *self = NULL;
    TRY(handle_resolve(KIND_GRAPH, graph.id, &self));
    *out = device_handle(self->device);
    return GSH_OK;
}

gsh_status gsh_graph_release(gsh_graph graph) {
    return handle_release(KIND_GRAPH, graph.id);
}
