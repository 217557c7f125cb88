/* Schedules: recordings whose launches have messages and sums between them.
 *
 * Outside one, the ranks meet before each trade, to learn that none has failed. A replay spares
 * them that: a rank that fails in it skips its launches, but sends and receives up to the next sum.
 *
 * The functions that take a stream do their work at once, unless it is a schedule's. No other
 * recording's stream may be given to them. */
#ifndef OPS_RANKS_SCHEDULE_H
#define OPS_RANKS_SCHEDULE_H

#include "messages.h"

#include <core/device/builtin.h>
#include <core/device/recording.h>
#include <kernels/sparse/mailbox.h>

typedef struct schedule {
    recording launches; /* its stream takes the work */
    struct interlude *interludes;
    int64_t interlude_count;
} schedule;

void schedule_init(schedule *self, device *owner);
void schedule_clear(schedule *self);

/* Collective. Runs it up to `times` times. It stops early once the ranks are late, and at a sum
 * for which the mailboxes are empty. */
gsh_status schedule_replay(const schedule *self, stream *queue, communicator *ranks, int64_t times);

/* Collective. Waits for the work so far, and trades while `meanwhile` runs, which may be null. What
 * `plan` points to must outlive a schedule. */
gsh_status schedule_trade(stream *queue, const trade *plan,
                          gsh_status (*meanwhile)(stream *queue, const void *context),
                          const void *context);

/* Collective. Waits for the work so far, sums the mailbox's values over the ranks, and launches
 * `reader` in that shape. If it `may_wait`, a replay leaves all that until the next sum, unless the
 * last one's mailbox was urgent. The work between must then do no harm if `reader` would have
 * stopped it, and the next sum must be one that does not wait, with another mailbox. */
gsh_status schedule_sum(stream *queue, communicator *ranks, mailbox *box, bool may_wait,
                        const launch_shape *shape, builtin_work reader);

#endif
