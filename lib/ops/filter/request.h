/* A filter whose arguments have passed their checks. It depends on the data's number of axes and
 * types, but not on its extents, so it serves for any tile. */
#ifndef FILTER_REQUEST_H
#define FILTER_REQUEST_H

#include <core/memory/span.h>
#include <ops/tile/progress.h>

/* Windows are refused beyond these, along an axis and in all. */
#define FILTER_MAX_SIZE ((int64_t)1 << 28)
#define FILTER_MAX_ORDER 64

/* Output i takes the inputs from i - before to i + after. Both are 0 along an axis that is not
 * filtered. */
typedef struct filter_axis {
    int64_t before, after;
    int32_t mode; /* a GSH_EXTEND_ constant, but neither CONSTANT nor WRAP */
    int32_t order;
    double sigma;
} filter_axis;

/* Declare one `OWNED_FILTER filter_request name = {0}`. Plain copies of it borrow.
 *
 * A convolution has become a correlation. MEDIAN and PERCENTILE have become RANK, and the least and
 * greatest ranks MINIMUM and MAXIMUM. A footprint that is all true has become a box. */
typedef struct filter_request {
    int32_t kind, ndim;
    int32_t count, axes[GSH_MAX_NDIM]; /* the filtered axes, in the order of the passes */
    filter_axis along[GSH_MAX_NDIM];   /* for each axis of the data, slowest first */
    /* Null for none, or for a box. Else the window in C order, whose extents are filter_size's, or
     * for CORRELATE_1D one line, or for a Gaussian its bells. Complex ones are pairs, to be
     * multiplied as they are. */
    double *weights;
    bool has_complex_weights;
    int64_t members; /* of the window of MINIMUM, MAXIMUM or RANK */
    int64_t rank;    /* from 0 to members - 1 */
    double cval[2];
    uint64_t cval_magnitude;
    progress_settings watch;
} filter_request;

void filter_request_clear(filter_request *self);
#define OWNED_FILTER __attribute__((cleanup(filter_request_clear)))

static inline int64_t filter_size(const filter_axis *along) {
    return along->before + 1 + along->after;
}

/* Checks the arguments of gsh_view_filter. It waits for `weights` if that is a buffer. */
gsh_status filter_request_read(stream *queue, const span *input, const gsh_view *weights,
                               const gsh_filter_desc *given, const span *out, filter_request *self);

#endif
