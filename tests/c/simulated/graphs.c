#include "graphs.h"

#include "queue.h"
#include <base/error.h>

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

struct native_graph_s {
    const graph_step *steps;
    int64_t count;
    atomic_bool launching;
};

static gsh_status graph_create(backend_device *device, const graph_step *steps, int64_t count,
                               native_graph *graph) {
    TRY(device->backend->check(device));
    *graph = checked_calloc(sizeof **graph);
    **graph = (struct native_graph_s){.steps = steps, .count = count};
    return GSH_OK;
}

static gsh_status graph_launch(backend_device *device, native_stream stream, native_graph graph) {
    TRY(check_uncaptured(device, stream));
    demand(!atomic_exchange(&graph->launching, true), "one thread at a time launches a graph");
    sched_yield();
    gsh_status status = GSH_OK;
    for (const graph_step *each = graph->steps;
         status == GSH_OK && each < graph->steps + graph->count; each++)
        status =
            device->backend->launch(device, stream, each->kernel, &each->shape, each->arguments);
    graph->launching = false;
    return status;
}

static gsh_status graph_destroy(backend_device *device, native_graph graph) {
    (void)device;
    free(graph);
    return GSH_OK;
}

void install_graphs(backend *table) {
    table->graph_create = graph_create;
    table->graph_launch = graph_launch;
    table->graph_destroy = graph_destroy;
}
