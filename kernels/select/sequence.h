/* The arguments of sequence.cu's kernels. */
#ifndef KERNELS_SELECT_SEQUENCE_H
#define KERNELS_SELECT_SEQUENCE_H

#include <kernels/builtin.h>

/* Element i is the low `bytes` of start + i * step. */
typedef struct sequence_integers_arguments {
    void *target;
    int64_t count;
    uint64_t start, step;
    int32_t bytes;
} sequence_integers_arguments;

DECLARE_KERNEL(sequence_integers, sequence_integers_arguments)

/* A real element is the first of a pair, and a complex one is both. */
typedef struct sequence_value {
    double parts[2];
} sequence_value;

/* Element i is i / divisor * step + start, with every operation rounded by itself to a float of
 * `arithmetic_bytes`. Two elements may be given outright. */
typedef struct sequence_reals_arguments {
    void *target;
    int64_t count; /* of parts */
    sequence_value start, step, given[2];
    int64_t given_at[2]; /* -1 for none */
    double divisor;
    int32_t arithmetic_bytes;
    int32_t part_bytes, is_complex, is_integer; /* of the target; an integer is rounded down */
} sequence_reals_arguments;

DECLARE_KERNEL(sequence_reals, sequence_reals_arguments)

#endif
