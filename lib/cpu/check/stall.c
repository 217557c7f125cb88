#include "stall.h"

#include <string.h>
#include <time.h>

enum { POLLS_PER_LOOK = 1024 };

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool stall_persists(stall *self, poller *thread, memory_access poll) {
    uint64_t value = 0;
    memcpy(&value, (const void *)poll.address,
           poll.nbytes < sizeof value ? poll.nbytes : sizeof value);
    const bool goes_on =
        thread->touched != thread->touched_before ||
        (poll.address == thread->address ? value != thread->value : poll.kind & ACCESS_WRITE);
    *thread = (poller){thread->touched, thread->touched, poll.address, value};
    self->polls = goes_on ? 0 : self->polls + 1;
    if (!self->polls || self->polls % POLLS_PER_LOOK)
        return false;
    if (self->polls == POLLS_PER_LOOK)
        self->since = processor_seconds();
    return processor_seconds() - self->since > STALL_SECONDS;
}
