/* Where a kernel leaves sums for the host to add up over the ranks, and another finds the totals.
 * It lies in memory that both can reach. */
#ifndef KERNELS_SPARSE_MAILBOX_H
#define KERNELS_SPARSE_MAILBOX_H

#include <stdint.h>

/* The most values of a sum that waits for the next. */
enum { MOST_WAITING = 5 };

/* The host sums all from `urgent` on. A value has the same place in that whether or not some sum
 * has waited, since MPI's order of additions may depend on the place. */
typedef struct mailbox {
    int64_t count; /* of the values; the host sets it to 0 again */
    double urgent; /* not 0 if the next sum should not wait */
    double waiting[MOST_WAITING];
    double values[];
} mailbox;

#endif
