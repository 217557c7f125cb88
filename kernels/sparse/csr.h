/* A sparse matrix as kernels take it, and the shape of the launches that work on one. */
#ifndef KERNELS_SPARSE_CSR_H
#define KERNELS_SPARSE_CSR_H

#include <kernels/builtin.h>

/* Declares name_float32 and name_float64. C picks one with name_kernel(dtype, &job). */
#define DECLARE_SPARSE_KERNELS(name, arguments)                                                    \
    DECLARE_KERNEL(name##_float32, arguments)                                                      \
    DECLARE_KERNEL(name##_float64, arguments)                                                      \
    PICK_BY_DTYPE(name, arguments)

#ifdef __cplusplus
#define PICK_BY_DTYPE(name, arguments)
#else
#include <gpushim/view.h>
#define PICK_BY_DTYPE(name, arguments)                                                             \
    static inline builtin_work name##_kernel(int32_t dtype, const arguments *job) {                \
        return dtype == GSH_FLOAT32 ? name##_float32_kernel(job) : name##_float64_kernel(job);     \
    }
#endif

enum {
    /* Every launch has blocks of this size, and all but a wide one no more than fit at once. */
    SPARSE_THREADS = 256,
    SPARSE_BLOCKS_PER_MULTIPROCESSOR = 4,
    /* A GPU gives a row as many lanes as leave each this many entries of an average row. */
    CSR_LANE_ENTRIES = 8,
    /* A row with over 2^this entries for each lane is long: an earlier launch sums its segments. */
    CSR_LONG_BITS = 6,
    CSR_SEGMENT_ENTRIES = 32 << CSR_LONG_BITS
};

/* The solvers read vectors 16 bytes at a time, so theirs end in zeros up to this length. */
static inline int64_t pad_to_packs(int64_t count) {
    return (count + 3) / 4 * 4;
}

/* A kernel that checks its input keeps, for each kind of fault, the least index that has it. */
enum { NO_FAULT = INT32_MAX };

typedef struct csr_rows {
    const int32_t *offsets, *columns;
    const void *values;
    /* A segment's sum is at its first entry's number >> (CSR_LONG_BITS + lane_bits). No two meet
     * there, since each is longer than that. */
    double *segment_sums;
    int32_t count;
    int32_t lane_bits; /* a row has 2^this lanes */
} csr_rows;

typedef struct csr_segment {
    int32_t begin, end;
} csr_segment;

#endif
