/* The argument of histogram.cu's kernels.
 *
 * Values are binned by their ranks (key_order.h), into which the host has turned the edges, so no
 * rounding here can put one in the wrong bin. Arithmetic only guesses the bin, and where the guess
 * fails, as with uneven edges, a bisection finds it. */
#ifndef KERNELS_SELECT_HISTOGRAM_H
#define KERNELS_SELECT_HISTOGRAM_H

#include <kernels/builtin.h>
#include <kernels/sort/key_order.h>

enum {
    HISTOGRAM_THREADS = 512,
    HISTOGRAM_PACK_BYTES = 16,
    HISTOGRAM_SHARED_BYTES = 40960,
    HISTOGRAM_MAX_COPY_BITS = 5
};

typedef struct histogram_arguments {
    const void *values;
    int64_t count;
    /* The values before the first aligned pack, the packs, and how many a block takes. */
    int64_t head, packs, block_packs;
    key_order order;
    uint64_t low,
        width; /* a value counts if its place, which is its rank - low, is at most width */
    const uint64_t *firsts; /* each bin's least place, from 0 up, and one more entry of any value */
    unsigned long long *counts;
    double origin, scale; /* the guess is (x - origin) * scale, for a float or an integer's place */
    float sure_within;    /* a float32 whose guess is so near a bin's middle is in that bin */
    int32_t bins, bytes, is_float, is_bool;
    /* Whether a block keeps the firsts and 2^copy_bits sets of 32-bit counters in shared memory.
     * With a set for each lane, no two lanes ever meet, even if all values are equal. */
    int32_t is_shared, copy_bits;
    int32_t team; /* the threads of a block that work: all, or 1, which needs no barrier */
} histogram_arguments;

DECLARE_KERNEL(histogram_8, histogram_arguments)
DECLARE_KERNEL(histogram_16, histogram_arguments)
DECLARE_KERNEL(histogram_32, histogram_arguments)
DECLARE_KERNEL(histogram_64, histogram_arguments)

/* Lowers counts[0] to the least rank, and counts[1] to the complement of the greatest. It has no
 * use for the fields that describe bins. */
DECLARE_KERNEL(histogram_extremes, histogram_arguments)

#endif
