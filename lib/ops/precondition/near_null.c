#include "near_null.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PARTIAL_SUMS = 8 };

void options_clear(preconditioner_options *self) {
    object_drop(self->near_null.buffer);
    *self = (preconditioner_options){0};
}

static gsh_status resolve_reals(const stream *queue, const gsh_view *view, const char *name,
                                span *out) {
    TRY(span_resolve(view, SPAN_INPUT, name, out));
    if (out->dtype != GSH_FLOAT32 && out->dtype != GSH_FLOAT64)
        return fail(GSH_TYPE_MISMATCH, "%s is %s, but must be float32 or float64", name,
                    dtype_of(out->dtype)->name);
    return span_expect_device(out, name, queue);
}

/* Gives them in C order, in memory that the caller frees. */
static gsh_status read_reals(stream *queue, const span *given, double **out) {
    const int64_t count = span_count(given);
    TRY(host_allocate((count + 1) * (int64_t)sizeof(double), out));
    const span target = span_dense(*out, given->dtype, given->ndim, given->shape);
    TRY(span_copy(queue, &target, given));
    for (int64_t i = count - 1; given->dtype == GSH_FLOAT32 && i >= 0; i--) {
        float narrow;
        memcpy(&narrow, target.data + i * (int64_t)sizeof narrow, sizeof narrow);
        (*out)[i] = narrow;
    }
    return GSH_OK;
}

static double dot_own(const double *a, const double *b, int64_t count) {
    double sums[PARTIAL_SUMS] = {0}, total = 0;
    int64_t i = 0;
    for (; i + PARTIAL_SUMS <= count; i += PARTIAL_SUMS)
        for (int lane = 0; lane < PARTIAL_SUMS; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        total += a[i] * b[i];
    for (int lane = 0; lane < PARTIAL_SUMS; lane++)
        total += sums[lane];
    return total;
}

static gsh_status dot(const csr *matrix, const double *a, const double *b, double *out) {
    *out = dot_own(a, b, matrix->row_count);
    return ranks_sum(csr_ranks(matrix), out, 1);
}

static double find_largest(const double *vector, int64_t count) {
    uint64_t largest = 0; /* sizes are in the order of their bits, and NaN comes last */
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, vector + i, sizeof bits);
        bits &= INT64_MAX;
        largest = bits > largest ? bits : largest;
    }
    double size;
    memcpy(&size, &largest, sizeof size);
    return size;
}

/* Only where it is far from 1, since a pass over the host's memory is slow beside a GPU's set-up.
 */
static gsh_status normalize(const csr *matrix, double *vector, double size) {
    TRY(ranks_find_greatest(csr_ranks(matrix), &size));
    if (size == 0 || (size > 1.0 / 16 && size < 16))
        return GSH_OK;
    for (int64_t i = 0; i < matrix->row_count; i++)
        vector[i] /= size;
    return GSH_OK;
}

/* Takes the `count` vectors before it out of `vector`, and gives the share of its norm that is
 * left. Where much goes, a second pass removes the rounding of the first. */
static gsh_status orthogonalize(const csr *matrix, double *vector, int64_t count,
                                const double *squares, double *share_left) {
    const int64_t rows = matrix->row_count;
    double whole = 0;
    TRY(dot(matrix, vector, vector, &whole));
    double left = whole;
    for (int pass = 0; pass < 2 && (pass == 0 || left < whole / 4); pass++) {
        for (int64_t k = 0; k < count; k++) {
            const double *earlier = vector - (count - k) * rows;
            double share = 0;
            TRY(dot(matrix, vector, earlier, &share));
            share /= squares[k];
            for (int64_t i = 0; share != 0 && i < rows; i++)
                vector[i] -= share * earlier[i];
        }
        TRY(dot(matrix, vector, vector, &left));
    }
    *share_left = whole > 0 ? sqrt(left / whole) : 0;
    return GSH_OK;
}

/* Only their span counts, and an orthogonal basis of it loses least in the set-up's rounding. */
static gsh_status make_basis(const csr *matrix, int32_t given_dtype, double *vectors,
                             int64_t count) {
    const double noise = given_dtype == GSH_FLOAT32 ? 1e-6 : 1e-13;
    const int64_t rows = matrix->row_count;
    const int32_t base = matrix->index_base;
    double squares[MOST_NEAR_NULL_VECTORS];
    for (int64_t k = 0; k < count; k++) {
        double *vector = vectors + k * rows;
        const double largest = find_largest(vector, rows);
        for (int64_t row = 0; !isfinite(largest) && row < rows; row++)
            if (!isfinite(vector[row]))
                return fail(GSH_INVALID_ARGUMENT,
                            "near_null's vector %" PRId64
                            " has a NaN or an infinity in %s; it must be finite",
                            k + base, csr_name_row(matrix, row).chars);
        double left = 0;
        TRY(normalize(matrix, vector, largest));
        TRY(orthogonalize(matrix, vector, k, squares, &left));
        if (left <= noise)
            return ranks_blame(
                csr_ranks(matrix), NO_RANK,
                fail(GSH_INVALID_ARGUMENT,
                     "near_null's vector %" PRId64 " (counted from %d) is zero, or depends on "
                     "those before it; the vectors must be independent, so leave it out",
                     k + base, base));
        TRY(normalize(matrix, vector, find_largest(vector, rows)));
        TRY(dot(matrix, vector, vector, &squares[k]));
    }
    return GSH_OK;
}

