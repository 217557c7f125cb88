/* Calls: a kernel with a shape and arguments, all checked. A call never changes. */
#ifndef KERNEL_CALL_H
#define KERNEL_CALL_H

#include "module.h"
#include <core/device/recording.h>

typedef struct call {
    object base;
    kernel *kernel;
    launch_shape shape; /* grid[0] is 0 if there is nothing to launch */
    claim *claims;      /* one for each parameter */
    void **values;
    lent_memory *lent; /* as in the shape */
} call;

/* Gives a reference to a bound launch's call as it is now. */
gsh_status launch_get_call(gsh_launch handle, call **out);

/* Queues the call on a stream of its device, or records it. */
gsh_status call_run(call *self, stream *queue);

/* Checks one argument against parameter `index`, and writes its value. */
gsh_status argument_convert(const kernel *target, int64_t index, const gsh_argument *argument,
                            void *value, claim *held);

/* For an argument that has been converted. One that is no buffer has no bytes. */
gsh_status argument_measure(const gsh_argument *argument, const claim *held, lent_memory *out);

gsh_status argument_pass_texture(const kernel *target, const parameter *slot, uint64_t handle,
                                 void *value, claim *held);
gsh_status argument_pass_surface(const kernel *target, const parameter *slot, uint64_t handle,
                                 void *value, claim *held);

gsh_status launch_shape_resolve(const kernel *target, const gsh_launch_desc *desc,
                                launch_shape *out);

#endif
