/* Stacks, and switching between them on one host thread. */
#ifndef CPU_FIBER_H
#define CPU_FIBER_H

#include <stdbool.h>

#if defined(__x86_64__) || defined(__aarch64__)
typedef struct fiber {
    void *stack_pointer;
} fiber;
#else
#include <ucontext.h>
typedef struct fiber {
    ucontext_t state;
} fiber;
#endif

/* Maps a stack and gives its top, or null. */
char *fiber_map_stack(void);
void fiber_unmap_stack(char *top);

/* The first switch to `self` calls `function`, which must not return. */
void fiber_prepare(fiber *self, char *top, void (*function)(void *), void *argument);

/* Returns when something switches to `from`, which is not `to`. */
void fiber_switch(fiber *from, fiber *to);

#endif
