#include "workers.h"

#include "cpu_quota.h"
#include "error.h"
#include "float_modes.h"
#include "locks.h"
#include "text.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, MAX_CPUS = 8192 };

/* Waking a sleeping thread takes about this long, so work in quick succession finds them awake. */
static const double SPIN_SECONDS = 60e-6;

typedef struct job {
    struct job *next;
    worker_function function;
    void *context;
    tasks tasks;
    int32_t seats;          /* threads that may still join */
    _Atomic int32_t active; /* threads inside, beside the caller */
    gsh_status status;
    char message[1024];
} job;

static struct {
    job *jobs;
    _Atomic int32_t open_seats;
    int32_t threads;
    int forks; /* a child has none of its parent's threads */
    pthread_cond_t posted, finished;
} pool = {.posted = PTHREAD_COND_INITIALIZER, .finished = PTHREAD_COND_INITIALIZER};

typedef struct cpu_mask {
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
} cpu_mask;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The process's mask, not the calling thread's, which a runtime may have bound to one core. */
static bool read_affinity(cpu_mask *mask) {
    return sched_getaffinity(getpid(), sizeof *mask, mask->sets) == 0;
}

int32_t workers_count_cores(void) {
    cpu_mask mask;
    return read_affinity(&mask) ? CPU_COUNT_S(sizeof mask, mask.sets) : 1;
}

/* Gives 0 where the variable is unset or empty. */
static bool read_setting(int64_t *count) {
    const char *value = getenv("GPUSHIM_THREADS");
    *count = 0;
    if (!value || !text_trim_lower(value).chars[0])
        return true;
    return text_parse_count(value, count) && *count >= 1 && *count <= MAX_THREADS;
}

gsh_status workers_check_setting(void) {
    int64_t count;
    if (!read_setting(&count))
        return fail(GSH_INVALID_ARGUMENT, "GPUSHIM_THREADS is \"%s\"; give a number from 1 to %d",
                    getenv("GPUSHIM_THREADS"), MAX_THREADS);
    return GSH_OK;
}

int32_t workers_count(void) {
    /* Read once in each process: the count, with the fork that it was read after above it. */
    static _Atomic int64_t cached;
    int64_t count = atomic_load_explicit(&cached, memory_order_relaxed);
    if (count != 0 && count >> 32 == forks_count())
        return (int32_t)count;
    if (!read_setting(&count) || count == 0)
        count = cpu_quota_count_cores(workers_count_cores());
    atomic_store_explicit(&cached, (int64_t)forks_count() << 32 | count, memory_order_relaxed);
    return (int32_t)count;
}

bool tasks_take(tasks *from, int64_t *index) {
    *index = atomic_fetch_add_explicit(&from->next, 1, memory_order_relaxed);
    return *index < from->count;
}

static void take_part(job *work) {
    const gsh_status status = work->function(work->context, &work->tasks);
    if (status == GSH_OK)
        return;
    atomic_store(&work->tasks.next, work->tasks.count);
    lock(LOCK_WORKERS);
    if (work->status == GSH_OK) {
        work->status = status;
        text_copy(error_message(), work->message, sizeof work->message);
    }
    unlock(LOCK_WORKERS);
}

static void spin_until(_Atomic int32_t *value, bool zero) {
    const double end = clock_seconds() + SPIN_SECONDS;
    while ((atomic_load_explicit(value, memory_order_relaxed) == 0) != zero &&
           clock_seconds() < end) {
    }
}

static job *join_job(void) {
    spin_until(&pool.open_seats, false);
    lock(LOCK_WORKERS);
    while (pool.open_seats == 0)
        lock_wait(LOCK_WORKERS, &pool.posted);
    job *work = pool.jobs;
    while (work->seats == 0)
        work = work->next;
    work->seats--;
    work->active++;
    pool.open_seats--;
    unlock(LOCK_WORKERS);
    return work;
}

static void *serve(void *unused) {
    cpu_mask mask;
    if (read_affinity(&mask))
        sched_setaffinity(0, sizeof mask, mask.sets);
    pthread_setname_np(pthread_self(), "gpushim");
    for (;;) {
        job *work = join_job();
        take_part(work);
        lock(LOCK_WORKERS);
        if (--work->active == 0)
            pthread_cond_broadcast(&pool.finished);
        unlock(LOCK_WORKERS);
    }
    return unused;
}

bool workers_start_thread(void *(*run)(void *)) {
    /* The program's signals belong to its own threads; a fault stays with the one that made it. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

/* A thread that cannot be started only means fewer hands: the caller does the work. */
static void start_threads(int32_t wanted) {
    if (pool.forks != forks_count()) {
        pool.forks = forks_count();
        pool.jobs = NULL;
        pool.threads = 0;
        pool.open_seats = 0;
        pthread_cond_init(&pool.posted, NULL);
        pthread_cond_init(&pool.finished, NULL);
    }
    while (pool.threads < wanted && workers_start_thread(serve))
        pool.threads++;
}

static void post(job *work) {
    const int32_t seats = work->seats;
    lock(LOCK_WORKERS);
    start_threads(seats);
    work->next = pool.jobs;
    pool.jobs = work;
    pool.open_seats += seats;
    const bool everyone = seats >= pool.threads;
    unlock(LOCK_WORKERS);
    if (everyone)
        pthread_cond_broadcast(&pool.posted);
    for (int32_t i = 0; !everyone && i < seats; i++)
        pthread_cond_signal(&pool.posted);
}

static void withdraw(job *work) {
    lock(LOCK_WORKERS);
    job **link = &pool.jobs;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
    pool.open_seats -= work->seats;
    unlock(LOCK_WORKERS);
    spin_until(&work->active, true);
    lock(LOCK_WORKERS);
    while (work->active != 0)
        lock_wait(LOCK_WORKERS, &pool.finished);
    unlock(LOCK_WORKERS);
}

gsh_status workers_run(int64_t count, int32_t max_threads, worker_function function,
                       void *context) {
    DEFAULT_FLOAT_MODES;
    int64_t threads = count < max_threads ? count : max_threads;
    if (threads > 1 && threads > workers_count())
        threads = workers_count();
    if (threads <= 1)
        return function(context, &(tasks){.count = count});
    job work = {.function = function,
                .context = context,
                .tasks = {.count = count},
                .seats = (int32_t)threads - 1};
    post(&work);
    take_part(&work);
    withdraw(&work);
    return work.status == GSH_OK ? GSH_OK : fail(work.status, "%s", work.message);
}
