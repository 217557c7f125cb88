#include "request.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/host.h>
#include <base/text.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <kernels/covers.h>
#include <math.h>
#include <stdlib.h>

enum {
    TAKES_WEIGHTS = 1,
    TAKES_SIZE = 2,
    TAKES_ORIGIN = 4,
    TAKES_SIGMA = 8,
    TAKES_ORDER = 16,
    TAKES_WINDOW = TAKES_WEIGHTS | TAKES_SIZE | TAKES_ORIGIN
};

COVERS(gsh_apply_constant, GSH_APPLY_CORRELATE_1D, GSH_APPLY_PERCENTILE)
COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

static const int32_t TAKES[] = {
    [GSH_APPLY_CORRELATE_1D] = TAKES_WEIGHTS | TAKES_ORIGIN,
    [GSH_APPLY_CONVOLVE_1D] = TAKES_WEIGHTS | TAKES_ORIGIN,
    [GSH_APPLY_CORRELATE] = TAKES_WEIGHTS | TAKES_ORIGIN,
    [GSH_APPLY_CONVOLVE] = TAKES_WEIGHTS | TAKES_ORIGIN,
    [GSH_APPLY_GAUSSIAN] = TAKES_SIGMA | TAKES_SIZE | TAKES_ORDER,
    [GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE] = TAKES_SIGMA | TAKES_SIZE | TAKES_ORDER,
    [GSH_APPLY_GAUSSIAN_LAPLACE] = TAKES_SIGMA | TAKES_SIZE,
    [GSH_APPLY_UNIFORM] = TAKES_SIZE | TAKES_ORIGIN,
    [GSH_APPLY_MINIMUM] = TAKES_WINDOW,
    [GSH_APPLY_MAXIMUM] = TAKES_WINDOW,
    [GSH_APPLY_MEDIAN] = TAKES_WINDOW,
    [GSH_APPLY_RANK] = TAKES_WINDOW,
    [GSH_APPLY_PERCENTILE] = TAKES_WINDOW,
};

/* SciPy's bound, below which a Gaussian leaves an axis alone. */
static const double LEAST_SIGMA = 1e-15;

static bool is_complex(const span *data) {
    return dtype_of(data->dtype)->kind == 'c';
}

static bool is_ranking(int32_t kind) {
    return TAKES[kind] == TAKES_WINDOW;
}

static bool is_along_lines(int32_t kind) {
    return kind == GSH_APPLY_CORRELATE_1D || kind == GSH_APPLY_CONVOLVE_1D ||
           TAKES[kind] & TAKES_SIGMA;
}

static bool is_convolution(int32_t kind) {
    return kind == GSH_APPLY_CONVOLVE || kind == GSH_APPLY_CONVOLVE_1D;
}

static gsh_status read_axes(const gsh_filter_desc *desc, filter_request *self) {
    const int32_t ndim = self->ndim, base = desc->numbering == GSH_AXES_FORTRAN;
    if (desc->axis_count < GSH_NO_AXES || desc->axis_count > ndim)
        return fail(GSH_OUT_OF_RANGE, "axes has %d entries, but input has %d axes",
                    desc->axis_count, ndim);
    self->count = desc->axis_count == GSH_NO_AXES ? 0 : desc->axis_count ? desc->axis_count : ndim;
    for (int32_t i = 0, seen = 0; i < self->count; i++) {
        if (!desc->axis_count && desc->axes[i])
            return fail(GSH_INVALID_ARGUMENT, "axes is set, but axis_count is 0");
        const int32_t given = desc->axis_count ? desc->axes[i] : i + base;
        const int32_t axis = given < 0 ? given + ndim : given - base;
        if (axis < 0 || axis >= ndim)
            return fail(GSH_OUT_OF_RANGE, "there is no axis %d in input, which has %d axes", given,
                        ndim);
        if (seen & 1 << axis)
            return fail(GSH_INVALID_ARGUMENT, "axes must be unique, but has axis %d twice",
                        axis + base);
        seen |= 1 << axis;
        self->axes[i] = base ? ndim - 1 - axis : axis;
    }
    return GSH_OK;
}

