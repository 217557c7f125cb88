/* Stacks, and switching between them on one host thread. */
#ifndef CPU_FIBER_H
#define CPU_FIBER_H

#include <stdbool.h>

#if defined(__x86_64__) && !defined(CONTEXT_PORTABLE)
#define CONTEXT_X86_64
typedef struct context {
    void *stack_pointer;
} context;
#else
#include <ucontext.h>
typedef struct context {
    ucontext_t state;
} context;
#endif

/* Maps a stack and gives its top, or null. */
char *context_map_stack(void);
void context_unmap_stack(char *top);

/* The first switch to `self` calls `function`, which must not return. */
void context_prepare(context *self, char *top, void (*function)(void *), void *argument);

/* Returns when something switches to `from`, which is not `to`. */
void context_switch(context *from, context *to);

#endif
