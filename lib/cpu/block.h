/* Runs blocks on the calling host thread, with a fiber for each kernel thread that waits. */
#ifndef CPU_BLOCK_H
#define CPU_BLOCK_H

#include <backend/backend.h>
#include <gpushim/cpu/abi.h>
#include <setjmp.h>

typedef struct block_runner {
    gsh_cpu_launch launch;
    const gsh_cpu_kernel *kernel;
    struct scheduler *scheduler; /* taken when a block first needs one */
    /* If set, it takes the place of the lines at which lanes converge. Negative puts `a` first. */
    int (*compare_threads)(const struct block_runner *self, uint32_t a, uint32_t b);
    gsh_status status;
    jmp_buf failed;
} block_runner;

void block_runner_open(block_runner *self, const gsh_cpu_kernel *kernel, const launch_shape *shape,
                       void **arguments);
/* Fails with GSH_KERNEL_FAILED or GSH_OUT_OF_MEMORY. */
gsh_status block_runner_run(block_runner *self, int64_t first, int64_t count);
void block_runner_close(block_runner *self);

/* The thread that runs, in a block that has begun. */
uint32_t block_runner_thread(const block_runner *self);

/* From within a kernel, ends the launch that this host thread runs. */
_Noreturn void block_fail_running(gsh_status status);

#endif
