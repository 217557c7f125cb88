/* What other libraries and processes do to a GPU, for tests to do to the simulated ones. A stream
 * here is a native one, and a GPU is given by its ordinal.
 *
 * With SIMULATED_WITHOUT_POOLS set in the environment, the GPUs have no memory pools. */
#ifndef SIMULATED_CONTROLS_H
#define SIMULATED_CONTROLS_H

#include <stdint.h>

#define CONTROL __attribute__((visibility("default")))

/* Ending a capture gives its graph, or null if a call has broken it. A graph runs once, and is gone
 * when that run is done. */
CONTROL void simulated_begin_capture(int gpu, void *stream);
CONTROL void *simulated_end_capture(int gpu, void *stream);
CONTROL void simulated_run_graph(int gpu, void *stream, void *graph);

/* Queues the copy, and waits for the stream, both unseen by gpushim. */
CONTROL void simulated_copy(int gpu, void *stream, void *target, const void *source,
                            int64_t nbytes);
CONTROL void simulated_synchronize(int gpu, void *stream);

/* Page-locks host memory, which the GPUs then reach at `on_device`; and undoes that. */
CONTROL void simulated_lock(int gpu, void *host, void *on_device, int64_t nbytes);
CONTROL void simulated_unlock(void *host, void *on_device);

/* Puts the GPU in exclusive-process mode, with another process holding it or not. */
CONTROL void simulated_set_taken(int gpu, int is_taken);

CONTROL int simulated_is_pool_shared(int gpu);

#endif
