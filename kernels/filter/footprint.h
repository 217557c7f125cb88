/* Filters that look at a footprint of any shape around each element.
 *
 * A box of the input is first copied with its margins, which the boundary modes fill. That padded
 * copy is dense and of one of four types, so that the filters know no boundary and few types, and
 * each cell of a footprint, or tap, is one offset. */
#ifndef KERNELS_FILTER_FOOTPRINT_H
#define KERNELS_FILTER_FOOTPRINT_H

#include <gpushim/view.h>
#include <kernels/builtin.h>
#include <stdbool.h>

/* A thread takes one piece of a row. On a GPU that is a few elements, as far apart as the row has
 * pieces. On the CPU it is a stretch, which is worked on some lanes at a time. */
enum { FOOTPRINT_GPU_LANES = 4, FOOTPRINT_CPU_LANES = 16, FOOTPRINT_CPU_PIECE = 1024 };

/* Lanes past the end of a row read on, so a padded copy is followed by so many spare elements. */
enum { FOOTPRINT_SPARE = FOOTPRINT_CPU_LANES };

/* The elements that a launch makes. A row runs along the last axis. */
typedef struct footprint_rows {
    char *array;                   /* the caller's */
    void *padded;                  /* at the first cell of the first element's footprint */
    int64_t strides[GSH_MAX_NDIM]; /* the array's, in bytes */
    int32_t pitches[GSH_MAX_NDIM]; /* the copy's, in elements */
    int32_t extents[GSH_MAX_NDIM];
    int32_t ndim, dtype;
    int32_t row_pieces, pieces;
} footprint_rows;

/* Ranks are found among keys: signed integers of 32 or 64 bits that compare as the elements do. */
typedef struct footprint_keys {
    int64_t sign;     /* the bit of an element to extend, or 0 */
    int64_t negative; /* the bits that are then flipped in a negative one */
    int64_t flipped;  /* those that are flipped in all */
    int64_t greatest; /* above this is NaN, as is all below its complement */
    int32_t item_bytes;
} footprint_keys;

typedef struct footprint_pad_arguments {
    footprint_rows rows;         /* of the copy; `array` is the whole input's first element */
    int64_t first[GSH_MAX_NDIM]; /* where the copy starts, which may be outside the input */
    int64_t shape[GSH_MAX_NDIM]; /* the input's */
    int32_t modes[GSH_MAX_NDIM];
    /* Each index of the last axis has so many elements, which `first` and `shape` count. */
    int32_t channels;
    bool is_wide;        /* the copy's elements have 8 bytes, not 4 */
    footprint_keys keys; /* all 0 to copy floating-point values instead */
    double cval;
    uint64_t cval_bits; /* for keys: as an element */
} footprint_pad_arguments;

DECLARE_KERNEL(footprint_pad, footprint_pad_arguments)

typedef struct __attribute__((aligned(16))) footprint_tap {
    double weight;
    int64_t offset;
} footprint_tap;

typedef struct footprint_sum_arguments {
    footprint_rows rows;
    const footprint_tap *taps;
    int32_t count;
    bool is_wide;
} footprint_sum_arguments;

DECLARE_KERNEL(footprint_sum, footprint_sum_arguments)

enum { FOOTPRINT_MAX_SORTED = 32, FOOTPRINT_SLIDE = 16 };

typedef struct footprint_rank_arguments {
    footprint_rows rows;
    footprint_keys keys;
    int32_t count, rank;
    const int32_t *offsets;               /* for `bisect` */
    int32_t listed[FOOTPRINT_MAX_SORTED]; /* the offsets for `sort`, and a slice's for `slide` */
    /* For `slide`: along this axis `rows` counts runs of FOOTPRINT_SLIDE, of `length` in all. */
    int32_t axis, length;
} footprint_rank_arguments;

/* Any rank of any number of taps. */
DECLARE_KERNEL(footprint_bisect_32, footprint_rank_arguments)
DECLARE_KERNEL(footprint_bisect_64, footprint_rank_arguments)

/* Any rank of few taps, and the medians of 3 x 3, 5 x 5 and 3 x 3 x 3. These two have one lane on
 * a GPU. */
DECLARE_KERNEL(footprint_sort_32, footprint_rank_arguments)
DECLARE_KERNEL(footprint_sort_64, footprint_rank_arguments)
DECLARE_KERNEL(footprint_slide_32, footprint_rank_arguments)
DECLARE_KERNEL(footprint_slide_64, footprint_rank_arguments)

#endif
