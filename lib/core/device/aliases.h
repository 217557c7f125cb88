/* Memory that was imported or handed out can come back under another handle, with a usage of its
 * own. So the device lists by address the work that named streams have on such memory, until the
 * default stream has waited for it. All of this needs LOCK_ORDER. */
#ifndef DEVICE_ALIASES_H
#define DEVICE_ALIASES_H

#include "timeline.h"

typedef struct address_range {
    const char *start, *end;
} address_range;

typedef struct aliases {
    struct alias *list;
    _Atomic int64_t count;
    int64_t capacity;
    _Atomic int64_t removals; /* whoever added a range knows by this that it is still listed */
} aliases;

gsh_status aliases_add(timeline *user, address_range range);

/* Makes the default stream wait for the listed work on any byte of the range. */
gsh_status aliases_join(device *owner, address_range range);

void aliases_forget_finished(device *owner);

#endif
