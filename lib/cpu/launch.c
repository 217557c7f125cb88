/* Runs a kernel's blocks across the worker threads. */
#include "block.h"
#include "cpu.h"
#include "watch/watch.h"

#include <base/error.h>
#include <base/workers.h>
#include <stdio.h>
#include <string.h>

/* A built-in kernel's task is worth handing to another thread from about this many kernel threads.
 * A user's may be from one, and so may one whose blocks are one thread, which then loops. */
enum { MIN_TASK_THREADS = 2048, TASKS_PER_WORKER = 16 };

extern const gsh_cpu_kernel *const __start_gsh_kernels[] __attribute__((visibility("hidden")));
extern const gsh_cpu_kernel *const __stop_gsh_kernels[] __attribute__((visibility("hidden")));

gsh_status cpu_builtin_find(backend_device *device, const char *file, const char *name,
                            native_kernel *kernel) {
    for (const gsh_cpu_kernel *const *at = __start_gsh_kernels; at != __stop_gsh_kernels; at++)
        if (strcmp((*at)->name, name) == 0) {
            *kernel = (native_kernel)*at;
            return GSH_OK;
        }
    return fail(GSH_NOT_FOUND, "the library lacks kernel %s of %s.cu", name, file);
}

typedef struct shared_launch {
    const gsh_cpu_kernel *kernel;
    const launch_shape *shape;
    void **arguments;
    int64_t blocks, per_task;
} shared_launch;

static gsh_status run_tasks(const shared_launch *job, tasks *from, block_runner *runner) {
    gsh_status status = GSH_OK;
    for (int64_t index; status == GSH_OK && tasks_take(from, &index);) {
        const int64_t first = index * job->per_task, left = job->blocks - first;
        status = block_runner_run(runner, first, left < job->per_task ? left : job->per_task);
    }
    return status;
}

static gsh_status run_blocks(void *context, tasks *from) {
    const shared_launch *job = context;
    if (!job->kernel->is_builtin)
        binary_enter(((const cpu_kernel *)job->kernel)->binary);
    block_runner runner;
    block_runner_open(&runner, job->kernel, job->shape, job->arguments);
    const gsh_status status = run_tasks(job, from, &runner);
    block_runner_close(&runner);
    return status;
}

static gsh_status run_watched_blocks(void *context, tasks *from) {
    const shared_launch *job = context;
    const cpu_kernel *kernel = (const cpu_kernel *)job->kernel;
    binary_enter(kernel->binary);
    watch self;
    gsh_status status = watch_open(&self, kernel, job->shape, job->arguments);
    if (status == GSH_OK)
        status = run_tasks(job, from, &self.runner);
    if (status == GSH_OK && self.checker)
        status = checker_conclude(self.checker);
    watch_close(&self);
    return status;
}

gsh_status cpu_launch(backend_device *device, native_stream stream, native_kernel kernel,
                      const launch_shape *shape, void **arguments) {
    shared_launch job = {
        .kernel = (const gsh_cpu_kernel *)kernel, .shape = shape, .arguments = arguments};
    job.blocks = (int64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    const int64_t threads = shape->block[0] * shape->block[1] * shape->block[2];
    const int64_t least =
        job.kernel->is_builtin && threads > 1 ? (MIN_TASK_THREADS - 1) / threads + 1 : 1;
    job.per_task = job.blocks / (TASKS_PER_WORKER * workers_count());
    job.per_task = job.per_task < least ? least : job.per_task;
    const cpu_kernel *users = job.kernel->is_builtin ? NULL : (const cpu_kernel *)kernel;
    const bool is_checked = users && users->is_checked;
    const bool is_watched = is_checked || (users && users->needs_lockstep);
    /* The checker takes the blocks in order, so it gives the same message at each run. */
    if (is_checked)
        job.per_task = job.blocks;
    const gsh_status status = workers_run((job.blocks - 1) / job.per_task + 1, INT32_MAX,
                                          is_watched ? run_watched_blocks : run_blocks, &job);
    /* As on a GPU, what a kernel prints is out once it has run. */
    if (!job.kernel->is_builtin)
        fflush(stdout);
    return status;
}

int64_t cpu_max_shared_bytes(void) {
    property_value value;
    cpu_get_property(NULL, PROPERTY_max_shared_memory_per_block, &value);
    return value.number;
}
