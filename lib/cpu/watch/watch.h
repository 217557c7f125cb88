/* Runs a kernel whose code calls a hook at each load, store and branch. */
#ifndef CPU_WATCH_WATCH_H
#define CPU_WATCH_WATCH_H

#include "access.h"
#include "progress.h"
#include <cpu/block.h>
#include <cpu/check/checker.h>
#include <cpu/layout.h>

enum { POLLED_PLACES = 8 };

typedef struct watched_thread {
    struct watch *watch;
    checker *checker; /* null unless the kernel is checked */
    uint32_t number;
    bool needs_lockstep, meets_any_barrier;
    uintptr_t stack_top, code_base;
    uintptr_t frame_head, frame_head_bytes; /* what lies above a checked kernel's local arrays */
    uintptr_t own_start, own_bytes;         /* threadIdx and its like, which most accesses are to */
    /* Grows while it only reads the same few places, as one does that waits for another. */
    uint32_t idleness, polled_count;
    uintptr_t polled[POLLED_PLACES];
    progress progress;
} watched_thread;

typedef struct watch {
    block_runner runner;  /* first, so that a launch leads to its watch */
    gsh_cpu_launch plain; /* the runner's own entries */
    const cpu_kernel *kernel;
    uint32_t *thread_index; /* the module's threadIdx */
    uintptr_t thread_base;  /* of its thread-local segment */
    watched_thread *threads;
    checker *checker;
} watch;

/* The kernel's thread that runs on this host thread, if it is watched. */
extern _Thread_local watched_thread *watched __attribute__((visibility("hidden")));

static inline uint32_t site_of(const watched_thread *thread, const void *caller) {
    return (uint32_t)((uintptr_t)caller - thread->code_base);
}

/* A checked function puts this above its arrays, and below its return address. */
extern const uintptr_t watch_canary;

/* Its runner then runs blocks. Close it even if this fails. */
gsh_status watch_open(watch *self, const cpu_kernel *kernel, const launch_shape *shape,
                      void **arguments);
void watch_close(watch *self);

/* The module calls these around each thread. */
void watch_begin_thread(gsh_cpu_launch *launch, uint32_t *thread_index, const void *stack_top,
                        const uintptr_t *frame_top);
void watch_end_thread(void);

/* For memory outside the thread's stack. Other threads may run meanwhile. */
void watch_access(watched_thread *thread, memory_access access);

/* After an atomic function. `is_refused` says that it met a lock that was taken. */
void watch_atomic_outcome(watched_thread *thread, bool has_changed, bool is_refused);

#endif
