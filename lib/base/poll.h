/* Waits with a time-out. */
#ifndef BASE_POLL_H
#define BASE_POLL_H

#include <gpushim.h>
#include <stdbool.h>

typedef gsh_status (*poll_question)(void *self, bool *done);

/* Asks until the answer is yes or the time is up. Checks the two arguments of the public call. */
gsh_status poll_until(poll_question ask, void *self, double timeout_seconds, int32_t *done);

#endif
