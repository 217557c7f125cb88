/* The arguments of halo.cuh's kernels, for a matrix that is spread over ranks. A rank's own columns
 * come first, and then its ghosts, which are the other ranks' columns that it has entries in. */
#ifndef KERNELS_SPARSE_HALO_H
#define KERNELS_SPARSE_HALO_H

#include "algebra.h"
#include "assemble.h"

/* target[i] = source[indices[i]], or source[i] with no indices. Items have 1, 4 or 8 bytes. */
typedef struct halo_gather_arguments {
    const void *source;
    const int32_t *indices;
    void *target;
    int64_t count;
    void *cleared; /* so many more items are set to zero */
    int64_t cleared_count;
    int32_t item_bytes;
} halo_gather_arguments;

DECLARE_KERNEL(halo_gather, halo_gather_arguments)

/* The entries of a row that other ranks bear on. */
typedef struct border_run {
    int32_t row, begin, end;
} border_run;

typedef struct border_rows {
    const border_run *runs;
    int32_t count, longest;
} border_rows;

/* Past this, a warp takes each run. */
enum { LONGEST_FOR_THREADS = 64 };

typedef struct find_border_arguments {
    csr_rows matrix;
    int32_t own_columns;
    border_run *runs; /* null only to count them */
    int32_t *count, *longest;
} find_border_arguments;

DECLARE_KERNEL(halo_find_border, find_border_arguments)

/* How a sum over a row counts in a result: out += factor * weights * sum. */
typedef struct linear_terms {
    void *out;
    double factor;
    const void *weights; /* may be null */
    int32_t wide;        /* `out` is float64, whatever the rest is */
} linear_terms;

/* Sums values[at] * arrived[columns[at] - shift] over each run. Null values are ones. */
typedef struct halo_add_arguments {
    border_rows border;
    const int32_t *columns;
    const void *values, *arrived;
    int32_t shift;
    linear_terms terms;
    const int32_t *done;
} halo_add_arguments;

DECLARE_SPARSE_KERNELS(halo_add, halo_add_arguments)

/* Lists those of `count` indices that are not among the `own` from `first` on, in any order. */
typedef struct list_outside_arguments {
    given_indices indices;
    int64_t count, first, own;
    int64_t *list; /* null only to count them */
    int32_t *listed;
} list_outside_arguments;

DECLARE_KERNEL(halo_list_outside, list_outside_arguments)

/* A label from `first` on becomes map[label - first]. */
typedef struct relabel_arguments {
    int32_t *labels;
    int64_t count;
    const int32_t *map;
    int32_t first;
} relabel_arguments;

DECLARE_KERNEL(halo_relabel, relabel_arguments)

/* Moves the entries of the ghosts that come before the rank's own from the start of each row to its
 * end. With no values it moves the columns, and renumbers them to match. */
typedef struct rotate_arguments {
    csr_target matrix;
    int32_t earlier_ghosts, column_count;
    int32_t value_words; /* of 4 bytes */
} rotate_arguments;

DECLARE_KERNEL(halo_rotate_rows, rotate_arguments)

/* Copies the rows that are listed, or else those from `first` on, up to a column. */
typedef struct take_rows_arguments {
    csr_target out;
    csr_rows matrix;
    const int32_t *rows;
    int32_t first, column_limit;
} take_rows_arguments;

DECLARE_SPARSE_KERNELS(halo_take_rows, take_rows_arguments)

/* A row that is sent, and the run of columns that its reader owns. */
typedef struct mirrored_row {
    int32_t row, first_column, end_column;
} mirrored_row;

/* Copies each row's entries in those columns and on its diagonal. In column -1 it puts whether the
 * row has any value off the diagonal. */
typedef struct take_mirrors_arguments {
    csr_target out;
    csr_rows matrix;
    const mirrored_row *rows;
} take_mirrors_arguments;

DECLARE_SPARSE_KERNELS(halo_take_mirrors, take_mirrors_arguments)

#endif
