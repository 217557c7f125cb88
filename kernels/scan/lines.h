/* The argument of lines.cu's kernel.
 *
 * Terms are [outer][length][inner], and each line along `length` is cut into segments. A thread
 * adds up one segment from left to right, in 64 bits. A result is its segment's base plus that sum.
 */
#ifndef KERNELS_SCAN_LINES_H
#define KERNELS_SCAN_LINES_H

#include <kernels/builtin.h>

/* A thread has this many loads in flight. */
enum { SCAN_BATCH = 8 };

typedef struct scan_lines_arguments {
    const void *source;
    void *target;      /* apart from the source, or the same elements; null to write `totals` */
    void *totals;      /* [outer][segments][inner] */
    const void *bases; /* likewise, or null */
    int64_t length, inner, segment, segments;
    int64_t threads;
    double zero;   /* what a line of floats starts from */
    uint64_t sign; /* the top bit of a signed integer that widens, or 0 */
    int32_t source_bytes, target_bytes, is_float, is_bool, exclusive;
    int32_t is_packed; /* every batch is whole, dense and aligned to 16 bytes or to its size */
} scan_lines_arguments;

DECLARE_KERNEL(scan_lines, scan_lines_arguments)

#endif
