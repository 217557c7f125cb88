/* The CPU device's memory. Each block is mapped apart from the process's heap, with unused room
 * after it, so that a kernel that runs a little past its buffer harms nothing. */
#ifndef CPU_MEMORY_H
#define CPU_MEMORY_H

#include <gpushim.h>

/* Aligned to BACKEND_ALIGNMENT. */
gsh_status memory_allocate(int64_t nbytes, void **pointer);
void memory_free(void *pointer, int64_t nbytes);

/* Gives the pages of the freed blocks back to the system. */
void memory_trim(void);

#endif
