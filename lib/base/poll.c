#include "poll.h"

#include "error.h"
#include "workers.h"

#include <math.h>
#include <time.h>

/* A short wait spins, as CUDA's own do. A long one sleeps, and overshoots by at most a hundredth.
 */
static const double SPIN_SECONDS = 5e-3, LONGEST_SLEEP_SECONDS = 1e-3;

gsh_status poll_until(poll_question ask, void *self, double timeout_seconds, int32_t *done) {
    REQUIRE(done);
    if (!isgreaterequal(timeout_seconds, 0))
        return fail(GSH_INVALID_ARGUMENT, "the time-out is %g seconds; it must be 0 or more",
                    timeout_seconds);
    bool finished = false;
    TRY(ask(self, &finished));
    for (const double start = finished ? 0 : clock_seconds(); !finished;) {
        const double waited = clock_seconds() - start;
        if (waited >= timeout_seconds)
            break;
        if (waited > SPIN_SECONDS) {
            const double nap =
                waited / 100 < LONGEST_SLEEP_SECONDS ? waited / 100 : LONGEST_SLEEP_SECONDS;
            nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        }
        TRY(ask(self, &finished));
    }
    *done = finished;
    return GSH_OK;
}