static gsh_status refuse_unused(bool is_set, bool is_taken, const char *name) {
    if (is_set && !is_taken)
        return fail(GSH_INVALID_ARGUMENT, "%s is set, but this kind of filter takes none", name);
    return GSH_OK;
}

static gsh_status check_unused(const gsh_filter_desc *desc, int32_t entries, bool has_weights) {
    const int32_t takes = TAKES[desc->kind];
    TRY(refuse_unused(has_weights, takes & TAKES_WEIGHTS, "weights"));
    TRY(refuse_unused(desc->truncate != 0, takes & TAKES_SIGMA, "truncate"));
    TRY(refuse_unused(desc->rank, desc->kind == GSH_APPLY_RANK, "rank"));
    TRY(refuse_unused(desc->percentile != 0, desc->kind == GSH_APPLY_PERCENTILE, "percentile"));
    for (int32_t i = 0; i < entries; i++) {
        TRY(refuse_unused(desc->size[i], takes & TAKES_SIZE, "size"));
        TRY(refuse_unused(desc->origin[i], takes & TAKES_ORIGIN, "origin"));
        TRY(refuse_unused(desc->sigma[i] != 0, takes & TAKES_SIGMA, "sigma"));
        TRY(refuse_unused(desc->order[i], takes & TAKES_ORDER, "order"));
        if (desc->size[i] && has_weights)
            return fail(GSH_INVALID_ARGUMENT, "give either size or a footprint, not both");
    }
    return GSH_OK;
}

static gsh_status resolve_weights(const gsh_view *view, int32_t kind, int32_t count, span *out) {
    const char *name = is_ranking(kind) ? "footprint" : "weights";
    if (!view)
        return fail(GSH_INVALID_ARGUMENT, "weights is null, but this kind of filter needs them");
    TRY(span_resolve(view, SPAN_INPUT, name, out));
    const int32_t ndim = is_along_lines(kind) ? 1 : count;
    if (out->ndim != ndim)
        return fail(GSH_SHAPE_MISMATCH, "%s.ndim (%d) must match len(axes) (%d)", name, out->ndim,
                    ndim);
    if (span_count(out) < 1 || span_count(out) > FILTER_MAX_SIZE)
        return fail(GSH_SHAPE_MISMATCH, "%s has %" PRId64 " elements, but needs from 1 to %" PRId64,
                    name, span_count(out), FILTER_MAX_SIZE);
    if (is_ranking(kind) && is_complex(out))
        return fail(GSH_TYPE_MISMATCH, "footprint must be real, not %s",
                    dtype_of(out->dtype)->name);
    return GSH_OK;
}

/* The axis of `weights` that lies along the ith filtered axis. */
static int32_t weights_axis(const gsh_filter_desc *desc, const span *weights, int32_t i) {
    if (is_along_lines(desc->kind))
        return 0;
    return desc->numbering == GSH_AXES_FORTRAN ? weights->ndim - 1 - i : i;
}

