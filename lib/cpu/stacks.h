/* The stacks of kernel threads that wait. Mapping them takes far longer than a launch, so they are
 * kept for the next, until a second or two has passed in which no launch needed them. */
#ifndef CPU_STACKS_H
#define CPU_STACKS_H

#include "cpu.h"

/* Those of one host thread. Zeroed, it is empty. */
typedef struct stack_set {
    struct stack_set *next_idle;
    uint32_t count;
    uint32_t needed; /* the most that a launch could have used lately */
    char *tops[CPU_MAX_BLOCK_THREADS];
} stack_set;

/* Gives an idle set, or null. */
stack_set *stacks_take(void);

/* Makes a set idle after a launch that could have used `needed` of its stacks. It is kept for good,
 * though its stacks are not. */
void stacks_give_back(stack_set *self, uint32_t needed);

/* Unmaps the stacks of all idle sets. */
gsh_status stacks_trim(backend_device *device);

#endif
