/* Where a kernel leaves sums for the host to add up over the ranks, and another finds the totals.
 * It lies in memory that both can reach. */
#ifndef KERNELS_SPARSE_MAILBOX_H
#define KERNELS_SPARSE_MAILBOX_H

#include <stdint.h>

/* Doubles that a mailbox has after its own values, for those of one that waits. */
enum { MAILBOX_SPARE = 16 };

typedef struct mailbox {
    int64_t count;  /* the host sets it to 0 again */
    int64_t urgent; /* the next sum should not wait */
    double values[];
} mailbox;

#endif
