/* Launching the kernels that ship in the library. */
#ifndef DEVICE_BUILTIN_H
#define DEVICE_BUILTIN_H

#include "stream.h"

#include <kernels/builtin.h>

/* kernels/builtin.h says where `work` comes from. The caller has noted the stream's use of what the
 * kernel touches. */
gsh_status builtin_launch(stream *queue, const launch_shape *shape, builtin_work work);

#endif
