/* The kernel checker. It hears of each access and each wait of one launch, whose blocks run in
 * order on one host thread. A function that finds a fault ends the launch, and does not return. */
#ifndef CPU_CHECK_CHECKER_H
#define CPU_CHECK_CHECKER_H

#include <backend/backend.h>
#include <cpu/layout.h>
#include <cpu/watch/access.h>

typedef struct checker checker;

gsh_status checker_create(const cpu_kernel *kernel, const launch_shape *shape,
                          const gsh_cpu_launch *launch, checker **out);
/* Fails for a fault that only the whole launch shows. */
gsh_status checker_conclude(checker *self);
void checker_destroy(checker *self);

void checker_begin_thread(checker *self, uint32_t thread, uintptr_t thread_base);
/* Before another thread may run. */
void checker_settle(checker *self);

void checker_access(checker *self, uint32_t thread, memory_access access);

/* Gives what the thread hands back once it is past the barrier. A site of 0 matches any. */
uint64_t checker_reach_barrier(checker *self, uint32_t thread, uint32_t site);
void checker_pass_barrier(checker *self, uint64_t round);
/* For the first of the lanes that have met. */
void checker_meet_lanes(checker *self, uint32_t thread, const gsh_cpu_lanes *lanes, bool is_whole);
void checker_release(checker *self, uint32_t thread, bool to_device);
void checker_acquire(checker *self, uint32_t thread);
void checker_forget_heap(checker *self);

/* For the faults that the compiler's own tests find. `what` follows the thread's name. */
_Noreturn void checker_refuse(checker *self, uint32_t thread, uint32_t site, const char *what);
_Noreturn void checker_refuse_misaligned(checker *self, uint32_t thread, memory_access access,
                                         uint64_t alignment);

#endif
