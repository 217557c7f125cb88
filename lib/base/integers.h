/* Arithmetic on counts. */
#ifndef BASE_INTEGERS_H
#define BASE_INTEGERS_H

#include <stdint.h>

static inline int64_t divide_up(int64_t count, int64_t group) {
    return count / group + (count % group != 0);
}

#endif