static gsh_status read_gaussian(const gsh_filter_desc *desc, int32_t entry, filter_axis *along,
                                int64_t *size) {
    const double sigma = desc->sigma[entry], truncate = desc->truncate != 0 ? desc->truncate : 4;
    if (!(sigma >= 0 && isfinite(sigma)))
        return fail(GSH_INVALID_ARGUMENT, "sigma must be finite and not negative, not %g", sigma);
    if (!(truncate > 0))
        return fail(GSH_INVALID_ARGUMENT, "truncate must not be negative, but is %g", truncate);
    const int32_t highest = desc->kind == GSH_APPLY_GAUSSIAN ? FILTER_MAX_ORDER : 1;
    if (desc->order[entry] < 0 || desc->order[entry] > highest)
        return fail(GSH_INVALID_ARGUMENT, "order must be non-negative and at most %d, not %d",
                    highest, desc->order[entry]);
    if (*size < 0 || (*size && *size % 2 == 0))
        return fail(GSH_INVALID_ARGUMENT,
                    "the size of a Gaussian is twice its radius plus 1, and cannot be %" PRId64,
                    *size);
    along->order = desc->order[entry];
    if (sigma <= LEAST_SIGMA) {
        *size = 1;
        return GSH_OK;
    }
    along->sigma = sigma;
    const double radius = floor(truncate * sigma + 0.5);
    if (!*size && 2 * radius >= (double)FILTER_MAX_SIZE)
        return fail(GSH_OUT_OF_RANGE,
                    "sigma %g and truncate %g give a radius of %g, but it must be under %" PRId64,
                    sigma, truncate, radius, FILTER_MAX_SIZE / 2);
    *size = *size ? *size : 2 * (int64_t)radius + 1;
    return GSH_OK;
}

static gsh_status read_along(const gsh_filter_desc *desc, const span *weights, int32_t i,
                             filter_axis *along) {
    const int32_t entry = desc->isotropic ? 0 : i, mode = desc->mode[entry];
    TRY(check_choice("GSH_EXTEND_", mode, GSH_EXTEND_GRID_WRAP));
    along->mode = mode == GSH_EXTEND_CONSTANT ? GSH_EXTEND_GRID_CONSTANT
                  : mode == GSH_EXTEND_WRAP   ? GSH_EXTEND_GRID_WRAP
                                              : mode;
    int64_t size = weights             ? weights->shape[weights_axis(desc, weights, i)]
                   : TAKES[desc->kind] ? desc->size[entry]
                                       : 3;
    if (TAKES[desc->kind] & TAKES_SIGMA)
        TRY(read_gaussian(desc, entry, along, &size));
    if (size < 1 || size > FILTER_MAX_SIZE)
        return fail(GSH_OUT_OF_RANGE, "size must be from 1 to %" PRId64 ", not %" PRId64,
                    FILTER_MAX_SIZE, size);
    const int64_t origin = desc->origin[entry];
    if (origin < -(size / 2) || origin > (size - 1) / 2)
        return fail(GSH_OUT_OF_RANGE,
                    "invalid origin %" PRId64 ": for a window of %" PRId64
                    " it must be from %" PRId64 " to %" PRId64,
                    origin, size, -(size / 2), (size - 1) / 2);
    along->before = is_convolution(desc->kind) ? (size - 1) / 2 - origin : size / 2 + origin;
    along->after = size - 1 - along->before;
    return GSH_OK;
}

/* The weights with the data's axes, and turned about for a convolution. */
static span arrange_weights(const gsh_filter_desc *desc, const span *given,
                            const filter_request *self) {
    span window = *given;
    if (!is_along_lines(desc->kind)) {
        window.ndim = self->ndim;
        for (int32_t axis = 0; axis < self->ndim; axis++) {
            window.shape[axis] = 1;
            window.strides[axis] = 0;
        }
        for (int32_t i = 0; i < self->count; i++) {
            window.shape[self->axes[i]] = given->shape[weights_axis(desc, given, i)];
            window.strides[self->axes[i]] = given->strides[weights_axis(desc, given, i)];
        }
    }
    for (int32_t axis = 0; is_convolution(desc->kind) && axis < window.ndim; axis++) {
        window.data += (window.shape[axis] - 1) * window.strides[axis];
        window.strides[axis] = -window.strides[axis];
    }
    return window;
}

