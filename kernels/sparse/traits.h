/* The arguments of traits.cu's kernels, which find what kind of matrix a solver has been given. */
#ifndef KERNELS_SPARSE_TRAITS_H
#define KERNELS_SPARSE_TRAITS_H

#include "csr.h"

/* Kinds of row. A linked one has a value off the diagonal, and a lone one only on it. */
enum {
    ROW_POSITIVE, /* linked, and by the sign of its diagonal */
    ROW_NEGATIVE,
    ROW_HOLLOW,   /* not empty, but with a diagonal that has no inverse */
    ROW_FLOATING, /* linked, and its entries add up to zero */
    ROW_LONE_POSITIVE,
    ROW_LONE_NEGATIVE,
    ROW_EMPTY,
    ROW_LONE_READ, /* its column has other values, as a boundary row's may */
    ROW_EMPTY_READ,
    ROW_KINDS
};

/* A row's size is that of its largest entry or, for CG, of its diagonal entry. */
enum { SIZE_BY_LARGEST, SIZE_BY_DIAGONAL, SIZE_KINDS };

typedef struct matrix_traits {
    int32_t first[ROW_KINDS]; /* row of each kind, or NO_FAULT */
    /* Over the rows that are not empty. */
    double least_size[SIZE_KINDS], greatest_size[SIZE_KINDS];
    /* Over the linked rows: the largest link, unless like a mass matrix's, and the least size. */
    double greatest_link, least_linked_size;
    /* Counted only if the first of those is far above the second. A stiff row has a link that is
     * nearer to the first, and a bordering one is also an ordinary neighbour of a soft row. */
    unsigned long long stiff_rows, bordering_rows;
    /* Likewise, for an unsymmetric matrix. The rises are the logarithms of how much stiffer each
     * row is than its softer neighbours, summed in fixed point. A row's units explain as much of a
     * rise as the link exceeds its mirror image. */
    unsigned long long rises, rises_by_units;
    double greatest_rise_by_units;
    /* The first entry that is unlike its mirror image, as row << 32 | column, or UINT64_MAX. Those
     * in the columns of lone rows do not count. */
    unsigned long long unlike;
    double unlike_value, unlike_mirror;
    /* A hash of which rows are empty, and which are lone in each sign. */
    unsigned long long unlinked_rows;
    /* From the host: `first` and `unlike`, as the whole of a matrix over ranks numbers them. */
    int64_t first_of_whole[ROW_KINDS], unlike_row, unlike_column;
} matrix_traits;

typedef struct traits_arguments {
    csr_rows matrix;
    const csr_segment *segments;
    int64_t segment_count;
    matrix_traits *traits;
} traits_arguments;

DECLARE_SPARSE_KERNELS(traits_of_rows, traits_arguments)
DECLARE_SPARSE_KERNELS(traits_of_long_rows, traits_arguments)
DECLARE_SPARSE_KERNELS(traits_count_stiff_rows, traits_arguments)
DECLARE_SPARSE_KERNELS(traits_sum_rises, traits_arguments)
DECLARE_SPARSE_KERNELS(traits_quote_unlike, traits_arguments)

typedef struct row_weights_arguments {
    csr_rows matrix;
    void *weights; /* the inverse of each row's size, or 1 for an empty row */
    int32_t size_kind;
} row_weights_arguments;

DECLARE_SPARSE_KERNELS(traits_weigh_rows, row_weights_arguments)

typedef struct invert_diagonal_arguments {
    csr_rows matrix;
    void *inverse;
} invert_diagonal_arguments;

DECLARE_SPARSE_KERNELS(traits_invert_diagonal, invert_diagonal_arguments)
DECLARE_SPARSE_KERNELS(traits_invert_pivots, invert_diagonal_arguments)

#endif
