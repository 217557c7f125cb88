/* Every lock of the library, so that a fork can take them all and leave none held in the child. */
#ifndef BASE_LOCKS_H
#define BASE_LOCKS_H

#include <pthread.h>

/* A thread that holds one may take only those after it. */
typedef enum lock_name {
    LOCK_DISCOVERY,
    LOCK_COMPILER,
    LOCK_GRAPHS,
    LOCK_REFERENCES,
    LOCK_BUILTINS,
    LOCK_PINS,
    LOCK_ORDER,
    LOCK_BACKEND,
    LOCK_STAGING,
    LOCK_WORKERS,
    LOCK_MODULES,
    LOCK_LOADER,
    LOCK_STACKS,
    /* Every launch or allocation takes these, briefly, and no thread waits on a condition with one.
     */
    LOCK_LAUNCHES,
    LOCK_POOL,
    LOCK_ALLOCATIONS,
    LOCK_BLOCKS,
    LOCK_LIVE,
    LOCK_HANDLES,
    LOCK_COUNT
} lock_name;

void lock(lock_name name);
void unlock(lock_name name);
void lock_wait(lock_name name, pthread_cond_t *condition);

/* Grows by one in the child at each fork. */
int forks_count(void);

#endif