static gsh_status read_weights(stream *queue, const gsh_filter_desc *desc, const span *given,
                               filter_request *self) {
    TRY(span_expect_device(given, "weights", queue));
    span window = arrange_weights(desc, given, self);
    OWNED char *fetched = NULL;
    if (window.buffer) {
        TRY(host_allocate(span_bytes(&window), &fetched));
        const span on_host = span_dense(fetched, window.dtype, window.ndim, window.shape);
        TRY(span_copy(queue, &on_host, &window));
        window = on_host;
    }
    self->has_complex_weights = is_complex(given);
    const int32_t dtype = self->has_complex_weights ? GSH_COMPLEX128 : GSH_FLOAT64;
    const int64_t count = span_count(given);
    TRY(host_allocate(count * dtype_of(dtype)->size, &self->weights));
    const span dense = span_dense(self->weights, dtype, window.ndim, window.shape);
    conversion how = conversion_make(dtype, &window);
    TRY(span_convert(queue, &dense, &window, &how));
    for (int64_t i = 0; self->has_complex_weights && !is_convolution(desc->kind) && i < count; i++)
        self->weights[2 * i + 1] = -self->weights[2 * i + 1];
    return GSH_OK;
}

static gsh_status read_bells(stream *queue, const gsh_filter_desc *desc, const gsh_view *view,
                             filter_request *self) {
    int64_t count = 0;
    for (int32_t i = 0; i < self->count; i++)
        count += filter_size(&self->along[self->axes[i]]);
    HELD span bells = {0};
    TRY(span_resolve(view, SPAN_INPUT, "weights", &bells));
    TRY(span_expect_dtype(&bells, "weights", GSH_FLOAT64));
    TRY(span_expect_shape(&bells, "weights", 1, &count));
    return read_weights(queue, desc, &bells, self);
}

static gsh_status count_members(filter_request *self) {
    int64_t box = 1;
    for (int32_t axis = 0; axis < self->ndim; axis++)
        if (__builtin_mul_overflow(box, filter_size(&self->along[axis]), &box))
            return fail(GSH_OUT_OF_RANGE, "size gives a window of more than 2^63 elements");
    self->members = self->weights ? 0 : box;
    for (int64_t i = 0; self->weights && i < box; i++)
        self->members += self->weights[i] != 0;
    if (!self->members)
        return fail(GSH_INVALID_ARGUMENT, "footprint is all zero, so it selects nothing");
    if (self->members == box)
        filter_request_clear(self);
    return GSH_OK;
}

static gsh_status read_rank(const gsh_filter_desc *desc, filter_request *self) {
    TRY(count_members(self));
    const int64_t members = self->members;
    if (desc->kind == GSH_APPLY_MINIMUM || desc->kind == GSH_APPLY_MAXIMUM) {
        self->rank = desc->kind == GSH_APPLY_MINIMUM ? 0 : members - 1;
        return GSH_OK;
    }
    if (members > FILTER_MAX_SIZE)
        return fail(GSH_OUT_OF_RANGE,
                    "size gives %" PRId64 " elements to rank, of at most %" PRId64, members,
                    FILTER_MAX_SIZE);
    if (!(fabs(desc->percentile) <= 100))
        return fail(GSH_OUT_OF_RANGE, "percentile must be from -100 to 100, not %g",
                    desc->percentile);
    if (desc->rank < -members || desc->rank >= members)
        return fail(GSH_OUT_OF_RANGE, "rank %" PRId64 " is not within a footprint of %" PRId64,
                    desc->rank, members);
    const double percentile = desc->percentile + (desc->percentile < 0 ? 100 : 0);
    self->rank = desc->kind == GSH_APPLY_MEDIAN ? members / 2
                 : desc->kind == GSH_APPLY_RANK
                     ? desc->rank + (desc->rank < 0 ? members : 0)
                     : (int64_t)fmin((double)members * percentile / 100, (double)members - 1);
    self->kind = self->rank == 0             ? GSH_APPLY_MINIMUM
                 : self->rank == members - 1 ? GSH_APPLY_MAXIMUM
                                             : GSH_APPLY_RANK;
    return GSH_OK;
}

