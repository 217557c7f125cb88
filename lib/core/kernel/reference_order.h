/* Gives each launch the bindings of its moment. A reference is one variable, which all streams
 * read, so a launch that needs another value in it first waits for the variable's earlier readers.
 * While the bindings stay the same, launches on several streams overlap. */
#ifndef KERNEL_REFERENCE_ORDER_H
#define KERNEL_REFERENCE_ORDER_H

#include "reference.h"

/* What one launch has taken. Start with `table` and `uses`, and the rest zero. */
typedef struct taken_bindings {
    reference_table *table;
    const reference_list *uses;
    binding *items; /* one for each use, held */
} taken_bindings;

void bindings_clear(taken_bindings *self);

/* Refuses a reference that is known to be used and is unbound. It calls usage_follow, so it comes
 * before any operand is noted. */
gsh_status bindings_take(taken_bindings *self, stream *queue);

/* Queues or records a launch, after whatever makes the variables hold the bindings. */
gsh_status bindings_launch(const taken_bindings *self, stream *queue, graph_step step,
                           step_owner owner);

/* Call with LOCK_REFERENCES, and keep it while queueing a recording that writes the variables. */
gsh_status references_hand_to_recording(reference_table *table, stream *queue);

#endif
