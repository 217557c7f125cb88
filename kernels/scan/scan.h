/* The arguments of scan.cu's kernels. */
#ifndef KERNELS_SCAN_SCAN_H
#define KERNELS_SCAN_SCAN_H

#include <kernels/builtin.h>

/* A thread takes DIFFERENCE_PACKS runs of DIFFERENCE_PACK_BYTES, a block's width apart. */
enum { DIFFERENCE_THREADS = 256, DIFFERENCE_PACKS = 2, DIFFERENCE_PACK_BYTES = 16 };

typedef struct difference_arguments {
    const void *source; /* one element more than the target, unless `keeps_first` */
    void *target;
    int64_t count; /* of the target */
    int32_t keeps_first;
} difference_arguments;

DECLARE_KERNEL(difference_8, difference_arguments)
DECLARE_KERNEL(difference_16, difference_arguments)
DECLARE_KERNEL(difference_32, difference_arguments)
DECLARE_KERNEL(difference_64, difference_arguments)
DECLARE_KERNEL(difference_float32, difference_arguments)
DECLARE_KERNEL(difference_float64, difference_arguments)

/* The norm of float64 keeps three sums of squares, each at its own scale. */
enum { FOLD_THREADS = 256, FOLD_PACK_BYTES = 32, FOLD_NORM_PLANES = 3 };

/* Each of `threads` folds its share of the elements into a partial result of 8 bytes. The backend
 * joins a plane of those into a total, of which a last kernel makes the result. */
typedef struct fold_arguments {
    const void *source, *other; /* the other factor of a dot product */
    int64_t count;
    int64_t threads;
    /* Thread t takes up to `depth` packs: t * thread_step, and every pack_step after it. */
    int64_t depth, thread_step, pack_step;
    void *partials; /* planes, `plane_step` results apart */
    int64_t plane_step;
    void *totals; /* one for each plane */
    void *result;
    int32_t dtype;
} fold_arguments;

DECLARE_KERNEL(fold_sum, fold_arguments)
DECLARE_KERNEL(fold_sum_finish, fold_arguments)
DECLARE_KERNEL(fold_min, fold_arguments)
DECLARE_KERNEL(fold_min_finish, fold_arguments)
DECLARE_KERNEL(fold_max, fold_arguments)
DECLARE_KERNEL(fold_max_finish, fold_arguments)
DECLARE_KERNEL(fold_norm, fold_arguments)
DECLARE_KERNEL(fold_norm_finish, fold_arguments)
DECLARE_KERNEL(fold_dot, fold_arguments)
DECLARE_KERNEL(fold_dot_finish, fold_arguments)
DECLARE_KERNEL(fold_count, fold_arguments)

#endif
