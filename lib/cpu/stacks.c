#include "stacks.h"

#include "fiber.h"

#include <base/locks.h>
#include <base/workers.h>
#include <unistd.h>

enum { SWEEP_SECONDS = 1, NO_PROCESS = -1 };

static stack_set *idle;

/* The count of forks in the process where a thread sweeps, since a child does not have it. */
static int sweeping_in = NO_PROCESS;

static void shrink(stack_set *self, uint32_t count) {
    while (self->count > count)
        fiber_unmap_stack(self->tops[--self->count]);
}

/* Ends when no idle set has a stack left. */
static void *sweep(void *unused) {
    for (bool any_left = true; any_left;) {
        sleep(SWEEP_SECONDS);
        any_left = false;
        lock(LOCK_STACKS);
        for (stack_set *each = idle; each; each = each->next_idle) {
            shrink(each, each->needed);
            each->needed = 0;
            any_left |= each->count > 0;
        }
        if (!any_left)
            sweeping_in = NO_PROCESS;
        unlock(LOCK_STACKS);
    }
    return unused;
}

stack_set *stacks_take(void) {
    lock(LOCK_STACKS);
    stack_set *taken = idle;
    if (taken)
        idle = taken->next_idle;
    unlock(LOCK_STACKS);
    return taken;
}

void stacks_give_back(stack_set *self, uint32_t needed) {
    if (needed > self->needed)
        self->needed = needed;
    lock(LOCK_STACKS);
    self->next_idle = idle;
    idle = self;
    if (self->count > 0 && sweeping_in != forks_count() && workers_start_thread(sweep))
        sweeping_in = forks_count();
    unlock(LOCK_STACKS);
}

gsh_status stacks_trim(backend_device *device) {
    lock(LOCK_STACKS);
    for (stack_set *each = idle; each; each = each->next_idle)
        shrink(each, 0);
    unlock(LOCK_STACKS);
    return GSH_OK;
}
