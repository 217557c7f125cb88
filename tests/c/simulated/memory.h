/* The simulated GPUs' memory: host memory that is poisoned when allocated and when freed, and that
 * a queued copy must lie within, both when it is queued and when it runs. */
#ifndef SIMULATED_MEMORY_H
#define SIMULATED_MEMORY_H

#include <backend/backend.h>

/* Fills in the table's functions for allocations, page-locking, arrays and copies. */
bool has_pools(void);

void install_memory(backend *table);

/* A module's variable is device memory between these calls. It is never poisoned. */
void add_variable(backend_device *device, void *start, int64_t nbytes);
void remove_variable(void *start);

#endif
