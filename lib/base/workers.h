/* The host threads that copies and the CPU device share. They start when first needed. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include <gpushim.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The cores in the process's affinity mask. */
int32_t workers_count_cores(void);

/* The threads that work may use, the caller included: GPUSHIM_THREADS, or else the cores, or
 * fewer where the process has a quota. */
int32_t workers_count(void);

/* Fails if GPUSHIM_THREADS is set to something that is no count. */
gsh_status workers_check_setting(void);

/* Tasks 0 to count - 1, which threads take one by one. */
typedef struct tasks {
    _Atomic int64_t next;
    int64_t count;
} tasks;

bool tasks_take(tasks *from, int64_t *index);

typedef gsh_status (*worker_function)(void *context, tasks *from);

/* Calls `function` on the calling thread and on up to max_threads - 1 others, and waits for them.
 * All have the default arithmetic. The first failure ends the tasks, and comes back with its
 * message. */
gsh_status workers_run(int64_t count, int32_t max_threads, worker_function function, void *context);

/* Starts a detached thread that takes none of the program's signals, and says whether it could. */
bool workers_start_thread(void *(*run)(void *));

/* Seconds on a clock that never steps. */
double clock_seconds(void);

#endif
