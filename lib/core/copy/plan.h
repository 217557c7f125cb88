/* Plans: two layouts of one shape, in the form that copy loops and kernels take. */
#ifndef COPY_PLAN_H
#define COPY_PLAN_H

#include <core/memory/span.h>

typedef struct plan_axis {
    int64_t extent;
    int64_t target, source; /* strides in bytes */
} plan_axis;

/* A change of element type on the way from host memory, which the host's threads make. */
typedef struct conversion {
    int32_t to, from;
    int32_t swap;            /* as a plan's, from the source's byte order to the host's */
    _Atomic bool overflowed; /* a finite value became infinite */
} conversion;

typedef struct plan {
    char *target, *source;
    int32_t item;           /* bytes in an element */
    int32_t swap;           /* bytes in each part whose order is reversed, or 0 */
    int32_t ndim;           /* at least 1 */
    conversion *conversion; /* if not null, `item` and `swap` are the target's alone */
    plan_axis axes[GSH_MAX_NDIM];
} plan;

/* The spans are not empty. The plan has their axes, in their order. */
plan plan_make(const span *target, const span *source);

conversion conversion_make(int32_t dtype, const span *source);

/* As plan_make, and `how` is used if the element types differ. */
plan plan_make_converting(const span *target, const span *source, conversion *how);

plan plan_reversed(const plan *self);

/* The same copy with the fewest axes, in the order of the target's addresses. */
plan plan_simplified(const plan *self);

/* The same shape, with that end replaced by dense memory in the plan's order. */
plan plan_with_target(const plan *self, void *dense);
plan plan_with_source(const plan *self, void *dense);

/* What is left to do once the copy has been made to `dense`, which is to move the bytes. */
plan plan_after(const plan *self, void *dense);

int64_t plan_bytes(const plan *self);
bool plan_target_is_dense(const plan *self);

/* Whether a simplified plan is one memcpy. */
bool plan_is_flat(const plan *self);

/* The axis along which the source is fastest, or -1 if that is the last one. */
int32_t plan_transposed_axis(const plan *self);

/* A cut of a plan into boxes, each a run of consecutive elements in the plan's order. */
typedef struct plan_cut {
    int32_t axis;
    int64_t step, per_line, count;
} plan_cut;

plan_cut plan_split(const plan *self, int64_t max_bytes);

/* The box at `index`, with the plan's axes. Gives its first element's indices unless null. */
plan plan_box(const plan *self, const plan_cut *cut, int64_t index, int64_t *origin);

#endif
