/* Lets operations add their work to a graph. */
#ifndef KERNEL_GRAPH_H
#define KERNEL_GRAPH_H

#include <core/device/stream.h>

/* Calls `work` with a recording's stream, and adds what it queues, unless it fails. */
gsh_status graph_add_work(gsh_graph graph, gsh_status (*work)(stream *queue, const void *context),
                          const void *context);

#endif
