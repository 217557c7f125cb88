#include "locks.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum { FIRST_BRIEF_LOCK = LOCK_LAUNCHES, SPINS = 200, YIELDS = 20, NAP_MICROSECONDS = 50 };

/* A cache line each, since unrelated threads take different ones. A brief lock is a flag, which
 * takes one atomic instruction where a mutex takes two. */
static struct {
    _Alignas(64) pthread_mutex_t mutex;
    _Atomic bool taken;
} locks[LOCK_COUNT];

static int forks;

/* The holder may have lost its core, even to this thread's higher priority, so it ends in naps. */
__attribute__((noinline)) static void contend(_Atomic bool *taken) {
    for (int64_t tries = 0; *taken || atomic_exchange(taken, true); tries++) {
        if (tries > SPINS + YIELDS)
            usleep(NAP_MICROSECONDS);
        else if (tries > SPINS)
            sched_yield();
    }
}

void lock(lock_name name) {
    if ((int)name < FIRST_BRIEF_LOCK)
        pthread_mutex_lock(&locks[name].mutex);
    else if (atomic_exchange_explicit(&locks[name].taken, true, memory_order_acquire))
        contend(&locks[name].taken);
}

void unlock(lock_name name) {
    if ((int)name < FIRST_BRIEF_LOCK)
        pthread_mutex_unlock(&locks[name].mutex);
    else
        atomic_store_explicit(&locks[name].taken, false, memory_order_release);
}

void lock_wait(lock_name name, pthread_cond_t *condition) {
    pthread_cond_wait(condition, &locks[name].mutex);
}

int forks_count(void) {
    return forks;
}

static void lock_all(void) {
    for (int name = 0; name < LOCK_COUNT; name++)
        lock(name);
}

static void unlock_all(void) {
    for (int name = LOCK_COUNT - 1; name >= 0; name--)
        unlock(name);
}

static void start_child(void) {
    forks++;
    unlock_all();
}

__attribute__((constructor)) static void create_locks(void) {
    for (int name = 0; name < LOCK_COUNT; name++)
        pthread_mutex_init(&locks[name].mutex, NULL);
    pthread_atfork(lock_all, unlock_all, start_child);
}
