#include "affine.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <core/memory/numbers.h>
#include <math.h>
#include <stdio.h>

/* How far a point's divisor may be from 1, if the row was computed in float32 or in float64. */
static const double SINGLE_LIMIT = 1.5e-5, DOUBLE_LIMIT = 1e-8;

gsh_status gsh_affine_check_last_row(int32_t ndim, const double *row, const int64_t *shape) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(row);
    REQUIRE(shape);
    if (ndim < 0 || ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "a map cannot have %d axes", ndim);
    double drift = fabs(row[ndim] - 1);
    bool is_single = (float)row[ndim] == row[ndim];
    for (int32_t axis = 0; axis < ndim; axis++) {
        drift += fabs(row[axis]) * fmax((double)shape[axis], 1);
        is_single &= (float)row[axis] == row[axis];
    }
    if (drift <= (is_single ? SINGLE_LIMIT : DOUBLE_LIMIT))
        return GSH_OK;
    char entries[(GSH_MAX_NDIM + 1) * 24];
    for (int i = 0, length = 0; i <= ndim; i++)
        length += snprintf(entries + length, sizeof entries - (size_t)length, "%s%.10g",
                           i ? ", " : "", row[i]);
    return fail(GSH_INVALID_ARGUMENT,
                "the last row of a homogeneous matrix must be zeros and then 1, to within "
                "rounding, not [%s]",
                entries);
}

/* A matrix and an offset as the caller wrote them, in the caller's order of axes. */
typedef struct written_map {
    double matrix[GSH_MAX_NDIM + 1][GSH_MAX_NDIM + 1], offset[GSH_MAX_NDIM];
    int32_t rows, columns;
    bool is_fortran, is_homogeneous, has_last_row;
} written_map;

static gsh_status resolve_real(const gsh_view *view, const char *name, span *out) {
    TRY(numbers_resolve(view, name, out));
    if (dtype_of(out->dtype)->kind == 'c')
        return fail(GSH_TYPE_MISMATCH, "%s must be real, not %s", name, dtype_of(out->dtype)->name);
    return GSH_OK;
}

static phrase size_text(const span *given, bool is_fortran) {
    int64_t shape[GSH_MAX_NDIM];
    for (int32_t axis = 0; axis < given->ndim; axis++)
        shape[axis] = given->shape[is_fortran ? given->ndim - 1 - axis : axis];
    return text_tuple(given->ndim, shape);
}

static gsh_status refuse_form(const span *given, const written_map *map) {
    const int32_t m = map->rows, n = map->columns;
    const char *noun = map->is_fortran ? "size" : "shape";
    const phrase found = size_text(given, map->is_fortran);
    if (m == n)
        return fail(
            GSH_SHAPE_MISMATCH,
            "for %d axes, matrix must have %s (%d, %d), (%d,), (%d, %d) or (%d, %d), not %s", n,
            noun, n, n, n, n, n + 1, n + 1, n + 1, found.chars);
    return fail(GSH_SHAPE_MISMATCH,
                "to take an input of %d axes to an output of %d, matrix must have %s (%d, %d) or "
                "(%d, %d), not %s",
                m, n, noun, m, n, m + 1, n + 1, found.chars);
}

static gsh_status read_matrix(const gsh_view *view, written_map *map) {
    HELD span given = {0};
    TRY(resolve_real(view, "matrix", &given));
    const int32_t m = map->rows, n = map->columns;
    if (given.ndim == 1 && given.shape[0] == n && m == n) {
        for (int32_t i = 0; i < n; i++)
            map->matrix[i][i] = numbers_get(&given, i).real;
        return GSH_OK;
    }
    const int64_t height = given.shape[map->is_fortran], width = given.shape[!map->is_fortran];
    map->has_last_row = height == m + 1 && width == n + 1;
    /* Otherwise a square matrix beside too few output axes would pass for a homogeneous one. */
    map->is_homogeneous = map->has_last_row || (m == n && height == m && width == n + 1);
    if (given.ndim != 2 || !(map->is_homogeneous || (height == m && width == n)))
        return refuse_form(&given, map);
    for (int64_t row = 0; row < height; row++)
        for (int64_t column = 0; column < width; column++) {
            const int64_t at = map->is_fortran ? column * height + row : row * width + column;
            map->matrix[row][column] = numbers_get(&given, at).real;
        }
    return GSH_OK;
}

