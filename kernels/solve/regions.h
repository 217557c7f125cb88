/* Floating regions: connected sets of rows that each add up to zero, as where a pressure has no
 * fixed value. A constant on one is a null vector of the matrix. */
#ifndef KERNELS_SOLVE_REGIONS_H
#define KERNELS_SOLVE_REGIONS_H

#include <kernels/sparse/csr.h>
#include <kernels/sparse/mailbox.h>

enum { NO_REGION = -1 };

/* A vector's sum over one region. It is in fixed point, so the order of its terms does not count.
 */
typedef struct region_sum {
    double largest; /* of the terms' magnitudes */
    unsigned long long high, low, rows;
} region_sum;

typedef struct region_map {
    const int32_t *of_row; /* null if the linked rows are one region */
    region_sum *sums;
    const void *weights; /* null, or factors for the terms of the sums */
    int64_t count;       /* over ranks, at least 1 on each if any has a region */
    /* The first regions reach over several ranks, and each rank has a sum for all of those. */
    int64_t shared;
    mailbox *mail;
} region_map;

/* What `numbers` holds before the regions are numbered. */
enum { NOT_ROOT, ROOT_FLOATING, ROOT_ANCHORED };

typedef struct find_regions_arguments {
    csr_rows matrix;
    int32_t *parents; /* a forest, with a tree for each connected set */
    int32_t *numbers; /* of the roots, and at last of all rows */
    int32_t *count;
    int32_t *outsider; /* the first linked row that is in no region */
} find_regions_arguments;

DECLARE_KERNEL(regions_plant, find_regions_arguments)
DECLARE_SPARSE_KERNELS(regions_connect, find_regions_arguments)
DECLARE_SPARSE_KERNELS(regions_mark, find_regions_arguments)
DECLARE_KERNEL(regions_number_roots, find_regions_arguments)
DECLARE_SPARSE_KERNELS(regions_number_rows, find_regions_arguments)

typedef struct sum_regions_arguments {
    csr_rows matrix;
    region_map regions;
    const void *vector;
    const int32_t *done;
} sum_regions_arguments;

DECLARE_KERNEL(regions_clear_sums, sum_regions_arguments)
DECLARE_SPARSE_KERNELS(regions_bound, sum_regions_arguments)
DECLARE_SPARSE_KERNELS(regions_add, sum_regions_arguments)
DECLARE_KERNEL(regions_write_mail, sum_regions_arguments)
DECLARE_KERNEL(regions_read_mail, sum_regions_arguments)

#endif
