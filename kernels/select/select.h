/* The arguments of select.cu's kernels. */
#ifndef KERNELS_SELECT_SELECT_H
#define KERNELS_SELECT_SELECT_H

#include <kernels/builtin.h>

/* Indices into an axis of `length`. */
typedef struct index_list {
    const void *indices;
    int64_t count, length;
    int32_t bytes, is_signed;
    int32_t base; /* if it is 0, a negative index counts from the end */
} index_list;

/* Lowers `first_bad` to the place of each index that is out of range. */
typedef struct take_check_arguments {
    index_list list;
    unsigned long long *first_bad;
} take_check_arguments;

DECLARE_KERNEL(take_check, take_check_arguments)

/* From [outer][list.length][row] words to [outer][list.count][row], which are `count` in all. */
typedef struct take_arguments {
    index_list list;
    const void *source;
    void *target;
    int64_t count, row;
    int32_t word_bytes;
} take_arguments;

DECLARE_KERNEL(take_gather, take_arguments)

/* A mask is read once, into a word of bits for each run of its elements. */
enum { MASK_RUN = 64 };

typedef struct mask_mark_arguments {
    const void *mask;
    uint64_t *bits;
    uint64_t *counts; /* of each run's bits */
    int64_t count;
    uint64_t value_bits; /* of an element, or of each half of 16 bytes: all but a float's sign */
    int32_t bytes;
} mask_mark_arguments;

DECLARE_KERNEL(mask_mark, mask_mark_arguments)

/* Writes the word of `source` for each bit that is set, or else the bit's int64 position. */
typedef struct mask_emit_arguments {
    const uint64_t *bits;
    const uint64_t *ends; /* the running sums of the counts */
    const void *source;   /* or null */
    void *target;
    int64_t runs, base;
    int32_t word_bytes;
    int32_t lane_bits;  /* a run is shared by 2^lane_bits threads */
    uint64_t first_own; /* the bits that the first of those takes */
} mask_emit_arguments;

DECLARE_KERNEL(mask_emit, mask_emit_arguments)

#endif