static gsh_status resolve_near_null(stream *queue, const csr *matrix, const gsh_view *view,
                                    span *given, int32_t *count) {
    TRY(resolve_reals(queue, view, "near_null", given));
    if (given->ndim != 1 && given->ndim != 2)
        return fail(GSH_SHAPE_MISMATCH, "near_null has %d axes, but must have 1 or 2", given->ndim);
    const int64_t shape[] = {given->ndim == 2 ? given->shape[0] : 1, given->shape[given->ndim - 1]};
    if (shape[1] != matrix->row_count)
        return fail(
            GSH_SHAPE_MISMATCH,
            "near_null's vectors have length %" PRId64 ", but the matrix has %" PRId64 " rows%s",
            shape[1], matrix->row_count, shape[0] == matrix->row_count ? "; transpose it" : "");
    if (matrix->halo && matrix->row_count == 0)
        return GSH_OK;
    if (shape[0] < 1 || shape[0] > MOST_NEAR_NULL_VECTORS)
        return fail(GSH_OUT_OF_RANGE, "near_null has %" PRId64 " vectors, but must have 1 to %d",
                    shape[0], MOST_NEAR_NULL_VECTORS);
    *count = (int32_t)shape[0];
    return GSH_OK;
}

static gsh_status take_near_null(stream *queue, const csr *matrix, const gsh_view *view,
                                 preconditioner_options *out) {
    DEFAULT_FLOAT_MODES;
    HELD span given = {0};
    OWNED double *vectors = NULL;
    int32_t count = 0;
    if (view)
        TRY(resolve_near_null(queue, matrix, view, &given, &count));
    bool narrow = count > 0 && given.dtype == GSH_FLOAT32;
    TRY(partition_follow_holder(matrix->parts, &count));
    const shared_setting alike[] = {setting_word("near_null", count ? "given" : "left out"),
                                    setting_number("the number of near_null's vectors", count)};
    TRY(ranks_expect_alike(csr_ranks(matrix), alike, 2));
    if (count == 0 || csr_total_rows(matrix) == 0)
        return GSH_OK;
    TRY(ranks_any(csr_ranks(matrix), &narrow));
    TRY(view ? read_reals(queue, &given, &vectors) : ALLOCATE_ARRAY(0, &vectors));
    TRY(make_basis(matrix, narrow ? GSH_FLOAT32 : GSH_FLOAT64, vectors, count));
    out->modes = count;
    return vector_upload(queue, GSH_FLOAT64, vectors, count * matrix->row_count,
                         "near-null vectors", &out->near_null);
}

gsh_status options_read(stream *queue, const csr *matrix, int32_t block_size,
                        const gsh_view *near_null, preconditioner_options *out) {
    if (block_size < 0 || block_size > MOST_BLOCK_SIZE)
        return fail(GSH_INVALID_ARGUMENT, "block_size is %d; it must be from 1 to %d", block_size,
                    MOST_BLOCK_SIZE);
    out->modes = out->block_size = block_size ? block_size : 1;
    const shared_setting size = setting_number("block_size", out->block_size);
    TRY(ranks_expect_alike(csr_ranks(matrix), &size, 1));
    if (matrix->row_count % out->block_size != 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "block_size is %d, which does not divide the matrix's %" PRId64 " rows%s",
                    block_size, matrix->row_count,
                    matrix->halo ? " here; keep each node on one rank" : "");
    return take_near_null(queue, matrix, near_null, out);
}

static gsh_status check_coordinates(const double *points, int64_t nodes, int64_t axes) {
    for (int64_t i = 0; i < nodes * axes; i++)
        if (!isfinite(points[i]))
            return fail(GSH_INVALID_ARGUMENT,
                        "node %" PRId64 " (counted from 0) has a coordinate that is %g; they "
                        "must be finite",
                        i / axes, points[i]);
    return GSH_OK;
}

gsh_status gsh_nodes_get_rigid_modes(gsh_stream stream, const gsh_view *coordinates,
                                     const gsh_view *modes) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span given = {0};
    HELD span target = {0};
    OWNED double *points = NULL;
    OWNED double *made = NULL;
    TRY(queue_open(stream, queue));
    TRY(resolve_reals(queue, coordinates, "coordinates", &given));
    if (given.ndim != 2 || (given.shape[1] != 2 && given.shape[1] != 3))
        return fail(GSH_SHAPE_MISMATCH,
                    "coordinates has shape %s, but must have 2 or 3 numbers for each node",
                    text_shape(given.ndim, given.shape).chars);
    const int64_t nodes = given.shape[0], axes = given.shape[1];
    const int64_t shape[] = {axes * (axes + 1) / 2, nodes * axes};
    TRY(span_resolve(modes, SPAN_OUTPUT, "modes", &target));
    TRY(span_expect_dtype(&target, "modes", GSH_FLOAT64));
    TRY(span_expect_shape(&target, "modes", 2, shape));
    TRY(span_expect_device(&target, "modes", queue));
    TRY(read_reals(queue, &given, &points));
    TRY(check_coordinates(points, nodes, axes));
    TRY(host_allocate(span_bytes(&target) + 1, &made));
    for (int64_t row = 0; row < shape[1]; row += axes)
        for (int64_t axis = 0; axis < axes; axis++) {
            const int64_t next = (axis + 1) % axes, turn = (axes + axis) * shape[1] + row;
            made[axis * shape[1] + row + axis] = 1;
            if (axes + axis < shape[0]) {
                made[turn + axis] = -points[row + next];
                made[turn + next] = points[row + axis];
            }
        }
    const span source = span_dense(made, GSH_FLOAT64, 2, shape);
    return span_copy(queue, &target, &source);
}