static gsh_status check_data(const span *input, const span *weights, const gsh_filter_desc *desc,
                             const span *out) {
    const char *type = dtype_of(input->dtype)->name;
    TRY(span_expect_shape(out, "output", input->ndim, input->shape));
    if (is_ranking(desc->kind) && is_complex(input))
        return fail(GSH_TYPE_MISMATCH, "input is %s, but complex numbers have no order", type);
    if (is_ranking(desc->kind) && is_complex(out))
        return fail(GSH_TYPE_MISMATCH, "output must be real, not %s", dtype_of(out->dtype)->name);
    if ((is_complex(input) || (weights && is_complex(weights))) && !is_complex(out))
        return fail(GSH_TYPE_MISMATCH, "%s is complex, so output must have complex dtype, not %s",
                    is_complex(input) ? "input" : "weights", dtype_of(out->dtype)->name);
    if (!is_complex(input) && desc->cval[1] != 0)
        return fail(GSH_TYPE_MISMATCH, "cval is complex, %g%+gj, but input is %s", desc->cval[0],
                    desc->cval[1], type);
    if (desc->cval_magnitude && (double)desc->cval_magnitude != fabs(desc->cval[0]))
        return fail(GSH_INVALID_ARGUMENT,
                    "cval_magnitude is %" PRIu64
                    ", but must be 0 or round to the magnitude of cval, %.17g",
                    desc->cval_magnitude, desc->cval[0]);
    return GSH_OK;
}

static gsh_status read_settings(const gsh_filter_desc *given, gsh_filter_desc *desc) {
    TRY(READ_DESCRIPTOR(gsh_filter_desc, given, desc));
    if (!desc->kind)
        return fail(GSH_INVALID_ARGUMENT, "kind has no default; set it to a GSH_APPLY_ constant");
    TRY(check_choice("GSH_APPLY_", desc->kind, GSH_APPLY_PERCENTILE));
    TRY(check_choice("GSH_AXES_", desc->numbering, GSH_AXES_FORTRAN));
    if (desc->isotropic != 0 && desc->isotropic != 1)
        return fail(GSH_INVALID_ARGUMENT, "isotropic must be 0 or 1, not %d", desc->isotropic);
    return GSH_OK;
}

gsh_status filter_request_read(stream *queue, const span *input, const gsh_view *weights,
                               const gsh_filter_desc *given, const span *out,
                               filter_request *self) {
    gsh_filter_desc desc;
    TRY(read_settings(given, &desc));
    *self = (filter_request){.kind = desc.kind == GSH_APPLY_CONVOLVE_1D ? GSH_APPLY_CORRELATE_1D
                                     : desc.kind == GSH_APPLY_CONVOLVE  ? GSH_APPLY_CORRELATE
                                                                        : desc.kind,
                             .ndim = input->ndim,
                             .cval = {desc.cval[0], desc.cval[1]},
                             .cval_magnitude = desc.cval_magnitude,
                             .watch = PROGRESS_OF(desc)};
    const gsh_view *bells = TAKES[desc.kind] & TAKES_SIGMA ? weights : NULL;
    weights = bells ? NULL : weights;
    TRY(read_axes(&desc, self));
    TRY(check_unused(&desc, desc.isotropic ? 1 : self->count, weights));
    HELD span resolved = {0};
    if (weights || (TAKES[desc.kind] & TAKES_WEIGHTS && !is_ranking(desc.kind)))
        TRY(resolve_weights(weights, desc.kind, self->count, &resolved));
    const span *window = weights ? &resolved : NULL;
    for (int32_t axis = 0; axis < self->ndim; axis++)
        self->along[axis].mode = GSH_EXTEND_NEAREST;
    for (int32_t i = 0; i < self->count; i++)
        TRY(read_along(&desc, window, i, &self->along[self->axes[i]]));
    TRY(check_data(input, window, &desc, out));
    if (window)
        TRY(read_weights(queue, &desc, window, self));
    if (bells)
        TRY(read_bells(queue, &desc, bells, self));
    return is_ranking(desc.kind) ? read_rank(&desc, self) : GSH_OK;
}

void filter_request_clear(filter_request *self) {
    free(self->weights);
    self->weights = NULL;
}
