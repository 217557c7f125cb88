/* Launching the kernels that ship in the library. */
#ifndef DEVICE_BUILTIN_H
#define DEVICE_BUILTIN_H

#include "stream.h"

/* Launches kernel `name` of kernels/`file`.cu. Each takes one struct, at `arguments`.
 * The caller has noted the stream's use of what the kernel touches. */
#define builtin_launch(queue, file, name, shape, arguments)                                        \
    builtin_launch_sized(queue, file, name, shape, arguments, sizeof *(arguments))

gsh_status builtin_launch_sized(stream *queue, const char *file, const char *name,
                                const launch_shape *shape, const void *arguments, int64_t nbytes);

#endif