static gsh_status read_offset(const gsh_view *view, written_map *map) {
    HELD span given = {0};
    TRY(resolve_real(view, "offset", &given));
    bool is_line = false;
    for (int32_t axis = 0; axis < given.ndim; axis++)
        is_line |= given.shape[axis] == map->rows;
    if (given.ndim > 0 && !(is_line && span_count(&given) == map->rows))
        return fail(GSH_SHAPE_MISMATCH, "offset must be one number or %d, not %s %s", map->rows,
                    map->is_fortran ? "size" : "shape", size_text(&given, map->is_fortran).chars);
    for (int32_t row = 0; row < map->rows; row++) {
        map->offset[row] = numbers_get(&given, given.ndim ? row : 0).real;
        if (map->is_homogeneous && map->offset[row] != 0)
            return fail(GSH_INVALID_ARGUMENT,
                        "a homogeneous matrix holds its own offset; leave `offset` out");
    }
    return GSH_OK;
}

static gsh_status read_views(const given_map *given, written_map *map) {
    TRY(check_choice("GSH_AXES_", given->axes, GSH_AXES_FORTRAN));
    map->is_fortran = given->axes == GSH_AXES_FORTRAN;
    TRY(read_matrix(given->matrix, map));
    return given->offset ? read_offset(given->offset, map) : GSH_OK;
}

static gsh_status check_last_row(const written_map *map, const int64_t *shape) {
    int64_t extents[GSH_MAX_NDIM];
    for (int32_t axis = 0; axis < map->columns; axis++)
        extents[axis] = shape[map->is_fortran ? map->columns - 1 - axis : axis];
    return gsh_affine_check_last_row(map->columns, map->matrix[map->rows], extents);
}

static void read_arrays(const given_map *given, written_map *map) {
    for (int32_t row = 0; row < map->rows; row++) {
        map->offset[row] = given->shifts ? given->shifts[row] : 0;
        for (int32_t column = 0; column < map->columns; column++)
            map->matrix[row][column] = given->entries[row * map->columns + column];
    }
}

static gsh_status check_finite(const written_map *map) {
    const int32_t base = map->is_fortran;
    const char open = base ? '(' : '[', close = base ? ')' : ']';
    for (int32_t row = 0; row < map->rows + map->has_last_row; row++) {
        if (row < map->rows && !isfinite(map->offset[row]))
            return fail(GSH_INVALID_ARGUMENT,
                        "offset%c%d%c is %g; it must be finite, not NaN or inf", open, base + row,
                        close, map->offset[row]);
        for (int32_t column = 0; column < map->columns + map->is_homogeneous; column++)
            if (!isfinite(map->matrix[row][column]))
                return fail(GSH_INVALID_ARGUMENT,
                            "matrix%c%d, %d%c is %g; it must be finite, not NaN or inf", open,
                            base + row, base + column, close, map->matrix[row][column]);
    }
    return GSH_OK;
}

gsh_status affine_read(const given_map *given, int32_t rows, int32_t columns, const int64_t *shape,
                       affine *out) {
    written_map map = {.rows = rows, .columns = columns};
    if (given->entries)
        read_arrays(given, &map);
    else
        TRY(read_views(given, &map));
    TRY(check_finite(&map));
    if (map.has_last_row)
        TRY(check_last_row(&map, shape));
    for (int32_t row = 0; row < rows; row++) {
        const int32_t to = map.is_fortran ? rows - 1 - row : row;
        double sum = 0;
        for (int32_t column = 0; column < columns; column++) {
            out->matrix[to][map.is_fortran ? columns - 1 - column : column] =
                map.matrix[row][column];
            sum += map.matrix[row][column];
        }
        out->offset[to] = map.is_homogeneous ? map.matrix[row][columns] : map.offset[row];
        /* Our index j is Fortran's j + 1, so it reads at matrix * (j + 1) + offset - 1. */
        if (map.is_fortran)
            out->offset[to] += sum - 1;
        if (!isfinite(out->offset[to]))
            return fail(GSH_OUT_OF_RANGE, "row %d of the map overflows float64", row + 1);
    }
    return GSH_OK;
}
